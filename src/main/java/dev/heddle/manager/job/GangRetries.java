package dev.heddle.manager.job;

import static dev.heddle.api.Task.State.FAILED;
import static dev.heddle.api.Task.State.PENDING;
import static dev.heddle.api.Task.State.RUNNING;

import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Reason;
import dev.heddle.manager.app.Avoidance;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.state.FailureHistory;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Stops a gang when one member has failed, and then has all of it run again, or ends it.
 *
 * <p>A member whose peer's node has died fails long before that node expires. So the others are stopped by their nodes or
 * lost with them before the gang is settled. All of that follows from the stored tasks and containers.
 */
final class GangRetries {
    private final GroupTasks tasks;
    private final Runnable reviewLater;

    /** The stopping members whose nodes have sent no heartbeat since. */
    private final Set<RMContainer> unheard = new LinkedHashSet<>();

    /** That of the member which broke the gang. */
    private FailureHistory history = FailureHistory.NONE;

    GangRetries(GroupTasks tasks, Runnable reviewLater) {
        this.tasks = tasks;
        this.reviewLater = reviewLater;
    }

    void brokenBy(FailureHistory members) {
        history = members;
    }

    FailureHistory history() {
        return history;
    }

    boolean isBroken() {
        return tasks.spec().gang() && tasks.counter.of(PENDING) + tasks.counter.of(FAILED) > 0;
    }

    void stop(String why, ExitReason cause) {
        for (JobTask member : List.copyOf(tasks.tried.values())) {
            RMContainer container = member.container();
            if (container != null) {
                if (cause.usesRetry() && tasks.spec().retryOnLoss()) {
                    // Even a member that was never sent must hear from its node, which may have been dead all along.
                    container.acquire();
                }
                container.stop(cause == ExitReason.PREEMPTED ? cause : ExitReason.KILLED, why);
                watch(container);
            }
        }
    }

    /** Does nothing unless the container is being stopped with a gang that may run again after a loss. */
    void watch(RMContainer container) {
        if (tasks.spec().gang() && tasks.spec().retryOnLoss() && isStopping(container, ExitReason.KILLED)) {
            container.awaitNode();
            unheard.add(container);
            container.node().afterNextHeartbeat(() -> {
                if (container.state() == Container.State.STOPPING && unheard.remove(container) && unheard.isEmpty()) {
                    reviewLater.run();
                }
            });
        }
    }

    void ended(RMContainer container) {
        unheard.remove(container);
    }

    /** Whether a dead node may yet turn out to have broken the gang. */
    boolean awaitsNodes() {
        return !unheard.isEmpty() && isBroken();
    }

    Stream<Reason> why() {
        return unheard.stream()
                .limit(awaitsNodes() ? 1 : 0)
                .map(container -> new Reason(
                        "AVOIDS_NODE",
                        tasks.spec().name() + " is being stopped, and "
                                + container.node().id() + " has not answered",
                        "wait until that node answers or is lost; a loss uses no retry"));
    }

    /** Whether a drain is stopping a member, which makes the others fail. */
    boolean isBeingDrained() {
        return tasks.spec().gang()
                && tasks.tried.values().stream()
                        .map(JobTask::container)
                        .anyMatch(container -> container != null && isStopping(container, ExitReason.DRAINED));
    }

    private static boolean isStopping(RMContainer container, ExitReason reason) {
        return container.state() == Container.State.STOPPING && container.exit().reason() == reason;
    }

    /** Does nothing while a member still runs. */
    void settle() {
        if (tasks.counter.of(RUNNING) > 0) {
            return;
        }
        if (tasks.counter.of(FAILED) > 0) {
            tasks.endUnfinished();
            return;
        }
        int failures = tasks.tried.values().stream()
                .mapToInt(member -> member.view().failures())
                .max()
                .orElseThrow();
        tasks.ask.clear();
        Avoidance avoidance = tasks.ask.after(history.sites(), false);
        for (JobTask member : tasks.tried.values()) {
            member.remember(history);
            tasks.move(member, PENDING, failures);
            tasks.ask.add(member.view().index(), avoidance);
        }
    }
}
