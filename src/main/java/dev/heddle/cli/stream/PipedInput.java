package dev.heddle.cli.stream;

import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.watch.AppWatcher;
import dev.heddle.client.ContainerStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Standard input that is a pipe. The task first gets a copy of what the pipe holds, and nothing is taken from the pipe
 * until the task has read from that copy. A command that reads no input thus leaves it to a shell's loop, as it would
 * on this machine. The latest bytes are kept in memory.
 */
final class PipedInput implements InputSource {
    private static final int BLOCK_BYTES = 1 << 20;
    private static final int KEPT_BLOCKS = 64;

    /** How far reading may run ahead of the task's pipe. It is well within what is kept. */
    private static final int WINDOW_BYTES = 16 * BLOCK_BYTES;

    private static final long WAIT_MS = 100;

    private final InputStream pipe;
    private final byte[][] blocks = new byte[KEPT_BLOCKS][0];
    private long size;
    private long received;
    private boolean reading;
    private boolean ended;
    private @Nullable String failure;

    /** {@code peek} waits for the pipe's first bytes, and returns them without taking them; it may return none. */
    PipedInput(InputStream pipe, IOSupplier<byte[]> peek) {
        this.pipe = pipe;
        Background.start("input", () -> fill(peek));
    }

    @Override
    public synchronized int read(long position, byte[] into) {
        if (position >= size && !ended) {
            pause();
        }
        if (failure != null) {
            throw new CommandException("cannot read the input: " + failure);
        }
        if (position < size - (long) KEPT_BLOCKS * BLOCK_BYTES) {
            throw new CommandException("the task has started again, and only the last " + KEPT_BLOCKS
                    + " MiB of its input were kept; give the input as a file, with < FILE or --stdin FILE");
        }
        if (position >= size) {
            return ended ? -1 : 0;
        }
        int offset = (int) (position % BLOCK_BYTES);
        int count = (int) Math.min(Math.min(into.length, BLOCK_BYTES - offset), size - position);
        System.arraycopy(blockAt(position), offset, into, 0, count);
        return count;
    }

    @Override
    public synchronized void progress(long received, boolean reading) {
        this.received = received;
        this.reading |= reading;
        notifyAll();
    }

    @Override
    public synchronized boolean hasBegun() {
        return size > 0 || ended;
    }

    private void fill(IOSupplier<byte[]> peek) {
        try {
            byte[] first = peek.get();
            if (first.length > 0) {
                append(first, first.length);
                await(() -> reading);
                IOUtils.readFully(pipe, first);
            }
            byte[] buffer = new byte[ContainerStream.MAX_FRAME_BYTES];
            for (int count = pipe.read(buffer); count >= 0; count = pipe.read(buffer)) {
                append(buffer, count);
                await(() -> size - received < WINDOW_BYTES);
            }
            end(null);
        } catch (IOException | LinkageError | OutOfMemoryError e) {
            end(String.valueOf(e.getMessage()));
        }
    }

    private synchronized void append(byte[] bytes, int count) {
        for (int done = 0; done < count; ) {
            int offset = (int) (size % BLOCK_BYTES);
            int some = Math.min(count - done, BLOCK_BYTES - offset);
            System.arraycopy(bytes, done, blockAt(size), offset, some);
            done += some;
            size += some;
        }
        notifyAll();
    }

    private synchronized void end(@Nullable String why) {
        failure = why;
        ended = true;
        notifyAll();
    }

    private byte[] blockAt(long position) {
        int index = (int) (position / BLOCK_BYTES % KEPT_BLOCKS);
        if (blocks[index].length == 0) {
            blocks[index] = new byte[BLOCK_BYTES];
        }
        return blocks[index];
    }

    private synchronized void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            pause();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // Every caller looks again.
    private synchronized void pause() {
        try {
            wait(WAIT_MS);
        } catch (InterruptedException e) {
            throw AppWatcher.interrupted();
        }
    }
}
