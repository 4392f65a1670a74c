package dev.heddle.manager;

import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.Health;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.state.Commit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What gathers while the store is slow over a commit. */
class BackPressureTest {
    private final TestCluster cluster = new TestCluster();

    @Test
    void submissionsBeyondWhatACommitTakesAreRefusedAtOnceAndLaterOnesAreNot() {
        List<CompletableFuture<Application>> taken = IntStream.range(0, ClientService.SUBMISSIONS_A_COMMIT)
                .mapToObj(number -> submit(1, "key" + number))
                .toList();

        Throwable refusal = submit(1, "late").handle((app, failure) -> failure).getNow(null);
        CompletableFuture<Application> retry = submit(1, "key0");
        cluster.commit();

        assertThat(refusal).isInstanceOf(ProblemException.class).hasMessageContaining("faster than they can be stored");
        assertThat(taken).allSatisfy(reply -> assertThat(reply).isCompleted());
        assertThat(retry.join().id()).isEqualTo(taken.get(0).join().id());
        assertThat(cluster.call(submit(1, "late")).id().number()).isEqualTo(taken.size() + 1);
    }

    @Test
    void grantingPausesWhenTheNextCommitIsFullAndGoesOnWhenThatBegins() {
        int tasks = SchedulingLoop.TASKS_A_COMMIT + 3000;
        cluster.node("n1", tasks);
        CompletableFuture<Application> reply = submit(tasks, null);
        Commit slow = cluster.rm.nextCommit().orElseThrow();
        int first = slow.changes().tasks().size();

        cluster.clock.advance(cluster.dispatcher, Duration.ofSeconds(1));
        assertThat(granted()).isEqualTo(first + SchedulingLoop.TASKS_A_COMMIT).isLessThan(tasks);

        slow.releaseReplies();
        cluster.rm.committed();
        assertThat(cluster.rm.nextCommit().orElseThrow().changes().tasks()).hasSize(SchedulingLoop.TASKS_A_COMMIT);
        cluster.clock.advance(cluster.dispatcher, Duration.ZERO);
        assertThat(granted()).isEqualTo(tasks);
        assertThat(reply).isCompleted();
    }

    @Test
    void whileTooManyNodesWaitAHeartbeatIsAnsweredAtOnceAndItsCommandsComeLater() {
        TestNode node = cluster.node("n1", 1);
        cluster.submit(job(tasks("a", 1)));
        List<CompletableFuture<NodeReply>> joining = IntStream.range(0, NodeReplies.MAX_WAITING)
                .mapToObj(this::register)
                .toList();

        NodeReply early = node.send(node.responseId).getNow(null);
        cluster.commit();

        assertThat(early.launch()).isEmpty();
        assertThat(early.nextHeartbeatMs()).isEqualTo(10_000);
        assertThat(joining).allSatisfy(reply -> assertThat(reply).isCompleted());
        assertThat(cluster.call(node.send(early.responseId())).launch()).hasSize(1);
    }

    private CompletableFuture<NodeReply> register(int number) {
        return cluster.rm
                .nodes()
                .register(new NodeRegistration(
                        new NodeId("joiner" + number, 1),
                        null,
                        "/r1",
                        TestCluster.SLOT,
                        Map.of(),
                        "first",
                        Health.HEALTHY,
                        List.of(),
                        List.of()));
    }

    private int granted() {
        return cluster.rm.views().snapshot().cluster().containers();
    }

    private CompletableFuture<Application> submit(int tasks, String key) {
        return cluster.rm
                .clients()
                .submit(cluster.submission(job(tasks("a", tasks)).build(), key));
    }
}
