package dev.heddle.scheduler.placement;

import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.NodeTracker;
import dev.heddle.scheduler.state.ResourceRequest;
import dev.heddle.scheduler.state.SchedulerApp;
import dev.heddle.scheduler.state.Shape;
import dev.heddle.scheduler.state.ShapeRegistry;

/** Tells whether a request has anywhere else to go, before it is made to avoid some nodes. */
public final class Alternatives {
    private Alternatives() {}

    /** Whether the available nodes that it does not avoid could hold one grant, if they were empty. */
    public static boolean exist(
            NodeTracker nodes, ShapeRegistry shapes, SchedulerApp app, ResourceRequest request, int members) {
        Shape shape = shapes.acquire(Shape.Key.of(app.queue(), request, members));
        Demand trial = new Demand(app, request, shape, 0);
        trial.resetPreferences();
        GrantPlan plan = new GrantPlan(trial);
        boolean complete = nodes.candidates(shape).nodes().anyMatch(node -> plan.fill(node, node.size()));
        shapes.release(shape);
        return complete;
    }
}
