package dev.heddle.agent.health;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.api.Durations;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Runs one of the administrator's health scripts. Its output is read from a pipe, so it works on broken disks. */
final class HealthScript implements AutoCloseable {
    private static final int MAX_LINE_BYTES = 400;
    private static final int MAX_ERROR_LINES = 5;
    private static final long LAST_OUTPUT_MS = 2000;

    private final List<String> command;
    private final boolean yarnRules;
    private final Duration timeout;

    /** A child that the script leaves behind can hold the pipe, and with it a reader. */
    private final ExecutorService readers = ThreadPools.pool("health-output", 4);

    HealthScript(Path script, Duration timeout) {
        this(script, List.of(), timeout, false);
    }

    HealthScript(HealthOptions.SiteScript site) {
        this(site.script(), site.arguments(), site.timeout(), true);
    }

    private HealthScript(Path script, List<String> arguments, Duration timeout, boolean yarnRules) {
        this.command = Stream.concat(Stream.of(script.toAbsolutePath().toString()), arguments.stream())
                .toList();
        this.timeout = timeout;
        this.yarnRules = yarnRules;
        if (!Files.isRegularFile(script) || !Files.isExecutable(script)) {
            throw new IllegalArgumentException(
                    "--health-script " + script + " is not an executable file; check the path, or chmod +x it");
        }
    }

    /** Runs it once, and returns what is wrong. */
    Optional<String> run() throws InterruptedException {
        Process process;
        try {
            process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .redirectErrorStream(!yarnRules)
                    .start();
            process.getOutputStream().close();
        } catch (IOException e) {
            return Optional.of("the health script cannot be run: " + SafeFiles.describe(e));
        }
        Output output = new Output();
        CompletableFuture<Void> read = CompletableFuture.runAsync(() -> output.read(process.getInputStream()), readers);
        try {
            if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                return Optional.of("the health script did not end within " + Durations.format(timeout));
            }
            read.get(LAST_OUTPUT_MS, TimeUnit.MILLISECONDS);
            return verdict(output, process);
        } catch (ExecutionException | TimeoutException e) {
            output.readWhatIsLeft(process.getInputStream());
            return verdict(output, process);
        } finally {
            read.cancel(false);
            SystemPrograms.killTree(process);
        }
    }

    private Optional<String> verdict(Output output, Process process) {
        return yarnRules && process.exitValue() != 0 ? Optional.empty() : output.verdict(process.exitValue());
    }

    @Override
    public void close() {
        readers.shutdownNow();
    }

    /** Reads any amount, and keeps the first lines that start with ERROR and the last line. */
    private static final class Output {
        private final StringBuilder errors = new StringBuilder();
        private final AtomicBoolean hasReader = new AtomicBoolean();
        private int errorLines;
        private String last = "";

        void read(InputStream stream) {
            if (!hasReader.getAndSet(true)) {
                addLines(stream);
            }
        }

        /** For a script that has ended while earlier runs' children held every reader. It does not block. */
        void readWhatIsLeft(InputStream stream) {
            if (!hasReader.getAndSet(true)) {
                try (stream) {
                    addLines(new ByteArrayInputStream(stream.readNBytes(stream.available())));
                } catch (IOException e) {
                    // Its exit code still counts.
                }
            }
        }

        private void addLines(InputStream stream) {
            byte[] line = new byte[MAX_LINE_BYTES];
            int length = 0;
            try (stream) {
                for (int next = stream.read(); next >= 0; next = stream.read()) {
                    if (next == '\n') {
                        add(line, length);
                        length = 0;
                    } else if (length < line.length) {
                        line[length++] = (byte) next;
                    }
                }
            } catch (IOException e) {
                // The pipe was closed during the read. The lines read so far still count.
            }
            add(line, length);
        }

        synchronized Optional<String> verdict(int exitCode) {
            if (errorLines > 0) {
                return Optional.of("the health script says" + errors);
            }
            return exitCode == 0
                    ? Optional.empty()
                    : Optional.of(
                            "the health script exited with code " + exitCode + (last.isEmpty() ? "" : ": " + last));
        }

        private synchronized void add(byte[] bytes, int length) {
            String line = new String(bytes, 0, length, StandardCharsets.UTF_8).replaceAll("\\p{Cntrl}", " ");
            if (line.startsWith("ERROR") && errorLines < MAX_ERROR_LINES) {
                errors.append(errorLines++ == 0 ? ": " : "; ").append(line.strip());
            }
            if (!line.isBlank()) {
                last = line.strip();
            }
        }
    }
}
