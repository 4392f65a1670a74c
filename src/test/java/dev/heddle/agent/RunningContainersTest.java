package dev.heddle.agent;

import static dev.heddle.agent.FakeServer.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.container.ContainerService;
import dev.heddle.api.AvoidedGpus;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Env;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.api.Signal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RunningContainersTest extends AgentScenario {
    @Test
    void aFailureReportsItsCodeAndEndsWithItsLastErrors() {
        ContainerStatus end = run(FIRST, shell("seq 100 >&2; echo out; exit 3"));

        assertThat(end.exitCode()).isEqualTo(3);
        assertThat(end.exitReason()).isEqualTo(ExitReason.EXITED);
        assertThat(end.diagnostics())
                .startsWith("exited with code 3")
                .contains(":\n81\n")
                .endsWith("99\n100");
        assertThat(server.stdout(FIRST)).isEqualTo("out\n");
    }

    @Test
    void aSignalReachesOnlyTheProcessesThatHandleItUnlessItIsForced() {
        server.launch(
                FIRST,
                shell("sh -c 'trap \"echo got it\" USR1; echo ready; while sleep 0.05; do :; done' | cat; echo over"));
        server.awaitLine(FIRST);

        server.signal(FIRST, Signal.USR2, false);
        server.signal(FIRST, Signal.USR1, true);
        FakeServer.eventually(() -> server.stdout(FIRST).equals("ready\ngot it\n"));
        server.signal(FIRST, Signal.HUP, true);

        assertThat(server.awaitEnd(FIRST).exitCode()).isEqualTo(128 + 1);
    }

    @Test
    void aMissingProgramIsNamed() {
        ContainerStatus end = run(FIRST, Launch.of(Command.exec("no-such-program", "x")));

        assertThat(end.exitCode()).isEqualTo(127);
        assertThat(end.diagnostics()).contains("no-such-program is not on this node's PATH");
        assertThat(run(SECOND, Launch.of(Command.exec("./absent"))).diagnostics())
                .contains("./absent");
    }

    @Test
    void theEnvironmentIsAWhitelistAndTheLaunchsOwn() throws IOException {
        Path likeAVariable = Files.createDirectory(folder.resolve("lr=0.1")).resolve("env");
        Files.createSymbolicLink(likeAVariable, Path.of("/usr/bin/env"));
        run(
                FIRST,
                Launch.of(Command.exec(likeAVariable.toString()))
                        .withEnv(Map.of("spark.key", "a b", "OPTIND", "x", Env.CONTAINER_ID, "forged"))
                        .withEnv(Map.of(Env.TASK_INDEX, "7"))
                        .withSecrets(Map.of("PASSWORD", "hunter2", Env.TASK_INDEX, "forged")));

        List<String> lines = server.stdout(FIRST).lines().toList();
        assertThat(lines)
                .contains(
                        "spark.key=a b",
                        "OPTIND=x",
                        "PASSWORD=hunter2",
                        "CUDA_VISIBLE_DEVICES=",
                        "HEDDLE_CONTAINER_ID=" + FIRST,
                        "HEDDLE_TASK_INDEX=7",
                        "HEDDLE_APP_ID=" + APP,
                        "HEDDLE_NODE_ID=" + agent.id(),
                        "HEDDLE_SERVER=" + server.url());
        assertThat(lines).anyMatch(line -> line.startsWith("JAVA_HOME=/"));
        assertThat(lines)
                .allMatch(line -> line.matches("(HEDDLE_\\w+|spark.key|OPTIND|PASSWORD|CUDA_\\w+|PATH|HOME|USER"
                        + "|LOGNAME|LANG|LC_\\w+|TZ|JAVA_HOME|TMPDIR|PWD|SHLVL|_|__CF\\w+)=.*"));
    }

    @Test
    void aRunningContainersSecretsAreInNoFileAndOnNoCommandLine() throws IOException {
        String secret = UUID.randomUUID().toString();
        server.launch(FIRST, shell("echo ${#KEY}; " + gate("end")).withSecrets(Map.of("KEY", secret)));
        server.awaitState(FIRST, ContainerStatus.State.RUNNING);

        assertThat(server.awaitLine(FIRST)).isEqualTo("36");
        assertThat(ProcessHandle.current()
                        .descendants()
                        .map(process -> process.info().commandLine().orElse("")))
                .isNotEmpty()
                .noneMatch(line -> line.contains(secret));
        try (Stream<Path> files = Files.walk(dataDir())) {
            assertThat(files.filter(Files::isRegularFile))
                    .allSatisfy(file -> assertThat(file).content().doesNotContain(secret));
        }
    }

    @Test
    void aSecretThatOnlyACommandLineCouldCarryIsRefused() {
        ContainerStatus end = run(FIRST, shell("true").withSecrets(Map.of("db.password", "hunter2")));

        assertThat(end.exitReason()).isEqualTo(ExitReason.LOCALIZATION_FAILED);
        assertThat(end.diagnostics()).contains("secrets.db.password").doesNotContain("hunter2");
    }

    @Test
    void credentialsArriveInAPrivateFileAndInputIsEmpty() {
        run(
                FIRST,
                shell("cat - \"$HEDDLE_CREDENTIALS_FILE\"; ls -l \"$HEDDLE_CREDENTIALS_FILE\"")
                        .withCredentials("a2V5"));

        assertThat(server.stdout(FIRST)).startsWith("key-rw-------");
    }

    @Test
    void aScriptTooLongForAnArgumentRuns() {
        assertThat(run(FIRST, shell("# " + "x".repeat(200_000) + "\nexit 7")).exitCode())
                .isEqualTo(7);
    }

    @Test
    void aLaunchWithAMissingFileFailsWithoutRunning() {
        ContainerStatus end = run(FIRST, shell("echo ran").withFiles(List.of(FileSpec.of("file:///data.txt"))));

        assertThat(end.exitReason()).isEqualTo(ExitReason.LOCALIZATION_FAILED);
        assertThat(end.diagnostics()).contains("data.txt");
        assertThat(server.stdout(FIRST)).isEmpty();
    }

    @Test
    void workingFoldersGoWithoutFollowingLinksAndTheApplicationsStaysUntilItEnds() throws IOException {
        Path outside = Files.writeString(
                Files.createDirectory(folder.resolve("outside")).resolve("keep"), "kept");
        run(
                FIRST,
                shell("ls; ln -s '%s' link; chmod 500 tmp; echo shared > \"$HEDDLE_APP_DIR/note\""
                        .formatted(outside.getParent())));
        run(SECOND, shell("cat \"$HEDDLE_APP_DIR/note\""));

        assertThat(server.stdout(FIRST) + server.stdout(SECOND)).isEqualTo("tmp\nshared\n");
        server.finish(APP);
        eventually(() -> Stream.of("work", "control", "apps")
                .allMatch(name -> dataDir().resolve(name).toFile().list().length == 0));
        assertThat(outside).hasContent("kept");
    }

    @Test
    @Tag("full") // It needs Perl.
    void whatTheMainProcessLeavesBehindIsKilled() {
        ContainerStatus end = run(FIRST, shell("""
                sleep 300 & echo $!
                perl -MPOSIX -e 'setsid; open F, ">detached"; sleep 300' & echo $!
                until [ -e detached ]; do sleep 0.01; done"""));

        assertThat(end.succeeded()).isTrue();
        assertThat(server.stdout(FIRST).lines()).hasSize(2).noneMatch(AgentScenario::isAlive);
    }

    @Test
    void aStopGivesTheWholeTreeItsGrace() {
        server.launch(
                FIRST, shell("(trap 'sleep 0.2; echo tidied; exit' TERM; echo ready; " + gate("never") + ") & wait"));
        server.awaitLine(FIRST);
        server.stop(FIRST, ExitReason.PREEMPTED);

        ContainerStatus end = server.awaitEnd(FIRST);
        assertThat(end.exitReason()).isEqualTo(ExitReason.PREEMPTED);
        assertThat(end.exitCode()).isEqualTo(143);
        assertThat(server.stdout(FIRST)).isEqualTo("ready\ntidied\n");
    }

    @Test
    void aProcessThatIgnoresTheStopIsKilledAfterItsGrace() {
        server.launch(FIRST, shell("trap '' TERM; echo $$; sleep 300").withKillGrace(Duration.ofMillis(50)));
        String pid = server.awaitLine(FIRST);
        server.stop(FIRST, ExitReason.TIMEOUT);
        server.stop(FIRST, ExitReason.KILLED);

        ContainerStatus end = server.awaitEnd(FIRST);
        assertThat(end.exitReason()).isEqualTo(ExitReason.TIMEOUT);
        assertThat(end.exitCode()).isEqualTo(137);
        assertThat(isAlive(pid)).isFalse();
    }

    @Test
    void aStopOnTheHeelsOfTheLaunchDoesNotWaitOutTheGrace() {
        for (int number = 1; number <= 20; number++) {
            server.launch(container(number), shell("sleep 300").withKillGrace(Duration.ofMinutes(5)));
            server.stop(container(number), ExitReason.KILLED);
            assertThat(server.awaitEnd(container(number)).exitReason()).isEqualTo(ExitReason.KILLED);
        }
    }

    @Test
    void aStartWaitsForTheRoomAndDevicesOfADyingContainer() throws IOException {
        Resources oneGpu = Resources.of(64, 0.5).with(Resources.GPU, 1);
        Launch stubborn = shell("trap '' TERM; echo $CUDA_VISIBLE_DEVICES; " + gate("end"));
        server.launch(Stream.of(FIRST, SECOND)
                .map(id -> new NodeReply.Start(id, "ada", oneGpu, stubborn))
                .toList());
        assertThat(List.of(server.awaitLine(FIRST), server.awaitLine(SECOND))).containsExactly("3", "5");

        server.stop(FIRST, ExitReason.RELEASED);
        server.launch(List.of(new NodeReply.Start(THIRD, "ada", oneGpu, shell("echo $CUDA_VISIBLE_DEVICES"))));
        server.awaitState(THIRD, ContainerStatus.State.LOCALIZING);
        server.settle();
        assertThat(server.stdout(THIRD)).isEmpty();

        open("end");
        assertThat(server.awaitEnd(THIRD).succeeded()).isTrue();
        assertThat(server.stdout(THIRD)).isIn("3\n", "5\n");
    }

    @Test
    void aContainerWaitsForAnotherGpuThanItAvoidsButNotForEver() throws IOException {
        Resources oneGpu = Resources.of(64, 0.5).with(Resources.GPU, 1);
        AvoidedGpus patient = new AvoidedGpus(List.of("3"), 600_000);
        server.launch(List.of(
                new NodeReply.Start(FIRST, "ada", oneGpu, shell("echo ready; " + gate("end")), patient, null, null),
                new NodeReply.Start(SECOND, "ada", oneGpu, shell("true"), patient, null, null),
                new NodeReply.Start(
                        THIRD, "ada", oneGpu, shell("true"), new AvoidedGpus(List.of("3"), 50), null, null)));
        assertThat(server.awaitEnd(THIRD).gpus()).containsExactly("3");

        open("end");
        assertThat(server.awaitEnd(FIRST).gpus()).containsExactly("5");
        assertThat(server.awaitEnd(SECOND).gpus()).containsExactly("5");
    }

    @Test
    void aWithdrawnGpuIsGivenToNobodyAndAGrantThatNeedsItEnds() {
        Resources oneGpu = Resources.of(64, 0.5).with(Resources.GPU, 1);
        server.withdrawGpus(oneGpu.times(2), "3");
        server.launch(List.of(
                new NodeReply.Start(FIRST, "ada", oneGpu, shell("true")),
                new NodeReply.Start(SECOND, "ada", oneGpu.times(2), shell("true"))));

        assertThat(server.awaitEnd(FIRST).gpus()).containsExactly("5");
        assertThat(server.awaitEnd(SECOND).exitReason()).isEqualTo(ExitReason.DRAINED);
    }

    @Test
    void theEndOfAnApplicationStopsItsContainersAndBarsNewOnes() {
        server.launch(FIRST, shell("echo ready; sleep 300"));
        server.awaitLine(FIRST);
        server.finish(APP);

        assertThat(server.awaitEnd(FIRST).exitReason()).isEqualTo(ExitReason.KILLED);
        assertThat(run(SECOND, shell("echo ran")).diagnostics()).isEqualTo("its application has ended");
    }

    @Test
    void manyContainersEachRunOnceAndNoEventIsIllegal() throws IOException {
        Path runs = folder.resolve("runs");
        List<NodeReply.Start> starts = IntStream.rangeClosed(1, 100)
                .mapToObj(number -> new NodeReply.Start(
                        container(number),
                        "ada",
                        Resources.of(64, 0.25),
                        shell("echo " + number + " >> '" + runs + "'")))
                .toList();
        server.launch(starts);
        server.launch(starts);

        starts.forEach(start ->
                assertThat(server.awaitEnd(start.containerId()).succeeded()).isTrue());
        assertThat(Files.readAllLines(runs)).hasSize(100).doesNotHaveDuplicates();
        assertThat(ContainerService.tables()).allMatch(table -> table.illegalEvents() == 0);
    }
}
