package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.Env;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What the build hands to users: the archive, and the client jar with its POM. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class ReleaseIT {
    private static final String VERSION = System.getProperty("heddle.version");

    @Test
    void theArchiveRunsFromAFolderWithASpaceThroughALink(TestCluster cluster, Sandbox sandbox) throws IOException {
        Path folder = Files.createDirectory(sandbox.path("my tools"));
        Path archive = Project.JAR.resolveSibling("heddle-" + VERSION + ".tar.gz");
        sandbox.start(List.of("tar", "-xzf", archive.toString(), "-C", folder.toString()))
                .awaitExit()
                .output();
        // Archiving classes would take a minute and outlive the test, so this only notes that it was begun.
        Path nice = sandbox.write("bin/nice", "#!/bin/sh\necho \"nice $@\" > " + sandbox.path("archiving") + "\n");
        assertThat(nice.toFile().setExecutable(true)).isTrue();
        Path launcher = folder.resolve("heddle-" + VERSION + "/bin/heddle");
        String link =
                Files.createSymbolicLink(sandbox.path("bin/heddle"), launcher).toString();
        Map<String, String> env = Map.of(
                "PATH",
                nice.getParent() + ":" + System.getenv("PATH"),
                "JAVA_HOME",
                System.getProperty("java.home"),
                "XDG_CACHE_HOME",
                sandbox.path("cache").toString(),
                Env.SERVER,
                cluster.url());

        assertThat(sandbox.start(List.of(link, "run", "--", "echo", "unpacked"), env)
                        .awaitExit()
                        .output())
                .isEqualTo("unpacked\n");
        sandbox.start(List.of(link, "hadoop-conf", "conf"), env).awaitExit().output();

        assertThat(sandbox.path("conf/heddle-hadoop.jar")).isNotEmptyFile();
        await().untilAsserted(() ->
                assertThat(sandbox.path("archiving")).hasContent("nice -n 19 " + launcher + " --prepare"));
    }

    @Test
    void theManualsProgramRunsOnTheClientJarAndWhatItsPomNames(TestCluster cluster, Sandbox sandbox)
            throws IOException {
        List<String> classPath = new ArrayList<>(
                List.of(Project.JAR.resolveSibling("heddle-client.jar").toString()));
        Pattern.compile("<dependency>.*?<artifactId>(.*?)<.*?<version>(.*?)<", Pattern.DOTALL)
                .matcher(Files.readString(Project.JAR.resolveSibling("heddle-client.pom")))
                .results()
                .forEach(dependency -> classPath.add(library(dependency.group(1) + "-" + dependency.group(2))));
        // Maven adds these two, which jackson-databind depends on.
        classPath.add(library("jackson-core-3"));
        classPath.add(library("jackson-annotations-"));
        MatchResult example = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Project.ROOT.resolve("docs/java.md")))
                .results()
                .findFirst()
                .orElseThrow();
        Path source = sandbox.write("Hello.java", """
                import dev.heddle.api.*;
                import dev.heddle.client.*;
                import java.time.Duration;

                class Hello {
                    public static void main(String[] arguments) throws Exception {
                %s}}
                """.formatted(example.group(1)));

        String output = sandbox.start(
                        Project.java("-cp", String.join(File.pathSeparator, classPath), source.toString()),
                        Map.of(Env.SERVER, cluster.url()))
                .awaitExit()
                .output();

        assertThat(output.lines()).hasSize(10).contains("hello from 0", "hello from 9");
    }

    private static String library(String name) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(jar -> Path.of(jar).getFileName().toString().startsWith(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("the build has no " + name));
    }
}
