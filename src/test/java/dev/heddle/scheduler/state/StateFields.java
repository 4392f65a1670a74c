package dev.heddle.scheduler.state;

import dev.heddle.scheduler.resource.ResourceVector;
import java.util.List;

/** Gives the invariant checks the fields that nothing else outside this package reads. */
public final class StateFields {
    private StateFields() {}

    public static ShapeSet capped(LeafUser leafUser) {
        return leafUser.capped;
    }

    public static long lastAdmission(LeafUser leafUser) {
        return leafUser.lastAdmission;
    }

    public static ResourceVector free(NodeTracker nodes) {
        ResourceVector sum = new ResourceVector();
        nodes.all().stream().map(SchedulerNode::pool).distinct().forEach(pool -> sum.add(nodes.free(pool), 1));
        return sum;
    }

    public static ShapeSet capped(Queue queue) {
        return queue.capped;
    }

    public static List<RunQueue.Ticket> tickets(Queue queue) {
        return queue.tickets;
    }

    public static boolean overdrawn(QueueAccount account) {
        return account.overdrawn;
    }

    public static RunQueue.Ticket userTicket(SchedulerApp app) {
        return app.userTicket;
    }

    public static boolean overdrawn(SchedulerNode node) {
        return node.overdrawn;
    }

    public static ResourceVector reserved(SchedulerNode node) {
        return node.reserved;
    }
}
