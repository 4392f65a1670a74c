package dev.heddle.agent.stream;

import com.sun.jna.Memory;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.posix.Descriptor;
import dev.heddle.agent.posix.Poller;
import dev.heddle.agent.process.ProcessInput;
import dev.heddle.client.ContainerStream;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IORunnable;

/**
 * The open pipes of a container's input. It knows to the byte how far the input has come, also after the agent was
 * killed. Its methods exclude each other, so that nothing is closed under the receiver.
 *
 * <p>A write to a pipe and the record of it cannot be one step. So bytes first go to an empty pipe that the command
 * does not read, where they can be counted. When the new position is on record, the kernel moves them on.
 */
final class InputFeed implements Closeable {
    private static final String RECORD = "input-position";
    private static final int WAIT_MS = 100;
    private static final int PROGRESS_BYTES = 1 << 20;

    /** A pipe that has room takes this many bytes whole. */
    private static final int ATOMIC_BYTES = 512;

    /** The record is one of these, and then the position. */
    enum Phase {
        /** The position counts what is in the stage. */
        STAGED,
        /** The position does not count what is in the stage, and none of that has moved on. */
        STAGING,
        ENDED,
        /** As {@link #STAGED}, and the probe has been put in the command's pipe. */
        PROBED,
        /** Bytes have left the stage, and may not have reached the command's pipe. */
        MOVING
    }

    private final Memory buffer = new Memory(ContainerStream.MAX_FRAME_BYTES);
    private final List<Closeable> opened = new ArrayList<>(List.of(buffer));
    private final Descriptor stage;
    private final Descriptor stdin;
    private final FileChannel log;
    private final Phase found;
    private long position;
    private long reported;
    private int staged;
    private boolean closed;
    private volatile boolean reading;

    InputFeed(ContainerDirs dirs) throws IOException {
        ProcessInput.FromPipe pipes = new ProcessInput.FromPipe(dirs.control());
        Path record = dirs.control().resolve(RECORD);
        try {
            stage = keep(Descriptor.openPipe(pipes.stage()));
            stdin = keep(Descriptor.openPipe(pipes.stdin()));
            log = keep(FileChannel.open(record, StandardOpenOption.WRITE));
            ByteBuffer saved = ByteBuffer.wrap(Files.readAllBytes(record));
            found = Phase.values()[saved.get()];
            staged = waitingIn(stage);
            position = saved.getLong() + (found == Phase.STAGING ? staged : 0);
            if (found == Phase.STAGING) {
                save(Phase.STAGED);
            }
        } catch (IOException e) {
            close();
            throw e;
        } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
            close();
            throw new IOException(record + " is damaged", e);
        }
    }

    static void createRecord(ContainerDirs dirs) throws IOException {
        dirs.writeControlFile(RECORD, encode(Phase.STAGED, 0).array());
    }

    static boolean hasRecord(ContainerDirs dirs) {
        return Files.exists(dirs.control().resolve(RECORD));
    }

    /** What was on record when the pipes were opened. */
    Phase found() {
        return found;
    }

    /** Gives the command's pipe the probe, unless it still has something to read. Returns whether it did. */
    synchronized boolean putProbe() throws IOException {
        if (Poller.hasBytes(stdin)) {
            return false;
        }
        save(Phase.PROBED);
        // No line ends with it, so most programs go on waiting.
        buffer.setByte(0, (byte) 0);
        stdin.write(buffer, 0, 1);
        return true;
    }

    /** False if the command has taken the probe. */
    synchronized boolean takeProbeBack() throws IOException {
        if (stdin.read(buffer, 0, 1) != 1) {
            return false;
        }
        save(Phase.STAGED);
        return true;
    }

    /** Returns when the input has ended. {@code check} throws if there is no point in waiting any longer. */
    void serve(NodeStream stream, Descriptor end, IORunnable check) throws IOException {
        CompletableFuture<Boolean> sent = new CompletableFuture<>();
        if (found == Phase.ENDED) {
            return;
        }
        report(stream);
        moveOn(check);
        stream.listen(new ContainerStream.Receiver() {
            @Override
            public void data(byte[] bytes, int count) {
                try {
                    if (!sent.isDone()) {
                        write(bytes, count, check);
                        reportNowAndThen(stream);
                    }
                } catch (IOException e) {
                    sent.completeExceptionally(e);
                }
            }

            @Override
            public void endOfData() {
                sent.complete(true);
            }
        });
        Thread waiter = Thread.currentThread();
        var unused = sent.whenComplete((done, failure) -> LockSupport.unpark(waiter));
        // The sender takes no more from its own input until it hears that the command reads.
        for (long pauseMs = 1; !sent.isDone(); pauseMs = Math.min(pauseMs + 1, WAIT_MS)) {
            check.run();
            if (!reading && isRead()) {
                report(stream);
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pauseMs));
        }
        stream.await(sent);
        finish(end);
    }

    private void write(byte[] bytes, int count, IORunnable check) throws IOException {
        for (int done = 0; done < count; ) {
            done += stage(bytes, done, count - done);
            moveOn(check);
        }
    }

    private synchronized int stage(byte[] bytes, int offset, int count) throws IOException {
        checkNotClosed();
        buffer.write(0, bytes, offset, count);
        save(Phase.STAGING);
        staged = stage.write(buffer, 0, count);
        position += staged;
        save(Phase.STAGED);
        return staged;
    }

    private void moveOn(IORunnable check) throws IOException {
        while (!moveSome()) {
            check.run();
            Poller.awaitRoom(stdin, WAIT_MS);
        }
    }

    /** Returns whether the stage is empty. Without splice, being killed between the read and the write spoils the input. */
    private synchronized boolean moveSome() throws IOException {
        checkNotClosed();
        int moved = staged == 0 ? 0 : stage.spliceTo(stdin, staged);
        if (moved == Descriptor.UNSUPPORTED) {
            moved = Poller.awaitRoom(stdin, 0) ? copySome() : 0;
        }
        staged -= moved;
        return staged == 0;
    }

    private int copySome() throws IOException {
        save(Phase.MOVING);
        int copied = stdin.write(buffer, 0, stage.read(buffer, 0, ATOMIC_BYTES));
        save(Phase.STAGED);
        return copied;
    }

    private synchronized boolean isRead() throws IOException {
        checkNotClosed();
        reading = position - staged > waitingIn(stdin);
        return reading;
    }

    private synchronized void reportNowAndThen(NodeStream stream) throws IOException {
        if (position - reported >= PROGRESS_BYTES) {
            report(stream);
        }
    }

    private synchronized void report(NodeStream stream) throws IOException {
        reported = position;
        stream.frames().sendProgress(position, reading || isRead());
    }

    private synchronized void finish(Descriptor end) throws IOException {
        buffer.setByte(0, (byte) '\n');
        end.write(buffer, 0, 1);
        save(Phase.ENDED);
    }

    /** It is not synced, since the pipes do not outlast the machine either. */
    private void save(Phase phase) throws IOException {
        log.write(encode(phase, position), 0);
    }

    private void checkNotClosed() throws IOException {
        if (closed) {
            throw new IOException("the stream is over");
        }
    }

    private static int waitingIn(Descriptor pipe) throws IOException {
        try (InputStream again = new FileInputStream(pipe.path().toFile())) {
            return again.available();
        }
    }

    private <T extends Closeable> T keep(T resource) {
        opened.add(resource);
        return resource;
    }

    @Override
    public synchronized void close() {
        closed = true;
        opened.forEach(IOUtils::closeQuietly);
    }

    private static ByteBuffer encode(Phase phase, long position) {
        return ByteBuffer.allocate(1 + Long.BYTES)
                .put((byte) phase.ordinal())
                .putLong(position)
                .flip();
    }
}
