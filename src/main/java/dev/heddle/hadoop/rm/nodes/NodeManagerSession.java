package dev.heddle.hadoop.rm.nodes;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Health;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.UnregisterRequest;
import dev.heddle.api.Utilization;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.records.YarnRecords;
import dev.heddle.hadoop.tokens.ContainerClaims;
import dev.heddle.hadoop.tokens.HadoopNodeKeys;
import dev.heddle.manager.master.AppOwner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToIntFunction;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One registration of a NodeManager. It keeps an agent's side of the protocol with the manager, and a ResourceManager's
 * side with the node. A NodeManager cannot be nudged, so a nudge makes the session fetch the commands itself: masters
 * start at once, and the rest waits for the next heartbeat.
 */
final class NodeManagerSession {
    private static final Logger LOG = LoggerFactory.getLogger(NodeManagerSession.class);
    private static final Duration TOKEN_LIFE = Duration.ofMinutes(10);

    private final SessionServices services;
    private final NodeId id;
    private final NodeOrigin origin;

    private final ReportedLabels labels;
    private final ReportedContainers containers;
    private final ContainerResizes resizes;
    private final MasterLaunches masters;
    private final AtomicBoolean nudged = new AtomicBoolean();

    /** The keys that the node is known to hold, or was sent as it registered. */
    private volatile @Nullable HadoopNodeKeys held;

    private volatile long heardAtNanos = System.nanoTime();

    // The side of the manager.
    private ToIntFunction<AttemptId> idEpochs = attempt -> 0;
    private long managerResponseId;
    private long intervalMs;
    private Health health = Health.HEALTHY;
    private @Nullable Utilization utilization;
    private boolean labelsChanged;
    private ReportedLabels.Verdict verdict = ReportedLabels.Verdict.NOTHING_SENT;
    /** The manager may have applied it, and would then ignore the content of the next, so it is sent again. */
    private @Nullable Heartbeat unanswered;
    /** A RESYNC or a SHUTDOWN, which ends the session. */
    private @Nullable NodeReply dismissal;

    // The side of the node, with the commands for its next response.
    private @Nullable NodeHeartbeatResponse lastResponse;
    private @Nullable HadoopNodeKeys newKeys;
    private @Nullable Resources newSize;
    private long sentCredentials;
    private final PendingCommands commands = new PendingCommands();

    /** {@code before} is the node's last session, if it had one. */
    NodeManagerSession(SessionServices services, NodeId id, NodeOrigin origin, @Nullable NodeManagerSession before) {

        this.services = services;
        this.id = id;
        this.origin = origin;

        this.labels = new ReportedLabels(services.nodesSetPartitions());
        this.containers = new ReportedContainers(container -> services.logs().expect(container.app(), id));
        this.resizes = new ContainerResizes(before == null ? null : before.resizes);
        this.masters = new MasterLaunches(services, services.manager(), id, this::keys);
    }

    static NodeHeartbeatResponse refusal(NodeAction action, @Nullable String why) {
        NodeHeartbeatResponse response = Records.newRecord(NodeHeartbeatResponse.class);
        response.setNodeAction(action);
        response.setDiagnosticsMessage(why);
        // After a RESYNC the node waits this long before it registers.
        response.setNextHeartBeatInterval(1);
        return response;
    }

    static long tokenExpiryMs() {
        return System.currentTimeMillis() + TOKEN_LIFE.toMillis();
    }

    /** The response tells the node to shut down if it is refused. */
    synchronized RegisterNodeManagerResponse register(RegisterNodeManagerRequest request, boolean mayReplace) {
        if (request.getResource() == null) {
            throw new IllegalArgumentException("the registration of " + id + " names no resources");
        }
        Resources size = YarnRecords.fromYarn(request.getResource());
        verdict = labels.update(request.getNodeLabels(), request.getNodeAttributes());
        containers.registered(Objects.requireNonNullElse(request.getNMContainerStatuses(), List.of()));
        if (request.getNodeStatus() != null) {
            noteCondition(request.getNodeStatus());
        }
        List<AppId> apps =
                request.getRunningApplications().stream().map(YarnIds::fromYarn).toList();
        // Nothing tells whether the node has kept its records. With a new instance id, a master that was sent and is
        // not listed counts as lost, and so never runs twice.
        NodeRegistration registration = new NodeRegistration(
                id,
                services.webScheme() + id.host() + ":" + request.getHttpPort(),
                NodeRegistration.DEFAULT_RACK,
                size,
                labels.all(),
                UUID.randomUUID().toString(),
                health,
                containers.takeChanges(),
                apps);
        NodeReply reply = services.manager().register(registration, this::nudge, mayReplace);
        RegisterNodeManagerResponse response = Records.newRecord(RegisterNodeManagerResponse.class);
        response.setRMVersion(YarnVersionInfo.getVersion());
        if (reply.action() != dev.heddle.api.NodeAction.NORMAL) {
            response.setNodeAction(NodeAction.SHUTDOWN);
            response.setDiagnosticsMessage(reply.diagnostics());
            return response;
        }
        idEpochs = services.manager().idEpochs();
        apply(reply);
        held = newKeys;
        apps.forEach(app -> services.logs().expect(app, id));
        services.logs().heard(id, request.getLogAggregationReportsForApps());
        accept(response, size);
        return response;
    }

    private void accept(RegisterNodeManagerResponse response, Resources reportedSize) {
        response.setNodeAction(NodeAction.NORMAL);
        response.setRMIdentifier(services.keys().rmIdentifier());
        response.setContainerTokenMasterKey(keys().containerTokens().getCurrentKey());
        response.setNMTokenMasterKey(keys().nmTokens().getCurrentKey());
        if (newSize != null && !newSize.equals(reportedSize)) {
            response.setResource(YarnRecords.roomToYarn(newSize));
        }
        newSize = null;
        response.setAreNodeLabelsAcceptedByRM(verdict.labelsAccepted());
        response.setAreNodeAttributesAcceptedByRM(verdict.attributesAccepted());
        response.setDiagnosticsMessage(verdict.refusal());
    }

    synchronized NodeHeartbeatResponse heartbeat(NodeHeartbeatRequest request) {
        NodeStatus status = request.getNodeStatus();
        int lastId = lastResponse == null ? 0 : lastResponse.getResponseId();
        boolean repeated = lastResponse != null && next(status.getResponseId()) == lastId;
        if (!repeated && status.getResponseId() != lastId) {
            return refusal(
                    NodeAction.RESYNC, "responseId " + status.getResponseId() + " is not that of the last response");
        }
        // A repeated heartbeat can have news too, and the node sends some of it only once.
        hear(request);
        if (repeated && lastResponse != null) {
            return lastResponse;
        }
        masters.nodeHoldsCredentials(sentCredentials);
        exchange();
        if (dismissal != null) {
            return refusal(NodeAction.valueOf(dismissal.action().name()), dismissal.diagnostics());
        }
        lastResponse = respond(next(lastId));
        return lastResponse;
    }

    synchronized void unregister() {
        close();
        services.manager().unregister(id, new UnregisterRequest(managerResponseId, containers.takeChanges()));
    }

    /** Returns false if the node has not reported the container as live. */
    synchronized boolean signal(ContainerId container, SignalContainerCommand command) {
        boolean live = dismissal == null && containers.isLive(container);
        if (live) {
            commands.signal(container, command);
        }
        return live;
    }

    synchronized Optional<Token> tokenAfterResize(ContainerClaims claims) {
        return containers.isLive(claims.container()) ? Optional.of(nextToken(claims)) : Optional.empty();
    }

    void close() {
        masters.close();
    }

    NodeOrigin origin() {
        return origin;
    }

    boolean isSilentFor(Duration time) {
        return System.nanoTime() - heardAtNanos > time.toNanos();
    }

    private void hear(NodeHeartbeatRequest request) {
        heardAtNanos = System.nanoTime();
        noteCondition(request.getNodeStatus());
        containers.heard(request.getNodeStatus().getContainersStatuses());
        services.logs().heard(id, request.getLogAggregationReportsForApps());
        verdict = labels.update(request.getNodeLabels(), request.getNodeAttributes());
        labelsChanged |= verdict.acceptedAny();
        List<ApplicationId> aggregating = request.getNodeStatus().getKeepAliveApplications();
        if (aggregating != null && !aggregating.isEmpty()) {
            services.manager()
                    .keepTokens(aggregating.stream().map(YarnIds::fromYarn).toList());
        }
        if (newKeys != null
                && isOf(newKeys, request.getLastKnownContainerTokenMasterKey())
                && isOf(newKeys, request.getLastKnownNMTokenMasterKey())) {
            held = newKeys;
            newKeys = null;
        }
    }

    private void noteCondition(NodeStatus status) {
        NodeHealthStatus reported = status.getNodeHealthStatus();
        if (reported != null) {
            health = new Health(reported.getIsNodeHealthy(), reported.getHealthReport());
        }
        ResourceUtilization used = status.getContainersUtilization();
        if (used != null) {
            utilization = new Utilization(Math.max(0, used.getPhysicalMemory()), used.getCPU() > 0 ? used.getCPU() : 0);
        }
    }

    private void nudge() {
        if (nudged.compareAndSet(false, true)) {
            services.collectors().execute(this::collect);
        }
    }

    /** The manager takes this for a heartbeat, so it is done only while the node's own come on time. */
    private synchronized void collect() {
        nudged.set(false);
        if (lastResponse != null && !isSilentFor(Duration.ofMillis(2 * lastResponse.getNextHeartBeatInterval()))) {
            try {
                exchange();
            } catch (ProblemException e) {
                LOG.debug("The commands for {} wait for its next heartbeat: {}", id, e.getMessage());
            }
        }
    }

    private void exchange() {
        if (dismissal != null) {
            return;
        }
        if (unanswered == null) {
            unanswered = new Heartbeat(
                    managerResponseId,
                    health,
                    containers.takeChanges(),
                    utilization,
                    labelsChanged ? labels.all() : null,
                    keys().nodeKey().keyId(),
                    resizes.takeDone(containers));
            labelsChanged = false;
        }
        NodeReply reply = services.manager().heartbeat(id, unanswered);
        unanswered = null;
        if (reply.action() == dev.heddle.api.NodeAction.NORMAL) {
            apply(reply);
        } else {
            dismissal = reply;
            close();
        }
    }

    private void apply(NodeReply reply) {
        managerResponseId = reply.responseId();
        intervalMs = reply.nextHeartbeatMs();
        if (reply.masterKey() != null) {
            newKeys = new HadoopNodeKeys(reply.masterKey());
        }
        if (reply.resources() != null) {
            newSize = reply.resources();
        }
        for (ContainerId stored : reply.forget()) {
            containers.forget(stored);
            resizes.forget(stored);
            masters.forget(stored);
        }
        reply.launch().forEach(masters::start);
        for (NodeReply.Stop stop : reply.stop()) {
            containers.stop(stop);
            masters.stop(stop.containerId());
        }
        for (NodeReply.Resize command : reply.resize()) {
            if (containers.isLive(command.containerId())) {
                resizes.add(command);
            }
        }
        commands.addFrom(reply);
    }

    private NodeHeartbeatResponse respond(int responseId) {
        NodeHeartbeatResponse response = Records.newRecord(NodeHeartbeatResponse.class);
        // This comes first, since it can throw, and the commands below are handed out only once.
        if (!resizes.pending().isEmpty()) {
            response.addAllContainersToUpdate(updates());
        }
        sentCredentials = services.credentials().addTo(response, sentCredentials);
        response.setResponseId(responseId);
        response.setNodeAction(NodeAction.NORMAL);
        // A NodeManager takes 0 for its default of a second.
        response.setNextHeartBeatInterval(Math.max(1, intervalMs));
        if (newKeys != null) {
            response.setContainerTokenMasterKey(newKeys.containerTokens().getCurrentKey());
            response.setNMTokenMasterKey(newKeys.nmTokens().getCurrentKey());
        }
        if (newSize != null) {
            response.setResource(YarnRecords.roomToYarn(newSize));
            newSize = null;
        }
        if (!verdict.equals(ReportedLabels.Verdict.NOTHING_SENT)) {
            response.setAreNodeLabelsAcceptedByRM(verdict.labelsAccepted());
            response.setAreNodeAttributesAcceptedByRM(verdict.attributesAccepted());
            response.setDiagnosticsMessage(verdict.refusal());
        }
        if (!containers.stopping().isEmpty()) {
            response.addAllContainersToCleanup(
                    containers.stopping().stream().map(YarnIds::toYarn).toList());
        }
        commands.moveTo(response);
        return response;
    }

    /** Each is sent until the node reports the new size. */
    private List<Container> updates() {
        List<Container> updates = new ArrayList<>();
        Map<AppId, Optional<AppOwner>> owners = new HashMap<>();
        for (NodeReply.Resize command : resizes.pending()) {
            ContainerId container = command.containerId();
            if (containers.isLive(container)) {
                owners.computeIfAbsent(container.app(), services.manager()::ownerOf)
                        .ifPresent(owner -> updates.add(update(command, owner)));
            }
        }
        return updates;
    }

    private Container update(NodeReply.Resize command, AppOwner owner) {
        ContainerId container = command.containerId();
        ContainerClaims claims = ContainerClaims.ofServer(
                container, id, owner, command.resources(), services.keys().rmIdentifier(), ContainerType.TASK);
        return Container.newInstance(
                YarnIds.toYarn(container), YarnIds.toYarn(id), "", claims.size(), claims.priority(), nextToken(claims));
    }

    private Token nextToken(ContainerClaims claims) {
        ContainerId container = claims.container();
        int version = resizes.nextVersion(container, idEpochs.applyAsInt(container.attempt()));
        return keys().sign(claims, version, tokenExpiryMs());
    }

    private HadoopNodeKeys keys() {
        return Objects.requireNonNull(held);
    }

    private static boolean isOf(HadoopNodeKeys keys, @Nullable MasterKey reported) {
        return reported != null && reported.getKeyId() == keys.id();
    }

    private static int next(int responseId) {
        return (responseId + 1) & Integer.MAX_VALUE;
    }
}
