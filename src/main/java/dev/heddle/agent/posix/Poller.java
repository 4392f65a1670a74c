package dev.heddle.agent.posix;

import com.sun.jna.Memory;
import dev.heddle.agent.posix.Libc.Portable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Waits until one of several pipes has something to read. Only {@link #wake} may be called from another thread. */
public final class Poller implements AutoCloseable {
    public static final int FOREVER = -1;

    // The layout of struct pollfd.
    private static final int ENTRY_BYTES = 8;
    private static final int EVENTS = 4;
    private static final int RESULT = 6;
    private static final short POLLIN = 1;
    private static final short POLLOUT = 4;
    private static final short POLLHUP = 0x10;

    private final Descriptor wakeUps;
    private final Descriptor waker;
    private final Memory oneByte = new Memory(1);
    private final AtomicBoolean woken = new AtomicBoolean();

    /** The first entry is for {@link #wakeUps}. */
    private Memory entries = new Memory(ENTRY_BYTES);

    private ByteBuffer view = entries.getByteBuffer(0, ENTRY_BYTES);

    public Poller() throws IOException {
        int[] ends = new int[2];
        Libc.check(Portable.pipe(ends), "cannot make a pipe");
        wakeUps = new Descriptor(ends[0], "a pipe");
        waker = new Descriptor(ends[1], "a pipe");
        watch(List.of());
    }

    /** Whether a pipe holds something to read now. */
    public static boolean hasBytes(Descriptor pipe) {
        return (eventsOf(pipe, POLLIN, 0) & POLLIN) != 0;
    }

    /** Whether a pipe is empty and has no writer. It reads nothing. */
    public static boolean isAtItsEnd(Descriptor pipe) {
        return (eventsOf(pipe, POLLIN, 0) & (POLLIN | POLLHUP)) == POLLHUP;
    }

    /** Returns whether a read would not wait, as soon as that is so or the time is up. */
    public static boolean awaitBytes(Descriptor pipe, int timeoutMs) {
        return eventsOf(pipe, POLLIN, timeoutMs) != 0;
    }

    /** The same for a write. */
    public static boolean awaitRoom(Descriptor pipe, int timeoutMs) {
        return eventsOf(pipe, POLLOUT, timeoutMs) != 0;
    }

    private static int eventsOf(Descriptor pipe, short wanted, int timeoutMs) {
        try (Memory entry = new Memory(ENTRY_BYTES)) {
            entry.setInt(0, pipe.number());
            entry.setShort(EVENTS, wanted);
            return Portable.poll(entry, 1, timeoutMs) > 0 ? entry.getShort(RESULT) : 0;
        }
    }

    /** Replaces the pipes that are watched. */
    public void watch(List<Descriptor> pipes) {
        entries.close();
        entries = new Memory(ENTRY_BYTES * (pipes.size() + 1L));
        view = entries.getByteBuffer(0, entries.size());
        for (int i = 0; i <= pipes.size(); i++) {
            view.putInt(i * ENTRY_BYTES, (i == 0 ? wakeUps : pipes.get(i - 1)).number());
            view.putShort(i * ENTRY_BYTES + EVENTS, POLLIN);
            view.putShort(i * ENTRY_BYTES + RESULT, (short) 0);
        }
    }

    /** Returns when a pipe is ready, the time is up, or {@link #wake} has been called. */
    public void await(int timeoutMs) throws IOException {
        int ready;
        do {
            ready = Portable.poll(entries, entries.size() / ENTRY_BYTES, timeoutMs);
        } while (Libc.failedWith(ready, Libc.EINTR));
        Libc.check(ready, "cannot wait for output");
        if (view.getShort(RESULT) != 0) {
            wakeUps.read(oneByte, 0, 1);
            woken.set(false);
        }
    }

    /** Whether the last wait found the watched pipe with this index ready. */
    public boolean isReady(int index) {
        return view.getShort((index + 1) * ENTRY_BYTES + RESULT) != 0;
    }

    public synchronized void wake() {
        if (!woken.getAndSet(true)) {
            Portable.write(waker.number(), oneByte, 1);
        }
    }

    @Override
    public synchronized void close() {
        wakeUps.close();
        waker.close();
    }
}
