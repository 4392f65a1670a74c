package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The rules of docs/jobs.md, judged by what the processes did. */
@ExtendWith(RealProcesses.class)
class JobsIT {
    @Test
    void aGroupStartsOnlyAfterAllThatItNamesHaveSucceeded(TestCluster cluster) {
        AppId job = cluster.submit("""
                tasks:
                  - {name: join, after: [quick, slow], command: note join}
                  - {name: quick, count: 3, command: note quick}
                  - {name: slow, command: hold; note slow}
                """);
        await("the quick tasks").until(() -> cluster.client().app(job).tasks().succeeded() >= 3);

        cluster.probe().letGo(job);

        cluster.awaitSuccess(job);
        assertThat(cluster.probe().notes(job)).containsExactly("quick", "quick", "quick", "slow", "join");
    }

    @Test
    void aFailedTaskRunsAgainUntilItSucceedsOrItsRetriesAreUsed(TestCluster cluster) {
        AppId job = cluster.submit("""
                tasks:
                  - {name: flaky, retries: 5, command: note flaky $HEDDLE_TASK_TRY; test $HEDDLE_TASK_TRY = 3}
                  - {name: broken, retries: 1, command: note broken $HEDDLE_TASK_TRY; exit 7}
                  - {name: next, after: [broken], command: note next}
                """);

        Application ended = cluster.awaitEnd(job);

        assertThat(ended.state()).isEqualTo(Application.State.FAILED);
        assertThat(ended.exitCode()).isEqualTo(7);
        assertThat(cluster.probe().notes(job))
                .containsExactlyInAnyOrder("flaky 1", "flaky 2", "flaky 3", "broken 1", "broken 2");
        assertThat(cluster.client().tasks(job).toList())
                .extracting(Task::name, Task::state)
                .containsExactly(
                        tuple("flaky", Task.State.SUCCEEDED),
                        tuple("broken", Task.State.FAILED),
                        tuple("next", Task.State.SKIPPED));
    }

    @Test
    void aTryThatOverrunsIsStoppedEvenIfItIgnoresSigterm(TestCluster cluster) {
        AppId job = cluster.submit("""
                tasks:
                  - command: trap '' TERM; note $$; hold
                    timeout: 1s
                    killGrace: 200ms
                """);

        assertThat(cluster.awaitEnd(job).state()).isEqualTo(Application.State.FAILED);
        assertThat(cluster.containers(job)).extracting(Container::exitReason).containsExactly(ExitReason.TIMEOUT);
        Probe.awaitDeath(cluster.probe().awaitNotes(job, 1));
    }

    @Test
    void noMoreThanMaxParallelTasksRunAtOnce(TestCluster cluster) {
        AppId job = cluster.submit("tasks: [{count: 12, maxParallel: 3, command: note 1; hold; note -1}]");
        cluster.probe().awaitNotes(job, 3);
        assertThat(cluster.containers(job)).hasSize(3);

        cluster.probe().letGo(job);

        cluster.awaitSuccess(job);
        int running = 0;
        for (String change : cluster.probe().awaitNotes(job, 24)) {
            running += Integer.parseInt(change);
            assertThat(running).isBetween(0, 3);
        }
    }

    @Test
    void onFailureAbortStopsTheOtherTasks(TestCluster cluster) {
        AppId job = cluster.submit("""
                onFailure: abort
                tasks:
                  - {name: bystander, count: 2, command: note $$; sleep 600}
                  - {name: culprit, command: hold; exit 3}
                """);
        List<String> bystanders = cluster.probe().awaitNotes(job, 2);

        cluster.probe().letGo(job);

        Application ended = cluster.awaitEnd(job);
        assertThat(ended.exitCode()).isEqualTo(3);
        assertThat(ended.tasks()).isEqualTo(new TaskCounts(3, 0, 0, 0, 1, 2, 0));
        Probe.awaitDeath(bystanders);
        cluster.awaitNothingHeld(job);
    }

    @Test
    void rerunFailedRunsOnlyWhatDidNotSucceedUnderTheSameIndexes(TestCluster cluster, Sandbox sandbox) {
        AppId first = cluster.submit("""
                tasks:
                  - name: work
                    count: 5
                    command: note $HEDDLE_TASK_INDEX/$HEDDLE_TASK_COUNT; test $((HEDDLE_TASK_INDEX %% 2)) = 0 -o -e "%s"
                  - {name: report, after: [work], command: note report}
                """.formatted(sandbox.path("mended")));
        assertThat(cluster.awaitEnd(first).tasks()).isEqualTo(new TaskCounts(6, 0, 0, 3, 2, 0, 1));
        sandbox.write("mended", "");

        AppId second = AppId.parse(
                cluster.heddle("rerun", first.toString(), "--failed").output().strip());

        assertThat(cluster.awaitSuccess(second).rerunOf()).isEqualTo(first);
        assertThat(cluster.probe().notes(second))
                .containsExactlyInAnyOrder("1/5", "3/5", "report")
                .endsWith("report");
    }

    @Test
    void aRerunKeepsTheUploadedScriptUntilAMendedOneIsGiven(TestCluster cluster, Sandbox sandbox) {
        String script = sandbox.write("fit.sh", "test $HEDDLE_TASK_INDEX != 1").toString();
        String first = cluster.heddle("run", "-d", "-n", "3", "--file", script, "--", "sh", "fit.sh")
                .output()
                .strip();
        cluster.awaitEnd(AppId.parse(first));
        sandbox.write("fit.sh", "echo mended $HEDDLE_TASK_INDEX");

        assertThat(cluster.heddle("rerun", first, "--failed", "--follow").stderr())
                .contains("main[1] exited with code 1");
        assertThat(cluster.heddle("rerun", first, "--failed", "--follow", "--file", script)
                        .output())
                .isEqualTo("mended 1\n");
    }

    @Test
    void aCommandThatMissesALocalFileIsToldHowToSendIt(TestCluster cluster, Sandbox sandbox) {
        sandbox.write("fit.sh", "echo fit.sh is unhappy >&2; exit 3");

        assertThat(sandbox.heddle("run", "--server", cluster.url(), "--", "sh", "./fit.sh")
                        .stderr())
                .contains("add --file fit.sh");
        sandbox.write("my proj/train.sh", "true");
        List<String> inFolder = new ArrayList<>(List.of("sh", "-c", "cd 'my proj' && exec \"$@\"", "sh"));
        inFolder.addAll(Project.heddle("run", "--server", cluster.url(), "--file", ".", "--", "sh", "train.sh"));
        assertThat(sandbox.start(inFolder).awaitExit().stderr())
                .contains("the task has train.sh as my proj/train.sh", "`cd 'my proj' &&`");
        assertThat(sandbox.heddle("run", "--server", cluster.url(), "--file", "fit.sh", "--", "sh ./fit.sh")
                        .stderr())
                .contains("is unhappy")
                .doesNotContain("--file");
    }
}
