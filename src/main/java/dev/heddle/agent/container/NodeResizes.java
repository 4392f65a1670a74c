package dev.heddle.agent.container;

import dev.heddle.api.ContainerId;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the server's commands to resize containers, one at a time for each. Growth waits for the processes of
 * stopped containers to exit, as a start does. A command is not journaled, because the server sends it again after a
 * restart. Dispatcher thread only.
 */
final class NodeResizes {
    private final LifeCycleContext context;
    private final Runnable onNewRoom;
    private final Map<NodeContainer, NodeReply.Resize> waiting = new LinkedHashMap<>();
    private final Set<ContainerId> underWay = new HashSet<>();

    NodeResizes(LifeCycleContext context, Runnable onNewRoom) {
        this.context = context;
        this.onNewRoom = onNewRoom;
    }

    void add(NodeContainer container, NodeReply.Resize command) {
        waiting.put(container, command);
        admit();
    }

    /** The command for a container that no longer runs gets no report, since the container's end answers it. */
    void admit() {
        if (waiting.isEmpty()) {
            return;
        }
        waiting.keySet().removeIf(container -> container.state() != NodeContainer.State.RUNNING);
        waiting.entrySet().removeIf(entry -> tryToBegin(entry.getKey(), entry.getValue()));
    }

    private boolean tryToBegin(NodeContainer container, NodeReply.Resize command) {
        Resources held = container.record().info().resources();
        Resources more = command.resources().minus(held).max(Resources.NONE);
        if (!context.resourcePool().fitsGrowth(held, more) || !underWay.add(container.id())) {
            return false;
        }
        context.resourcePool().adjust(more);
        context.after(
                container.changeLimits(command.resources()),
                size -> {
                    context.resourcePool().adjust(more.times(-1));
                    if (container.resized(size)) {
                        // The server frees room on this report, so the next agent must know the new size.
                        context.afterJournalWrite(() -> report(container, command, null));
                    } else {
                        end(container);
                    }
                },
                refusal -> {
                    context.resourcePool().adjust(more.times(-1));
                    report(container, command, refusal);
                });
        return true;
    }

    private void report(NodeContainer container, NodeReply.Resize command, @Nullable String refusal) {
        context.statuses()
                .report(new Heartbeat.Resized(
                        container.id(), command.id(), container.record().info().resources(), refusal));
        end(container);
    }

    private void end(NodeContainer container) {
        underWay.remove(container.id());
        onNewRoom.run();
    }
}
