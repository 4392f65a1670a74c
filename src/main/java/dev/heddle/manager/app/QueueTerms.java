package dev.heddle.manager.app;

import dev.heddle.api.Durations;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.scheduler.config.Lifetimes;
import dev.heddle.scheduler.config.Priorities;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies a leaf's default and maximum priority and timeout to what a caller asks for. */
record QueueTerms(String queue, Priorities priorities, Lifetimes lifetimes, Caller caller) {
    static QueueTerms of(Scheduler scheduler, String queue, Caller caller) {
        return new QueueTerms(
                queue,
                scheduler.placement().prioritiesOf(queue),
                scheduler.placement().lifetimesOf(queue),
                caller);
    }

    /** A spec cannot tell a priority of 0 from none, so 0 stands for the default. */
    int priorityOfNew(int requested) {
        return priority(requested != 0 ? requested : defaultPriority());
    }

    /** No higher than the caller is allowed, or they would be refused for a priority that they did not ask for. */
    private int defaultPriority() {
        Optional<Priorities.Allowance> own = allowance();
        int stated = own.map(Priorities.Allowance::byDefault)
                .or(() -> Optional.ofNullable(priorities.byDefault()))
                .orElse(0);
        return own.isEmpty() || caller.admin()
                ? stated
                : Math.min(stated, own.get().max());
    }

    /** @throws ProblemException 403 if the queue's list does not allow the caller this priority */
    int priority(int requested) {
        int priority = priorities.limit(requested);
        List<Priorities.Allowance> allowed = priorities.allowed();
        if (caller.admin() || allowed == null || allowed.isEmpty()) {
            return priority;
        }
        int max = allowance()
                .orElseThrow(() -> ProblemException.forbidden(caller.user() + " is not in priority.allowed of " + queue
                        + ", and so may use no priority there; use another queue"))
                .max();
        if (priority > max) {
            throw ProblemException.forbidden("priority is " + priority + ", but priority.allowed of " + queue
                    + " gives " + caller.user() + " at most " + max);
        }
        return priority;
    }

    /** @throws ProblemException 409 if the application is older than the queue allows, since the move would end it */
    @Nullable
    Duration timeoutAfterMove(@Nullable Duration timeout, Duration age) {
        Duration longest = lifetimes.limit(null);
        if (longest != null && longest.compareTo(age) <= 0) {
            throw ProblemException.conflict("the application is older than the timeout.max of " + queue + ", "
                    + Durations.format(longest) + ", so it would fail there at once");
        }
        return lifetimes.limit(timeout);
    }

    private Optional<Priorities.Allowance> allowance() {
        return priorities.allowanceOf(caller.user(), caller.groups());
    }
}
