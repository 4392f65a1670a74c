package dev.heddle.manager.job;

import static dev.heddle.manager.TestCluster.ALICE;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.NodeId;
import dev.heddle.api.Placement;
import dev.heddle.api.Reason;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import dev.heddle.manager.access.Caller;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobControlTest {
    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("n1", 4);

    private void change(AppId id, AppChange change) {
        cluster.call(cluster.rm.clients().change(ALICE, id, change));
    }

    private void kill(AppId id, String group, String indexes) {
        cluster.call(cluster.rm.clients().killTasks(ALICE, id, new KillTasksRequest(group, indexes, null)));
    }

    private void restart() {
        cluster.restart();
        node.register();
        cluster.heartbeats();
    }

    @Test
    void killedTasksNeverRunAgainAndTheOthersCarryOn() {
        AppId id = cluster.run(
                job(tasks("a", 8).retries(3), tasks("b", 2).after("a")).onFailure(AppSpec.OnFailure.ABORT));

        kill(id, "a", "3,5-6");
        restart();
        node.exitAll(0);
        node.exitAll(0);

        assertThat(node.startedTasks()).containsExactly("a[0]", "a[1]", "a[2]", "a[3]", "a[4]", "a[7]");
        assertThat(cluster.task(id, 0, 3).state()).isEqualTo(Task.State.KILLED);
        assertThat(cluster.app(id).tasks()).isEqualTo(new TaskCounts(10, 0, 0, 5, 0, 3, 2));
        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.KILLED);
        cluster.assertNothingIsHeld();
    }

    @Test
    void theRerunThatIsAdvisedAfterALackOfMemoryCanBePasted() {
        AppId id = cluster.run(job(tasks("a", 1)));

        node.end(new ContainerStatus(
                node.containerOf("a[0]"), ContainerStatus.State.COMPLETED, 137, ExitReason.OUT_OF_MEMORY, null, null));
        cluster.heartbeats();

        assertThat(cluster.why(id).get(0).fix()).endsWith("`heddle rerun " + id + " --failed --memory 2GiB`");
    }

    @Test
    void aTaskThatWaitsForItsRetryCanBeKilledAndOneThatHasEndedStays() {
        AppId id = cluster.run(job(tasks("a", 2).retries(1)));
        change(id, AppChange.ofHold(true));
        node.exit(node.containerOf("a[0]"), 0);
        node.exit(node.containerOf("a[1]"), 1);

        kill(id, null, "0-1");

        assertThat(cluster.app(id).tasks()).isEqualTo(new TaskCounts(2, 0, 0, 1, 0, 1, 0));
        cluster.assertNothingIsHeld();
    }

    @Test
    void aRequestThatDoesNotFitTheJobChangesNothing() {
        AppId id = cluster.run(job(tasks("a", 2), tasks("g", 2).placement(Placement.ANYWHERE.asGang())));
        Caller bob = new Caller("bob", List.of(), false);

        assertThatThrownBy(() -> kill(id, null, "0")).hasMessageContaining("name one of a, g");
        assertThatThrownBy(() -> kill(id, "a", "1-2")).hasMessage("a has no task 2; its indexes are 0-1");
        assertThatThrownBy(() -> kill(id, "g", "0")).hasMessageContaining("is a gang");
        assertThatThrownBy(() -> change(id, new AppChange(null, 7, null, true, "g", null, 1, null)))
                .hasMessageContaining("gang");
        assertThatThrownBy(() -> cluster.rm.clients().killTasks(bob, id, new KillTasksRequest("a", null, null)))
                .hasMessageContaining("belongs to alice");
        assertThat(cluster.app(id).priority()).isZero();
        assertThat(cluster.app(id).tasks().running()).isEqualTo(4);
        assertThat(cluster.why(id)).isEmpty();
    }

    @Test
    void aHeldJobStartsNothingUntilItIsReleased() {
        AppId id = cluster.run(job(tasks("a", 6)));

        change(id, AppChange.ofHold(true));
        restart();
        node.exitAll(0);

        assertThat(node.runningTasks()).isEmpty();
        assertThat(cluster.why(id)).extracting(Reason::code).containsExactly("HELD");
        change(id, AppChange.ofHold(false));
        cluster.heartbeats();
        assertThat(node.runningTasks()).containsExactly("a[4]", "a[5]");
    }

    @Test
    void aNewTimeoutHoldsForRunningTasksAndForTheScheduler() {
        AppId id = cluster.run(job(tasks("a", 4).timeout(Duration.ofSeconds(10))));
        AppId next = cluster.run(job(tasks("next", 1)));
        Instant estimate =
                cluster.call(cluster.rm.clients().why(next)).orElseThrow().estimatedStartAt();

        change(id, AppChange.ofTasks(null, Duration.ofSeconds(60), null));

        assertThat(cluster.call(cluster.rm.clients().why(next)).orElseThrow().estimatedStartAt())
                .isEqualTo(estimate.plusSeconds(50));
        cluster.advance(Duration.ofSeconds(20));
        restart();
        cluster.advance(Duration.ofSeconds(20));
        assertThat(cluster.app(id).tasks().running()).isEqualTo(4);
        change(id, AppChange.ofTasks("a", Duration.ofSeconds(30), null));
        cluster.advance(Duration.ofSeconds(1));
        assertThat(cluster.app(id).diagnostics()).contains("its timeout of 30s");
    }

    @Test
    void aShorterTimeoutLetsATaskStartBeforeADrain() {
        Caller root = new Caller("root", List.of(), true);
        cluster.call(cluster.rm
                .nodeAdmin()
                .drain(root, new NodeId("n1", 8042), new DrainRequest(null, null, null, Duration.ofHours(1))));
        AppId id = cluster.run(job(tasks("a", 1).timeout(Duration.ofHours(2))));
        assertThat(node.runningTasks()).isEmpty();

        change(id, AppChange.ofTasks(null, Duration.ofMinutes(30), null));
        cluster.heartbeats();

        assertThat(node.runningTasks()).containsExactly("a[0]");
    }

    @Test
    void maxParallelCanRiseAndFallWithoutStoppingATask() {
        AppId id = cluster.run(job(tasks("a", 9).maxParallel(1), tasks("b", 1).after("a")));

        change(id, AppChange.ofTasks("a", null, 3));
        cluster.heartbeats();
        change(id, AppChange.ofTasks(null, null, 2));
        restart();

        assertThat(node.runningTasks()).hasSize(3);
        node.exitAll(0);
        assertThat(node.runningTasks()).containsExactly("a[3]", "a[4]");
    }
}
