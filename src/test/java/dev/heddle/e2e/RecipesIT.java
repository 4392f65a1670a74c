package dev.heddle.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs the sections of {@code docs/recipes.md} as they are printed. The cluster has a network of its own, since PyTorch
 * listens on every address.
 */
@Tag("full")
@Tag("long")
@ExtendWith(RealProcesses.class)
class RecipesIT {
    private static final Pattern FILE = Pattern.compile("(?ms)^`([\\w.]+)`:\n\n```\\w+\n(.*?)^```");
    private static final Pattern COMMANDS = Pattern.compile("(?ms)^```sh\n(.*?)^```");
    private static final Pattern OUTPUT = Pattern.compile("(?ms)^```text\n(.*?)^```");

    private static Sandbox sandbox;
    private static PrivateNetwork network;
    private static Map<String, String> environment;

    @BeforeAll
    static void startTwoNodesOfFourCores(Sandbox shared) throws IOException {
        sandbox = shared;
        Path programs = Path.of(System.getenv().getOrDefault("RECIPES_PREFIX", ""), "bin");
        assertThat(programs.isAbsolute() && Files.exists(programs.resolve("torchrun")))
                .withFailMessage("RECIPES_PREFIX must be the full path of the folder that `micromamba create -p DIR -c"
                        + " conda-forge pytorch-cpu nomkl jupyterlab distributed` makes")
                .isTrue();
        network = new PrivateNetwork(sandbox);
        Path launcher = sandbox.write(
                "bin/heddle",
                Project.heddle().stream()
                        .map(ShellQuoting::quote)
                        .collect(joining(" ", "#!/bin/sh\nexec ", " \"$@\"\n")));
        Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwx------"));
        sandbox.write("home/.jupyter/jupyter_server_config.py", "c.ServerApp.allow_root = True\n");
        environment = Map.of(
                "PATH",
                launcher.getParent() + ":" + programs + ":" + System.getenv("PATH"),
                "HOME",
                sandbox.path("home").toString(),
                "USER",
                System.getProperty("user.name"),
                // Snakemake then looks at its jobs every second, and not every ten.
                "CI",
                "true");
        start(Project.heddle("server", "--data-dir=server")).awaitOutput("serving at");
        for (int port : List.of(8042, 8043)) {
            start(Project.heddle(
                    "agent",
                    "--port=" + port,
                    "--data-dir=agent-" + port,
                    "--memory=8Gi",
                    "--vcores=4",
                    "--image-runtime=none"));
        }
        run("", "until [ $(heddle nodes | grep -c RUNNING) = 2 ]; do sleep 1; done");
    }

    @AfterEach
    void killLiveApps() {
        run("", "heddle kill --mine");
    }

    @Test
    void aSweepRunsInTheVirtualEnvironment() throws IOException {
        follow("A sweep from a CSV file");
    }

    @Test
    void aPipelineRunsAndIsScheduledWithItsSecret() throws IOException {
        follow("A nightly pipeline");
    }

    @Test
    void bothRanksOfATrainingResumeAtTheSameStepAfterAPreemption() throws IOException {
        assertThat(follow("torchrun under preemption"))
                .containsPattern("rank 0 resumes at step ([1-9]\\d*)\nrank 1 resumes at step \\1\n");
    }

    @Test
    void aDaskGangComputesAndEnds() throws IOException {
        follow("Dask");
    }

    @Test
    void jupyterSavesANotebookInTheUsersFolder() throws IOException {
        follow("Jupyter");
    }

    @Test
    @Tag("snakemake")
    void snakemakeRunsItsJobsOnTheCluster() throws IOException {
        follow("Snakemake");
    }

    @Test
    void eachCommandAndVariableThatStandsForOneOfSlurmsWorks() throws IOException {
        String section = section("From Slurm");
        String rows = section.substring(section.indexOf("\n|"));
        List<String> commands = found(Pattern.compile("`(heddle [^`]+)`"), rows).toList();
        List<String> variables = found(Pattern.compile("`(HEDDLE_\\w+)`"), rows).toList();
        assertThat(commands).hasSizeGreaterThan(20);
        assertThat(variables).isNotEmpty();
        sandbox.write("slurm/job.sh", "true\n");

        run("slurm", """
                heddle run -n 2 --gang -- printenv %s
                id=$(heddle run -d -n 4 --max-parallel 1 -- 'echo up; sleep 600')
                node=127.0.0.1:8043
                grep -m 1 up <(heddle logs -f $id)
                set -x
                %s
                """.formatted(String.join(" ", variables), String.join("\n", commands)));
    }

    /** Writes the section's files in a new folder, runs its commands there in one shell, and checks what they print. */
    private static String follow(String title) throws IOException {
        String section = section(title);
        String folder = Files.createDirectory(sandbox.path(title.replace(' ', '-')))
                .getFileName()
                .toString();
        for (MatchResult file : FILE.matcher(section).results().toList()) {
            sandbox.write(folder + "/" + file.group(1), file.group(2));
        }
        String shown = found(OUTPUT, section).collect(joining());
        assertThat(shown).isNotBlank();

        String output = run(folder, found(COMMANDS, section).collect(joining()));

        assertThat(output).containsPattern(ShownOutput.patternOf(shown));
        return output;
    }

    private static String section(String title) throws IOException {
        return Stream.of(Files.readString(Project.ROOT.resolve("docs/recipes.md"))
                        .split("\n## "))
                .filter(section -> section.startsWith(title + "\n"))
                .findFirst()
                .orElseThrow();
    }

    private static Stream<String> found(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1));
    }

    /** Gives stdout and stderr as a terminal would mix them. Every command must succeed. */
    private static String run(String folder, String commands) {
        String script = "exec 2>&1 < /dev/null\ncd ./" + folder + "\n" + commands;
        return start(List.of("bash", "-e", "-o", "pipefail", "-c", script))
                .awaitExit(Patience.LIMIT.multipliedBy(3))
                .output();
    }

    private static Program start(List<String> command) {
        return sandbox.start(network.enter(command), environment);
    }
}
