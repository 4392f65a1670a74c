package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FileLimits;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.HadoopToken;
import dev.heddle.api.HostLists;
import dev.heddle.api.Page;
import dev.heddle.api.Problem;
import dev.heddle.api.Resources;
import dev.heddle.api.ShownSpec;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.command.TokenFile;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.NativeText;
import dev.heddle.client.Samples;
import dev.heddle.client.ScriptedServer;
import dev.heddle.client.ScriptedServer.Answer;
import dev.heddle.client.ScriptedServer.Call;
import dev.heddle.json.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import tools.jackson.databind.node.ObjectNode;

@Timeout(60)
class MainTest {
    private final ScriptedServer server = new ScriptedServer();
    private final Screen screen = new Screen();

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void oneWordIsAScript() {
        assertThat(submittedBy("--", "echo $HOME | wc").command()).isEqualTo(Command.shell("echo $HOME | wc"));
        assertThat(screen.out()).isEqualTo(Samples.APP + "\n");
    }

    @Test
    void severalWordsReachTheProgramUntouchedWithOrWithoutTheDashes() {
        Command expected = Command.exec("grep", "-n", "@pom.xml", "--", "\"a b\"", "", "--help");

        assertThat(submittedBy("--", "grep", "-n", "@pom.xml", "--", "\"a b\"", "", "--help")
                        .command())
                .isEqualTo(expected);
        assertThat(submittedBy("grep", "-n", "@pom.xml", "--", "\"a b\"", "", "--help")
                        .command())
                .isEqualTo(expected);
    }

    @Test
    void optionsShapeTheTasks() {
        TaskSpec tasks = submittedBy(
                "-n", "3", "--memory", "2GB", "--resource", "gpu=1", "-e", "A=\"b=c\"", "--gang", "--", "true");

        assertThat(tasks.count()).isEqualTo(3);
        assertThat(tasks.size()).isEqualTo(Resources.of(2048, 1).with("gpu", 1));
        assertThat(tasks.env()).containsExactly(Map.entry("A", "\"b=c\""));
        assertThat(tasks.gang()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run --memroy 1 -- true  | did you mean --memory?
            run --memory lots true  | "lots" is not a size
            run --timeout 5 true    | "5" is not a duration
            run --label ssd true    | write it as NAME=VALUE
            status last             | "last" is not an application's id
            apps --state done       | it must be one of
            submit missing.yaml     | cannot read missing.yaml: there is no such file
            change 17               | nothing to change
            """)
    void badInputIsOneLineAndCallsNobody(String words, String message) {
        assertThat(run(words.split(" "))).isEqualTo(ExitCodes.BAD_INPUT);

        assertThat(screen.err().lines()).singleElement().asString().contains(message);
        assertThat(server.calls()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"server", "dev"})
    void aSpringPropertyIsLetThroughButAMistypedOptionIsNot(String command) {
        assertThat(Main.run(screen.terminal, command, "--logging.level.root=warn", "--prot=1"))
                .isEqualTo(ExitCodes.BAD_INPUT);

        assertThat(screen.err()).startsWith("heddle: unknown option --prot=1;");
    }

    @Test
    void aTokenFileThatIsTooLargeIsToldItsLimit(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("token"), new byte[100_000]);

        assertThat(run("whoami", "--token-file", file.toString())).isEqualTo(ExitCodes.BAD_INPUT);
        assertThat(screen.err()).contains("the limit of 65536 bytes");
    }

    @Test
    void anUnreachableServerIsOneLineThatNamesIt() {
        server.close();

        assertThat(run("nodes")).isEqualTo(ExitCodes.UNREACHABLE);
        assertThat(screen.err().lines())
                .singleElement()
                .asString()
                .contains(server.url().toString());
    }

    @ParameterizedTest
    @CsvSource({
        "FINISHED, SUCCEEDED, , 0",
        "FAILED, FAILED, 7, 7",
        "FAILED, FAILED, 0, 1",
        "FAILED, FAILED, 256, 1",
        "FINISHED, FAILED, , 1",
        "KILLED, KILLED, , 137"
    })
    void waitExitsWithZeroOnlyForSuccess(Application.State state, FinalStatus status, Integer taskCode, int expected) {
        server.otherwise(call -> Answer.json(Samples.job("job", 1, state, status, taskCode)));

        assertThat(run("wait", "17")).isEqualTo(expected);
    }

    @Test
    void waitGivesUpAtItsTimeout() {
        server.otherwise(call -> Answer.json(Samples.running(1)));

        assertThat(run("wait", "17", "--timeout", "1ms")).isEqualTo(ExitCodes.TIMED_OUT);
    }

    @Test
    void waitGoesOnForOneWhoIsNotToldWhyTheApplicationWaits() {
        ObjectNode waiting = Json.mapper().valueToTree(Samples.running(1));
        waiting.remove("startedAt");
        AtomicBoolean askedWhy = new AtomicBoolean();
        server.otherwise(call -> {
            if (call.uri().getPath().endsWith("/why")) {
                askedWhy.set(true);
                return Answer.problem(403, Problem.FORBIDDEN, "bob is not its owner, ada");
            }
            return askedWhy.get() ? Answer.json(Samples.succeeded(1)) : Answer.json(waiting);
        });

        assertThat(run("wait", "17")).isZero();
    }

    @Test
    void logsWaitsOutABusyServer() {
        Container container = Samples.container(0, Container.State.COMPLETED, ExitReason.EXITED);
        String refusal = Json.text(Problem.of(503, Problem.UNAVAILABLE, "busy"));
        Answer busy = new Answer(503, Map.of("Content-Type", "application/problem+json", "Retry-After", "1"), refusal);
        server.answer(
                Answer.json(Samples.succeeded(1)),
                Answer.json(new Page<>(List.of(container), null)),
                busy,
                busy,
                busy,
                Answer.log("hello\n", 0, true));

        assertThat(run("logs", "17", "--log", "stdout")).isZero();
        assertThat(screen.out()).isEqualTo("hello\n");
    }

    @Test
    void logsWaitsOutALimitOnTheUser() {
        Container container = Samples.container(0, Container.State.COMPLETED, ExitReason.EXITED);
        String refusal = Json.text(Problem.of(429, Problem.TOO_MANY_REQUESTS, "slow down"));
        server.answer(
                Answer.json(Samples.succeeded(1)),
                Answer.json(new Page<>(List.of(container), null)),
                new Answer(429, Map.of("Content-Type", "application/problem+json", "Retry-After", "1"), refusal),
                Answer.log("hello\n", 0, true));

        assertThat(run("logs", "17", "--log", "stdout")).isZero();
        assertThat(screen.out()).isEqualTo("hello\n");
    }

    @Test
    void aNameCannotSteerTheTerminalOrForgeARow() {
        Application app = Samples.job("a\033[2J\u009b\nb", 1, Application.State.RUNNING, FinalStatus.UNDEFINED, null);
        server.answer(Answer.json(new Page<>(List.of(app), null)));

        run("apps");

        assertThat(screen.out().lines()).hasSize(2).last().asString().contains("  a?[2J? b  ");
    }

    @ParameterizedTest
    @CsvSource({"status 17", "wait 17", "kill 17", "rerun 17 --wait", "run --detach true", "apps", "apps --all"})
    void jsonKeepsWhatOnlyANewerServerKnows(String words) {
        ObjectNode app = Json.mapper()
                .valueToTree(Samples.job("job", 1, Application.State.FINISHED, FinalStatus.SUCCEEDED, null));
        app.put("kind", "SERVICE")
                .put("cost", new BigDecimal("0.10000000000000000001"))
                .putNull("owner");
        Object answer = words.startsWith("apps") ? new Page<>(List.of(app), null) : app;
        server.otherwise(call -> Answer.json(answer));

        assertThat(run(words.replaceFirst("^\\w+", "$0 --json").split(" "))).isZero();

        assertThat(screen.out()).isEqualToIgnoringWhitespace(Json.text(answer)).contains("SERVICE", "0001", "owner");
    }

    @Test
    void aSpecIsPrintedAsJsonThatSubmitTakes(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("job.yaml"), "tasks: [{command: a}]");
        assertThat(run("submit", "--dry-run", "--json", file.toString())).isZero();
        AppSpec spec = Json.read(screen.out.toByteArray(), AppSpec.class);
        assertThat(spec.tasks()).extracting(TaskSpec::command).containsExactly(Command.shell("a"));

        screen.out.reset();
        server.answer(Answer.json(Samples.running(1)), Answer.json(ShownSpec.of(spec)));
        assertThat(run("spec", "17", "--json")).isZero();
        assertThat(Json.read(screen.out.toByteArray(), AppSpec.class)).isEqualTo(spec);
    }

    @Test
    void whatJobsUsedIsPrintedAsJson() {
        ObjectNode measured =
                Json.mapper().valueToTree(Samples.container(0, Container.State.COMPLETED, ExitReason.EXITED));
        measured.put("startedAt", "2030-01-01T00:00:00Z").putObject("usage").put("peakMemoryMb", 300);
        server.answer(
                Answer.json(new Page<>(List.of(Samples.succeeded(1)), null)),
                Answer.json(new Page<>(List.of(measured), null)));

        assertThat(run("usage", "--jobs", "--user", "ada", "--json")).isZero();
        assertThat(screen.out()).contains("\"peakMemoryMb\": 300");
    }

    @Test
    void aTokenFileMayBeginWithAByteOrderMark(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("token"), "\uFEFFhdl_1_a\r\n");

        assertThat(TokenFile.read(file.toString())).isEqualTo("hdl_1_a");
        // As PowerShell's > saves it.
        Files.writeString(file, "\uFEFFhdl_2_b\r\n", StandardCharsets.UTF_16LE);
        assertThat(TokenFile.read(file.toString())).isEqualTo("hdl_2_b");
    }

    @Test
    void aHadoopTokenIsWrittenForItsOwnerAloneOrElseTheCauseIsNamed(@TempDir Path folder) throws IOException {
        server.otherwise(call -> Answer.json(new HadoopToken("ada", Instant.EPOCH, "YQ==")));
        Path file = folder.resolve("token");

        assertThat(run("token", "hadoop", file.toString())).isZero();
        assertThat(file).hasContent("a");
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));

        assertThat(run("token", "hadoop", folder + "/missing/token")).isEqualTo(ExitCodes.BAD_INPUT);
        assertThat(screen.err()).contains("in a folder that exists");
    }

    @Test
    void aHadoopTokenIsNotAnnouncedUnlessItsFileIsInPlace(@TempDir Path folder) {
        Path file = folder.resolve("token");
        server.otherwise(call -> {
            file.resolve("in-the-way").toFile().mkdirs();
            return Answer.json(new HadoopToken("ada", Instant.EPOCH, "YQ=="));
        });

        assertThat(run("token", "hadoop", file.toString())).isNotZero();
        assertThat(screen.err()).contains("cannot write the token").doesNotContain("HADOOP_TOKEN_FILE_LOCATION");
    }

    @ParameterizedTest
    @CsvSource({"--cache-size", "--log-max-size", "--disk-min-free", "--fetch-memory"})
    void anAgentsBadSizeIsRefusedByItsFlag(String flag) {
        assertThat(Main.run(screen.terminal, "dev", flag, "lots")).isEqualTo(ExitCodes.BAD_INPUT);

        assertThat(screen.err()).contains(flag + ": \"lots\" is not a size");
    }

    @Test
    void jsonMayComeBeforeASubcommand() {
        server.answer(Answer.json(new Page<>(List.of(), null)));

        assertThat(run("token", "--json", "list")).isZero();
        assertThat(screen.out()).contains("\"items\": []");
    }

    @Test
    void devTakesEveryFlagOfTheAgentThatIsNotAboutTheNetwork() {
        Map<String, CommandLine> commands = Main.allCommands().getSubcommands();
        Set<String> flags = new HashSet<>(
                commands.get("agent").getCommandSpec().optionsMap().keySet());
        flags.removeAll(commands.get("dev").getCommandSpec().optionsMap().keySet());

        assertThat(flags)
                .containsExactlyInAnyOrder(
                        "--server",
                        "--token-file",
                        "--bind",
                        "--host",
                        "--tls-cert",
                        "--tls-key",
                        "--ca-file",
                        "--yarn-conf");
    }

    @Test
    void onFailureIsSaidAsInASpec() {
        submittedBy("--on-failure", "abort", "true");

        assertThat(server.lastCall().as(AppSpec.class).onFailure()).isEqualTo(AppSpec.OnFailure.ABORT);
    }

    @Test
    void oneWrongIdKillsNothing() {
        server.answer(Answer.json(Samples.running(1)), Answer.problem(404, Problem.NOT_FOUND, "no application 99"));

        assertThat(run("kill", "17", "99")).isEqualTo(ExitCodes.FAILED);
        assertThat(server.calls()).extracting(Call::method).containsOnly("GET");
    }

    @Test
    void argumentsThatTheLocaleDamagedAreTakenFromTheCommandLine() {
        String[] damaged = {"run", "caf\uFFFD\uFFFD", ""};

        assertThat(NativeText.repair(damaged, List.of("java", "-jar", "h.jar", "run", "café", "")))
                .containsExactly("run", "café", "");
        assertThat(NativeText.repair(damaged, List.of("java", "-Xmx1g", "@arguments")))
                .isSameAs(damaged);
    }

    @Test
    void runTakesGpusIndexesAGraceAndSlurmsTimes() {
        TaskSpec tasks = submittedBy("--gpus=2", "--indexes=3,7-9", "--kill-grace=1m", "--timeout=1-02:03:04", "true");

        assertThat(tasks.size().amount(Resources.GPU)).isEqualTo(2);
        assertThat(tasks.count()).isEqualTo(10);
        assertThat(tasks.indexSet().stream()).containsExactly(3, 7, 8, 9);
        assertThat(tasks.killGrace()).hasMinutes(1);
        assertThat(tasks.timeout()).isEqualTo(Duration.parse("P1DT2H3M4S"));
        assertThat(submittedBy("--timeout=1:00:00", "true").timeout()).isEqualTo(Duration.ofHours(1));
        assertThat(run("run", "--timeout=10:00", "true")).isEqualTo(ExitCodes.BAD_INPUT);
        assertThat(screen.err()).contains("may be hours and minutes, or minutes and seconds");
    }

    @Test
    void aDryRunPrintsTheSpecWithItsVariablesAndCallsNobody(@TempDir Path folder) throws IOException {
        String spec = Files.writeString(folder.resolve("job.yaml"), "tasks: [{command: a, files: [data]}]")
                .toString();
        assertThat(run("submit", "--dry-run", spec)).isEqualTo(ExitCodes.BAD_INPUT);
        assertThat(screen.err()).contains("cannot upload " + folder + "/data");

        Files.createFile(folder.resolve("data"));
        assertThat(run("submit", "--dry-run", "-e", "A=plain", "--secret", "B=hidden", spec))
                .isZero();

        assertThat(screen.out()).contains("plain").doesNotContain("hidden");
        assertThat(screen.err()).contains("left out as secret: B");
        assertThat(server.calls()).isEmpty();
    }

    @Test
    void sbatchLinesAreAnsweredWithTheFlagsToUse(@TempDir Path folder) throws IOException {
        String script = Files.writeString(folder.resolve("job.sbatch"), """
        #!/bin/bash
        #SBATCH --job-name="my fit" -c4   # four cores
        #SBATCH --mem 8G --gres=gpu:a100:2 --exclusive -t 90
        #SBATCH --array=0-9%2
        ##SBATCH -p old
        python fit.py
        """).toString();
        String flags = "--name 'my fit' --vcores 4 --memory 8G --gpus 2 --timeout 90m --indexes 0-9 --max-parallel 2";

        assertThat(run("submit", script)).isEqualTo(ExitCodes.BAD_INPUT);
        assertThat(screen.err())
                .contains("is a script, not a spec", flags + " -- bash " + script, "no flag matches --exclusive");

        submittedBy("bash", script);
        assertThat(screen.err()).contains("#SBATCH lines have no effect here; the flags for them are " + flags + ";");
    }

    @ParameterizedTest
    @CsvSource({"90,90m", "10:30,10m30s", "1:00:00,1:00:00", "1-12,1d12h", "1-12:30,1d12h30m", "2-00:00:00,2-00:00:00"})
    void eachOfSlurmsTimesIsAnsweredWithOneThatRunTakes(String slurms, String ours) {
        submittedBy("--timeout", ours, "--", "#SBATCH -t " + slurms + "\ntrue");

        assertThat(screen.err()).contains("--timeout " + ours + "\n");
    }

    @Test
    void slurmsVariablesInAScriptAreNamedSinceTheyWouldBeEmpty() {
        submittedBy("--", "#SBATCH -a 0-9\nfit ${SLURM_ARRAY_TASK_ID} $SLURM_TMPDIR");

        assertThat(screen.err())
                .contains("replace SLURM_ARRAY_TASK_ID with HEDDLE_TASK_INDEX; SLURM_TMPDIR is not set");
    }

    @Test
    void aParameterThatNoShellWillExpandIsPointedOut() {
        submittedBy("--param", "LR=1,2", "--", "fit --lr $LR");
        submittedBy("--param", "LR=1,2", "--", "bash", "-ec", "fit --lr $LR");
        submittedBy("--param", "LR=1,2", "--", "awk", "{print $NF}");
        assertThat(screen.err()).doesNotContain("without a shell");

        submittedBy("--param", "LR=1,2", "--", "fit", "--lr=${LR}");
        assertThat(screen.err()).contains("without a shell, so the program gets $LR as it is written");
    }

    @Test
    void submitAndRerunTakeTheDetachOfRun() {
        server.otherwise(call -> Answer.json(Samples.running(1)));

        assertThat(run("rerun", "-d", Samples.APP.toString())).isZero();
        assertThat(run("rerun", "-d", "--wait", Samples.APP.toString())).isEqualTo(ExitCodes.BAD_INPUT);
    }

    @Test
    void succeededListsOnlyWhatIsShownAsThat() {
        ObjectNode failed =
                Json.read(Json.write(Samples.succeeded(1)), ObjectNode.class).put("finalStatus", "FAILED");
        server.answer(
                Answer.json(new Page<>(List.of(failed), "1")),
                Answer.json(new Page<>(List.of(Samples.succeeded(1)), null)));

        assertThat(run("apps", "--state", "succeeded", "--limit", "1")).isZero();

        assertThat(server.lastCall().parameter("state")).isEqualTo("FINISHED");
        assertThat(screen.out()).contains("SUCCEEDED").doesNotContain("FAILED", "GPUS");
    }

    @Test
    void failedListsAMasterThatReportedItsFailure() {
        ObjectNode failed =
                Json.read(Json.write(Samples.succeeded(1)), ObjectNode.class).put("finalStatus", "FAILED");
        server.answer(Answer.json(new Page<>(List.of(failed, Samples.succeeded(1)), null)));

        assertThat(run("apps", "--state", "failed")).isZero();

        assertThat(server.lastCall().parameter("state")).isEqualTo("FINISHED,FAILED");
        assertThat(server.lastCall().parameter("finalStatus")).isEqualTo("FAILED");
        assertThat(screen.out()).contains("FAILED").doesNotContain("SUCCEEDED");
    }

    private TaskSpec submittedBy(String... words) {
        server.answer(Answer.json(Samples.running(1)));
        assertThat(run(Stream.concat(Stream.of("run", "--detach"), Stream.of(words))
                        .toArray(String[]::new)))
                .isZero();
        return server.lastCall().as(AppSpec.class).tasks().get(0);
    }

    @ParameterizedTest
    @CsvSource({"UTF-8,true", "UTF-16LE,true", "ISO-8859-1,false"})
    void aHostsFileIsReadAsAnEditorSavedIt(String charset, boolean marked, @TempDir Path folder) throws IOException {
        String text = (marked ? "\uFEFF" : "") + "a # d\u00e9j\u00e0 vu\r\nb:8042\r\n";
        Path file = Files.write(folder.resolve("deny"), text.getBytes(charset));
        server.otherwise(call -> Answer.json(new HostLists(List.of(), List.of())));

        assertThat(run("hosts", "--exclude", file.toString())).isEqualTo(ExitCodes.OK);
        assertThat(server.lastCall().as(HostLists.class).exclude()).containsExactly("a", "b:8042");
    }

    @Test
    void aFolderOverTheLimitIsNotUploaded(@TempDir Path folder) throws IOException {
        byte[] noise = new byte[1 << 20];
        new Random(1).nextBytes(noise);
        Files.write(folder.resolve("noise"), noise);
        server.otherwise(call -> Answer.json(new FileLimits(1000, 1000, 1)));

        assertThat(run("run", "--no-ignore", "--file", folder.toString(), "true"))
                .isEqualTo(ExitCodes.BAD_INPUT);
        assertThat(screen.err()).contains("larger than the server's limit of 1000 bytes");
        assertThat(server.calls()).extracting(Call::method).containsOnly("GET");
    }

    private int run(String... words) {
        List<String> args = new ArrayList<>(List.of(words));
        args.add(1, "--server=" + server.url());
        return Main.run(screen.terminal, args.toArray(String[]::new));
    }
}
