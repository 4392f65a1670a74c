package dev.heddle.e2e.yarn;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.e2e.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;

/**
 * The released jars of other projects. Each set has a pom under {@code src/test/frameworks}, which keeps it off Heddle's
 * own class path, and is copied to {@code target/frameworks} when a test first wants it.
 */
public enum Frameworks {
    /** MapReduce, DistributedShell, the NodeManager and the {@code yarn} command, on unshaded Hadoop. */
    HADOOP("hadoop"),
    /** The mini-cluster, on shaded Hadoop. */
    HDFS("hdfs"),
    RESOURCE_MANAGER("resourcemanager"),
    TEZ("tez"),
    HIVE("hive"),
    SPARK_SHUFFLE("spark-shuffle"),
    OIDC_PROVIDER("oidc"),
    FLINK("flink");

    private static final String COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies";

    private final Path pom;
    private final Path folder;

    Frameworks(String name) {
        pom = Project.ROOT.resolve("src/test/frameworks").resolve(name).resolve("pom.xml");
        folder = Project.JAR.resolveSibling("frameworks").resolve(name);
    }

    /** The jar that makes Hadoop's clients speak to Heddle. */
    public static Path adapter() {
        Path jar = Project.JAR.resolveSibling("heddle-hadoop.jar");
        assertThat(jar).as("the adapter, which ./mvnw package builds").exists();
        return jar;
    }

    /** The adapter and these jars. */
    public String classPath() {
        return adapter() + ":" + folder().resolve("*");
    }

    /** These jars and the tests' classes, with nothing of Heddle. */
    public String stockClassPath() {
        return folder().resolve("*") + ":"
                + Path.of(URI.create(Frameworks.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toString()));
    }

    /** Holds the jars. */
    public Path folder() {
        Path resolvedPom = folder.resolveSibling(folder.getFileName() + ".pom");
        try (FileChannel turn = FileChannel.open(Project.JAR.resolveSibling("frameworks.lock"), CREATE, WRITE)) {
            // Several JVMs run the tests, and the first to come copies for all.
            turn.lock();
            if (!Files.exists(resolvedPom) || Files.mismatch(pom, resolvedPom) >= 0) {
                Files.deleteIfExists(resolvedPom);
                resolve();
                Files.copy(pom, resolvedPom);
            }
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Not in a sandbox: Maven needs the proxy settings of whoever runs the tests. */
    private void resolve() throws IOException {
        FileSystemUtils.deleteRecursively(folder);
        Files.createDirectories(folder);
        Path log = folder.resolveSibling(folder.getFileName() + ".log");
        String mvnw = Project.ROOT.resolve("mvnw").toString();
        Process maven = new ProcessBuilder(mvnw, "-B", "-q", "-f", pom.toString(), COPY, "-DoutputDirectory=" + folder)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        assertThat(maven.onExit().join().exitValue())
                .as("Maven's exit code for %s:%n%s", pom, Files.readString(log))
                .isZero();
    }
}
