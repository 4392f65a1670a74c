package dev.heddle.agent.wrapper;

import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.process.ProcessExit;
import dev.heddle.api.ContainerId;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the file to which a wrapper appends these lines for each container: {@code began ID}, the output of
 * {@code times}, and {@code ended CODE}. The last line, {@code closed}, says that it will start no other. Not
 * thread-safe.
 */
final class WrapperRecord implements AutoCloseable {
    static final String BEGAN = "began ";
    static final String ENDED = "ended ";
    static final String CLOSED = "closed";

    /** Follows the exit code if SIGTERM reached the wrapper before the command ended. */
    static final String SIGNALLED = "signalled";

    private static final Logger LOG = LoggerFactory.getLogger(WrapperRecord.class);
    private static final Pattern EXIT = Pattern.compile("(\\d{1,3})( " + SIGNALLED + ")? *");

    private final Path path;
    private final LineReader lines;
    private String container = "";
    private @Nullable ProcessExit exit;
    private long cpuBeforeMs;
    private long cpuAfterMs;
    private boolean closed;

    WrapperRecord(Path path) throws IOException {
        this.path = path;
        lines = new LineReader(FileChannel.open(path));
    }

    /** The code is null if the text is not {@code CODE} or {@code CODE signalled}. */
    static ProcessExit parseExit(String text) {
        Matcher exit = EXIT.matcher(text);
        return exit.matches()
                ? new ProcessExit(Integer.valueOf(exit.group(1)), exit.group(2) == null)
                : new ProcessExit(null, false);
    }

    /** Reads what has been appended. The other methods tell of the latest container that was read. */
    void update() {
        try {
            while (lines.read(this::accept)) {
                // Each call takes one buffer's worth.
            }
        } catch (IOException e) {
            LOG.debug("Cannot read {}: {}", path, SafeFiles.describe(e));
        }
    }

    Optional<ContainerId> container() {
        return ContainerDirs.ownerOf(container);
    }

    /** Whether a container has begun and not ended. */
    boolean isOpen() {
        return !container.isEmpty() && exit == null && !closed;
    }

    boolean isClosed() {
        return closed;
    }

    boolean isOf(ContainerId id) {
        return container.equals(id.toString());
    }

    Optional<ProcessExit> exit() {
        return Optional.ofNullable(exit);
    }

    /** The CPU time of the wrapper and its containers, up to the last end. */
    long cpuTotalMs() {
        return Math.max(cpuBeforeMs, cpuAfterMs);
    }

    long cpuBeforeMs() {
        return cpuBeforeMs;
    }

    @Override
    public void close() {
        lines.close();
    }

    private void accept(String line) {
        if (line.startsWith(BEGAN)) {
            container = line.substring(BEGAN.length());
            exit = null;
            cpuBeforeMs = cpuTotalMs();
            cpuAfterMs = 0;
        } else if (line.startsWith(ENDED)) {
            exit = parseExit(line.substring(ENDED.length()));
        } else if (line.equals(CLOSED)) {
            closed = true;
        } else {
            cpuAfterMs += ShellTimes.sumMs(line);
        }
    }
}
