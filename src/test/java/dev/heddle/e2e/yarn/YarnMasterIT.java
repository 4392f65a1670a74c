package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Application;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.FinalStatus;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import dev.heddle.tls.TestAuthority;
import java.net.URI;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Hadoop's own client libraries, as an unmanaged master in this JVM, against a server and an agent that speak TLS. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class YarnMasterIT {
    private static final Resource SIZE = Resource.newInstance(256, 1);
    private static final YarnConfiguration CONF = new YarnConfiguration();
    private static final Map<ApplicationAccessType, String> ACLS =
            Map.of(ApplicationAccessType.VIEW_APP, "bob analysts", ApplicationAccessType.MODIFY_APP, " ");

    private static Sandbox sandbox;
    private static Program server;
    private static String url;
    private static HeddleClient heddle;

    private final YarnClient yarn = YarnClient.createYarnClient();
    private final AMRMClient<ContainerRequest> scheduler = AMRMClient.createAMRMClient();
    private final NMClient nodes = NMClient.createNMClient();
    private final List<Container> granted = new ArrayList<>();
    private final List<ContainerStatus> completed = new ArrayList<>();
    private final List<NodeReport> updated = new ArrayList<>();
    private final List<UpdatedContainer> resized = new ArrayList<>();
    private final List<UpdateContainerError> updateErrors = new ArrayList<>();
    private ApplicationId app;

    @BeforeAll
    static void startCluster(Sandbox shared) throws Exception {
        sandbox = shared;
        TestAuthority authority = new TestAuthority(sandbox.path("ca.pem"));
        authority.issue(sandbox.path("tls"), TestAuthority.LOOPBACK);
        startServer(0);
        start("agent", "--server=" + url, "--port=0", "--memory=4Gi", "--vcores=4");
        heddle = new HeddleClient(Connection.to(url).withCaFile(authority.file()));
        await("the agent's registration").until(() -> !heddle.nodes().toList().isEmpty());
        CONF.set(YarnConfiguration.IPC_RPC_IMPL, "dev.heddle.hadoop.HeddleRpc");
        CONF.set("heddle.server", url);
        CONF.set("heddle.ca-file", authority.file().toString());
        CONF.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 1000);
        CONF.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 1000);
    }

    @BeforeEach
    void register() throws Exception {
        yarn.init(CONF);
        yarn.start();
        ApplicationSubmissionContext context = yarn.createApplication().getApplicationSubmissionContext();
        context.setUnmanagedAM(true);
        context.setAMContainerSpec(launch());
        context.getAMContainerSpec().setApplicationACLs(ACLS);
        app = yarn.submitApplication(context);
        UserGroupInformation master = UserGroupInformation.createRemoteUser("master");
        master.addToken(yarn.getAMRMToken(app));
        scheduler.init(CONF);
        master.doAs((PrivilegedExceptionAction<Void>) () -> {
            scheduler.start();
            return null;
        });
        nodes.init(CONF);
        nodes.start();
        RegisterApplicationMasterResponse registration = scheduler.registerApplicationMaster("here", 7, "");
        assertThat(registration.getMaximumResourceCapability()).isEqualTo(Resource.newInstance(4096, 4));
        assertThat(registration.getApplicationACLs()).isEqualTo(ACLS);
    }

    @AfterEach
    void end() {
        heddle.kill(report().id(), "its test is over");
        nodes.cleanupRunningContainersOnStop(false);
        nodes.stop();
        scheduler.stop();
        yarn.stop();
    }

    @Test
    void containersEndWithYarnsStatusesAndTheMastersLastWordIsKept() throws Exception {
        Container exits = obtain(request().allocationRequestId(41).build());
        Container stopped = obtain(request().build());
        Container released = obtain(request().build());
        assertThat(exits.getAllocationRequestId()).isEqualTo(41);
        assertThat(exits.getPriority().getPriority()).isEqualTo(3);

        nodes.startContainer(exits, launch("exit", "$((6 * 7))"));
        nodes.startContainer(stopped, launch("sleep 300"));
        assertThat(nodes.getContainerStatus(stopped.getId(), stopped.getNodeId())
                        .getState())
                .isEqualTo(ContainerState.RUNNING);
        nodes.stopContainer(stopped.getId(), stopped.getNodeId());
        scheduler.releaseAssignedContainer(released.getId());
        heartbeatUntil(() -> completed.size() == 3);

        assertThat(exitStatus(exits.getId())).isEqualTo(42);
        assertThat(exitStatus(stopped.getId())).isEqualTo(ContainerExitStatus.KILLED_BY_APPMASTER);
        assertThat(exitStatus(released.getId())).isEqualTo(ContainerExitStatus.ABORTED);
        scheduler.unregisterApplicationMaster(FinalApplicationStatus.FAILED, "42 is wrong", "http://history/1");
        assertThat(scheduler.allocate(1).getAllocatedContainers()).isEmpty();
        assertThat(report().finalStatus()).isEqualTo(FinalStatus.FAILED);
        assertThat(report().diagnostics()).contains("42 is wrong");
        assertThat(yarn.getApplicationReport(app).getTrackingUrl()).isEqualTo("http://history/1");
    }

    @Test
    void aStrictRequestIsMetOnItsHostEachTimeAndNowhereElse() throws Exception {
        String[] host = {heddle.nodes().toList().get(0).id().host()};
        scheduler.addContainerRequest(request()
                .priority(Priority.newInstance(1))
                .nodes(new String[] {"127.0.0.9"})
                .relaxLocality(false)
                .build());

        obtain(request().nodes(host).relaxLocality(false).build());
        obtain(request().nodes(host).relaxLocality(false).build());

        assertThat(granted)
                .extracting(container -> container.getPriority().getPriority())
                .containsExactly(3, 3);
        assertThat(report().pending().memoryMb()).isEqualTo(256);
    }

    @Test
    void aGrantThatWasMadeJustBeforeTheServerDiedComesOnceAndCanBeStarted() throws Exception {
        Container first =
                obtain(request().capability(Resource.newInstance(4096, 1)).build());
        nodes.startContainer(first, launch("until [ -e " + sandbox.path("go") + " ]; do sleep 0.1; done"));
        scheduler.addContainerRequest(request().build());
        heartbeat();
        Files.createFile(sandbox.path("go"));
        await("the second grant")
                .until(() -> heddle.containers(report().id()).toList().size() == 2);

        server.kill();
        scheduler.addContainerRequest(request().build());
        assertThatThrownBy(this::heartbeat).hasMessageContaining("does not answer");
        startServer(URI.create(url).getPort());
        heartbeatUntil(() -> granted.size() == 3);
        nodes.startContainer(granted.get(1), launch("exit 5"));
        heartbeatUntil(() -> completed.size() == 2);

        assertThat(completed).extracting(ContainerStatus::getExitStatus).containsExactly(0, 5);
        assertThat(heddle.containers(report().id()).toList()).hasSize(3);
        assertThat(report().pending().isZero()).isTrue();
    }

    @Test
    void aContainerIsIncreasedAndDecreasedAndAnImpossibleSizeIsAnUpdateError() throws Exception {
        Container container = obtain(request().build());
        nodes.startContainer(container, launch("sleep 300"));

        Container larger = update(container, ContainerUpdateType.INCREASE_RESOURCE, Resource.newInstance(1024, 2));
        nodes.updateContainerResource(larger);
        assertThat(larger.getVersion()).isEqualTo(1);
        assertThat(heddle.nodes().toList().get(0).used().memoryMb()).isEqualTo(1024);
        Container smaller = update(larger, ContainerUpdateType.DECREASE_RESOURCE, SIZE);

        requestUpdate(larger, ContainerUpdateType.INCREASE_RESOURCE, Resource.newInstance(2048, 2));
        heartbeat();
        requestUpdate(smaller, ContainerUpdateType.INCREASE_RESOURCE, Resource.newInstance(8192, 1));
        heartbeat();
        assertThat(updateErrors)
                .extracting(UpdateContainerError::getReason)
                .containsExactly("INCORRECT_CONTAINER_VERSION_ERROR", "RESOURCE_OUTSIDE_ALLOWED_RANGE");
    }

    @Test
    void aDrainingNodeIsReportedAsDecommissioning() throws Exception {
        obtain(request().build());
        var node = heddle.nodes().toList().get(0).id();

        heddle.drain(node, new DrainRequest(null, null));
        heartbeatUntil(() -> !updated.isEmpty());
        heddle.resume(node);

        assertThat(updated.get(0))
                .extracting(NodeReport::getNodeState, NodeReport::getRackName, NodeReport::getHttpAddress)
                .containsExactly(NodeState.DECOMMISSIONING, "/default-rack", node.toString());
    }

    @Test
    void mistakesAndTheApplicationsEndComeAsYarnsExceptions() throws Exception {
        assertThatThrownBy(() -> scheduler.registerApplicationMaster("here", 7, ""))
                .isExactlyInstanceOf(InvalidApplicationMasterRequestException.class);

        yarn.killApplication(app);
        assertThatThrownBy(this::heartbeat).isExactlyInstanceOf(ApplicationAttemptNotFoundException.class);

        scheduler.addContainerRequest(
                request().capability(Resource.newInstance(0, 0)).build());
        assertThatThrownBy(this::heartbeat).isExactlyInstanceOf(InvalidResourceRequestException.class);
    }

    private static void startServer(int port) {
        server = start("server", "--port=" + port, "--data-dir=server");
        url = server.awaitOutput("serving at (https\\S+)\n").group(1);
    }

    private static Program start(String... words) {
        List<String> command = Project.heddle(words);
        command.addAll(List.of("--tls-cert=tls.crt", "--tls-key=tls.key", "--ca-file=ca.pem"));
        return sandbox.start(command);
    }

    private static ContainerRequest.ContainerRequestBuilder request() {
        return ContainerRequest.newBuilder().capability(SIZE).priority(Priority.newInstance(3));
    }

    private static ContainerLaunchContext launch(String... commands) {
        return ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of(commands), Map.of(), null, Map.of());
    }

    private Container obtain(ContainerRequest request) {
        int before = granted.size();
        scheduler.addContainerRequest(request);
        heartbeatUntil(() -> granted.size() > before);
        scheduler.removeContainerRequest(request);
        return granted.get(before);
    }

    private void requestUpdate(Container container, ContainerUpdateType type, Resource size) {
        scheduler.requestContainerUpdate(
                container,
                UpdateContainerRequest.newInstance(container.getVersion(), container.getId(), type, size, null));
    }

    private Container update(Container container, ContainerUpdateType type, Resource size) throws Exception {
        requestUpdate(container, type, size);
        heartbeatUntil(() -> !resized.isEmpty());
        UpdatedContainer result = resized.remove(0);
        assertThat(result.getUpdateType()).isEqualTo(type);
        assertThat(result.getContainer().getResource()).isEqualTo(size);
        return result.getContainer();
    }

    private void heartbeatUntil(Callable<Boolean> done) {
        await("news for the master").until(() -> {
            heartbeat();
            return done.call();
        });
    }

    private void heartbeat() throws Exception {
        AllocateResponse response = scheduler.allocate(0.5f);
        granted.addAll(response.getAllocatedContainers());
        completed.addAll(response.getCompletedContainersStatuses());
        updated.addAll(response.getUpdatedNodes());
        resized.addAll(response.getUpdatedContainers());
        updateErrors.addAll(response.getUpdateErrors());
    }

    private int exitStatus(ContainerId id) {
        return completed.stream()
                .filter(status -> status.getContainerId().equals(id))
                .findAny()
                .orElseThrow()
                .getExitStatus();
    }

    private Application report() {
        return heddle.app(app.toString());
    }
}
