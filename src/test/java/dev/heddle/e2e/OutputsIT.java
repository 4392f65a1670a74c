package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Env;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.FinishRequest;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.Output;
import dev.heddle.api.Page;
import dev.heddle.client.Connection;
import dev.heddle.client.Listing;
import dev.heddle.client.MasterClient;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Files on their way from the user's folder to the tasks, and back. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class OutputsIT {
    /** A script, so that the names do not pass through this JVM's locale. Its arguments are the heddle command. */
    private static final String ROUND_TRIP = """
            set -e
            name='a "b" '\\''c'\\'' $(touch x) é日
            + %41\\z'
            mkdir -p "hère/in $name/sub" && cd hère
            echo one > "in $name/sub/$name"
            printf '#!/bin/sh\\nmkdir out && cp -RL in*/. tool* out\\n' > "tool $name"
            chmod +x "tool $name" "in $name/sub/$name"
            "$@" run --file "in $name" --file "tool $name" --output 'o*' -- 'echo $HEDDLE_APP_ID; ./tool*' > id
            "$@" fetch "$(cat id)" "to $name" >&2
            cd "to $name/main/0/out"
            test -x "tool $name" && test -x "sub/$name" && cat "sub/$name"
            """;

    @Test
    void awkwardNamesAndModesComeBackUnchangedUnderTheCLocale(TestCluster cluster, Sandbox sandbox) {
        assertThat(roundTrip(cluster, sandbox, "C")).isEqualTo("one\n");
    }

    @Test
    void awkwardNamesAndModesComeBackUnchangedUnderUtf8(TestCluster cluster, Sandbox sandbox) {
        assertThat(roundTrip(cluster, sandbox, "C.UTF-8")).isEqualTo("one\n");
    }

    @Test
    void theSweepExampleRunsFromItsOwnFolder(TestCluster cluster, Sandbox sandbox) {
        String id = cluster.heddle("submit", Project.example("sweep/sweep.yaml"))
                .output()
                .strip();
        cluster.awaitSuccess(AppId.parse(id));

        String said = cluster.heddle("fetch", id, sandbox.path("got").toString(), "--index", "3")
                .output();

        assertThat(said).startsWith("fetched 2 files");
        assertThat(sandbox.path("got/fit/3/result.json")).content().contains("\"a\": 2.0, \"b\": 1.0");
        assertThat(sandbox.path("got/fit/3/curves/loss.csv")).content().hasLineCount(501);
    }

    @Test
    void aFailedTaskKeepsOnlyItsLastTrysOutputsAndSaysWhatIsMissing(TestCluster cluster) throws IOException {
        AppId id = cluster.submit("""
                tasks:
                  - count: 2
                    retries: 1
                    outputs: ["*.txt", absent]
                    command: echo $HEDDLE_TASK_INDEX > try$HEDDLE_TASK_TRY.txt; touch z.txt; ln -s nowhere l.txt; echo oh >&2; exit 3
                """);
        cluster.awaitEnd(id);

        List<Output> outputs = oneByOne(cluster.client().outputs(id, null, null));

        assertThat(outputs)
                .extracting(Output::index, Output::path)
                .containsExactly(tuple(0, "try2.txt"), tuple(0, "z.txt"), tuple(1, "try2.txt"), tuple(1, "z.txt"));
        assertThat(text(cluster, outputs.get(2))).isEqualTo("1\n");
        assertThat(text(cluster, outputs.get(3))).isEmpty();
        assertThat(cluster.containers(id).get(0).diagnostics())
                .contains("\"l.txt\" was skipped: it is a link", "\"absent\" is missing")
                .endsWith("oh");
    }

    @Test
    void aTryThatWroteNothingLeavesTheEarlierTrysOutputs(TestCluster cluster, Sandbox sandbox) {
        AppId id = cluster.submit("""
                tasks:
                  - retries: 1
                    outputs: [checkpoint]
                    command: test $HEDDLE_TASK_TRY = 1 && echo first > checkpoint; exit 3
                """);
        cluster.awaitEnd(id);

        Program.Result fetch =
                cluster.heddle("fetch", id.toString(), sandbox.path("got").toString());

        assertThat(sandbox.path("got/main/0/checkpoint")).hasContent("first");
        assertThat(fetch.stderr())
                .contains("the outputs of main[0] are from try 1; try 2 has left none", id + " did not succeed");
        assertThat(fetch.exitCode()).as("all that was written is delivered").isZero();
        assertThat(cluster.client().outputs(id, null, null))
                .extracting(Output::tryNumber)
                .containsExactly(1);
    }

    @Test
    void fetchDoesNotTakeAMasterThatIsStillExitingForOneWithoutOutputs(TestCluster cluster, Sandbox sandbox) {
        AppId id = cluster.submit(
                "master: {outputs: [r], command: 'echo 1 > r; note $HEDDLE_ATTEMPT_ID $HEDDLE_ATTEMPT_TOKEN; hold'}");
        String[] attempt = cluster.probe().awaitNotes(id, 1).get(0).split(" ");
        MasterClient master = new MasterClient(Connection.to(cluster.url()), AttemptId.parse(attempt[0]), attempt[1]);
        master.register(MasterAddress.NONE);
        master.finish(new FinishRequest(FinalStatus.SUCCEEDED, ""));

        Program.Result early =
                cluster.heddle("fetch", id.toString(), sandbox.path("got").toString());
        cluster.probe().letGo(id);

        assertThat(early.exitCode()).isEqualTo(1);
        assertThat(early.stderr()).contains("master has not exited yet");
        await("the output")
                .until(() -> !cluster.client().outputs(id, null, null).toList().isEmpty());
    }

    @Test
    void fetchRightAfterAKillWaitsForWhatTheTaskWritesAsItExits(TestCluster cluster, Sandbox sandbox) {
        AppId id = cluster.submit(
                "tasks: [{outputs: [r], killGrace: 5m, command: 'trap \"\" TERM; note up; hold; echo last > r'}]");
        cluster.probe().awaitNotes(id, 1);
        cluster.client().kill(id, null);

        Program fetch = cluster.start(
                Project.heddle("fetch", id.toString(), sandbox.path("got").toString()));
        await("the wait").until(() -> fetch.stderr().contains("waiting for 1 stopped container"));
        cluster.probe().letGo(id);

        assertThat(fetch.awaitExit().exitCode()).isZero();
        assertThat(sandbox.path("got/main/0/r")).hasContent("last");
    }

    @Test
    void aLinkInsideTheWorkingFolderIsKeptAsWhatItLeadsTo(TestCluster cluster) throws IOException {
        AppId id = cluster.submit("""
                tasks:
                  - outputs: [best, latest]
                    command: mkdir -p runs/7; echo w > runs/7/w; mkfifo runs/7/pipe; ln -s runs/7 latest; ln -s "$PWD/latest/w" best
                """);
        cluster.awaitSuccess(id);

        List<Output> outputs = cluster.client().outputs(id, null, null).toList();
        assertThat(outputs).extracting(Output::path).containsExactly("best", "latest/w");
        assertThat(text(cluster, outputs.get(0))).isEqualTo("w\n");
    }

    @Test
    void strayLinksAmongManyOutputsAreNamedAndFailNothing(TestCluster cluster, Sandbox sandbox) {
        AppId id = cluster.submit("""
                tasks:
                  - outputs: [out]
                    command: mkdir out; cd out; ln -s /bin/sh python; ln -s nowhere debug.log; for i in $(seq 150); do mkdir -p d$((i/10)); echo $i > d$((i/10))/$i; done
                """);
        cluster.awaitSuccess(id);

        Program.Result fetch =
                cluster.heddle("fetch", id.toString(), sandbox.path("got").toString());

        assertThat(fetch.output()).startsWith("fetched 150 files");
        assertThat(fetch.stderr()).contains("\"out/python\" was skipped", "\"out/debug.log\" was skipped");
        for (int i = 1; i <= 150; i++) {
            assertThat(sandbox.path("got/main/0/out/d" + i / 10 + "/" + i)).hasContent(Integer.toString(i));
        }
    }

    @Test
    void anOutputThatMatchedNothingIsNamedInOneLineThoughTheJobSucceeded(TestCluster cluster, Sandbox sandbox) {
        Program.Result run = cluster.heddle(
                "run",
                "-n",
                "4",
                "-o",
                "out",
                "--",
                "echo $HEDDLE_APP_ID; mkdir out; test $HEDDLE_TASK_INDEX != 0 || touch out/r");
        String id = run.output().lines().findFirst().orElseThrow();
        Program.Result fetch = cluster.heddle("fetch", id, sandbox.path("got").toString());

        String line = "nothing matched \"out\" in 3 tasks, such as main[";
        assertThat(run.stderr()).containsOnlyOnce(line);
        assertThat(cluster.heddle("status", id).output()).contains(line);
        assertThat(cluster.heddle("status", id, "--json").output()).contains("unmatchedOutputs", "\"out\"");
        assertThat(fetch.exitCode()).isEqualTo(1);
        assertThat(fetch.stderr()).contains("main[2] outputs: \"out\" is missing");
        assertThat(sandbox.path("got/main/0/out/r")).exists();
    }

    @Test
    void thirtyThousandFilesAreKept(TestCluster cluster) {
        AppId id = cluster.submit("tasks: [{outputs: [out], command: 'mkdir out; cd out; seq 30000 | xargs touch'}]");
        cluster.awaitSuccess(id);

        assertThat(cluster.client().outputs(id, null, null).stream().count()).isEqualTo(30_000);
    }

    @Test
    void outputsLargerThanTheAgentsHeapOutlastAnOutageAndARestartOfTheAgent(Sandbox sandbox) {
        TestCluster cluster = new TestCluster(sandbox);
        cluster.startAgents("a");
        AppId id = cluster.submit(
                "tasks: [{outputs: [big], command: 'dd if=/dev/null of=big bs=1048576 seek=600; note $$; hold'}]");
        List<String> pids = cluster.probe().awaitNotes(id, 1);

        cluster.killServer();
        cluster.probe().letGo(id);
        Probe.awaitDeath(pids);
        cluster.agent("a").kill();
        cluster.restartServer();
        cluster.startAgents("a");

        Application app = cluster.awaitSuccess(id);
        assertThat(cluster.client().outputs(app.id(), null, null))
                .extracting(Output::path, Output::size)
                .containsExactly(tuple("big", 600L << 20));
        assertThat(cluster.probe().notes(id)).hasSize(1);
    }

    private static String roundTrip(TestCluster cluster, Sandbox sandbox, String locale) {
        List<String> command = new ArrayList<>(
                List.of("sh", sandbox.write("trip.sh", ROUND_TRIP).toString()));
        command.addAll(Project.heddle());
        return sandbox.start(command, Map.of(Env.SERVER, cluster.url(), "LC_ALL", locale))
                .awaitExit()
                .output();
    }

    private static List<Output> oneByOne(Listing<Output> listing) {
        Page<Output> page = listing.page(1);
        List<Output> all = new ArrayList<>(page.items());
        if (page.next() != null) {
            all.addAll(oneByOne(listing.after(page.next())));
        }
        return all;
    }

    private static String text(TestCluster cluster, Output output) throws IOException {
        try (InputStream in = cluster.client().openOutput(output)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
