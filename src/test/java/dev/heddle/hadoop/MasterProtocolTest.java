package dev.heddle.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AppId;
import dev.heddle.api.Ask;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Grant;
import dev.heddle.api.Locality;
import dev.heddle.api.NodeId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Resources;
import dev.heddle.api.StartReply;
import dev.heddle.client.AgentClient;
import dev.heddle.client.ApplicationMaster;
import dev.heddle.client.ScriptedServer;
import dev.heddle.client.ScriptedServer.Answer;
import dev.heddle.hadoop.masters.AskKey;
import dev.heddle.hadoop.masters.GrantTokens;
import dev.heddle.hadoop.masters.MasterProtocol;
import dev.heddle.hadoop.records.MinimumAllocations;
import dev.heddle.hadoop.records.YarnIds;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The cases that a real cluster does not produce on demand. */
class MasterProtocolTest {
    private static final AttemptId ATTEMPT = new AppId(1_700_000_000_000L, 1).attempt(1);
    private static final Resources SIZE = Resources.of(512, 1);
    private static final String ASK = new AskKey(1, 0, SIZE, false).askId();
    private static final NodeId NODE = new NodeId("n1", 8042);

    private final ScriptedServer server = new ScriptedServer();
    private final ApplicationMasterProtocol master =
            HeddleRpc.toScheduler(server.connection(), new HadoopTokens.OfAttempt(ATTEMPT, "secret"));

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void aContainerThatCameAndWentUnseenIsAskedForAgainAndItsEndIsNotShown() throws Exception {
        register();
        allocate(wanting(0, 1), reply(List.of(), List.of(), List.of()));

        AllocateResponse afterRestart = allocate(
                heartbeat(1),
                Answer.problem(409, Problem.RESYNC, "register again"),
                registration(Map.of(ASK, 1)),
                reply(List.of(), List.of(ContainerStatus.exited(id(2), 1)), List.of()));
        allocate(heartbeat(2), reply(List.of(), List.of(), List.of()));

        assertThat(afterRestart.getCompletedContainersStatuses()).isEmpty();
        assertThat(sent().asks()).extracting(Ask::total).containsExactly(2);
    }

    @Test
    void aGrantOnANodeThatServesNoRoutesIsGivenBackAndAskedForElsewhere() throws Exception {
        register();
        AllocateResponse response = allocate(wanting(0, 1), reply(List.of(grant(2, null)), List.of(), List.of()));
        AllocateRequest next = heartbeat(1);
        next.setResourceBlacklistRequest(ResourceBlacklistRequest.newInstance(List.of("n2"), List.of()));
        allocate(next, reply(List.of(), List.of(), List.of()));

        assertThat(response.getAllocatedContainers()).isEmpty();
        assertThat(sent().release()).containsExactly(id(2));
        assertThat(sent().blacklist().add()).containsExactly("n1:8042", "n2");
        assertThat(sent().asks()).extracting(Ask::total).containsExactly(2);
    }

    @Test
    void aPlaceThatNoNodeCanHaveIsPassedOver() throws Exception {
        register();
        AllocateRequest request = wanting(0, 1);
        ResourceRequest anywhere = request.getAskList().get(0);
        ResourceRequest nameless = ResourceRequest.clone(anywhere);
        nameless.setResourceName("");
        request.setAskList(List.of(nameless, anywhere));
        request.setResourceBlacklistRequest(ResourceBlacklistRequest.newInstance(List.of("", "n2"), List.of()));

        allocate(request, reply(List.of(), List.of(), List.of()));

        assertThat(sent().asks()).singleElement().satisfies(ask -> {
            assertThat(ask.total()).isEqualTo(1);
            assertThat(ask.prefer()).isEmpty();
        });
        assertThat(sent().blacklist().add()).containsExactly("n2");
    }

    @Test
    void aWarningIsAStrictContractAndACallThatIsSentAgainGetsTheSameAnswer() throws Exception {
        register();
        List<AllocateReply.Preemption> warnings = List.of(new AllocateReply.Preemption(id(2), Instant.EPOCH));

        AllocateResponse response = allocate(heartbeat(0), reply(List.of(), List.of(), warnings));

        assertThat(response.getPreemptionMessage().getStrictContract().getContainers())
                .extracting(PreemptionContainer::getId)
                .containsExactly(YarnIds.toYarn(id(2)));
        assertThat(allocate(heartbeat(0))).isSameAs(response);
    }

    @Test
    void aMasterThatIsEarlyOrHasBeenReplacedGetsYarnsException() throws Exception {
        assertThatThrownBy(() -> allocate(heartbeat(0)))
                .isExactlyInstanceOf(ApplicationMasterNotRegisteredException.class);
        register();

        assertThatThrownBy(() -> allocate(heartbeat(0), Answer.problem(403, Problem.SUPERSEDED, "exit")))
                .isExactlyInstanceOf(ApplicationAttemptNotFoundException.class);
    }

    @Test
    void aStartTellsWhichContainersFailedAndWhatTheServicesSay() throws Exception {
        ContainerLaunchContext launch =
                ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of("true"), Map.of(), null, Map.of());
        StartReply.Failure expired = new StartReply.Failure(1, null, Problem.UNAUTHENTICATED, "it has expired");
        server.answer(Answer.json(new StartReply(List.of(id(2)), List.of(expired), Map.of("shuffle", "cG9ydA=="))));

        StartContainersResponse response = HttpNodeCalls.open(new AgentClient(server.connection(), "secret"))
                .startContainers(StartContainersRequest.newInstance(List.of(
                        StartContainerRequest.newInstance(
                                launch, new HadoopTokens.Wrapping().forContainer(grant(2, null), null)),
                        StartContainerRequest.newInstance(
                                launch, new HadoopTokens.Wrapping().forContainer(grant(3, null), null)))));

        assertThat(response.getSuccessfullyStartedContainers()).containsExactly(YarnIds.toYarn(id(2)));
        assertThat(response.getFailedRequests().get(YarnIds.toYarn(id(3))).deSerialize())
                .hasMessage("it has expired");
        assertThat(response.getAllServicesMetaData()).isEqualTo(Map.of("shuffle", UTF_8.encode("port")));
    }

    @Test
    void aMasterThatRegistersGetsItsSubmissionsAccessLists() throws Exception {
        Map<String, String> acls = Map.of("VIEW_APP", "bob analysts", "MODIFY_APP", " ");
        server.answer(
                Answer.json(new RegisterReply(1, "root.default", SIZE, List.of(), Map.of(), Map.of(), null, acls)));

        assertThat(master.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", -1, null))
                        .getApplicationACLs())
                .isEqualTo(
                        Map.of(ApplicationAccessType.VIEW_APP, "bob analysts", ApplicationAccessType.MODIFY_APP, " "));
    }

    @Test
    void aRequestWithoutALabelGetsTheSubmissions() throws Exception {
        server.answer(Answer.json(
                new RegisterReply(1, "root.default", SIZE, List.of(), Map.of(), Map.of(), "ssd", Map.of())));
        master.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", -1, null));

        allocate(wanting(0, 1), reply(List.of(), List.of(), List.of()));

        assertThat(sent().asks().get(0).placement().labels()).isEqualTo(Map.of("partition", "ssd"));
    }

    @Test
    void aReplyWhoseTokensCannotBeSignedComesWholeWithTheNextCall() throws Exception {
        GrantTokens failsOnce = new GrantTokens() {
            private int signed;

            @Override
            public Token forContainer(Grant grant, Container container) {
                return new HadoopTokens.Wrapping().forContainer(grant, container);
            }

            @Override
            public Token forNode(NodeId node, String url, String secret) {
                if (signed++ == 0) {
                    throw ProblemException.unavailable("no key yet");
                }
                return new HadoopTokens.Wrapping().forNode(node, url, secret);
            }
        };
        NodeId node = new NodeId("127.0.0.1", 8042);
        MasterProtocol protocol = new MasterProtocol(
                new ApplicationMaster(server.connection(), ATTEMPT, "secret"),
                id -> {
                    throw ProblemException.notFound("no such node");
                },
                () -> new byte[1],
                failsOnce,
                new MinimumAllocations());
        List<Grant> grants = Stream.of(2, 3)
                .map(number ->
                        new Grant(id(number), ASK, node, "http://" + node, SIZE, -1, Locality.OFF_SWITCH, "token"))
                .toList();
        server.answer(
                registration(Map.of()),
                Answer.json(new AllocateReply(
                        2,
                        grants,
                        List.of(ContainerStatus.exited(id(2), 1)),
                        Map.of(node, "secret"),
                        SIZE,
                        1,
                        List.of(),
                        List.of(),
                        List.of())),
                reply(List.of(), List.of(), List.of()));
        protocol.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", -1, null));
        assertThatThrownBy(() -> protocol.allocate(wanting(0, 2))).hasMessageContaining("no key yet");

        AllocateResponse response = protocol.allocate(wanting(0, 2));
        protocol.allocate(heartbeat(1));

        assertThat(response.getAllocatedContainers()).hasSize(2);
        assertThat(response.getNMTokens()).hasSize(1);
        assertThat(response.getCompletedContainersStatuses()).hasSize(1);
        assertThat(sent().asks()).extracting(Ask::total).containsExactly(2);
    }

    private void register() throws Exception {
        server.answer(registration(Map.of()));
        master.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", -1, null));
    }

    private AllocateResponse allocate(AllocateRequest request, Answer... answers) throws Exception {
        server.answer(answers);
        return master.allocate(request);
    }

    private dev.heddle.api.AllocateRequest sent() {
        return server.lastCall().as(dev.heddle.api.AllocateRequest.class);
    }

    private static AllocateRequest heartbeat(int responseId) {
        return AllocateRequest.newBuilder().responseId(responseId).build();
    }

    private static AllocateRequest wanting(int responseId, int count) {
        AllocateRequest request = heartbeat(responseId);
        request.setAskList(List.of(ResourceRequest.newBuilder()
                .priority(Priority.newInstance(1))
                .allocationRequestId(0)
                .capability(Resource.newInstance(512, 1))
                .numContainers(count)
                .build()));
        return request;
    }

    private static Answer registration(Map<String, Integer> granted) {
        return Answer.json(new RegisterReply(1, "root.default", SIZE, List.of(), granted, Map.of(), null, Map.of()));
    }

    private static Answer reply(
            List<Grant> grants, List<ContainerStatus> ends, List<AllocateReply.Preemption> warnings) {
        return Answer.json(new AllocateReply(2, grants, ends, Map.of(), SIZE, 1, warnings, List.of(), List.of()));
    }

    private static Grant grant(int number, String url) {
        return new Grant(id(number), ASK, NODE, url, SIZE, -1, Locality.OFF_SWITCH, "token");
    }

    private static ContainerId id(int number) {
        return new ContainerId(1, ATTEMPT, number);
    }
}
