package dev.heddle.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.Ask;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Grant;
import dev.heddle.api.Launch;
import dev.heddle.api.Locality;
import dev.heddle.api.Problem;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Resources;
import dev.heddle.api.StartReply;
import dev.heddle.api.StartRequest;
import dev.heddle.client.ScriptedServer.Answer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ApplicationMasterTest {
    private static final Answer RESYNC = Answer.problem(409, Problem.RESYNC, "register again");
    private static final Ask MAPS = Ask.of("maps", 3, Samples.SIZE);

    private final ScriptedServer server = new ScriptedServer();
    private final ApplicationMaster master = new ApplicationMaster(
            server.connection().withRetryFor(Duration.ZERO), Samples.APP.attempt(1), "attempt-token");

    @BeforeEach
    void register() {
        server.answer(registration(7));
        master.register();
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void eachCallAcknowledgesTheLastReplyAndCarriesOnlyWhatIsNew() {
        master.ask(MAPS);
        master.blacklist("n2");
        allocate(reply(8, List.of(), List.of()));
        assertThat(sent().responseId()).isEqualTo(7);
        assertThat(sent().asks()).containsExactly(MAPS);

        allocate(reply(9, List.of(), List.of()));

        assertThat(sent()).isEqualTo(AllocateRequest.of(8));
        assertThat(server.lastCall().header("Authorization")).isEqualTo("Bearer attempt-token");
    }

    @Test
    void aCallWithoutAnAnswerIsSentAgainUnchangedBeforeAnythingNewer() {
        master.ask(MAPS);
        server.otherwise(call -> Answer.HANG_UP);
        assertThatThrownBy(this::allocate).isInstanceOf(UnreachableException.class);
        String unanswered = server.lastCall().body();
        master.ask(MAPS.withTotal(5));

        allocate(reply(8, List.of(), List.of()));
        assertThat(server.lastCall().body()).isEqualTo(unanswered);

        allocate(reply(9, List.of(), List.of()));
        assertThat(sent().asks()).containsExactly(MAPS.withTotal(5));
    }

    @Test
    void aResyncResendsTheLatestAsksTheBlacklistAndOpenReleases() {
        Ask reduces = Ask.of("reduces", 1, Samples.SIZE);
        master.ask(MAPS);
        master.ask(reduces);
        master.blacklist("n2");
        master.blacklist("n3");
        allocate(reply(8, List.of(grant(1)), List.of()));
        master.release(Samples.containerId(1));
        allocate(reply(9, List.of(), List.of()));
        master.ask(MAPS.withTotal(1));
        master.unblacklist("n3");

        allocate(RESYNC, registration(100, grant(1)), reply(101, List.of(), List.of()));

        assertThat(sent().responseId()).isEqualTo(100);
        assertThat(sent().asks()).containsExactlyInAnyOrder(MAPS.withTotal(1), reduces);
        assertThat(sent().blacklist()).isEqualTo(new AllocateRequest.Blacklist(List.of("n2"), List.of("n3")));
        assertThat(sent().release()).containsExactly(Samples.containerId(1));
    }

    @Test
    void acrossAResyncEachGrantAndCompletionIsHandedOverOnce() {
        allocate(reply(8, List.of(grant(1), grant(2)), List.of(exit(1))));

        AllocateReply news = allocate(
                RESYNC,
                registration(100, grant(2), grant(3)),
                reply(101, List.of(grant(3), grant(4)), List.of(exit(1), exit(2))));

        assertThat(news.allocated()).containsExactly(grant(3), grant(4));
        assertThat(news.completed()).containsExactly(exit(2));
    }

    @Test
    void aGrantFoundInAResyncSurvivesAnOutageThatFollows() {
        server.otherwise(call -> Answer.HANG_UP);
        assertThatThrownBy(() -> allocate(RESYNC, registration(100, grant(1))))
                .isInstanceOf(UnreachableException.class);

        assertThat(allocate(reply(101, List.of(), List.of())).allocated()).containsExactly(grant(1));
    }

    @Test
    void aRefusedAskIsDroppedAndTheRestOfItsCallIsKept() {
        master.ask(MAPS);
        master.blacklist("n2");
        assertThatThrownBy(() -> allocate(Answer.problem(400, Problem.INVALID, "too large")))
                .hasMessage("too large");

        allocate(reply(8, List.of(), List.of()));

        assertThat(sent().asks()).isEmpty();
        assertThat(sent().blacklist().add()).containsExactly("n2");
    }

    @Test
    void endlessResyncsEndTheCall() {
        server.otherwise(call -> call.uri().getPath().endsWith("register") ? registration(1) : RESYNC);

        assertThatThrownBy(this::allocate).hasMessage("register again");
    }

    @Test
    void aContainerIsStartedOnItsNodeWithTheTokenOfAnEarlierReply() {
        try (ScriptedServer agent = new ScriptedServer()) {
            Grant grant = grant(1, agent.url().toString());
            allocate(Answer.json(new AllocateReply(
                    8, null, null, Map.of(Samples.NODE, "node-token"), Resources.NONE, 1, null, null, List.of())));
            allocate(reply(9, List.of(grant), List.of()));
            agent.answer(
                    Answer.json(new StartReply(List.of(grant.containerId()), List.of(), Map.of("shuffle", "AA=="))));

            assertThat(master.start(grant, Launch.of(Command.shell("true")))).containsEntry("shuffle", "AA==");

            assertThat(agent.lastCall().header("Authorization")).isEqualTo("Bearer node-token");
            assertThat(agent.lastCall()
                            .as(StartRequest.class)
                            .containers()
                            .get(0)
                            .token())
                    .isEqualTo(grant.token());
        }
    }

    private AllocateReply allocate(Answer... answers) {
        server.answer(answers);
        return master.allocate(Duration.ZERO);
    }

    private AllocateRequest sent() {
        return server.lastCall().as(AllocateRequest.class);
    }

    private static Answer registration(long responseId, Grant... live) {
        return Answer.json(new RegisterReply(
                responseId, "root.default", Samples.SIZE, List.of(live), Map.of(), Map.of(), null, Map.of()));
    }

    private static Answer reply(long responseId, List<Grant> grants, List<ContainerStatus> completed) {
        return Answer.json(new AllocateReply(
                responseId, grants, completed, Map.of(), Resources.NONE, 1, List.of(), List.of(), List.of()));
    }

    private static Grant grant(int number) {
        return grant(number, null);
    }

    private static Grant grant(int number, String nodeUrl) {
        return new Grant(
                Samples.containerId(number),
                "maps",
                Samples.NODE,
                nodeUrl,
                Samples.SIZE,
                0,
                Locality.OFF_SWITCH,
                "token-" + number);
    }

    private static ContainerStatus exit(int number) {
        return ContainerStatus.exited(Samples.containerId(number), 0);
    }
}
