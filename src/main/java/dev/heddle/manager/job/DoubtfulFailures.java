package dev.heddle.manager.job;

import dev.heddle.api.Application;
import dev.heddle.api.NodeId;
import dev.heddle.api.Reason;
import dev.heddle.api.Task;
import dev.heddle.manager.node.NodeSuspicion;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Weighs one group's failures against what other jobs have seen of the same nodes, as {@link NodeSuspicion} collects it.
 * A failure that may yet turn out to be the node's keeps its job from ending.
 */
final class DoubtfulFailures {
    /** How long a failure waits for the next results of its node, if there is more work. */
    private static final long WAIT_MS = 2000;

    /** After a restart, the nodes must first return. */
    private static final long RECOVERY_WAIT_MS = 15_000;

    /** A task that runs again on account of a node, away from all nodes that are failing. */
    private record Rerun(FailureStreak from, FailureStreak.Entry entry, Set<NodeId> avoided, long untilMs)
            implements BooleanSupplier {
        @Override
        public boolean getAsBoolean() {
            return entry.task.view().state() == Task.State.RUNNING;
        }
    }

    private final RMContext context;
    private final TaskRetries retries;
    private final DeadlineTimer timer;
    private final Runnable reviewLater;
    private final Set<FailureStreak> open = new LinkedHashSet<>();
    private final List<Rerun> reruns = new ArrayList<>();

    DoubtfulFailures(RMContext context, TaskRetries retries) {
        this.context = context;
        this.retries = retries;
        this.timer = new DeadlineTimer(context.dispatcher());
        this.reviewLater = retries::reviewLater;
    }

    void failed(FailureStreak streak, String user) {
        long version = streak.node.suspension().version();
        if (streak.countedAtVersion != version) {
            streak.countedAtVersion = version;
            streak.suspicion().count(user);
        }
        if (retries.mayRunAgain()) {
            open.add(streak);
            if (streak.entries.size() <= FailureStreak.SUSPICIOUS && expectsResults(streak)) {
                waitFor(streak, WAIT_MS);
            }
        }
    }

    private boolean expectsResults(FailureStreak streak) {
        return retries.hasMoreToRun()
                || context.liveAppStates().of(Application.State.ACCEPTED) > 0
                || context.liveAppStates().of(Application.State.RUNNING) > 1
                || streak.node.hasContainers();
    }

    private void waitFor(FailureStreak streak, long ms) {
        streak.waitsUntilMs = context.nowMs() + ms;
    }

    void recovered() {
        open.removeIf(streak -> streak.failed().findAny().isEmpty());
        open.forEach(streak -> {
            streak.besideOthers = true;
            streak.recovered = true;
            waitFor(streak, RECOVERY_WAIT_MS);
        });
        setTimer();
    }

    /** Without {@code plausible}, the group fails too often elsewhere to blame a node. */
    void review(boolean plausible) {
        if (!reruns.isEmpty()) {
            reruns.removeIf(this::isOver);
        }
        if (!open.isEmpty()) {
            open.removeIf(streak -> !plausible || !staysInDoubt(streak));
            setTimer();
        }
    }

    private void setTimer() {
        open.stream()
                .mapToLong(streak -> streak.waitsUntilMs - context.nowMs())
                .filter(leftMs -> leftMs > 0)
                .min()
                .ifPresent(leftMs -> timer.setIn(leftMs, reviewLater));
    }

    private boolean isOver(Rerun rerun) {
        Task.State state = rerun.entry.task.view().state();
        if (state == Task.State.PENDING || state == Task.State.RUNNING) {
            return false;
        }
        NodeSuspicion suspicion = rerun.from.suspicion();
        if (rerun.from.isCurrent(rerun.entry)
                && !rerun.from.node.id().equals(rerun.entry.task.view().nodeId())) {
            if (state == Task.State.SUCCEEDED) {
                suspicion.confirm();
            } else {
                suspicion.refute();
            }
        }
        suspicion.dropTrial(rerun);
        return true;
    }

    private boolean staysInDoubt(FailureStreak streak) {
        NodeSuspicion suspicion = streak.suspicion();
        if (suspicion.isAtFault() || suspicion.needsTrial()) {
            runElsewhere(streak);
        }
        if (streak.failed().noneMatch(streak::isCurrent)) {
            return false;
        }
        if (suspicion.hasTrial()) {
            suspicion.afterTrial(reviewLater);
            return true;
        }
        return context.nowMs() < streak.waitsUntilMs
                && (streak.recovered || retries.hasNodesBesides(Set.of(streak.node.id())));
    }

    private void runElsewhere(FailureStreak streak) {
        boolean trial = !streak.suspicion().isAtFault();
        List<FailureStreak.Entry> entries = (trial
                        ? streak.failed().filter(entry -> entry.task.history().excused() == 0)
                        : streak.entries.values().stream())
                .filter(entry -> entry.charged > 0 && streak.isCurrent(entry))
                .filter(entry -> entry.task.view().state() != Task.State.SUCCEEDED)
                .limit(trial ? 1 : Long.MAX_VALUE)
                .toList();
        if (entries.isEmpty()) {
            return;
        }
        Set<NodeId> avoided = context.suspended().failing(context.nowMs());
        avoided.add(streak.node.id());
        if (!retries.hasNodesBesides(avoided)) {
            return;
        }
        for (FailureStreak.Entry entry : entries) {
            if (retries.excuse(entry.task, entry.site)) {
                entry.charged--;
                Rerun rerun = new Rerun(streak, entry, avoided, context.nowMs() + NodeSuspicion.TRIAL_WAIT_MS);
                if (trial) {
                    streak.suspicion().beginTrial(rerun);
                }
                if (reruns.size() < FailureStreak.SUSPICIOUS || trial) {
                    reruns.add(rerun);
                }
            }
        }
    }

    private Stream<Rerun> waitingReruns() {
        return reruns.stream()
                .filter(rerun ->
                        rerun.entry.task.view().state() == Task.State.PENDING && context.nowMs() < rerun.untilMs);
    }

    Stream<NodeId> avoided() {
        return waitingReruns().flatMap(rerun -> rerun.avoided.stream());
    }

    boolean hasReruns() {
        return !reruns.isEmpty();
    }

    boolean isWaiting() {
        return !open.isEmpty();
    }

    boolean isWaitingFor(FailureStreak streak) {
        return open.contains(streak);
    }

    Stream<Reason> why(String name) {
        return Stream.concat(waitingReruns().map(Rerun::from), open.stream())
                .limit(1)
                .map(
                        streak -> new Reason(
                                "AVOIDS_NODE",
                                name + " failed on " + streak.node.id() + ", which may be at fault",
                                "wait until work has succeeded there, or work that failed there has run on a node that is not failing"));
    }

    void close() {
        reruns.forEach(rerun -> rerun.from.suspicion().dropTrial(rerun));
        reruns.clear();
        open.clear();
        timer.cancel();
    }
}
