package dev.heddle.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Identity;
import dev.heddle.api.Launch;
import dev.heddle.api.Page;
import dev.heddle.api.Problem;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnOptions;
import dev.heddle.client.AgentClient;
import dev.heddle.client.ScriptedServer;
import dev.heddle.client.ScriptedServer.Answer;
import dev.heddle.hadoop.clients.ClientProtocol;
import dev.heddle.hadoop.containers.NodeProtocol;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YARNFeatureNotEnabledException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClientProtocolTest {
    private static final ApplicationId ID = ApplicationId.newInstance(1700, 7);
    private static final Instant SUBMITTED = Instant.parse("2020-01-01T00:00:00Z");
    private static final Answer NO_NODES = Answer.json(new Page<>(List.of(), null));

    private final ScriptedServer server = new ScriptedServer();
    private final ApplicationClientProtocol yarn =
            HeddleRpc.toClients(server.connection().withRetryFor(Duration.ZERO), new Configuration(false));

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void containerIdsReadTheSameOnBothSides() {
        ContainerId id = ContainerId.parse("container_e03_1700_0007_02_000042");

        assertThat(YarnIds.toYarn(id)).hasToString(id.toString());
        assertThat(YarnIds.fromYarn(YarnIds.toYarn(id))).isEqualTo(id);
    }

    @Test
    void aMapReduceJobIsRefusedIfItsTokenIsNotOfHadoopsUser() {
        ApplicationSubmissionContext context = submission(512);
        context.setApplicationType("MAPREDUCE");
        server.answer(NO_NODES, Answer.json(new Identity("another", List.of(), Identity.Role.USER)));

        assertThatThrownBy(() -> yarn.submitApplication(SubmitApplicationRequest.newInstance(context)))
                .hasMessageContaining("the token is another's, but Hadoop's user is "
                        + HadoopTokens.currentUser().getShortUserName());
    }

    @Test
    void aSubmissionKeepsItsAccessListsAsTheyAreWritten() throws Exception {
        ApplicationSubmissionContext context = submission(512);
        context.setNodeLabelExpression(null);
        context.getAMContainerSpec().setApplicationACLs(Map.of(ApplicationAccessType.VIEW_APP, " analysts"));
        server.answer(NO_NODES, Answer.json(app(7, "SPARK", "root.default")));

        yarn.submitApplication(SubmitApplicationRequest.newInstance(context));

        assertThat(server.lastCall().as(AppSpec.class).yarn())
                .isEqualTo(new YarnOptions(Map.of("VIEW_APP", " analysts"), null, null, true));
    }

    @Test
    void aSubmissionKeepsItsLaunchUnexpandedAndItsNameOnOneLine() throws Exception {
        ApplicationSubmissionContext context = submission(512);
        context.setApplicationName("select 1\nfrom t " + "x".repeat(300));
        context.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, 60L));
        context.setAttemptFailuresValidityInterval(Long.MAX_VALUE);
        server.answer(NO_NODES, Answer.json(app(7, "SPARK", "root.default")));

        yarn.submitApplication(SubmitApplicationRequest.newInstance(context));

        AppSpec spec = server.lastCall().as(AppSpec.class);
        assertThat(spec.id()).hasToString(ID.toString());
        assertThat(spec.name()).startsWith("select 1 from t x").hasSize(256);
        assertThat(spec.timeout()).hasSeconds(60);
        assertThat(spec.forgetFailuresAfter()).hasDays(36_500);
        assertThat(spec.master().size()).isEqualTo(Resources.of(512, 1));
        assertThat(spec.master().labels()).isEqualTo(Map.of("partition", "ssd"));
        assertThat(spec.yarn().nodeLabel()).isEqualTo("workers");
        assertThat(spec.yarn().keepTokens()).isTrue();
        Launch launch = spec.master().launch();
        assertThat(launch.dialect()).isEqualTo(Launch.Dialect.YARN);
        assertThat(launch.command()).hasToString("{{JAVA_HOME}}/bin/java 1><LOG_DIR>/out");
        assertThat(launch.credentials()).asBase64Decoded().asString(UTF_8).isEqualTo("tokens");
        assertThat(launch.files())
                .containsExactly(new FileSpec(
                        "hdfs://nn:8020/a%20b.jar",
                        "job.jar", FileSpec.Type.PATTERN, FileSpec.Visibility.PRIVATE, null, false, "lib/.*", "9-5"));
    }

    @Test
    void aMasterThatNoNodeCouldHoldIsRefused() {
        server.answer(NO_NODES);

        assertThatThrownBy(() -> yarn.submitApplication(SubmitApplicationRequest.newInstance(submission(1 << 20))))
                .isExactlyInstanceOf(InvalidResourceRequestException.class);
    }

    @Test
    void theSubmitterOfAnUnmanagedMasterFindsItsTokenInTheReport() throws Exception {
        ApplicationSubmissionContext context = submission(512);
        context.setUnmanagedAM(true);
        var app = Json.mapper()
                .valueToTree(app(7, "YARN", "root.default"))
                .asObject()
                .put("attemptId", "appattempt_1700_7_1");
        server.answer(NO_NODES, Answer.json(app.deepCopy().put("attemptToken", "secret")), Answer.json(app));

        yarn.submitApplication(SubmitApplicationRequest.newInstance(context));
        ApplicationReport report = yarn.getApplicationReport(GetApplicationReportRequest.newInstance(ID))
                .getApplicationReport();

        assertThat(HadoopTokens.secretOf(report.getAMRMToken())).isEqualTo("secret");
    }

    @Test
    void listsAreFilteredAsYarnFiltersThem() throws Exception {
        server.otherwise(call -> Answer.json(new Page<>(
                List.of(
                        app(3, "SPARK", "root.eng.ci"),
                        app(2, "MAPREDUCE", "root.eng.ci"),
                        app(1, "SPARK", "root.engine")),
                null)));
        GetApplicationsRequest request = GetApplicationsRequest.newInstance(Set.of("spark"));
        assertThat(numbers(request)).containsExactly(3, 1);

        request.setQueues(Set.of("eng"));
        assertThat(numbers(request)).containsExactly(3);

        request.setStartRange(0, SUBMITTED.toEpochMilli() - 1);
        assertThat(numbers(request)).isEmpty();

        assertThat(numbers(GetApplicationsRequest.newInstance(EnumSet.of(YarnApplicationState.NEW))))
                .isEmpty();
    }

    @Test
    void aNewDeadlineCountsFromTheSubmission() throws Exception {
        server.otherwise(call -> Answer.json(app(7, "SPARK", "root.default")));

        yarn.updateApplicationTimeouts(UpdateApplicationTimeoutsRequest.newInstance(
                ID, Map.of(ApplicationTimeoutType.LIFETIME, "2100-01-01T01:00:00.000+0100")));

        assertThat(SUBMITTED.plus(server.lastCall().as(AppChange.class).timeout()))
                .isEqualTo("2100-01-01T00:00:00Z");
    }

    @Test
    void refusalsHaveTheClassesThatCallersCatch() {
        GetApplicationReportRequest report = GetApplicationReportRequest.newInstance(ID);
        server.answer(
                Answer.problem(404, Problem.NOT_FOUND, "no such"),
                Answer.problem(401, Problem.UNAUTHENTICATED, "no token"),
                Answer.problem(403, Problem.FORBIDDEN, "not yours"),
                Answer.problem(503, Problem.UNAVAILABLE, "recovering"),
                Answer.json(new Page<>(List.of(), null)));

        assertThatThrownBy(() -> yarn.getApplicationReport(report))
                .isExactlyInstanceOf(ApplicationNotFoundException.class);
        assertThatThrownBy(() -> yarn.getApplicationReport(report))
                .isExactlyInstanceOf(AccessControlException.class)
                .hasMessageContaining("HEDDLE_TOKEN");
        assertThatThrownBy(() -> yarn.forceKillApplication(KillApplicationRequest.newInstance(ID)))
                .isExactlyInstanceOf(YarnException.class)
                .hasCauseInstanceOf(AccessControlException.class);
        assertThatThrownBy(() -> yarn.getApplicationReport(report)).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> yarn.getApplicationAttemptReport(
                        GetApplicationAttemptReportRequest.newInstance(ApplicationAttemptId.newInstance(ID, 1))))
                .isExactlyInstanceOf(ApplicationAttemptNotFoundException.class);
    }

    @Test
    void everyUnsupportedCallNamesItself() {
        assertUnsupported(ApplicationClientProtocol.class, yarn, ClientProtocol.class, """
            failApplicationAttempt signalToContainer getNewReservation submitReservation updateReservation
            deleteReservation listReservations getResourceProfiles getResourceProfile getAttributesToNodes
            getClusterNodeAttributes getNodesToAttributes getDelegationToken renewDelegationToken
            cancelDelegationToken""");
        assertUnsupported(
                ContainerManagementProtocol.class,
                HttpNodeCalls.open(new AgentClient(server.connection(), "secret")),
                NodeProtocol.class,
                """
            localize reInitializeContainer
            restartContainer rollbackLastReInitialization commitLastReInitialization getLocalizationStatuses""");
    }

    @Test
    void hadoopCanStopAProxy() {
        assertThatNoException().isThrownBy(() -> {
            RPC.stopProxy(yarn);
            new HeddleRpc().stopProxy(yarn, new Configuration(false));
        });
    }

    /** The named calls are refused, and the target has a method for each of the others. */
    private static <P> void assertUnsupported(Class<P> protocol, P proxy, Class<?> target, String names) {
        Set<String> unsupported = Set.of(names.split("\\s+"));
        assertThat(protocol.getMethods()).allSatisfy(call -> {
            if (unsupported.contains(call.getName())) {
                assertThatThrownBy(() -> call.invoke(proxy, new Object[] {null}))
                        .cause()
                        .isInstanceOf(YARNFeatureNotEnabledException.class)
                        .hasMessage("Heddle does not support " + call.getName());
            } else {
                assertThat(target.getMethod(call.getName(), call.getParameterTypes())
                                .getReturnType())
                        .isEqualTo(call.getReturnType());
            }
        });
    }

    private List<Integer> numbers(GetApplicationsRequest request) throws Exception {
        return yarn.getApplications(request).getApplicationList().stream()
                .map(report -> report.getApplicationId().getId())
                .toList();
    }

    private static ApplicationSubmissionContext submission(int memoryMb) {
        LocalResource jar = LocalResource.newInstance(
                URL.newInstance("hdfs", "nn", 8020, "/a b.jar"),
                LocalResourceType.PATTERN,
                LocalResourceVisibility.PRIVATE,
                5,
                9,
                "lib/.*");
        ContainerLaunchContext launch = ContainerLaunchContext.newInstance(
                Map.of("job.jar", jar),
                Map.of(),
                List.of("{{JAVA_HOME}}/bin/java", "1><LOG_DIR>/out"),
                Map.of(),
                ByteBuffer.wrap("tokens".getBytes(UTF_8)),
                Map.of());
        ResourceRequest master = ResourceRequest.newInstance(
                Priority.newInstance(0), ResourceRequest.ANY, Resource.newInstance(memoryMb, 1), 1, true, "ssd");
        return ApplicationSubmissionContext.newInstance(
                ID, "name", "default", launch, false, true, 0, "SPARK", false, "workers", master);
    }

    private static Application app(int number, String type, String queue) {
        String json = """
                {"id": "application_1700_%d", "name": "n", "kind": "MASTER", "type": "%s", "user": "ana", "queue": "%s",
                 "state": "RUNNING", "finalStatus": "UNDEFINED", "diagnostics": "", "submittedAt": "%s", "used": {}, "pending": {}}
                """.formatted(number, type, queue, SUBMITTED);
        return Json.read(json.getBytes(UTF_8), Application.class);
    }
}
