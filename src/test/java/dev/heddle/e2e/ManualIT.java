package dev.heddle.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the {@code sh} blocks of the README and the tutorial as they are printed. */
@ExtendWith(RealProcesses.class)
class ManualIT {
    private static final Pattern STEP = Pattern.compile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?");

    /** @param output what the page shows of it, if anything */
    private record Step(String commands, @Nullable String output) {}

    /** Stands in for the launcher, which would build, and moves the cluster off the port that a real one may have. */
    @BeforeEach
    void layOutACheckout(Sandbox sandbox) throws IOException {
        Path launcher = sandbox.write("heddle", """
                #!/bin/sh
                [ "$1" != dev ] || { shift; exec %s "$@" --port=0; }
                exec %s "$@"
                """.formatted(quoted(Project.heddle("dev")), quoted(Project.heddle())));
        Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwx------"));
        Files.createSymbolicLink(sandbox.path("examples"), Project.ROOT.resolve("examples"));
    }

    @Test
    void theReadmeStartsAClusterAndRunsAJobOnIt(Sandbox sandbox) throws IOException {
        sandbox.write("Words.java", "threads threads threads");
        List<Step> steps = stepsOf("README.md");
        List<String> first = steps.get(0).commands().lines().toList();
        assertThat(steps).hasSize(2);
        assertThat(first).hasSize(2).last().asString().as("what runs this test").startsWith("./mvnw verify ");

        Program dev = sandbox.start(List.of("bash", "-c", first.get(0)));
        String output = run(sandbox, urlOf(dev), steps.get(1));

        assertThat(dev.stdout()).contains(" 3 threads\n");
        assertThat(output.lines())
                .containsAll(IntStream.range(0, 20)
                        .mapToObj(index -> "hello from task " + index)
                        .toList());
        assertThat(output).containsPattern("SUCCEEDED +20/20").containsPattern("wordcount .* SUCCEEDED");
    }

    @Test
    @Tag("full")
    void theTutorialPrintsWhatItShows(Sandbox sandbox) throws IOException {
        List<Step> steps = stepsOf("docs/tutorial.md");
        String url = urlOf(sandbox.start(List.of("bash", "-c", steps.get(0).commands())));

        assertThat(steps).anyMatch(step -> step.output() != null);
        for (Step step : steps.subList(1, steps.size())) {
            String output = run(sandbox, url, step);
            if (step.output() != null) {
                assertThat(output).as(step.commands()).containsPattern(ShownOutput.patternOf(step.output()));
            }
        }
    }

    private static List<Step> stepsOf(String page) throws IOException {
        return STEP.matcher(Files.readString(Project.ROOT.resolve(page)))
                .results()
                .map(step -> new Step(step.group(1), step.group(2)))
                .toList();
    }

    private static String urlOf(Program dev) {
        dev.awaitOutput("Ctrl-C stops");
        return dev.awaitOutput("serving at (http\\S+)").group(1);
    }

    /** Gives stdout and stderr as a terminal would mix them. Every command must succeed. */
    private static String run(Sandbox sandbox, String url, Step step) {
        List<String> shell = List.of("bash", "-e", "-o", "pipefail", "-c", "exec 2>&1\n" + step.commands());
        return sandbox.start(shell, Map.of("HEDDLE_SERVER", url)).awaitExit().output();
    }

    private static String quoted(List<String> words) {
        return words.stream()
                .map(word -> "'" + word.replace("'", "'\\''") + "'")
                .collect(joining(" "));
    }
}
