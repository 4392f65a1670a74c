package dev.heddle.agent.process;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Finds the system's programs on the agent's own {@code PATH}, which no container can change, and runs them. */
public final class SystemPrograms {
    public static final String SH = "/bin/sh";

    private static final int MAX_OUTPUT_BYTES = 2 * 1024 * 1024;

    /** {@code output} includes standard error. */
    public record Result(int exitCode, String output) {}

    private SystemPrograms() {}

    /** The agent's {@code PATH}, followed by the system's usual folders. */
    public static String path() {
        return Objects.requireNonNullElse(System.getenv("PATH"), "/usr/local/bin") + ":/usr/bin:/bin:/usr/sbin:/sbin";
    }

    public static Optional<String> find(String name) {
        return Arrays.stream(path().split(":"))
                .map(folder -> new File(folder, name))
                .filter(file -> file.isAbsolute() && file.isFile() && file.canExecute())
                .map(File::getPath)
                .findFirst();
    }

    /** {@code origin} is the package that has it. */
    public static String require(String name, String origin) {
        return find(name)
                .orElseThrow(() -> new IllegalArgumentException(
                        "running containers as other users needs Linux and the program " + name + ", from " + origin));
    }

    /** The program gets none of the agent's variables, since it may run as a user who could read them. */
    public static Result run(List<String> command, Duration timeout) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(new File("/")).redirectErrorStream(true);
        builder.environment().clear();
        return run(builder, timeout);
    }

    /** For an administrator's script, which runs as the agent's user. */
    public static Result runWithVariables(List<String> command, Duration timeout) throws IOException {
        return run(new ProcessBuilder(command).redirectErrorStream(true), timeout);
    }

    private static Result run(ProcessBuilder builder, Duration timeout) throws IOException {
        List<String> command = builder.command();
        Process process = builder.start();
        CompletableFuture<Process> ended = process.onExit().orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
        // A child that survived would hold the pipe open, and the read below with it.
        var unused = ended.whenComplete((same, late) -> killTree(process));
        try (InputStream output = process.getInputStream()) {
            process.getOutputStream().close();
            String text = new String(output.readNBytes(MAX_OUTPUT_BYTES), StandardCharsets.UTF_8);
            int exitCode = process.waitFor();
            if (ended.isCompletedExceptionally()) {
                throw new IOException(command.get(0) + " did not answer within " + timeout.toSeconds() + " s");
            }
            return new Result(exitCode, text);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for " + command.get(0));
        }
    }

    /** Sends SIGKILL to a running program and its descendants. */
    public static void killTree(Process process) {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.toHandle().destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
