package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.Reason;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Inputs, checkpoints and parameters, through real agents. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class PipelinesIT {
    private static AppId rerunFailed(TestCluster cluster, AppId id) {
        return AppId.parse(
                cluster.heddle("rerun", id.toString(), "--failed").output().strip());
    }

    static String lastStdout(TestCluster cluster, AppId id) {
        List<Container> containers = cluster.containers(id);
        return cluster.stdout(containers.get(containers.size() - 1).id());
    }

    @Test
    void whatAFailedTryLeftIsNoInput(TestCluster cluster) {
        AppId id = cluster.submit("""
                tasks:
                  - name: convert
                    count: 2
                    retries: 1
                    command: case $HEDDLE_TASK_INDEX.$HEDDLE_TASK_TRY in 0.1) echo torn > out; exit 1;; 1.*) echo whole > out;; esac
                    outputs: [out]
                  - {name: report, inputs: [convert], command: grep -r . inputs}
                """);
        cluster.awaitSuccess(id);

        assertThat(lastStdout(cluster, id)).isEqualTo("inputs/convert/1/out:whole\n");
    }

    @Test
    void inputsAndParametersSurviveTwoReruns(TestCluster cluster, Sandbox sandbox) {
        AppId first = cluster.submit("""
                tasks:
                  - name: convert
                    params: {WORD: [a, "$(b) é"], N: [01, 2]}
                    command: |
                      mkdir out; echo "$WORD$N" > out/word; chmod +x out/word
                      [ $HEDDLE_TASK_INDEX != 1 -o -e %s ] || { echo torn > out/stale; exit 1; }
                    outputs: [out]
                  - name: double
                    count: 4
                    inputs: [{group: convert, sameIndex: true}]
                    command: test -x inputs/convert/$HEDDLE_TASK_INDEX/out/word && cat inputs/*/*/out/* > word
                    outputs: [word]
                  - name: report
                    inputs: [convert, {group: double, name: twice}]
                    command: test -e %s && grep -r . inputs | LC_ALL=C sort
                """.formatted(sandbox.path("converts"), sandbox.path("reports")));
        assertThat(cluster.awaitEnd(first).tasks()).isEqualTo(new TaskCounts(9, 0, 0, 6, 1, 0, 2));
        assertThat(cluster.client().tasks(first, "double", Task.State.SKIPPED).toList())
                .extracting(Task::index)
                .containsExactly(1);
        assertThatThrownBy(() -> cluster.submit("tasks: [{command: x, inputs: [{app: " + first + "}]}]"))
                .hasMessageContaining("its task 1 did not succeed");

        sandbox.write("converts", "");
        AppId second = rerunFailed(cluster, first);
        assertThat(cluster.awaitEnd(second).tasks()).isEqualTo(new TaskCounts(3, 0, 0, 2, 1, 0, 0));
        assertThat(cluster.client().tasks(second).toList().get(0).params()).isEqualTo(Map.of("WORD", "a", "N", "2"));
        Program.Result printed = cluster.heddle("spec", second.toString());
        assertThat(printed.stderr()).contains("printed whole");
        assertThat(printed.output()).contains("convert").doesNotContainPattern("indexes: .?1");
        sandbox.write("reports", "");
        AppId third = rerunFailed(cluster, second);
        cluster.awaitSuccess(third);

        assertThat(lastStdout(cluster, third)).isEqualTo("""
                inputs/convert/0/out/word:a01
                inputs/convert/1/out/word:a2
                inputs/convert/2/out/word:$(b) é01
                inputs/convert/3/out/word:$(b) é2
                inputs/twice/0/word:a01
                inputs/twice/1/word:a2
                inputs/twice/2/word:$(b) é01
                inputs/twice/3/word:$(b) é2
                """);
        assertThat(cluster.heddle("fetch", third.toString(), sandbox.path("all").toString())
                        .output())
                .startsWith("fetched 8 files");
        assertThat(cluster.heddle("run", "-q", "--input", third + ":double", "--", "cat inputs/double/[01]/word")
                        .output())
                .isEqualTo("a01\na2\n");
    }

    @Test
    void anInputFromALiveJobWaitsForItsSuccess(TestCluster cluster) {
        AppId maker = cluster.submit("tasks: [{command: hold; echo made > out, outputs: [out]}]");
        AppId taker = cluster.submit("tasks: [{command: cat inputs/main/0/out, inputs: [{app: " + maker + "}]}]");
        assertThat(cluster.client().why(taker).reasons())
                .extracting(Reason::code)
                .contains("AFTER_APP");

        cluster.probe().letGo(maker);

        cluster.awaitSuccess(taker);
        assertThat(lastStdout(cluster, taker)).isEqualTo("made\n");
    }

    @Test
    void aCheckpointOutlivesAFailureATryThatWritesNoneAndARerun(TestCluster cluster, Sandbox sandbox) {
        AppId first = cluster.submit("""
                tasks:
                  - checkpoint: [state]
                    retries: 3
                    command: |
                      [ -e %s ] && { ls -tr state; cat state/log; exit; }
                      mkdir -p state; echo $HEDDLE_TASK_TRY >> state/log
                      case $HEDDLE_TASK_TRY in
                        1) touch -t 202001010000 state/z; touch -t 202101010000 state/a;;
                        2) rm -r state;;
                        4) touch state/$(printf '\\377');;
                      esac
                      exit 1
                """.formatted(sandbox.path("resumes")));
        cluster.awaitEnd(first);
        assertThat(cluster.containers(first).get(3).diagnostics())
                .contains("checkpoint: any earlier one stays", "not UTF-8");
        assertThat(cluster.client().outputs(first, null, null).toList()).isEmpty();

        sandbox.write("resumes", "");
        AppId again = rerunFailed(cluster, first);
        cluster.awaitSuccess(again);

        assertThat(lastStdout(cluster, again)).isEqualTo("z\na\nlog\n1\n3\n");
    }

    @Test
    void aRerunRightAfterAKillResumesFromWhatTheKilledTrySaved(TestCluster cluster) {
        AppId killed = cluster.submit("""
                tasks:
                  - checkpoint: [state]
                    command: cat state && exit; trap 'sleep 1; echo saved > state; exit 1' TERM; note up; while :; do sleep 0.05; done
                """);
        cluster.probe().awaitNotes(killed, 1);

        assertThat(cluster.heddle("kill", killed.toString()).output()).startsWith("killed");
        AppId again = cluster.client().rerun(killed, true).id();

        cluster.awaitSuccess(again);
        assertThat(lastStdout(cluster, again)).isEqualTo("saved\n");
    }

    @Test
    void aSweepFromACsvIsWarnedOfItsTimeoutAndResumes(TestCluster cluster, Sandbox sandbox) {
        String script =
                "cat saved 2> /dev/null && exit; trap 'echo \"$NOTE $SEED\" > saved' USR1; while sleep 0.05; do :; done";
        String id = cluster.heddle(
                        "run",
                        "-d",
                        "--params",
                        sandbox.write("runs.csv", "NOTE;LR\r\n\"a;b\";0,1\r\n").toString(),
                        "--param",
                        "SEED=1\\,5",
                        "--checkpoint",
                        "saved",
                        "--signal-before",
                        "USR1@1500ms",
                        "--timeout",
                        "3s",
                        "--retries",
                        "1",
                        "--",
                        script)
                .output()
                .strip();
        cluster.awaitSuccess(AppId.parse(id));

        assertThat(lastStdout(cluster, AppId.parse(id))).isEqualTo("a;b 1,5\n");
        assertThat(cluster.heddle("status", id, "--tasks").output()).contains("NOTE=a;b LR=0,1 SEED=1,5");
    }
}
