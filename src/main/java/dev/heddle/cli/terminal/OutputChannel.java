package dev.heddle.cli.terminal;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Standard output or standard error, shared by writers whose lines must not run into each other. */
public final class OutputChannel {
    /** The reader has gone, as {@code head} does. */
    public static final class ClosedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        ClosedException(IOException cause) {
            super(cause);
        }
    }

    /** Any other failure to write, such as a full disk. */
    public static final class WriteException extends CommandException {
        private static final long serialVersionUID = 1;

        WriteException(IOException cause) {
            super("cannot write the output: " + cause.getMessage());
        }
    }

    private final OutputStream out;
    private @Nullable Object inMidLine;

    public OutputChannel(OutputStream out) {
        this.out = out;
    }

    public void write(Object writer, byte[] bytes) {
        write(writer, bytes, bytes.length);
    }

    /** Writes the first bytes in one piece, after a line feed if another writer has left its line open. */
    public synchronized void write(Object writer, byte[] bytes, int count) {
        if (count == 0) {
            return;
        }
        try {
            if (inMidLine != null && !inMidLine.equals(writer)) {
                out.write('\n');
            }
            out.write(bytes, 0, count);
            out.flush();
        } catch (IOException e) {
            throw isBrokenPipe(e) ? new ClosedException(e) : new WriteException(e);
        }
        inMidLine = bytes[count - 1] == '\n' ? null : writer;
    }

    synchronized boolean isInMidLine() {
        return inMidLine != null;
    }

    /** Java gives no error number, and the message follows the locale, so it is compared with that of a known case. */
    private static boolean isBrokenPipe(IOException failure) {
        try {
            Pipe pipe = Pipe.open();
            pipe.source().close();
            try (Pipe.SinkChannel sink = pipe.sink()) {
                sink.write(ByteBuffer.allocate(1));
            }
            return false;
        } catch (IOException brokenPipe) {
            return Objects.equals(brokenPipe.getMessage(), failure.getMessage());
        }
    }
}
