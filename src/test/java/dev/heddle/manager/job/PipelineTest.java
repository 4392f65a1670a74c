package dev.heddle.manager.job;

import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerId;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.ExitReason;
import dev.heddle.api.HostLists;
import dev.heddle.api.Input;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Params;
import dev.heddle.api.Placement;
import dev.heddle.api.Reason;
import dev.heddle.api.Signal;
import dev.heddle.api.SignalBefore;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import dev.heddle.manager.access.Caller;
import dev.heddle.queuefile.QueueFile;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineTest {
    private static final Caller ROOT = new Caller("root", List.of(), true);
    private static final SignalBefore WARNING = new SignalBefore(Signal.USR2, Duration.ofSeconds(20));

    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("n1", 8);

    @BeforeEach
    void upgradeTheAgent() {
        node.labels = Capabilities.withAgentV2(Map.of());
        node.register();
    }

    private static TaskSpec.Builder stage(String name, int count, Input... inputs) {
        return tasks(name, count)
                .launch(Launch.of(Command.shell("work")).withOutputs(List.of("out")))
                .inputs(inputs);
    }

    private void exit(String task, int code) {
        node.exit(node.containerOf(task), code);
    }

    @Test
    void aTaskStartsWhenItsTwinHasSucceededAlsoAcrossARestart() {
        AppId id = cluster.run(job(stage("a", 3), stage("b", 3, Input.twinIn("a")), stage("c", 1, Input.of("b"))));
        exit("a[2]", 0);
        assertThat(node.runningTasks()).containsExactly("a[0]", "a[1]", "b[2]");
        assertThat(cluster.why(id))
                .extracting(Reason::message)
                .containsExactly("c runs after b", "2 of the tasks of b wait for the same index of a");

        cluster.restart();
        cluster.advance(Duration.ofSeconds(5));
        exit("a[0]", 0);
        assertThat(node.runningTasks()).containsExactly("a[1]", "b[2]", "b[0]");

        node.exitAll(0);
        node.exitAll(0);
        assertThat(node.runningTasks()).containsExactly("c[0]");
    }

    @Test
    void aFailureSkipsOnlyItsOwnTwinsAndWhatNeedsAllOfThem() {
        AppId id = cluster.run(job(
                stage("a", 3),
                stage("b", 3, Input.twinIn("a")),
                stage("c", 3, Input.twinIn("b")),
                stage("d", 1, Input.of("c"))));
        exit("a[1]", 1);
        node.exitAll(0);
        node.exitAll(0);
        cluster.restart();
        cluster.advance(Duration.ofSeconds(5));
        assertThat(node.runningTasks()).containsExactly("c[0]", "c[2]");
        assertThat(cluster.app(id).tasks()).isEqualTo(new TaskCounts(10, 2, 2, 4, 1, 0, 1));
        node.exitAll(0);

        assertThat(cluster.app(id).state()).isEqualTo(Application.State.FAILED);
        assertThat(cluster.app(id).tasks()).isEqualTo(new TaskCounts(10, 0, 0, 6, 1, 0, 3));
        cluster.assertNothingIsHeld();
    }

    @Test
    void aKilledTaskSkipsItsTwinAndAKilledTwinNeverStarts() {
        AppId id = cluster.run(job(stage("a", 3), stage("b", 3, Input.twinIn("a"))));
        cluster.call(cluster.rm.clients().killTasks(ROOT, id, new KillTasksRequest("a", "0", null)));
        cluster.call(cluster.rm.clients().killTasks(ROOT, id, new KillTasksRequest("b", "1", null)));
        cluster.advance(Duration.ofSeconds(5));
        exit("a[1]", 0);
        cluster.restart();
        cluster.advance(Duration.ofSeconds(5));
        exit("a[2]", 0);
        assertThat(node.runningTasks()).containsExactly("b[2]");
        exit("b[2]", 0);

        assertThat(cluster.app(id).state()).isEqualTo(Application.State.KILLED);
        assertThat(cluster.app(id).tasks()).isEqualTo(new TaskCounts(6, 0, 0, 3, 0, 2, 1));
    }

    @Test
    void theTwinsOfAGangWaitForAllOfItSinceItMayRunAgain() {
        cluster.run(job(stage("a", 2).placement(Placement.ANYWHERE.asGang()), stage("b", 2, Input.twinIn("a"))));
        exit("a[0]", 0);
        assertThat(node.runningTasks()).containsExactly("a[1]");
        exit("a[1]", 0);
        assertThat(node.runningTasks()).containsExactly("b[0]", "b[1]");
    }

    @Test
    void anAgentOfTheFirstReleaseGetsParametersButNothingThatItWouldIgnore() {
        node.labels = Map.of();
        node.register();

        cluster.run(job(
                stage("a", 1).params(Params.grid(Map.of("LR", List.of("0.10")))),
                stage("b", 1, Input.of("a")),
                stage("c", 1).checkpoint(List.of("state")),
                stage("d", 1).signalBefore(WARNING)));
        exit("a[0]", 0);

        assertThat(node.started)
                .singleElement()
                .satisfies(start -> assertThat(start.launch().env()).containsEntry("LR", "0.10"));
    }

    @Test
    void aTaskIsWarnedOnceBeforeItsTimeoutAndTheNextTryWaitsForItsCheckpoint() {
        cluster.run(job(stage("a", 1)
                .timeout(Duration.ofSeconds(60))
                .retries(1)
                .checkpoint(List.of("state"))
                .signalBefore(WARNING)));
        ContainerId first = node.containerOf("a[0]");
        node.obeysStops = false;

        cluster.advance(Duration.ofSeconds(38));
        assertThat(node.signalled).isEmpty();
        cluster.advance(Duration.ofSeconds(5));
        assertThat(node.signalled).containsExactly(new NodeReply.Signalling(first, Signal.USR2, false));

        cluster.advance(Duration.ofMinutes(5));
        assertThat(node.signalled).hasSize(1);
        assertThat(node.started).hasSize(1);
        node.exit(first, 143);
        assertThat(node.started).extracting(start -> start.staging().inputs()).containsExactly(false, true);
    }

    @ParameterizedTest
    @ValueSource(strings = {"KILLED", "TIMEOUT", "TASK_FAILED"})
    void aJobEndsOnlyWhenItsCheckpointsHaveArrivedAlsoAcrossARestart(String cause) {
        AppId id = cluster.run(job(stage("a", 3).maxParallel(2).checkpoint(List.of("state")), stage("b", 2))
                .onFailure(AppSpec.OnFailure.ABORT)
                .timeout(Duration.ofMinutes(1)));
        node.obeysStops = false;
        switch (cause) {
            case "KILLED" -> cluster.kill(id);
            case "TASK_FAILED" -> exit("b[0]", 1);
            default -> {}
        }
        cluster.advance(Duration.ofMinutes(2));
        exit("a[0]", 143);
        cluster.restart();
        cluster.advance(Duration.ofMinutes(2));
        cluster.kill(id);
        assertThat(cluster.app(id).state()).isEqualTo(Application.State.RUNNING);
        assertThat(cluster.why(id)).extracting(Reason::code).containsExactly("STOPPING");

        exit("a[1]", 143);

        assertThat(cluster.why(id)).extracting(Reason::code).containsExactly(cause);
        assertThat(node.started).hasSize(4);
        cluster.assertNothingIsHeld();
    }

    @Test
    void aKilledJobWaitsNoLongerForACheckpointThanATryDoes() {
        AppId id = cluster.run(job(stage("a", 1).checkpoint(List.of("state"))));
        node.obeysStops = false;

        cluster.kill(id);
        cluster.advance(Duration.ofMinutes(11));

        assertThat(cluster.store.apps.get(id).app().state()).isEqualTo(Application.State.KILLED);
    }

    @Test
    void aDrainWarnsBeforeItsDeadlineUnlessItIsCancelled() {
        cluster.run(job(stage("a", 1).signalBefore(WARNING)));
        drain(Duration.ofSeconds(60));
        cluster.advance(Duration.ofSeconds(30));
        cluster.call(cluster.rm.nodeAdmin().resume(ROOT, node.id));
        cluster.advance(Duration.ofSeconds(60));
        assertThat(node.signalled).isEmpty();

        drain(Duration.ofSeconds(60));
        cluster.restart();
        cluster.advance(Duration.ofSeconds(38));
        assertThat(node.signalled).isEmpty();
        cluster.advance(Duration.ofSeconds(5));
        assertThat(node.signalled).hasSize(1);
        assertThat(node.stopped).isEmpty();
    }

    @Test
    void aDecommissioningThatIsCancelledWarnsNobody() {
        cluster.run(job(stage("a", 1).signalBefore(WARNING)));
        HostLists without = new HostLists(List.of(), List.of(node.id.host()));
        cluster.call(cluster.rm.nodeAdmin().decommission(ROOT, without, any -> Optional.of(Duration.ofSeconds(60))));
        cluster.advance(Duration.ofSeconds(30));

        cluster.call(cluster.rm.nodeAdmin().setHostLists(ROOT, new HostLists(List.of(), List.of())));
        cluster.advance(Duration.ofSeconds(60));

        assertThat(node.signalled).isEmpty();
    }

    @Test
    void aPreemptionWarnsAsSoonAsItIsKnown() {
        String queues =
                "{cluster: {preemptionGrace: 15s}, queues: [{name: default}, {name: prod, min: 50%, preemption: {belowMinFor: 2s}}]}";
        cluster.call(cluster.rm.admin().applyStartupFile(QueueFile.parse(queues.getBytes(StandardCharsets.UTF_8))));
        cluster.run(job(stage("a", 8).signalBefore(WARNING)));
        cluster.run(job(tasks("urgent", 1)).queue("prod"));

        cluster.advance(Duration.ofSeconds(8));
        assertThat(node.signalled).hasSize(1);
        assertThat(node.stopped).isEmpty();

        cluster.advance(Duration.ofSeconds(15));
        assertThat(node.stopped)
                .containsExactly(new NodeReply.Stop(node.signalled.get(0).containerId(), ExitReason.PREEMPTED));
    }

    private void drain(Duration timeout) {
        cluster.call(cluster.rm.nodeAdmin().drain(ROOT, node.id, new DrainRequest(timeout, null)));
    }
}
