package dev.heddle.agent.process;

import dev.heddle.agent.thread.ThreadPools;
import java.io.ByteArrayOutputStream;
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
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.IOUtils;

/** Finds the system's programs on the agent's own {@code PATH}, which no container can change, and runs them. */
public final class SystemPrograms {
    public static final String SH = "/bin/sh";

    private static final int MAX_OUTPUT_BYTES = 2 * 1024 * 1024;
    private static final Duration LAST_OUTPUT_OF_SCRIPT = Duration.ofSeconds(2);
    private static final ExecutorService READERS = ThreadPools.unbounded("program-output");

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
        return run(builder, timeout, timeout);
    }

    /** For an administrator's script, which runs as the agent's user. */
    public static Result runWithVariables(List<String> command, Duration timeout) throws IOException {
        return run(new ProcessBuilder(command).redirectErrorStream(true), timeout, LAST_OUTPUT_OF_SCRIPT);
    }

    /** A child that the program leaves behind can hold its output open, so that is awaited for {@code lastOutput}. */
    private static Result run(ProcessBuilder builder, Duration timeout, Duration lastOutput) throws IOException {
        String program = builder.command().get(0);
        Process process = builder.start();
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            Future<?> read = READERS.submit(() -> {
                try (InputStream output = process.getInputStream()) {
                    return IOUtils.copyLarge(output, text, 0, MAX_OUTPUT_BYTES);
                }
            });
            process.getOutputStream().close();
            if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new IOException(program + " did not answer within " + timeout.toSeconds() + " s");
            }
            read.get(lastOutput.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            // What the program itself printed has been read.
        } catch (ExecutionException e) {
            throw new IOException("cannot read the output of " + program, e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for " + program);
        } finally {
            killTree(process);
        }
        return new Result(process.exitValue(), text.toString(StandardCharsets.UTF_8));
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
