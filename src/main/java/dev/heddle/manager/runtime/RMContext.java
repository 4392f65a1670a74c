package dev.heddle.manager.runtime;

import dev.heddle.api.Application;
import dev.heddle.api.Node;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.manager.journal.AuditTrail;
import dev.heddle.manager.journal.Journal;
import dev.heddle.manager.journal.StoredSettings;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.scheduler.Scheduler;
import java.time.Instant;
import java.util.random.RandomGenerator;

/**
 * What all state machines and services share. It gives no access to any application, node or container.
 *
 * @param cluster as it was when the epoch began
 */
public record RMContext(
        int epoch,
        ClusterRecord cluster,
        ManagerSettings settings,
        Dispatcher dispatcher,
        Journal journal,
        AuditTrail audit,
        StoredSettings storedSettings,
        LongPolls longPolls,
        RandomGenerator random,
        Scheduler scheduler,
        ManagerListener listener,
        SuspendedNodes suspended,
        StateCounts<Node.State> nodeStates,
        StateCounts<Application.State> liveAppStates) {

    public SteadyClock clock() {
        return dispatcher.clock();
    }

    /** The monotonic time, for timers and durations. */
    public long nowMs() {
        return dispatcher.nowMs();
    }

    /** The wall time, for what is shown, stored or put in a token. */
    public Instant now() {
        return clock().wallTime();
    }
}
