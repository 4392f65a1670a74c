package dev.heddle.manager.job;

import static dev.heddle.api.Task.State.FAILED;
import static dev.heddle.api.Task.State.PENDING;
import static dev.heddle.api.Task.State.RUNNING;

import dev.heddle.api.ExitReason;
import dev.heddle.manager.app.Avoidance;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.state.FailureHistory;
import java.util.List;

/** Stops a gang when one member has failed, and then has all of it run again, or ends it. */
final class GangRetries {
    private final GroupTasks tasks;

    /** That of the member which broke the gang. */
    private FailureHistory history = FailureHistory.NONE;

    GangRetries(GroupTasks tasks) {
        this.tasks = tasks;
    }

    void brokenBy(FailureHistory members) {
        history = members;
    }

    boolean isBroken() {
        return tasks.spec().gang() && tasks.counter.of(PENDING) + tasks.counter.of(FAILED) > 0;
    }

    void stop(String why, ExitReason cause) {
        for (JobTask member : List.copyOf(tasks.tried.values())) {
            RMContainer container = member.container();
            if (container != null) {
                container.stop(cause == ExitReason.PREEMPTED ? cause : ExitReason.KILLED, why);
            }
        }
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
