package dev.heddle.hadoop.rm.nodes;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeReply;
import dev.heddle.hadoop.records.YarnIds;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;

/** The commands that a NodeManager is sent once, with the response to its next heartbeat. */
final class PendingCommands {
    private final List<ContainerId> toRemove = new ArrayList<>();
    private final List<AppId> finishedApps = new ArrayList<>();
    private final Set<Signal> signals = new LinkedHashSet<>();

    private record Signal(ContainerId container, SignalContainerCommand command) {
        SignalContainerRequest toYarn() {
            return SignalContainerRequest.newInstance(YarnIds.toYarn(container), command);
        }
    }

    void addFrom(NodeReply reply) {
        toRemove.addAll(reply.forget());
        finishedApps.addAll(reply.finishedApps());
    }

    void signal(ContainerId container, SignalContainerCommand command) {
        signals.add(new Signal(container, command));
    }

    void moveTo(NodeHeartbeatResponse response) {
        move(toRemove, YarnIds::toYarn, response::addContainersToBeRemovedFromNM);
        move(finishedApps, YarnIds::toYarn, response::addAllApplicationsToCleanup);
        move(signals, Signal::toYarn, response::addAllContainersToSignal);
    }

    private static <T, Y> void move(Collection<T> commands, Function<T, Y> toYarn, Consumer<List<Y>> response) {
        if (!commands.isEmpty()) {
            response.accept(commands.stream().map(toYarn).toList());
            commands.clear();
        }
    }
}
