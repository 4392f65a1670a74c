package dev.heddle.hadoop.clients;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Container;
import dev.heddle.api.ProblemException;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;
import dev.heddle.hadoop.records.ProtocolProxy;
import dev.heddle.hadoop.records.YarnExceptions;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.records.YarnRecords;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.CancelDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.CancelDelegationTokenResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodeLabelsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetDelegationTokenResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetLabelsToNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetLabelsToNodesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetNodesToLabelsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNodesToLabelsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RenewDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RenewDelegationTokenResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityResponse;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.QueueUserACLInfo;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.ContainerNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.jspecify.annotations.Nullable;

/** The calls of {@link ApplicationClientProtocol} that Heddle supports: from a client to the resource manager. */
public final class ClientProtocol {
    private final ClientCalls heddle;
    private final Configuration conf;
    private final YarnVcores vcores;
    private final AppReports reports;
    private final CallerReports forCaller;

    private ClientProtocol(ClientCalls heddle, Configuration conf) {
        this.heddle = heddle;
        this.conf = conf;
        this.vcores = heddle.allocations().vcores();
        this.reports = new AppReports(heddle.webUrl(), vcores);
        this.forCaller = new CallerReports(heddle, conf, reports);
    }

    public static ApplicationClientProtocol open(
            ClientCalls heddle, Configuration conf, Function<ProblemException, Exception> refusals) {
        return new ProtocolProxy(new ClientProtocol(heddle, conf), refusals).as(ApplicationClientProtocol.class);
    }

    public GetNewApplicationResponse getNewApplication(GetNewApplicationRequest request) {
        return GetNewApplicationResponse.newInstance(
                YarnIds.toYarn(heddle.newId()),
                YarnRecords.toYarn(Resources.NONE),
                YarnRecords.roomToYarn(largestContainer()));
    }

    public SubmitApplicationResponse submitApplication(SubmitApplicationRequest request) throws YarnException {
        ApplicationSubmissionContext context = request.getApplicationSubmissionContext();
        boolean overRpc = heddle.nodeManagers() != null;
        heddle.submit(SubmissionContexts.fromYarn(context, largestContainer(), heddle.allocations(), conf, overRpc));
        return SubmitApplicationResponse.newInstance();
    }

    public GetApplicationReportResponse getApplicationReport(GetApplicationReportRequest request) throws YarnException {
        return onApp(
                request.getApplicationId(),
                id -> GetApplicationReportResponse.newInstance(forCaller.withTokens(heddle.app(id))));
    }

    public GetApplicationsResponse getApplications(GetApplicationsRequest request) {
        return GetApplicationsResponse.newInstance(ApplicationsQuery.run(heddle, request, maxEndedListed()).stream()
                .map(forCaller::of)
                .toList());
    }

    public KillApplicationResponse forceKillApplication(KillApplicationRequest request) throws YarnException {
        return onApp(
                request.getApplicationId(),
                id -> KillApplicationResponse.newInstance(
                        heddle.kill(id, request.getDiagnostics()).state().ended()));
    }

    public MoveApplicationAcrossQueuesResponse moveApplicationAcrossQueues(MoveApplicationAcrossQueuesRequest request)
            throws YarnException {
        onApp(request.getApplicationId(), id -> heddle.change(id, new AppChange(request.getTargetQueue(), null, null)));
        return org.apache.hadoop.yarn.util.Records.newRecord(MoveApplicationAcrossQueuesResponse.class);
    }

    public UpdateApplicationPriorityResponse updateApplicationPriority(UpdateApplicationPriorityRequest request)
            throws YarnException {
        AppChange change = new AppChange(null, request.getApplicationPriority().getPriority(), null);
        Application app = onApp(request.getApplicationId(), id -> changeUnlessEnded(id, unused -> change));
        return UpdateApplicationPriorityResponse.newInstance(Priority.newInstance(app.priority()));
    }

    public UpdateApplicationTimeoutsResponse updateApplicationTimeouts(UpdateApplicationTimeoutsRequest request)
            throws YarnException {
        Instant expiry =
                AppReports.expiry(request.getApplicationTimeouts().getOrDefault(ApplicationTimeoutType.LIFETIME, ""));
        Application app = onApp(
                request.getApplicationId(),
                id -> changeUnlessEnded(
                        id,
                        live -> new AppChange(
                                null,
                                null,
                                Duration.ofMillis(expiry.toEpochMilli()
                                        - live.submittedAt().toEpochMilli()))));
        UpdateApplicationTimeoutsResponse response = UpdateApplicationTimeoutsResponse.newInstance();
        response.setApplicationTimeouts(
                Map.of(ApplicationTimeoutType.LIFETIME, AppReports.lifetime(app).getExpiryTime()));
        return response;
    }

    public GetApplicationAttemptsResponse getApplicationAttempts(GetApplicationAttemptsRequest request)
            throws YarnException {
        return onApp(
                request.getApplicationId(),
                id -> GetApplicationAttemptsResponse.newInstance(
                        heddle.attempts(id).map(reports::of).toList()));
    }

    public GetApplicationAttemptReportResponse getApplicationAttemptReport(GetApplicationAttemptReportRequest request)
            throws YarnException {
        return GetApplicationAttemptReportResponse.newInstance(reports.of(attempt(request.getApplicationAttemptId())));
    }

    /** The live ones, as in YARN. */
    public GetContainersResponse getContainers(GetContainersRequest request) throws YarnException {
        AttemptId attempt = attempt(request.getApplicationAttemptId()).id();
        return onApp(
                YarnIds.toYarn(attempt.app()),
                id -> GetContainersResponse.newInstance(forCaller.ofContainers(
                        id,
                        heddle.containers(id)
                                .filter(container -> container.id().attempt().equals(attempt))
                                .filter(container -> container.state() != Container.State.COMPLETED))));
    }

    public GetContainerReportResponse getContainerReport(GetContainerReportRequest request) throws YarnException {
        // YARN's exception tells which of the three is unknown.
        attempt(request.getContainerId().getApplicationAttemptId());
        return found(
                () -> GetContainerReportResponse.newInstance(
                        forCaller.of(heddle.container(YarnIds.fromYarn(request.getContainerId())))),
                ContainerNotFoundException::new);
    }

    public SignalContainerResponse signalToContainer(SignalContainerRequest request) throws YarnException {
        NodeManagerCalls nodeManagers = heddle.nodeManagers();
        if (nodeManagers == null) {
            throw YarnExceptions.unsupported("signalToContainer");
        }
        if (request.getContainerId() == null || request.getCommand() == null) {
            throw new YarnException("the request needs a container and a command");
        }
        return found(
                () -> {
                    nodeManagers.signal(YarnIds.fromYarn(request.getContainerId()), request.getCommand());
                    return org.apache.hadoop.yarn.util.Records.newRecord(SignalContainerResponse.class);
                },
                ContainerNotFoundException::new);
    }

    public GetClusterMetricsResponse getClusterMetrics(GetClusterMetricsRequest request) {
        return GetClusterMetricsResponse.newInstance(nodes().metrics());
    }

    public GetClusterNodesResponse getClusterNodes(GetClusterNodesRequest request) {
        return GetClusterNodesResponse.newInstance(nodes().inStates(request.getNodeStates()));
    }

    public GetAllResourceTypeInfoResponse getResourceTypeInfo(GetAllResourceTypeInfoRequest request) {
        GetAllResourceTypeInfoResponse response = GetAllResourceTypeInfoResponse.newInstance();
        // Hadoop RPC carries only the types that the site declares.
        response.setResourceTypeInfo(
                new NodeReports(heddle.nodeManagers() == null ? heddle.nodes() : List.of(), vcores).resourceTypes());
        return response;
    }

    public GetNodesToLabelsResponse getNodeToLabels(GetNodesToLabelsRequest request) {
        return GetNodesToLabelsResponse.newInstance(nodes().labelsByNode());
    }

    public GetLabelsToNodesResponse getLabelsToNodes(GetLabelsToNodesRequest request) {
        var byLabel = nodes().nodesByLabel();
        if (request.getNodeLabels() != null && !request.getNodeLabels().isEmpty()) {
            byLabel.keySet().retainAll(request.getNodeLabels());
        }
        return GetLabelsToNodesResponse.newInstance(byLabel);
    }

    public GetClusterNodeLabelsResponse getClusterNodeLabels(GetClusterNodeLabelsRequest request) {
        return GetClusterNodeLabelsResponse.newInstance(heddle.labels()
                .orElseGet(() -> nodes().nodesByLabel().keySet().stream()
                        .map(NodeLabel::newInstance)
                        .toList()));
    }

    /** For a queue that does not exist the answer is empty, as in YARN: placement may yet create it. */
    public GetQueueInfoResponse getQueueInfo(GetQueueInfoRequest request) {
        QueueReports queues = new QueueReports(heddle.queues(), heddle.queueActivity(), vcores);
        QueueInfo queue = queues.find(Objects.requireNonNullElse(request.getQueueName(), ""))
                .orElse(null);
        if (queue == null) {
            return GetQueueInfoResponse.newInstance(null);
        }
        int levels = !request.getIncludeChildQueues() ? 0 : request.getRecursive() ? Integer.MAX_VALUE : 1;
        var report = queues.report(queue, levels);
        if (request.getIncludeApplications()) {
            GetApplicationsRequest live = GetApplicationsRequest.newInstance(
                    EnumSet.of(YarnApplicationState.ACCEPTED, YarnApplicationState.RUNNING));
            live.setQueues(Set.of(queue.path()));
            report.setApplications(getApplications(live).getApplicationList());
        }
        return GetQueueInfoResponse.newInstance(report);
    }

    /** Users cannot read the access lists, so no right is claimed. DistributedShell needs an answer, which it logs. */
    public GetQueueUserAclsInfoResponse getQueueUserAcls(GetQueueUserAclsInfoRequest request) {
        return GetQueueUserAclsInfoResponse.newInstance(heddle.queues().stream()
                .map(queue -> QueueUserACLInfo.newInstance(queue.path(), List.of()))
                .toList());
    }

    public GetDelegationTokenResponse getDelegationToken(GetDelegationTokenRequest request) throws YarnException {
        var token = delegations("getDelegationToken").get(Objects.requireNonNullElse(request.getRenewer(), ""));
        return GetDelegationTokenResponse.newInstance(
                Token.newInstance(token.getIdentifier(), token.getKind().toString(), token.getPassword(), ""));
    }

    public RenewDelegationTokenResponse renewDelegationToken(RenewDelegationTokenRequest request) throws YarnException {
        return RenewDelegationTokenResponse.newInstance(delegations("renewDelegationToken")
                .renew(hadoopToken(request.getDelegationToken()))
                .toEpochMilli());
    }

    public CancelDelegationTokenResponse cancelDelegationToken(CancelDelegationTokenRequest request)
            throws YarnException {
        delegations("cancelDelegationToken").cancel(hadoopToken(request.getDelegationToken()));
        return CancelDelegationTokenResponse.newInstance();
    }

    private DelegationCalls delegations(String call) throws YarnException {
        DelegationCalls delegations = heddle.delegations();
        if (delegations == null) {
            throw YarnExceptions.unsupported(call);
        }
        return delegations;
    }

    private static org.apache.hadoop.security.token.Token<?> hadoopToken(@Nullable Token token) throws YarnException {
        if (token == null || token.getIdentifier() == null || token.getPassword() == null) {
            throw new YarnException("the request names no token");
        }
        return ConverterUtils.convertFromYarn(token, new Text());
    }

    /** Where the server cannot tell for lack of nodes, it is YARN's setting, so that jobs wait for some. */
    private Resources largestContainer() {
        Resources largest = heddle.largestContainer();
        return !largest.isZero()
                ? largest
                : Resources.of(
                        conf.getLong(
                                YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB,
                                YarnConfiguration.DEFAULT_RM_SCHEDULER_MAXIMUM_ALLOCATION_MB),
                        conf.getInt(
                                YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_VCORES,
                                YarnConfiguration.DEFAULT_RM_SCHEDULER_MAXIMUM_ALLOCATION_VCORES));
    }

    /** The server builds a whole reply in its own memory, so it lists no more of the history than YARN would have kept. */
    private int maxEndedListed() {
        if (heddle.nodeManagers() == null) {
            return Integer.MAX_VALUE;
        }
        int kept = conf.getInt(YarnConfiguration.RM_MAX_COMPLETED_APPLICATIONS, 0);
        return kept > 0 ? kept : YarnConfiguration.DEFAULT_RM_MAX_COMPLETED_APPLICATIONS;
    }

    private NodeReports nodes() {
        return new NodeReports(heddle.nodes(), vcores);
    }

    private Attempt attempt(ApplicationAttemptId wanted) throws YarnException {
        return onApp(wanted.getApplicationId(), id -> heddle.attempts(id).toList()).stream()
                .filter(attempt -> attempt.id().number() == wanted.getAttemptId())
                .findFirst()
                .orElseThrow(() -> new ApplicationAttemptNotFoundException("there is no attempt " + wanted));
    }

    /** YARN answers a change to an application that has ended with what it had. */
    private Application changeUnlessEnded(AppId id, Function<Application, AppChange> change) {
        Application app = heddle.app(id);
        return app.state().ended() ? app : heddle.change(id, change.apply(app));
    }

    private static <T> T onApp(@Nullable ApplicationId id, Function<AppId, T> call) throws YarnException {
        if (id == null) {
            throw new ApplicationNotFoundException("the request names no application");
        }
        return found(() -> call.apply(YarnIds.fromYarn(id)), ApplicationNotFoundException::new);
    }

    /** {@code notFound} makes the exception for a 404 from its message. */
    private static <T> T found(Supplier<T> call, Function<String, YarnException> notFound) throws YarnException {
        try {
            return call.get();
        } catch (ProblemException e) {
            if (e.status() == 404) {
                throw notFound.apply(e.problem().detail());
            }
            throw e;
        }
    }
}
