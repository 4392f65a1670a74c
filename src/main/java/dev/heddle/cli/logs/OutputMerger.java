package dev.heddle.cli.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.terminal.OutputChannel;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Joins the logs of an application's containers into this process's stdout and stderr. The output of a lone task passes
 * through as it comes. That of several is written in whole lines, so that no line has another in its middle. On a
 * terminal and on stderr a carriage return lets a line through too, since progress bars are drawn with those.
 */
public final class OutputMerger {
    static final String STDOUT = "stdout";
    static final String STDERR = "stderr";

    /** Beyond this, over all logs, an unfinished line is written as far as it goes. */
    static final int MAX_HELD_BYTES = 32 << 20;

    private final Terminal terminal;
    private final boolean several;
    private final boolean prefixed;
    private final AtomicLong heldBytes = new AtomicLong();

    /** Progress bars count as one writer, so that they are drawn over each other, and never over a line. */
    private final Object bars = new Object();

    public OutputMerger(Terminal terminal, boolean several, boolean prefixed) {
        this.terminal = terminal;
        this.several = several;
        this.prefixed = prefixed;
    }

    /** With {@code prefix} null, lines are labelled when a person would need that to tell them apart. */
    public static OutputMerger of(Terminal terminal, boolean several, @Nullable Boolean prefix) {
        return new OutputMerger(terminal, several, prefix != null ? prefix : several && terminal.interactive());
    }

    public static boolean hasSeveralTasks(Application app) {
        return app.tasks() == null || app.tasks().total() > 1;
    }

    Sink open(Container container, String log) {
        boolean onlyGroup = TaskSpec.DEFAULT_NAME.equals(container.task());
        return open(onlyGroup ? String.valueOf(container.index()) : TextFormat.label(container), log);
    }

    Sink open(String label, String log) {
        byte[] prefix = (prefixed ? TextFormat.line(label) + ": " : "").getBytes(UTF_8);
        return new Sink(
                log.equals(STDERR) ? terminal.err() : terminal.out(),
                prefix,
                log.equals(STDERR) || terminal.interactive());
    }

    /** Takes one log's bytes, in order and from one thread at a time. */
    final class Sink {
        private final OutputChannel channel;
        private final byte[] prefix;
        private final boolean showsBars;
        private ByteArrayOutputStream held = new ByteArrayOutputStream(0);
        private boolean atLineStart = true;

        private boolean afterReturn;
        private boolean inBar;

        private Sink(OutputChannel channel, byte[] prefix, boolean showsBars) {
            this.showsBars = showsBars;
            this.channel = channel;
            this.prefix = prefix;
        }

        void accept(byte[] bytes) {
            if (!several && !prefixed) {
                channel.write(OutputMerger.this, bytes);
                return;
            }
            int ready = several ? endOfLast('\n', bytes) : bytes.length;
            if (ready > 0) {
                hold(bytes, 0, ready);
                flush();
            }
            int drawn = showsBars ? endOfLast('\r', bytes) : 0;
            if (drawn > ready) {
                hold(bytes, ready, drawn);
                inBar = true;
                flush();
                ready = drawn;
            }
            hold(bytes, ready, bytes.length);
            if (heldBytes.get() > MAX_HELD_BYTES && ready < bytes.length) {
                flush();
            }
        }

        /** Writes what is held, even if its line is unfinished. */
        void flush() {
            byte[] bytes = held.toByteArray();
            held = new ByteArrayOutputStream(0);
            heldBytes.addAndGet(-bytes.length);
            // The tries of a lone task count as one writer, so nothing is put between them.
            Object writer = inBar ? bars : several || prefixed ? this : OutputMerger.this;
            channel.write(writer, prefixed ? withPrefixes(bytes) : bytes);
            inBar &= bytes.length == 0 || bytes[bytes.length - 1] != '\n';
        }

        private void hold(byte[] bytes, int from, int to) {
            held.write(bytes, from, to - from);
            heldBytes.addAndGet(to - from);
        }

        private byte[] withPrefixes(byte[] bytes) {
            ByteArrayOutputStream lines = new ByteArrayOutputStream(bytes.length + prefix.length);
            for (byte each : bytes) {
                if (atLineStart || (showsBars && afterReturn && each != '\n' && each != '\r')) {
                    lines.writeBytes(prefix);
                }
                lines.write(each);
                atLineStart = each == '\n';
                afterReturn = each == '\r';
            }
            return lines.toByteArray();
        }
    }

    private static int endOfLast(char mark, byte[] bytes) {
        int end = bytes.length;
        while (end > 0 && bytes[end - 1] != mark) {
            end--;
        }
        return end;
    }
}
