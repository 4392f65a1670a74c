package dev.heddle.manager;

import static dev.heddle.manager.TestCluster.ALICE;
import static dev.heddle.manager.TestCluster.SLOT;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static dev.heddle.manager.TestCluster.withMaster;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Ask;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Grant;
import dev.heddle.api.Placement;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Reason;
import dev.heddle.api.Task;
import dev.heddle.manager.access.Caller;
import dev.heddle.queuefile.QueueFile;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queues, limits and preemption as applications meet them. */
class SharingTest {
    private static final Caller ADMIN = new Caller("root", List.of(), true);
    private static final String TWO_TEAMS = """
            queues:
              - {name: prod, min: 50%, preemption: {belowMinFor: 5s}}
              - {name: default}
            """;

    private final TestCluster cluster = new TestCluster();

    @Test
    void aJobWithNoNodesSaysSoAndSoDoesItsEnd() {
        AppId id = cluster.run(job(tasks("a", 1)).pendingTimeout(Duration.ofSeconds(5)));
        Reason reason = cluster.why(id).get(0);
        assertThat(reason.code()).isEqualTo("NO_NODES");

        cluster.advance(Duration.ofSeconds(5));

        assertThat(cluster.app(id).diagnostics()).endsWith(reason.message());
    }

    @Test
    void aPreemptedTaskRunsAgainWithoutUsingARetry() {
        apply(TWO_TEAMS);
        TestNode node = cluster.node("n1", 4);
        AppId greedy = cluster.run(job(tasks("greedy", 4)));
        AppId starved = cluster.run(job(tasks("urgent", 2)).queue("prod"));

        cluster.advance(Duration.ofSeconds(10));
        assertThat(cluster.why(starved)).extracting(Reason::code).contains("PREEMPTION_PENDING");
        assertThat(node.stopped).isEmpty();

        cluster.advance(Duration.ofSeconds(15));
        assertThat(node.runningTasks()).containsExactlyInAnyOrder("greedy[0]", "greedy[1]", "urgent[0]", "urgent[1]");

        node.exitAll(0);
        node.exitAll(0);
        assertThat(cluster.app(greedy).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(cluster.task(greedy, 0, 3))
                .extracting(Task::tries, Task::failures)
                .containsExactly(2, 0);
        cluster.assertNothingIsHeld();
    }

    @Test
    void aMasterIsWarnedAndThenLosesOnlyWhatItHasNotGivenBack() {
        apply(TWO_TEAMS);
        TestNode node = cluster.node("n1", 4);
        TestMaster master = cluster.unmanagedMaster();
        List<Grant> grants = master.ask(100);
        grants.forEach(node::start);
        cluster.run(job(tasks("urgent", 2)).queue("prod"));
        CompletableFuture<AllocateReply> parked =
                master.send(AllocateRequest.of(master.responseId).waiting(30_000));

        cluster.advance(Duration.ofSeconds(7));
        assertThat(master.receive(parked).preempt()).hasSize(2);

        master.release(grants.get(3));
        cluster.advance(Duration.ofSeconds(20));
        AllocateReply reply = master.allocate();

        assertThat(reply.completed()).extracting(ContainerStatus::exitReason).containsExactly(ExitReason.PREEMPTED);
        assertThat(reply.allocated()).isEmpty();
        assertThat(reply.preempt()).isEmpty();
        assertThat(node.runningTasks()).contains("urgent[0]", "urgent[1]");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 4})
    void aMastersGangIsPreemptedWholeAfterARestartHoweverManyHaveStarted(int started) {
        apply(TWO_TEAMS);
        TestNode node = cluster.node("n1", 4);
        TestMaster master = cluster.unmanagedMaster();
        List<Grant> gang = master.allocate(Ask.of("ring", 4, SLOT).withPlacement(Placement.ANYWHERE.asGang()))
                .allocated();
        gang.subList(0, started).forEach(node::start);
        cluster.heartbeats();

        cluster.restart();
        master.register();
        cluster.run(job(tasks("urgent", 1)).queue("prod"));
        cluster.advance(Duration.ofSeconds(7));

        assertThat(master.allocate().preempt()).hasSize(4);
    }

    @Test
    void fiftyMastersThatEachNeedOneMoreContainerAllFinishOnEightSlots() {
        TestNode node = cluster.node("n1", 8);
        List<AppId> ids =
                Stream.generate(() -> cluster.run(withMaster())).limit(50).toList();

        for (int round = 0; round < 50 && !node.running.isEmpty(); round++) {
            for (TestMaster master : node.runningMasters()) {
                assertThat(master.ask(1)).hasSize(1);
                master.finish(FinalStatus.SUCCEEDED, "");
                node.exit(node.containerOf(master), 0);
            }
        }

        assertThat(ids).allMatch(id -> cluster.app(id).finalStatus() == FinalStatus.SUCCEEDED);
        cluster.assertNothingIsHeld();
    }

    @ParameterizedTest
    @ValueSource(strings = {"finish", "exit", "kill", "silence", "timeout"})
    void everyEndOfAMasterGivesBackItsShareOfEveryLimit(String end) {
        apply("queues: [{name: default, maxRunningApps: 1, maxMasterShare: 0.25, userLimit: {minPercent: 50}}]");
        TestNode node = cluster.node("n1", 4);
        AppId first =
                cluster.run(withMaster().maxAttempts(1).timeout(Duration.ofMinutes(end.equals("timeout") ? 1 : 60)));
        TestMaster master = node.master();
        master.ask(10).forEach(node::start);
        AppId second = cluster.run(withMaster());
        assertThat(cluster.why(second)).extracting(Reason::code).contains("MAX_RUNNING_APPS");

        switch (end) {
            case "kill" -> cluster.kill(first);
            case "silence" -> cluster.advance(TestCluster.SETTINGS.masterExpiry());
            case "timeout" -> cluster.advance(Duration.ofMinutes(1));
            default -> {
                if (end.equals("finish")) {
                    master.finish(FinalStatus.SUCCEEDED, "");
                }
                node.exit(node.containerOf(master), 0);
            }
        }
        cluster.heartbeats();

        assertThat(node.master().attempt.app()).isEqualTo(second);
        assertThat(node.master().ask(10)).hasSize(3);
        cluster.kill(second);
        cluster.assertNothingIsHeld();
    }

    @Test
    void aMovedApplicationTakesItsContainersAlongAndStaysAfterARestart() {
        apply(TWO_TEAMS);
        cluster.node("n1", 4);
        AppId id = cluster.run(job(tasks("a", 2)));

        cluster.call(cluster.rm.clients().change(ALICE, id, new AppChange("prod", null, null)));
        cluster.restart();

        assertThat(cluster.call(cluster.rm.views().queues()).get())
                .filteredOn(queue -> queue.leaf() && !queue.used().isZero())
                .extracting(QueueInfo::path, QueueInfo::used)
                .containsExactly(tuple("root.prod", SLOT.times(2)));
    }

    @Test
    void aQueuesAdministratorMayKillOthersApplications() {
        apply("queues: [{name: default, admin: ['@ops']}]");
        AppId id = cluster.run(job(tasks("a", 1)));

        assertThat(cluster.call(cluster.rm.clients().kill(new Caller("bob", List.of("ops"), false), id, null))
                        .orElseThrow()
                        .state())
                .isEqualTo(Application.State.KILLED);
    }

    @Test
    void aContainerAboveTheQueuesLargestIsRefusedAtOnce() {
        apply("queues: [{name: default, maxContainer: {memory: 512Mi}}]");

        assertThatThrownBy(() -> cluster.submit(job(tasks("a", 1)))).hasMessageContaining("maxContainer");
        assertThatThrownBy(() -> cluster.unmanagedMaster().ask(1)).hasMessageContaining("maxContainer");
    }

    @Test
    void aFileAppliedLiveOutlastsAnUnchangedStartupFileButNotAChangedOne() {
        cluster.call(cluster.rm.admin().applyStartupFile(file("queues: [{name: a}]")));
        apply("queues: [{name: b}]");
        cluster.restart();

        cluster.call(cluster.rm.admin().applyStartupFile(file("queues: [{name: a}]")));
        assertThat(paths()).containsExactly("root", "root.b");

        cluster.call(cluster.rm.admin().applyStartupFile(file("queues: [{name: c}]")));
        assertThat(paths()).containsExactly("root", "root.c");
    }

    @Test
    void aDryRunChangesNothingAndOnlyAdministratorsApply() {
        cluster.call(cluster.rm.admin().applyQueueFile(ADMIN, file(TWO_TEAMS), true));
        assertThatThrownBy(() -> cluster.rm.admin().applyQueueFile(ALICE, file(TWO_TEAMS), false))
                .hasMessageContaining("administrator");

        assertThat(paths()).containsExactly("root", "root.default");
    }

    private List<String> paths() {
        return cluster.call(cluster.rm.views().queues()).get().stream()
                .map(QueueInfo::path)
                .toList();
    }

    private void apply(String yaml) {
        cluster.call(cluster.rm.admin().applyQueueFile(ADMIN, file(yaml), false));
    }

    private static QueueFile file(String yaml) {
        return QueueFile.parse(yaml.getBytes(StandardCharsets.UTF_8));
    }
}
