package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Task;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Dependencies, holds, changes, reruns and schedules from the command line, across a kill of the server and of the agent. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class JobControlIT {
    private static TestCluster cluster;

    @BeforeAll
    static void start(Sandbox sandbox) {
        cluster = new TestCluster(sandbox);
        cluster.startAgents("a");
    }

    private static String heddle(String... words) {
        return cluster.heddle(words).output().strip();
    }

    @Test
    void whatWasOrderedSurvivesKillsAndAScheduleTicks(Sandbox sandbox) {
        sandbox.write("nightly/report.sh", "test \"$KEY\" = hunter2 && grep weights inputs/main/0/model");
        AppId model = cluster.submit("tasks: [{command: hold; echo weights > model, outputs: [model]}]");
        Path spec = sandbox.write(
                "nightly/job.yaml",
                "tasks: [{command: sh report.sh, files: [report.sh], inputs: {app: " + model + "}}]");
        heddle(
                "schedules",
                "create",
                "often",
                "--cron",
                "* * * * *",
                "--zone",
                "Europe/Berlin",
                "--secret=KEY=hunter2",
                spec.toString());
        cluster.probe().letGo(model);
        AppId sweep = cluster.submit(
                "tasks: [{count: 6, maxParallel: 2, timeout: 1h, command: note $HEDDLE_TASK_INDEX; hold}]");
        cluster.probe().awaitNotes(sweep, 2);
        String cleanup = heddle("run", "-d", "--after", sweep.number() + ":failure", "--", "true");
        String never = heddle("run", "-d", "--after", sweep.toString(), "--", "true");
        heddle("hold", sweep.toString());
        heddle("kill", sweep.toString(), "--tasks", "1,3-4");
        assertThat(heddle("change", sweep.toString(), "--timeout", "4h", "--max-parallel", "3"))
                .endsWith("tasks of main run for at most 4h each, up to 3 at once");

        cluster.killServer();
        cluster.agent("a").kill();
        cluster.restartServer();
        cluster.startAgents("a");

        assertThat(heddle("why", sweep.toString())).contains("heddle release " + sweep);
        assertThat(heddle("apps")).containsPattern(sweep + " .* RUNNING \\(held\\)");
        assertThat(heddle("why", cleanup)).contains("when " + sweep + " has failed");
        heddle("release", sweep.toString());
        cluster.probe().letGo(sweep);
        assertThat(cluster.heddle("wait", cleanup, sweep.toString(), never).exitCode())
                .isEqualTo(137);
        assertThat(cluster.probe().notes(sweep)).containsExactlyInAnyOrder("0", "1", "2", "5");
        assertThat(cluster.client().tasks(sweep, null, Task.State.KILLED).toList())
                .extracting(Task::index)
                .containsExactly(1, 3, 4);
        assertThat(cluster.client().tasks(sweep, null, Task.State.SKIPPED).toList())
                .isEmpty();
        assertThat(heddle("why", never)).contains("but that ended as KILLED");
        heddle("rerun", never, "--after", "none", "--wait");

        await("a tick")
                .atMost(Duration.ofSeconds(90))
                .until(() ->
                        cluster.client().schedules().list(null).toList().get(0).lastAppId() != null);
        heddle("schedules", "pause", "often");
        AppId tick = cluster.client().schedules().list(null).toList().get(0).lastAppId();
        cluster.awaitSuccess(tick);
        assertThat(heddle("schedules")).contains("paused").doesNotContain("hunter2");
        heddle("schedules", "delete", "often");
    }

    @Test
    void aRerunTakesTheOptionsOfRunAndASpecCanBeSubmittedAgain(Sandbox sandbox) {
        String first = heddle(
                "run",
                "-d",
                "-n",
                "3",
                "--vcores",
                "0.5",
                "--secret",
                "KEY=hunter2",
                "-e",
                "V=1.10",
                "-e",
                "T=a\n\n",
                "-o",
                "out",
                "--",
                "echo $V $KEY > out; test $HEDDLE_TASK_INDEX != 1 -o -n \"$MENDED\"");
        cluster.awaitEnd(AppId.parse(first));
        assertThat(heddle("why", first)).contains("`heddle rerun " + first + " --failed`");

        String second = heddle("rerun", first, "--failed", "--memory", "64Mi", "-e", "MENDED=1", "--wait");

        assertThat(cluster.containers(AppId.parse(second)))
                .extracting(each -> each.resources().toString())
                .singleElement()
                .asString()
                .contains("64 MiB", "0.5");
        cluster.heddle("fetch", first, second, sandbox.path("both").toString());
        assertThat(sandbox.path("both/" + first + "/main/0/out")).hasContent("1.10 hunter2");
        assertThat(sandbox.path("both/" + second + "/main/1/out")).hasContent("1.10 hunter2");
        String printed = cluster.heddle("spec", second).output();
        assertThat(printed).doesNotContain("hunter2");
        String third = heddle("submit", sandbox.write("printed.yaml", printed).toString(), "--wait");
        assertThat(cluster.heddle("spec", third).output()).isEqualTo(printed);
    }
}
