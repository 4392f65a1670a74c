package dev.heddle.e2e;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.util.FileSystemUtils;

/**
 * A temporary folder and the processes started in it. Both are gone once it is closed, or the JVM is told to exit;
 * {@code -Dheddle.keep=true} spares the folder.
 */
public final class Sandbox implements AutoCloseable {
    private final Path dir;
    private final List<Program> programs = new ArrayList<>();
    private final Thread closeOnExit = new Thread(this::clear);

    public Sandbox() {
        try {
            dir = Files.createTempDirectory("heddle-it-").toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(closeOnExit);
    }

    public Path path(String name) {
        return dir.resolve(name);
    }

    public Path write(String name, String text) {
        try {
            Files.createDirectories(path(name).getParent());
            return Files.writeString(path(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Program start(List<String> command) {
        return start(command, Map.of());
    }

    /** The process sees none of the Heddle variables of whoever runs the tests, so it cannot find their cluster. */
    public synchronized Program start(List<String> command, Map<String, String> env) {
        ProcessBuilder builder = new ProcessBuilder(command).directory(dir.toFile());
        builder.environment().keySet().removeIf(name -> name.matches("HEDDLE_.*|.*JAVA_(TOOL_)?OPTIONS|(?i).*_proxy"));
        builder.environment().put("XDG_STATE_HOME", path(".state").toString());
        builder.environment().put("XDG_CONFIG_HOME", path(".config").toString());
        builder.environment().putAll(env);
        Program program = new Program(builder, path(programs.size() + ".out"), path(programs.size() + ".err"));
        programs.add(program);
        return program;
    }

    /** Runs a command of the jar to its end. */
    public Program.Result heddle(String... words) {
        return start(Project.heddle(words)).awaitExit();
    }

    synchronized String report() {
        return programs.stream().map(Program::report).collect(joining("\n"));
    }

    @Override
    public void close() {
        clear();
        Runtime.getRuntime().removeShutdownHook(closeOnExit);
    }

    /** An agent that is killed for good leaves the links behind its running containers' TMPDIR. */
    private void removeTmpLinks() {
        for (File link : new File("/tmp").listFiles((folder, name) -> name.startsWith("heddle."))) {
            try {
                if (Files.readSymbolicLink(link.toPath()).startsWith(dir)) {
                    Files.delete(link.toPath());
                }
            } catch (IOException e) {
                // It is another cluster's, and has just gone.
            }
        }
    }

    private synchronized void clear() {
        programs.forEach(Program::killWithOffspring);
        removeTmpLinks();
        if (Boolean.getBoolean("heddle.keep")) {
            System.out.println("kept " + dir);
        } else {
            FileSystemUtils.deleteRecursively(dir.toFile());
        }
    }
}
