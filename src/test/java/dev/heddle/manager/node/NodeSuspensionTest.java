package dev.heddle.manager.node;

import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.Env;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Node;
import dev.heddle.api.Placement;
import dev.heddle.api.Suspension;
import dev.heddle.api.TaskCounts;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeSuspensionTest {
    private static final Caller ADMIN = new Caller("root", List.of(), true);

    private final TestCluster cluster = new TestCluster();
    private final List<TestNode> nodes = IntStream.range(0, 4)
            .mapToObj(number -> cluster.node("n" + number, 2))
            .collect(Collectors.toCollection(ArrayList::new));
    private final TestNode bad = nodes.get(0);

    /** The failing nodes end their tasks at once, and the others after a second. */
    private Application runToEnd(AppId id, List<TestNode> failing) {
        for (int second = 0; second < 100 && !cluster.app(id).state().ended(); second++) {
            while (failing.stream().anyMatch(node -> !node.running.isEmpty())) {
                failing.forEach(node -> node.exitAll(1));
            }
            cluster.advance(Duration.ofSeconds(1));
            nodes.stream().filter(node -> !failing.contains(node)).forEach(node -> node.exitAll(0));
        }
        return cluster.app(id);
    }

    private void runAs(String user, List<TestNode> failing) {
        AppSpec spec = job(tasks("a", 40).retries(3)).build();
        Submission submission = Submission.of(new Caller(user, List.of(), false), spec, "", cluster.clock.millis());
        AppId id = cluster.call(cluster.rm.submissions().submit(submission)).id();
        cluster.heartbeats();
        assertThat(runToEnd(id, failing).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
    }

    /** How many minutes the bad node is out after a job of that user, once they have passed. */
    private long minutesOutAfter(String user) {
        runAs(user, List.of(bad));
        if (bad.view().state() == Node.State.RUNNING) {
            return 0;
        }
        Suspension suspension = bad.view().suspension();
        cluster.advance(Duration.between(cluster.clock.wallTime(), suspension.until()));
        assertThat(bad.view().state()).isEqualTo(Node.State.RUNNING);
        return Duration.between(suspension.since(), suspension.until()).toMinutes();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void aNodeThatFailsEveryTaskIsSuspendedAndCostsNoRetry(int retries) {
        AppId id =
                cluster.run(job(tasks("a", 60).retries(retries), tasks("b", 1).after("a")));

        assertThat(runToEnd(id, List.of(bad)).tasks()).isEqualTo(new TaskCounts(61, 0, 0, 61, 0, 0, 0));
        assertThat(bad.started).hasSize(4);
        assertThat(cluster.store.tasks.values()).allMatch(row -> row.task().failures() == 0);
        assertThat(bad.view().state()).isEqualTo(Node.State.UNHEALTHY);
        assertThat(bad.view().diagnostics()).contains("suspended until", "failed work that succeeded elsewhere");
        assertThat(cluster.rm.views().snapshot().suspended()).containsExactly(bad.id);
        cluster.assertNothingIsHeld();
    }

    @Test
    void failuresFromBeforeARestartSuspendNoNodeThatHasWorkedSince() {
        TestCluster cluster = new TestCluster();
        TestNode first = cluster.node("n1", 4);
        TestNode second = cluster.node("n2", 4);
        cluster.run(job(tasks("a", 6).retries(1)));
        first.exitAll(1);
        cluster.run(job(tasks("works", 1)));
        first.exit(first.containerOf("works[0]"), 0);
        cluster.restart();
        cluster.heartbeats();
        while (!second.running.isEmpty()) {
            second.exitAll(0);
        }

        assertThat(first.view().suspension()).isNull();
    }

    @Test
    void failedTasksGetTheirTriesBackAfterARestartToo() {
        AppId id = cluster.run(job(tasks("a", 30)));
        bad.exitAll(1);
        bad.exitAll(1);
        assertThat(cluster.app(id).tasks().failed()).isEqualTo(4);
        cluster.restart();
        cluster.heartbeats();

        assertThat(runToEnd(id, List.of(bad)).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(bad.started).hasSize(4);
    }

    @Test
    void aJobThatLandsWhollyOnTheBadNodeIsTriedElsewhere() {
        TestNode large = cluster.node("large", 4);
        nodes.forEach(node -> cluster.call(cluster.rm.nodeAdmin().drain(ADMIN, node.id, new DrainRequest(null, null))));
        AppId id = cluster.run(job(tasks("a", 4)));
        nodes.forEach(node -> cluster.call(cluster.rm.nodeAdmin().resume(ADMIN, node.id)));

        assertThat(runToEnd(id, List.of(large)).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
    }

    @Test
    void withoutRetryOnLossNoTaskRunsMoreOftenThanItsSpecSays() {
        AppId id = cluster.run(job(tasks("a", 30).retryOnLoss(false)));

        assertThat(runToEnd(id, List.of(bad)).tasks().failed()).isEqualTo(4);
        assertThat(cluster.containers(id)).hasSize(30);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void aJobThatFailsEverywhereSuspendsNoNodeAndGetsNoExtraTry(int retries) {
        AppId id = cluster.run(job(tasks("a", 60).retries(retries)));

        assertThat(runToEnd(id, nodes).tasks().failed()).isEqualTo(60);
        assertThat(cluster.containers(id)).hasSize(60 * (retries + 1));
        assertThat(cluster.nodeFailures).isEmpty();
    }

    @Test
    void tasksThatFailByThemselvesOnEveryNodeRunOnce() {
        AppId id = cluster.run(job(tasks("a", 60)));
        while (!cluster.app(id).state().ended()) {
            for (TestNode node : nodes) {
                Map.copyOf(node.running)
                        .forEach((container, launch) -> node.end(
                                container, Integer.parseInt(launch.env().get(Env.TASK_INDEX)) < 20 ? 1 : 0));
                cluster.heartbeats();
            }
        }

        assertThat(cluster.containers(id)).hasSize(60);
        assertThat(cluster.nodeFailures).isEmpty();
    }

    @Test
    void aSuspensionOutlastsARestartIsNamedByWhyAndEndsAtAResume() {
        bad.labels = Map.of("only", "here");
        bad.register();
        runAs("ada", List.of(bad));
        cluster.restart();
        AppId id = cluster.run(job(tasks("a", 1).placement(Placement.ANYWHERE.withLabels(bad.labels))));

        assertThat(cluster.why(id).get(0).message()).contains("n0:8042 (suspended until");
        assertThat(cluster.call(cluster.rm.nodeAdmin().resume(ADMIN, bad.id)).suspension())
                .isNull();
        cluster.heartbeats();
        assertThat(bad.runningTasks()).containsExactly("a[0]");
    }

    @Test
    void theTimeDoublesWhileSeveralUsersSeeTheNodeFail() {
        assertThat(Stream.of("ada", "bob", "ada", "bob", "ada").map(this::minutesOutAfter))
                .containsExactly(1L, 2L, 4L, 8L, 16L);
    }

    @Test
    void oneUserAloneKeepsNodesOutForAQuarterOfAnHourAtMost() {
        assertThat(Stream.generate(() -> "eve").limit(5).map(this::minutesOutAfter))
                .containsExactly(1L, 2L, 4L, 4L, 0L);
        cluster.restart();
        cluster.heartbeats();
        runAs("eve", List.of(nodes.get(1)));

        assertThat(cluster.rm.views().snapshot().suspended()).isEmpty();
    }

    @Test
    void atMostAFifthOfTheNodesAreOut() {
        IntStream.range(4, 10).forEach(number -> nodes.add(cluster.node("n" + number, 2)));
        runAs("ada", List.copyOf(nodes.subList(0, 4)));

        assertThat(cluster.rm.views().snapshot().suspended()).hasSize(2);
    }

    @Test
    void jobsOfOneTaskAddUpUnlessTheNodeSucceedsInBetween() {
        for (String outcome : "fail fail succeed fail fail".split(" ", -1)) {
            runToEnd(cluster.run(job(tasks("a", 1).retries(1))), outcome.equals("fail") ? List.of(bad) : List.of());
        }
        assertThat(bad.started).hasSize(5);
        assertThat(bad.view().state()).isEqualTo(Node.State.RUNNING);

        runToEnd(cluster.run(job(tasks("a", 1).retries(1))), List.of(bad));
        assertThat(bad.view().state()).isEqualTo(Node.State.UNHEALTHY);
    }

    private List<AppId> runJobsOfOneTask(int count, List<TestNode> failing, boolean restart) {
        List<AppId> ids = Stream.generate(() -> cluster.run(job(tasks("a", 1))))
                .limit(count)
                .toList();
        if (restart) {
            failing.forEach(node -> node.exitAll(1));
            cluster.restart();
            cluster.heartbeats();
        }
        ids.forEach(id -> runToEnd(id, failing));
        return ids;
    }

    @ParameterizedTest
    @CsvSource({"1, false", "2, false", "1, true"})
    void jobsOfOneTaskWithoutRetriesSucceedDespiteBadNodes(int badNodes, boolean restart) {
        assertThat(runJobsOfOneTask(30, nodes.subList(0, badNodes), restart))
                .allMatch(id -> cluster.app(id).finalStatus() == FinalStatus.SUCCEEDED);
        assertThat(cluster.rm.views().snapshot().suspended()).hasSize(1);
        cluster.assertNothingIsHeld();
    }

    @Test
    void jobsOfOneTaskThatFailEverywhereGetOneTrialAtMost() {
        assertThat(runJobsOfOneTask(30, nodes, false))
                .allMatch(id -> cluster.app(id).finalStatus() == FinalStatus.FAILED);
        assertThat(cluster.store.containers).hasSizeLessThanOrEqualTo(31);
        assertThat(cluster.nodeFailures).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ofJobsThatRunOneAfterAnotherOnlyTheFirstTwoAreLost(boolean gang) {
        AppSpec.Builder spec = job(gang ? tasks("a", 2).placement(Placement.ANYWHERE.asGang()) : tasks("a", 1));

        assertThat(IntStream.range(0, 6)
                        .mapToObj(number ->
                                runToEnd(cluster.run(spec), List.of(bad)).finalStatus()))
                .map(status -> status == FinalStatus.SUCCEEDED)
                .containsExactly(false, false, true, true, true, true);
    }

    @Test
    void aUserWhoTriesOneFailingJobAfterAnotherHasEachRunOnce() {
        for (int tried = 0; tried < 20; tried++) {
            AppId id = cluster.run(job(tasks("a", 1)));
            assertThat(runToEnd(id, nodes).finalStatus()).isEqualTo(FinalStatus.FAILED);
            assertThat(cluster.task(id, 0, 0).tries()).isEqualTo(1);
        }
    }

    @Test
    void aBadNodeDoesNotAbortAJob() {
        AppId id = cluster.run(job(tasks("a", 60)).onFailure(AppSpec.OnFailure.ABORT));

        assertThat(runToEnd(id, List.of(bad)).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
    }

    @Test
    void aTaskThatFailsByItselfAbortsItsJobWithinTwoSecondsAndRunsOnce() {
        AppId id = cluster.run(job(tasks("a", 60)).onFailure(AppSpec.OnFailure.ABORT));
        bad.exit(bad.containerOf("a[0]"), 1);
        assertThat(cluster.why(id)).anyMatch(reason -> reason.message().contains("n0:8042, which may be at fault"));
        cluster.advance(Duration.ofSeconds(2));

        assertThat(cluster.app(id).diagnostics()).contains("aborted");
        assertThat(cluster.task(id, 0, 0).tries()).isEqualTo(1);
    }

    @Test
    void aJobThatRunsOneTaskAtATimeAbortsBeforeTheNext() {
        AppId id = cluster.run(job(tasks("a", 5).maxParallel(1)).onFailure(AppSpec.OnFailure.ABORT));
        bad.exitAll(1);

        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.FAILED);
        assertThat(cluster.containers(id)).hasSize(1);
    }

    @Test
    void jobsThatArriveWhileOthersRunAreSparedThoughTheBadNodeIsIdleInBetween() {
        cluster.run(job(tasks("other", 2)));
        TestNode idle = nodes.get(2);
        List<AppId> ids = new ArrayList<>();
        for (int number = 0; number < 5; number++) {
            ids.add(cluster.run(job(tasks("a", 1))));
            idle.exitAll(1);
        }

        assertThat(idle.started).hasSizeGreaterThanOrEqualTo(3);
        assertThat(ids).allMatch(id -> runToEnd(id, List.of(idle)).finalStatus() == FinalStatus.SUCCEEDED);
    }
}
