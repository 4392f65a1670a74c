package dev.heddle.scheduler.explain;

import dev.heddle.scheduler.explain.Obstacle.Code;
import dev.heddle.scheduler.queue.BlockReason;
import dev.heddle.scheduler.state.AppAdmission;
import dev.heddle.scheduler.state.LeafUser;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.SchedulerApp;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Explains a limit on running applications. The suggested limit also counts the applications ahead of this one, because
 * they would be admitted first.
 */
record WhyNotAdmitted(SchedulerView view, WaitingAsk waiter, SchedulerApp app) {
    /** One limit, and the other applications that wait under it. */
    private record Gate(String name, int running, int limit, int ahead, int behind) {
        boolean mayHoldIt() {
            return (long) running + ahead >= limit;
        }
    }

    Obstacle explain(BlockReason.QueueRunningApps refusal) {
        Gate gate = gateOf(refusal.queue());
        Fix fix = new Fix.RaiseRunningApps(gate.name(), enough(gate));
        return waiter.shared(Code.MAX_RUNNING_APPS, gate.name(), message(gate, "its maxRunningApps"), fix);
    }

    Obstacle explain(BlockReason.UserRunningApps refusal) {
        Gate gate = gateOfUser();
        Fix fix = new Fix.RaiseRunningAppsOfUser(refusal.user(), enough(gate));
        return waiter.shared(Code.MAX_RUNNING_APPS, "the user", message(gate, "the user's limit"), fix);
    }

    private static String message(Gate gate, String setting) {
        return "the application may not start yet: " + gate.name() + " runs "
                + ReasonText.count(gate.running(), "application")
                + " and " + setting + " is " + gate.limit()
                + (gate.ahead() == 0 ? "" : ", with " + gate.ahead() + " more ahead of this one");
    }

    /**
     * The limit that would admit the application. While a second limit holds it back, those behind it overtake it, so
     * they count too.
     */
    private int enough(Gate gate) {
        long holding = Stream.concat(app.queue().lineage().map(this::gateOf), Stream.of(gateOfUser()))
                .filter(Gate::mayHoldIt)
                .count();
        return gate.running() + gate.ahead() + 1 + (holding > 1 ? gate.behind() : 0);
    }

    private Gate gateOf(Queue queue) {
        return gate(
                queue.path(),
                queue.gate().running(),
                queue.gate().limit(),
                other -> other.queue().lineage().anyMatch(queue::equals));
    }

    private Gate gateOfUser() {
        AppAdmission admission = view.admission();
        return gate(
                app.user(),
                admission.running(app.user()),
                admission.limit(app.user()),
                other -> other.user().equals(app.user()));
    }

    private Gate gate(String name, int running, int limit, Predicate<SchedulerApp> isUnderIt) {
        int ahead = 0;
        int behind = 0;
        if (limit != Integer.MAX_VALUE) {
            Map<LeafUser, Integer> waiting = new HashMap<>();
            for (SchedulerApp other : view.apps().values()) {
                if (!other.admitted() && !other.dormant() && !other.equals(app) && isUnderIt.test(other)) {
                    waiting.merge(other.leafUser(), 1, Integer::sum);
                }
            }
            for (Map.Entry<LeafUser, Integer> other : waiting.entrySet()) {
                int before = view.admission().countAhead(other.getKey(), app);
                ahead += before;
                behind += other.getValue() - before;
            }
        }
        return new Gate(name, running, limit, ahead, behind);
    }
}
