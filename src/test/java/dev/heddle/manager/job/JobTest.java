package dev.heddle.manager.job;

import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Env;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FileSpec;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Indexes;
import dev.heddle.api.Input;
import dev.heddle.api.Launch;
import dev.heddle.api.Node;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Params;
import dev.heddle.api.Placement;
import dev.heddle.api.Reason;
import dev.heddle.api.RerunRequest;
import dev.heddle.api.ShownSpec;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import dev.heddle.manager.state.Provenance;
import dev.heddle.manager.state.SubmissionRecord;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class JobTest {
    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("n1", 4);

    @Test
    void aJobRunsEachTaskOnceAndSucceeds() {
        AppId id = cluster.run(job(tasks("a", 6)));
        assertThat(cluster.app(id).tasks()).isEqualTo(new TaskCounts(6, 2, 4, 0, 0, 0, 0));

        cluster.advance(Duration.ofSeconds(10));
        node.exitAll(0);
        node.exitAll(0);

        assertThat(node.startedTasks()).containsExactly("a[0]", "a[1]", "a[2]", "a[3]", "a[4]", "a[5]");
        assertThat(cluster.app(id).state()).isEqualTo(Application.State.FINISHED);
        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(cluster.app(id).resourceSeconds()).containsEntry("vcores", 40.0);
        assertThat(node.finishedApps).containsExactly(id);
        cluster.assertNothingIsHeld();
    }

    @Test
    void newWorkRidesOnTheReplyToTheHeartbeatThatFreedItsRoom() {
        cluster.run(job(tasks("a", 5)));
        cluster.nudged.clear();

        node.end(node.containerOf("a[0]"), 0);

        assertThat(node.heartbeat().launch()).hasSize(1);
        assertThat(cluster.nudged).isEmpty();
    }

    @Test
    void aGroupWaitsForThoseItComesAfter() {
        AppId id = cluster.run(job(tasks("a", 1), tasks("b", 1), tasks("c", 1).after("a", "b")));

        node.exit(node.containerOf("a[0]"), 0);
        assertThat(node.runningTasks()).containsExactly("b[0]");
        assertThat(cluster.why(id))
                .extracting(Reason::code, Reason::message)
                .containsExactly(tuple("DEPENDENCY", "c runs after b"));

        node.exit(node.containerOf("b[0]"), 0);
        assertThat(node.runningTasks()).containsExactly("c[0]");
    }

    @Test
    void aFailureSkipsWhatDependsOnItAndLetsTheRestRun() {
        AppId id = cluster.run(
                job(tasks("a", 3), tasks("b", 2).after("a"), tasks("c", 1).after("b")));

        node.exit(node.containerOf("a[2]"), 9);
        assertThat(node.runningTasks()).containsExactly("a[0]", "a[1]");
        node.exit(node.containerOf("a[1]"), 7);
        node.exitAll(0);

        Application app = cluster.app(id);
        assertThat(app.state()).isEqualTo(Application.State.FAILED);
        assertThat(app.tasks()).isEqualTo(new TaskCounts(6, 0, 0, 1, 2, 0, 3));
        assertThat(app.exitCode()).isEqualTo(7);
        assertThat(app.diagnostics()).isEqualTo("2 of 6 tasks failed; a[1] exited with code 7");
        cluster.assertNothingIsHeld();
    }

    @Test
    void abortStopsTheOthersButKeepsResultsThatCameWithTheFailure() {
        AppId id = cluster.run(job(tasks("a", 6)).onFailure(AppSpec.OnFailure.ABORT));

        node.end(node.containerOf("a[0]"), 1);
        node.exit(node.containerOf("a[1]"), 0);

        assertThat(cluster.app(id).tasks()).isEqualTo(new TaskCounts(6, 0, 0, 1, 1, 2, 2));
        assertThat(node.running).isEmpty();
        cluster.assertNothingIsHeld();
    }

    @Test
    void aTaskIsRetriedAsOftenAsItsRetriesAllow() {
        AppId id = cluster.run(job(tasks("a", 1).retries(2)));

        node.exitAll(1);
        node.exitAll(1);
        node.exitAll(1);

        assertThat(node.started)
                .extracting(start -> start.launch().env().get(Env.TASK_TRY))
                .containsExactly("1", "2", "3");
        assertThat(cluster.app(id).state()).isEqualTo(Application.State.FAILED);
    }

    @Test
    void maxParallelBoundsAGroup() {
        AppId id = cluster.run(job(tasks("a", 5).maxParallel(2)));
        node.exit(node.containerOf("a[0]"), 0);

        assertThat(node.runningTasks()).containsExactly("a[1]", "a[2]");
        assertThat(cluster.why(id))
                .extracting(Reason::code, Reason::message)
                .containsExactly(tuple("MAX_PARALLEL", "a is at its maxParallel of 2, with 2 more to run"));
    }

    @Test
    void aTaskThatTimesOutIsRetriedOnlyOnceItsProcessIsGone() {
        node.obeysStops = false;
        AppId id = cluster.run(job(tasks("a", 1).timeout(Duration.ofSeconds(5)).retries(1)));

        cluster.advance(Duration.ofSeconds(8));
        assertThat(node.stopped).extracting(NodeReply.Stop::reason).containsExactly(ExitReason.TIMEOUT);
        assertThat(node.started).hasSize(1);

        node.exitAll(143);
        assertThat(node.started).hasSize(2);
        assertThat(cluster.containers(id).get(0).exitReason()).isEqualTo(ExitReason.TIMEOUT);
        assertThat(cluster.task(id, 0, 0).failures()).isEqualTo(1);
    }

    @Test
    void aStopThatIsNeverConfirmedDoesNotHoldTheRoomForEver() {
        node.obeysStops = false;
        AppId id = cluster.run(job(tasks("a", 1).timeout(Duration.ofSeconds(5))));

        cluster.advance(Duration.ofSeconds(50));

        assertThat(cluster.app(id).diagnostics()).contains("a[0] timed out");
        cluster.assertNothingIsHeld();
    }

    @Test
    void aTaskOnALostNodeRunsAgainWithoutUsingARetry() {
        AppId id = cluster.run(job(tasks("a", 1)));
        TestNode other = cluster.node("n2", 1);
        node.up = false;

        cluster.advance(Duration.ofSeconds(61));
        other.exitAll(0);

        assertThat(node.view().state()).isEqualTo(Node.State.LOST);
        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        cluster.assertNothingIsHeld();
    }

    @Test
    void withoutRetryOnLossATaskOnALostNodeFails() {
        AppId id = cluster.run(job(tasks("a", 1).retries(5).retryOnLoss(false)));
        node.up = false;

        cluster.advance(Duration.ofSeconds(61));

        assertThat(cluster.app(id).diagnostics()).contains("a[0] was lost with its node");
    }

    @Test
    void aGangLearnsItsPeersAndIsRetriedAsOne() {
        AppId id = cluster.run(
                job(tasks("g", 3).placement(Placement.ANYWHERE.asGang()).retries(1)));
        assertThat(node.started)
                .allMatch(start -> "n1,n1,n1".equals(start.launch().env().get(Env.PEERS)));

        node.exit(node.containerOf("g[0]"), 0);
        node.exit(node.containerOf("g[1]"), 1);
        assertThat(node.runningTasks()).containsExactly("g[0]", "g[1]", "g[2]");

        node.exit(node.containerOf("g[2]"), 5);
        assertThat(cluster.app(id).tasks()).isEqualTo(new TaskCounts(3, 0, 0, 0, 1, 2, 0));
        assertThat(cluster.app(id).exitCode()).isEqualTo(5);
        cluster.assertNothingIsHeld();
    }

    @Test
    void aRerunOfTheFailedKeepsIndexesAndDropsGroupsThatSucceeded() {
        AppSpec.Builder spec =
                job(tasks("a", 1), tasks("b", 4).after("a"), tasks("c", 1).after("a", "b"));
        AppId id = cluster.run(spec);
        cluster.kill(id);

        AppSpec again = RerunSpecs.of(
                cluster.store.apps.get(id),
                spec.build(),
                new RerunRequest(true, List.of()),
                Map.of(0, Indexes.parse("0"), 1, Indexes.parse("1")));

        assertThat(again.tasks())
                .extracting(TaskSpec::name, TaskSpec::count, TaskSpec::indexes, TaskSpec::after)
                .containsExactly(tuple("b", 4, "0,2-3", List.of()), tuple("c", 1, "0", List.of("b")));
    }

    @Test
    void aRerunOfTheFailedTasksRefusesChangesThatWouldMixUpTheirIndexes() {
        AppSpec stored = sweep("1", "2", "3");
        AppId id = cluster.run(stored.toBuilder());
        cluster.kill(id);
        Function<AppSpec, AppSpec> rerun = edited -> RerunSpecs.of(
                cluster.store.apps.get(id),
                stored,
                new RerunRequest(true, List.of(), edited),
                Map.of(0, Indexes.parse("0")));
        TaskSpec onlyOne = stored.tasks().get(0).toBuilder().indexes("1").build();

        assertThatThrownBy(() -> rerun.apply(sweep("1", "3"))).hasMessageContaining("a had 3 tasks, and would have 2");
        assertThatThrownBy(() -> rerun.apply(sweep("9", "2", "3"))).hasMessageContaining("a[0] would keep its result");
        assertThatThrownBy(() -> rerun.apply(
                        stored.toBuilder().tasks(onlyOne, stored.tasks().get(1)).build()))
                .hasMessageContaining("without a[2]");
        assertThat(rerun.apply(sweep("1", "9", "3")).tasks().get(0).params().of(1))
                .containsEntry("N", "9");
    }

    @Test
    void aServiceResumesNoCheckpointUnderOtherParameters() {
        Function<String, AppSpec> service = value -> job(tasks("a", 1)
                        .service(true)
                        .checkpoint(List.of("state"))
                        .params(Params.grid(Map.of("N", List.of(value)))))
                .build();
        AppId id = cluster.run(service.apply("1").toBuilder());
        cluster.kill(id);
        RerunRequest changed = new RerunRequest(true, List.of(), service.apply("2"));

        assertThatThrownBy(() -> RerunSpecs.of(cluster.store.apps.get(id), service.apply("1"), changed, Map.of()))
                .hasMessageContaining("a[0] would keep its checkpoint");
    }

    @Test
    void aPlainRerunOfARerunInheritsNoResultUnderOtherParameters() {
        AppId first = new AppId(1, 1);
        BiFunction<String, List<String>, AppSpec> sweep = (indexes, values) -> job(tasks("a", values.size())
                        .launch(Launch.of(Command.shell("work")).withOutputs(List.of("out")))
                        .params(Params.grid(Map.of("N", values)))
                        .indexes(indexes))
                .build();
        Provenance inherited = new Provenance(List.of(new Provenance.Part(first, "a", "0,2")), List.of(), List.of());
        SubmissionRecord second = new SubmissionRecord(
                new AppId(1, 2),
                "alice",
                List.of(),
                sweep.apply("1", List.of("1", "2", "3")),
                null,
                "",
                first,
                inherited);
        BiFunction<String, List<String>, Provenance> rerun =
                (indexes, values) -> RerunSpecs.provenance(second, sweep.apply(indexes, values), false, Map.of());

        assertThatThrownBy(() -> rerun.apply("1", List.of("1", "2", "9")))
                .hasMessageContainingAll("a[2] would keep its result from " + first, "--indexes 0-2");
        assertThatThrownBy(() -> rerun.apply("1", List.of("1", "2"))).hasMessageContaining("a[0] would keep");
        assertThat(rerun.apply("1", List.of("1", "9", "3"))).isEqualTo(inherited);
        assertThat(rerun.apply("0-1", List.of("8", "9"))).isEqualTo(Provenance.NONE);
    }

    @Test
    void aJobWhoseTaskExitsCleanlyAtItsTimeoutHasNoExitCode() {
        node.obeysStops = false;
        AppId id = cluster.run(job(tasks("a", 1).timeout(Duration.ofSeconds(2))));
        cluster.advance(Duration.ofSeconds(3));
        node.end(new ContainerStatus(
                node.containerOf("a[0]"), ContainerStatus.State.COMPLETED, 0, ExitReason.TIMEOUT, null, null));
        cluster.heartbeats();

        assertThat(cluster.app(id).state()).isEqualTo(Application.State.FAILED);
        assertThat(cluster.app(id).exitCode()).isNull();
    }

    @Test
    void aPasswordInAUrlIsNotShownAndAnEditedRerunKeepsIt() {
        FileSpec file = FileSpec.of("https://ada:hidden@host/data.csv?signature=hidden");
        AppSpec stored = job(TaskSpec.builder(
                        "a", Launch.of(Command.shell("true")).withFiles(List.of(file))))
                .build();
        AppId id = cluster.run(stored.toBuilder());
        cluster.kill(id);

        ShownSpec shown = RerunSpecs.shown(cluster.store.apps.get(id), stored);
        AppSpec again = RerunSpecs.of(
                cluster.store.apps.get(id), stored, new RerunRequest(false, List.of(), shown.spec()), Map.of());

        assertThat(shown.spec().tasks().get(0).files().get(0).source()).doesNotContain("hidden");
        assertThat(shown.omitted()).containsExactly("part of the URL of data.csv");
        assertThat(again.tasks().get(0).files()).containsExactly(file);
    }

    private static AppSpec sweep(String... values) {
        return job(
                        tasks("a", values.length).params(Params.grid(Map.of("N", List.of(values)))),
                        tasks("b", 1).after("a"))
                .build();
    }

    @Test
    void aRerunWithAnotherInputDoesNotWaitForTheOldOnesJob() {
        AppId source = cluster.run(job(tasks("source", 1)));
        AppSpec stored = job(tasks("a", 1).inputs(List.of(new Input(source, null, false, null))))
                .afterApps(List.of(new AppDependency(source, AppDependency.On.SUCCESS)))
                .build();
        AppId id = cluster.run(stored.toBuilder());
        cluster.kill(source);
        AppSpec edited = stored.toBuilder().tasks(tasks("a", 1).build()).build();

        assertThat(RerunSpecs.of(cluster.store.apps.get(id), stored, new RerunRequest(false, List.of(), null), Map.of())
                        .afterApps())
                .hasSize(1);
        assertThat(RerunSpecs.of(
                                cluster.store.apps.get(id),
                                stored,
                                new RerunRequest(false, List.of(), edited),
                                Map.of())
                        .afterApps())
                .isEmpty();
    }

    @Test
    void aReplacedFileIsUnpackedAsBeforeAndTheOthersStay() {
        FileSpec script = FileSpec.of("/old/fit.py");
        Launch launch = Launch.of(Command.shell("true"))
                .withFiles(List.of(script, FileSpec.of("/old/env.tgz", "env.tgz", FileSpec.Type.ARCHIVE)));
        AppSpec spec = job(TaskSpec.builder("a", launch)).build();

        assertThat(RerunSpecs.withFiles(spec, List.of(FileSpec.of("/new/env.tgz")))
                        .tasks()
                        .get(0)
                        .files())
                .containsExactly(script, FileSpec.of("/new/env.tgz", "env.tgz", FileSpec.Type.ARCHIVE));
        assertThatThrownBy(() -> RerunSpecs.withFiles(spec, List.of(FileSpec.of("/new/fat.py"))))
                .hasMessage("the job has no file named \"fat.py\" to replace; it has env.tgz, fit.py");
    }

    @Test
    void aLiveJobCannotBeRerun() {
        AppSpec.Builder spec = job(tasks("a", 1));
        AppId id = cluster.run(spec);

        assertThatThrownBy(() -> RerunSpecs.of(
                        cluster.store.apps.get(id), spec.build(), new RerunRequest(false, List.of()), Map.of()))
                .hasMessageContaining("still RUNNING");
    }
}
