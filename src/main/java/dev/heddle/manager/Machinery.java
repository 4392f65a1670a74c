package dev.heddle.manager;

import dev.heddle.api.Application;
import dev.heddle.api.Node;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.scheduler.Scheduler;
import java.time.Instant;

/** The fixed collaborators of every life cycle. No application, node or container can be reached from here. */
record Machinery(
        int epoch,
        ManagerSettings settings,
        Dispatcher dispatcher,
        Journal journal,
        AuditTrail audit,
        Scheduler scheduler,
        ManagerListener listener,
        Headcount<Node.State> nodeStates,
        Headcount<Application.State> liveAppStates) {

    long nowMs() {
        return dispatcher.nowMs();
    }

    Instant now() {
        return Instant.ofEpochMilli(nowMs());
    }
}
