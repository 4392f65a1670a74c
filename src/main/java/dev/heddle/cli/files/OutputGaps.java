package dev.heddle.cli.files;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Output;
import dev.heddle.api.OutputNote;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Warns on stderr about outputs that are missing, are still to come, have expired, or are from an earlier try. */
final class OutputGaps {
    private static final int MAX_NOTES = 10;
    private static final Duration MAX_WAIT = Duration.ofMinutes(10);
    private static final long FIRST_PAUSE_MS = 50;
    private static final long MAX_PAUSE_MS = 1000;

    private final Terminal terminal;
    private final HeddleClient client;
    /** By label, the latest container of each task that was tried more than once. */
    private final Map<String, Container> retried = new HashMap<>();

    private boolean incomplete;
    private int expired;
    private int fromEarlierTries;

    OutputGaps(Terminal terminal, HeddleClient client) {
        this.terminal = terminal;
        this.client = client;
    }

    void tellWhatIsMissing(Application app, @Nullable String task, @Nullable Integer index) {
        Map<String, String> notes = new LinkedHashMap<>();
        if (noteMissing(app, client.containers(app.id(), task, index), Set.of(), notes)) {
            Set<ContainerId> stopping = awaitStopped(app.id(), task, index);
            noteMissing(app, client.containers(app.id(), task, index), stopping, notes);
        }
        notes.entrySet().stream()
                .limit(MAX_NOTES)
                .forEach(note -> terminal.note(note.getKey() + " " + note.getValue()));
        tellOfMore(notes.size(), "with outputs missing or skipped");
    }

    /**
     * Containers come in the order of granting, so a task's later try takes the place of its earlier one. Returns whether
     * any was stopped, and so may still be handing over outputs.
     */
    private boolean noteMissing(
            Application app, Iterable<Container> containers, Set<ContainerId> stopping, Map<String, String> notes) {
        Set<String> expected = new HashSet<>();
        boolean anyStopped = false;
        for (Container container : containers) {
            anyStopped |= container.state() == Container.State.STOPPING
                    || (container.state() == Container.State.COMPLETED && container.exitReason() != ExitReason.EXITED);
            String label = TextFormat.label(container);
            notes.remove(label);
            expected.remove(label);
            OutputNote.in(container.diagnostics()).ifPresent(note -> {
                notes.put(label, note.line());
                // A task that failed is not expected to have written its outputs.
                if (note.reportsLoss()
                        || (succeeded(container) && !note.unmatched().isEmpty())) {
                    expected.add(label);
                }
            });
            // A master ends its application first, and hands over its outputs when it exits.
            if (stopping.contains(container.id())
                    || (app.state().ended() && container.master() && container.state() != Container.State.COMPLETED)) {
                notes.put(label, "has not exited yet, so its outputs are still to come");
                expected.add(label);
            }
            if (container.tryNumber() != null && container.tryNumber() > 1) {
                retried.put(label, container.withDiagnostics(""));
            }
        }
        incomplete = !expected.isEmpty();
        return anyStopped;
    }

    /** Waits for the containers that are stopping now, and returns those that outlast the wait. */
    private Set<ContainerId> awaitStopped(AppId app, @Nullable String task, @Nullable Integer index) {
        Set<ContainerId> left = stopping(app, task, index);
        if (!left.isEmpty()) {
            terminal.note("waiting for " + TextFormat.count(left.size(), "stopped container") + " of " + app
                    + " to exit and hand over any outputs");
        }
        long beganNanos = System.nanoTime();
        long pauseMs = FIRST_PAUSE_MS;
        while (!left.isEmpty() && System.nanoTime() - beganNanos < MAX_WAIT.toNanos()) {
            LockSupport.parkNanos(Duration.ofMillis(pauseMs).toNanos());
            pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS);
            left.retainAll(stopping(app, task, index));
        }
        return left;
    }

    private Set<ContainerId> stopping(AppId app, @Nullable String task, @Nullable Integer index) {
        return client.stoppingContainers(app, task, index).stream()
                .map(Container::id)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** Asked after the outputs were listed, so that none expires unnoticed in between. */
    void tellWhatExpired(AppId app, @Nullable String task, @Nullable Integer index) {
        try {
            for (ContainerId id : client.expiredOutputs(app, task, index)) {
                if (++expired <= MAX_NOTES) {
                    terminal.note("the outputs of " + label(id)
                            + " have expired, or were evicted to make room on the server");
                }
            }
        } catch (ProblemException e) {
            if (!e.problem().code().equals(Problem.OUTPUTS_EXPIRED)) {
                throw e;
            }
            expired++;
            terminal.note(e.problem().detail());
        }
        tellOfMore(expired, "whose outputs have expired");
        tellOfMore(fromEarlierTries, "whose outputs are from an earlier try");
    }

    /** Says so, once for each task, if a later try of the output's task left none. */
    void tellIfFromEarlierTry(Output output) {
        String label = output.task() + "[" + output.index() + "]";
        Container latest = retried.remove(label);
        if (latest != null && output.containerId().compareTo(latest.id()) < 0 && ++fromEarlierTries <= MAX_NOTES) {
            String from = output.tryNumber() == null ? "an earlier try" : "try " + output.tryNumber();
            terminal.note(
                    "the outputs of " + label + " are from " + from + "; try " + latest.tryNumber() + " has left none");
        }
    }

    boolean any() {
        return incomplete || anyExpired();
    }

    boolean anyExpired() {
        return expired > 0;
    }

    private static boolean succeeded(Container container) {
        return container.exitReason() == ExitReason.EXITED && Objects.equals(container.exitCode(), 0);
    }

    private String label(ContainerId id) {
        try {
            return TextFormat.label(client.container(id));
        } catch (ProblemException forgotten) {
            return id.toString();
        }
    }

    private void tellOfMore(int all, String what) {
        if (all > MAX_NOTES) {
            terminal.note("and " + (all - MAX_NOTES) + " more " + what);
        }
    }
}
