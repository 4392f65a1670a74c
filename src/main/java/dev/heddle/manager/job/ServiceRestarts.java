package dev.heddle.manager.job;

import dev.heddle.api.Container;
import dev.heddle.api.Durations;
import dev.heddle.api.Reason;
import dev.heddle.api.Task;
import dev.heddle.api.TaskSpec;
import dev.heddle.dispatch.Timer;
import dev.heddle.manager.app.Avoidance;
import dev.heddle.manager.container.ContainerExit;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.FailureHistory;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When and where the tasks of a service start again. A task's {@code failures} are its tries in a row that ended soon, so
 * the pause follows from its record, and begins again after a restart of the server. No end counts against a node: a
 * service has no success to compare it to.
 */
final class ServiceRestarts {
    private static final long FIRST_PAUSE_MS = 1000;
    private static final long LONGEST_PAUSE_MS = 300_000;

    /** A try that has run for this long was working, so what came before it is forgotten. */
    private static final Duration STEADY = Duration.ofMinutes(10);

    /** A loss is noticed late, so a try needs longer to show that it did not take its node down. */
    private static final Duration STEADY_BEFORE_LOSS = Duration.ofHours(1);

    private static final int MAX_REASONS = 3;

    /** {@code exit} is null if the server has restarted since. */
    private record Pause(
            JobTask task, Timer timer, @Nullable ContainerExit exit) {}

    private final RMContext context;
    private final Consumer<JobTask> onDue;
    private final Map<Integer, Pause> pauses = new TreeMap<>();

    ServiceRestarts(RMContext context, Consumer<JobTask> onDue) {
        this.context = context;
        this.onDue = onDue;
    }

    /** Updates the task's history for a try that has ended, and returns its failures. */
    int judge(JobTask task, RMContainer container, ContainerExit exit) {
        Instant startedAt = container.view().startedAt();
        Duration ran = startedAt == null ? Duration.ZERO : Duration.between(startedAt, context.now());
        boolean steady = ran.compareTo(STEADY) >= 0;
        int earlierLosses =
                ran.compareTo(STEADY_BEFORE_LOSS) >= 0 ? 0 : task.history().losses();
        FailureHistory history = (steady ? FailureHistory.NONE : task.history())
                .withLosses(container.wasLostWithNode() ? earlierLosses + 1 : 0);
        boolean own = exit.reason().usesRetry();
        task.remember(own && !steady && !exit.succeeded() ? history.failedAt(container.site()) : history);
        return (steady ? 0 : task.view().failures()) + (own ? 1 : 0);
    }

    static long pauseMs(Task task) {
        boolean own = task.exitReason() != null && task.exitReason().usesRetry();
        return own && task.failures() > 0
                ? Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS << Math.min(task.failures() - 1, 20))
                : 0;
    }

    /** A service is down while it waits for other nodes, so that wait does not grow. */
    static Avoidance shortened(Avoidance avoidance) {
        return avoidance.nodes().isEmpty() ? avoidance : new Avoidance(avoidance.nodes(), Avoidance.waitMs(1));
    }

    /** In a loop of failures, ever fewer are worth an event. */
    static boolean isWorthNoting(Task task) {
        return Integer.bitCount(task.failures()) <= 1;
    }

    /** For a pending task. Returns false if it need not wait. */
    boolean pause(JobTask task) {
        long pauseMs = pauseMs(task.view());
        if (pauseMs > 0) {
            int index = task.view().index();
            Timer timer = context.dispatcher().schedule(pauseMs, () -> {
                pauses.remove(index);
                onDue.accept(task);
            });
            pauses.put(index, new Pause(task, timer, null));
        }
        return pauseMs > 0;
    }

    /** Keeps the diagnostics of the last try for as long as the task waits. */
    void explain(int index, ContainerExit exit) {
        pauses.computeIfPresent(index, (same, pause) -> new Pause(pause.task, pause.timer, exit));
    }

    /** Returns whether the task was waiting. */
    boolean cancel(int index) {
        Pause pause = pauses.remove(index);
        if (pause != null) {
            pause.timer.cancel();
        }
        return pause != null;
    }

    void clear() {
        List.copyOf(pauses.keySet()).forEach(this::cancel);
    }

    int waiting() {
        return pauses.size();
    }

    Stream<Reason> why(TaskSpec spec, Collection<JobTask> tasks) {
        List<RMContainer> running = tasks.stream()
                .map(JobTask::container)
                .filter(container -> container != null && container.state() == Container.State.RUNNING)
                .toList();
        long up = running.stream()
                .filter(container -> container.healthNote() == null)
                .count();
        long restarts =
                tasks.stream().mapToLong(task -> task.view().tries() - 1).sum();
        Stream<Reason> summary = running.isEmpty() && pauses.isEmpty()
                ? Stream.empty()
                : Stream.of(new Reason(
                        "SERVICE",
                        spec.name() + " has " + up + " of " + spec.count() + " tasks up"
                                + (restarts == 0
                                        ? ""
                                        : restarts == 1 ? ", after 1 restart" : ", after " + restarts + " restarts"),
                        ""));
        Stream<Reason> unwell = running.stream()
                .filter(container -> container.healthNote() != null)
                .map(container -> new Reason(
                        "HEALTH_CHECK",
                        container.task() + " " + container.healthNote(),
                        "wait, or read the log of " + container.id()));
        return Stream.concat(
                summary,
                Stream.concat(pauses.values().stream().map(this::why), unwell).limit(MAX_REASONS));
    }

    private Reason why(Pause pause) {
        Task task = pause.task.view();
        ContainerExit exit = pause.exit != null
                ? pause.exit
                : new ContainerExit(Objects.requireNonNull(task.exitReason()), task.exitCode(), "");
        Duration left = Duration.ofSeconds(Math.max(1, (pause.timer.deadlineMs() - context.nowMs() + 999) / 1000));
        return new Reason(
                "BACK_OFF",
                JobTask.describe(task) + " starts again in " + Durations.format(left)
                        + (task.failures() == 1 ? "" : ", after " + task.failures() + " short tries in a row") + "; it "
                        + exit.phraseWithDiagnostics(),
                "read the log of " + task.containerId() + "; `heddle kill "
                        + Objects.requireNonNull(task.containerId()).app() + " --tasks '" + task.name() + ":"
                        + task.index() + "'` starts it now");
    }
}
