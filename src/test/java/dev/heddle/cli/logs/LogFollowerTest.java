package dev.heddle.cli.logs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Page;
import dev.heddle.api.Problem;
import dev.heddle.cli.Screen;
import dev.heddle.cli.watch.AppProgress;
import dev.heddle.client.Samples;
import dev.heddle.client.ScriptedServer;
import dev.heddle.client.ScriptedServer.Answer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class LogFollowerTest {
    private final ScriptedServer server = new ScriptedServer();
    private final Screen screen = new Screen();
    private final LogFollower follower = new LogFollower(server.connection(), screen.terminal, LogChoice.EVERYTHING);

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void farMoreTasksThanReadersAreAllShownWhileNoneHasEnded() {
        int tasks = 3 * LogPump.READERS;
        BooleanSupplier allShown = () -> screen.out().lines().count() >= tasks;
        serve(
                tasks,
                allShown,
                (container, offset) ->
                        Answer.log((container.number() + "\n").substring(offset), offset, allShown.getAsBoolean()));

        follow(tasks);

        assertThat(screen.out().lines().map(Integer::valueOf))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, tasks).boxed().toList());
    }

    @Test
    void failuresInTheMiddleOfALogLoseAndDoubleNothing() {
        String log = "one\ntwo\nthree";
        AtomicInteger reads = new AtomicInteger();
        serve(1, () -> true, (container, offset) -> switch (reads.incrementAndGet()) {
            case 2, 3 -> Answer.HANG_UP;
            case 5 -> Answer.problem(503, Problem.UNAVAILABLE, "the agent is restarting");
            default ->
                Answer.log(
                        log.substring(offset, Math.min(offset + 5, log.length())), offset, offset + 5 >= log.length());
        });

        follow(1);

        assertThat(screen.out()).isEqualTo(log);
        assertThat(follower.lostOutput()).isFalse();
    }

    @Test
    void aLogThatItsTaskTruncatesIsReportedAndReadAgainFromItsStart() {
        AtomicInteger reads = new AtomicInteger();
        serve(
                1,
                () -> true,
                (container, offset) -> reads.incrementAndGet() == 1
                        ? Answer.log("a long first line\n", 0, false)
                        : Answer.log("new\n".substring(Math.min(offset, 4)), Math.min(offset, 4), true));

        follow(1);

        assertThat(screen.out()).isEqualTo("a long first line\nnew\n");
        assertThat(screen.err()).contains("stdout of main[0] was truncated");
        assertThat(follower.lostOutput()).isTrue();
    }

    @Test
    void aLimitOnTheUserOnlyDelaysTheLogOfAnEndedTask() {
        AtomicInteger reads = new AtomicInteger();
        serve(
                1,
                () -> true,
                (container, offset) -> reads.incrementAndGet() == 1
                        ? Answer.problem(429, Problem.TOO_MANY_REQUESTS, "slow down")
                        : Answer.log("hello\n", 0, true));

        follow(1);

        assertThat(screen.out()).isEqualTo("hello\n");
        assertThat(follower.lostOutput()).isFalse();
    }

    @Test
    void anOutageOfTheServerIsToldOnceAndOutlasted() {
        server.answer(Answer.HANG_UP, Answer.HANG_UP, Answer.problem(503, Problem.UNAVAILABLE, "starting"));
        serve(1, () -> true, (container, offset) -> Answer.log("hello\n", 0, true));

        follow(1);

        assertThat(screen.out()).isEqualTo("hello\n");
        assertThat(screen.err().lines()).hasSize(2).last().isEqualTo("heddle: the server answers again");
    }

    @Test
    void aLogThatIsGoneIsReportedAndTheOthersAreStillShown() {
        serve(
                2,
                () -> true,
                (container, offset) -> container.number() == 0
                        ? Answer.problem(404, Problem.NOT_FOUND, "it was deleted")
                        : Answer.log("kept\n", 0, true));

        follow(2);

        assertThat(screen.out()).isEqualTo("kept\n");
        assertThat(screen.err()).isEqualTo("heddle: cannot read stdout of main[0]: it was deleted\n");
        assertThat(follower.lostOutput()).isTrue();
    }

    @Test
    void aCallerWhoMayNotReadTheLogsIsRefusedOnce() {
        serve(3, () -> false, (container, offset) -> Answer.problem(403, Problem.FORBIDDEN, "they are alice's"));

        assertThatThrownBy(() -> follow(3)).hasMessage("they are alice's");

        assertThat(screen.err()).isEmpty();
    }

    private void follow(int tasks) {
        follower.follow(
                Samples.running(tasks),
                new OutputMerger(screen.terminal, true, false),
                new AppProgress(server.connection(), screen.terminal, true));
    }

    /** A job whose containers are listed in pages of 50, and whose stderr is empty. */
    private void serve(int tasks, BooleanSupplier ended, BiFunction<ContainerId, Integer, Answer> stdout) {
        server.otherwise(call -> {
            String[] path = call.uri().getPath().substring("/api/v1/".length()).split("/");
            if (path[0].equals("apps") && path.length == 2) {
                return Answer.json(ended.getAsBoolean() ? Samples.succeeded(tasks) : Samples.running(tasks));
            }
            if (path[0].equals("apps")) {
                int first = call.parameter("after") == null
                        ? 0
                        : (int) ContainerId.parse(call.parameter("after")).number() + 1;
                List<Container> rest = IntStream.range(first, tasks)
                        .mapToObj(index -> Samples.container(index, Container.State.RUNNING, null))
                        .toList();
                return Answer.json(Page.of(rest, 50, container -> container.id().toString()));
            }
            ContainerId container = ContainerId.parse(path[1]);
            if (path.length == 2) {
                return Answer.json(
                        Samples.container((int) container.number(), Container.State.COMPLETED, ExitReason.EXITED));
            }
            return path[3].equals("stdout")
                    ? stdout.apply(container, Integer.valueOf(call.parameter("offset")))
                    : Answer.log("", 0, true);
        });
    }
}
