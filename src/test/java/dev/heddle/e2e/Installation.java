package dev.heddle.e2e;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;

/**
 * The jar under test as the launcher runs it: extracted and, under {@code -Pfull}, with archives of its classes, which
 * halve the time that each process takes to start. It is made once for each build.
 */
public record Installation(Path jar, @Nullable Path archives) {
    private static final String ADAPTER = "heddle-hadoop.jar";
    private static final Duration ARCHIVING = Duration.ofMinutes(5);

    public static final Installation CURRENT = install();

    private static Installation install() {
        try (ZipFile jar = new ZipFile(Project.JAR.toFile())) {
            if (jar.getEntry("BOOT-INF/") == null) {
                return new Installation(Project.JAR, null);
            }
            Installation extracted = extractOnce();
            return Boolean.getBoolean("heddle.archiveClasses") ? extracted.archiveUnlessAnotherDoes() : extracted;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Several JVMs run the tests, and the first to come extracts the jar for all. */
    private static Installation extractOnce() throws IOException {
        try (FileChannel turn = openLock("installed.lock")) {
            turn.lock();
            Path folder = chooseFolder();
            // The adapter is copied last, so it marks an extraction that is complete.
            if (folder.resolve(ADAPTER).toFile().lastModified()
                    <= Project.JAR.toFile().lastModified()) {
                extractTo(folder);
            }
            return new Installation(
                    folder.resolve(Project.JAR.getFileName()),
                    folder.resolve("classes-" + System.getProperty("java.runtime.version")));
        }
    }

    /** Java 17 archives no classes from a path that a URL must escape, such as a checkout with a space in its name. */
    private static Path chooseFolder() throws IOException {
        Path beside = Project.JAR.resolveSibling("installed");
        if (beside.toString().matches("[\\w/.+-]*")) {
            return beside;
        }
        SharedTempFolder elsewhere = SharedTempFolder.join(Project.JAR.resolveSibling("installed.path"));
        Runtime.getRuntime().addShutdownHook(new Thread(elsewhere::leave));
        return elsewhere.path().resolve("installed");
    }

    private static void extractTo(Path folder) throws IOException {
        FileSystemUtils.deleteRecursively(folder);
        try (Sandbox sandbox = new Sandbox()) {
            sandbox.start(Project.java(
                            "-Djarmode=tools",
                            "-jar",
                            Project.JAR.toString(),
                            "extract",
                            "--destination",
                            folder.toString()))
                    .awaitExit()
                    .output();
        }
        Files.copy(Project.JAR.resolveSibling(ADAPTER), folder.resolve(ADAPTER));
    }

    /** Archiving uses one core for half a minute. Meanwhile the other JVMs run their tests without the archives. */
    private Installation archiveUnlessAnotherDoes() throws IOException {
        try (FileChannel turn = openLock("archiving.lock")) {
            if (turn.tryLock() != null) {
                awaitArchives();
            }
        }
        return this;
    }

    private static FileChannel openLock(String name) throws IOException {
        return FileChannel.open(Project.JAR.resolveSibling(name), CREATE, WRITE);
    }

    /** Makes the archives, or waits for the JVM that is making them. */
    void awaitArchives() {
        try (Sandbox sandbox = new Sandbox()) {
            sandbox.start(List.of(Project.LAUNCHER.toString(), "--prepare"), launching(jar))
                    .awaitExit(ARCHIVING)
                    .output();
        }
    }

    /** The variables that make the launcher run this jar on the tests' Java. */
    public static Map<String, String> launching(Path jar) {
        return Map.of("HEDDLE_JAR", jar.toString(), "JAVA_HOME", System.getProperty("java.home"));
    }

    /** The server's archive holds the agent's classes too. */
    public List<String> javaOptions(String command) {
        String archive = Set.of("server", "dev", "agent").contains(command) ? "server.jsa" : "client.jsa";
        if (archives == null || !Files.exists(archives.resolve(archive))) {
            return List.of();
        }
        return List.of(
                "-XX:SharedArchiveFile=" + archives.resolve(archive),
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:ArchiveRelocationMode=0",
                "-Xlog:disable");
    }
}
