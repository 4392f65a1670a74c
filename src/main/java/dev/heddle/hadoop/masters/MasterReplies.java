package dev.heddle.hadoop.masters;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Grant;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;
import dev.heddle.hadoop.records.AllocationRules;
import dev.heddle.hadoop.records.SubmissionOptions;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.records.YarnRecords;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.NodeUpdateType;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.PreemptionContract;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.StrictPreemptionContract;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SchedulerResourceTypes;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/** Converts the server's replies to one master into YARN's records, and keeps the state needed for that. */
final class MasterReplies {
    private final AttemptId attempt;
    private final NodeDirectory nodes;
    private final Map<NodeId, NodeUrl> urls = new HashMap<>();
    private final Set<ContainerId> held = new HashSet<>();
    private final Set<ContainerId> released = new HashSet<>();
    private final GrantTokens tokens;

    /** Whether the attempt had grants before this registration, which its master may have been given then. */
    private boolean resumed;

    private YarnVcores vcores = YarnVcores.SCHEDULED;

    private record NodeUrl(String url, @Nullable String authority) {}

    MasterReplies(AttemptId attempt, NodeDirectory nodes, GrantTokens tokens) {
        this.tokens = tokens;
        this.attempt = attempt;
        this.nodes = nodes;
    }

    RegisterApplicationMasterResponse of(RegisterReply registration, AllocationRules.Workers rules) {
        resumed = registration.granted().values().stream().anyMatch(count -> count > 0);
        vcores = rules.vcores();
        List<Container> containers = handOver(registration.containers());
        RegisterApplicationMasterResponse response = RegisterApplicationMasterResponse.newInstance(
                YarnRecords.toYarn(Resources.NONE),
                YarnRecords.roomToYarn(rules.largest()),
                SubmissionOptions.aclsToYarn(registration.acls()),
                null,
                containers,
                registration.queue(),
                tokens(registration.nodeTokens()));
        response.setSchedulerResourceTypes(
                rules.vcores() == YarnVcores.SCHEDULED
                        ? EnumSet.of(SchedulerResourceTypes.MEMORY, SchedulerResourceTypes.CPU)
                        : EnumSet.of(SchedulerResourceTypes.MEMORY));
        response.setResourceTypes(ResourceUtils.getResourcesTypeInfo());
        return response;
    }

    /** {@code grants} are those of the reply that the master is to have. If signing throws, it may be called again. */
    AllocateResponse of(AllocateReply reply, List<Grant> grants) {
        List<Container> containers = handOver(grants);
        List<NMToken> nmTokens = tokens(reply.nodeTokens());
        AllocateResponse response = AllocateResponse.newBuilder()
                .allocatedContainers(containers)
                .completedContainersStatuses(reply.completed().stream()
                        .flatMap(status -> completion(status).stream())
                        .toList())
                .nmTokens(nmTokens)
                .updatedNodes(reply.updatedNodes().stream().map(this::report).toList())
                .availableResources(YarnRecords.roomToYarn(reply.headroom()))
                .numClusterNodes(reply.clusterNodes())
                .build();
        if (!reply.preempt().isEmpty()) {
            response.setPreemptionMessage(warning(reply.preempt()));
        }
        return response;
    }

    AllocateResponse nothingNew() {
        return AllocateResponse.newBuilder()
                .availableResources(YarnRecords.toYarn(Resources.NONE))
                .build();
    }

    /** Records a release, since YARN reports a released container differently from one stopped on its node. */
    void noteRelease(ContainerId id) {
        if (held.contains(id)) {
            released.add(id);
        }
    }

    private List<Container> handOver(List<Grant> grants) {
        List<Container> containers = new ArrayList<>();
        Map<String, Long> requestIds = new HashMap<>();
        for (Grant grant : grants) {
            held.add(grant.containerId());
            NodeUrl known = urls.get(grant.nodeId());
            if (grant.nodeUrl() != null && (known == null || !known.url().equals(grant.nodeUrl()))) {
                urls.put(
                        grant.nodeId(),
                        new NodeUrl(grant.nodeUrl(), URI.create(grant.nodeUrl()).getAuthority()));
            }
            Container container = Container.newInstance(
                    YarnIds.toYarn(grant.containerId()),
                    YarnIds.toYarn(grant.nodeId()),
                    httpAddress(grant.nodeId()),
                    tokens.size(grant.resources()),
                    Priority.newInstance(AskKey.reversed(grant.priority())),
                    null);
            container.setAllocationRequestId(requestIds.computeIfAbsent(grant.askId(), AskKey::requestIdOf));
            container.setContainerToken(tokens.forContainer(grant, container));
            containers.add(container);
        }
        return containers;
    }

    /** Empty for a container that the master was never given, since frameworks would count it as one of theirs lost. */
    private Optional<ContainerStatus> completion(dev.heddle.api.ContainerStatus status) {
        ContainerId id = status.containerId();
        if (!held.remove(id) && id.attempt().equals(attempt) && !resumed) {
            return Optional.empty();
        }
        ContainerStatus completion = YarnRecords.toYarn(status);
        if (released.remove(id) && status.exitReason() == ExitReason.RELEASED) {
            completion.setExitStatus(ContainerExitStatus.ABORTED);
            completion.setDiagnostics("Container released by application");
        }
        return Optional.of(completion);
    }

    private List<NMToken> tokens(Map<NodeId, String> secrets) {
        List<NMToken> made = new ArrayList<>();
        secrets.forEach((node, secret) -> {
            NodeUrl known = urls.get(node);
            if (known != null) {
                made.add(NMToken.newInstance(YarnIds.toYarn(node), tokens.forNode(node, known.url(), secret)));
            }
        });
        return made;
    }

    private NodeReport report(AllocateReply.NodeUpdate update) {
        Optional<Node> node = nodes.find(update.nodeId());
        // A drained node still serves its shuffle. MapReduce would run the maps of a decommissioned one again.
        NodeState state =
                update.state() == Node.State.DRAINED ? NodeState.DECOMMISSIONING : YarnRecords.toYarn(update.state());
        Instant now = Instant.now();
        NodeReport report = NodeReport.newInstance(
                YarnIds.toYarn(update.nodeId()),
                state,
                httpAddress(update.nodeId()),
                node.map(Node::rack).orElse(""),
                YarnRecords.toYarn(node.map(known -> vcores.ofContainers(known.used(), known.containers()))
                        .orElse(Resources.NONE)),
                YarnRecords.roomToYarn(node.map(Node::resources).orElse(Resources.NONE)),
                node.map(Node::containers).orElse(0),
                update.diagnostics(),
                now.toEpochMilli());
        if (state == NodeState.DECOMMISSIONING) {
            report.setNodeUpdateType(NodeUpdateType.NODE_DECOMMISSIONING);
        } else {
            report.setNodeUpdateType(state.isUnusable() ? NodeUpdateType.NODE_UNUSABLE : NodeUpdateType.NODE_USABLE);
        }
        if (update.deadline() != null) {
            long seconds = Duration.between(now, update.deadline()).toSeconds();
            report.setDecommissioningTimeout((int) Math.max(0, Math.min(seconds, Integer.MAX_VALUE)));
        }
        return report;
    }

    /** A strict preemption contract, since the server names the exact containers that it will take. */
    private static PreemptionMessage warning(List<AllocateReply.Preemption> warnings) {
        Set<PreemptionContainer> containers = warnings.stream()
                .map(warning -> PreemptionContainer.newInstance(YarnIds.toYarn(warning.containerId())))
                .collect(Collectors.toSet());
        return PreemptionMessage.newInstance(
                StrictPreemptionContract.newInstance(containers), PreemptionContract.newInstance(List.of(), Set.of()));
    }

    private String httpAddress(NodeId node) {
        NodeUrl known = urls.get(node);
        return Objects.requireNonNullElseGet(known == null ? null : known.authority(), node::toString);
    }
}
