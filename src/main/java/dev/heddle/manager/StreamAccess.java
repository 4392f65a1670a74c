package dev.heddle.manager;

import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.runtime.RMContext;
import java.util.concurrent.CompletableFuture;

/** Decides who may open a stream into a container, and keeps the audit log of it. */
public record StreamAccess(AppRegistry apps, ClusterViews views, RMContext context) {
    /** A running container's node, and its owner. */
    public record Target(NodeId node, AgentAccess agent, String owner) {}

    /** The agent says whether the container runs, since it knows of a start before the server does. */
    public CompletableFuture<Target> find(Caller caller, ContainerId id) {
        RMContainer container = apps.findContainer(id);
        if (container == null) {
            throw ProblemException.conflict(id + " is not running");
        }
        String owner = container.app().user();
        if (!caller.admin() && !caller.user().equals(owner)) {
            throw ProblemException.forbidden(id + " belongs to " + owner + "; only its owner and admins may reach it");
        }
        NodeId node = container.node().id();
        return views.agentAccess(container.view())
                .thenApply(agent -> new Target(
                        node,
                        agent.orElseThrow(() -> new ProblemException(
                                502,
                                Problem.AGENT_UNREACHABLE,
                                "the agent of node " + node + " has registered no url")),
                        owner));
    }

    /** Completes when the entry is stored. The stream must not begin before. */
    public CompletableFuture<Boolean> record(Caller caller, String action, ContainerId id, String detail) {
        context.audit().changed(caller, action, id, detail);
        return context.journal().whenDurable(true);
    }
}
