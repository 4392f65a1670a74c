package dev.heddle.agent.stream;

import com.sun.jna.Memory;
import dev.heddle.agent.account.Account;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.posix.Descriptor;
import dev.heddle.agent.posix.Libc;
import dev.heddle.agent.posix.Poller;
import dev.heddle.agent.process.ProcessInput;
import dev.heddle.api.StreamEnd;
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
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a container's standard input from one stream after another, and knows to the byte how far it has come, also
 * after the agent was killed.
 *
 * <p>A write to a pipe and the record of it cannot be one step. So bytes first go to an empty pipe that the command
 * does not read, where they can be counted. When the new position is on record, the kernel moves them on.
 *
 * <p>Without a sender, the input must not end, and only a command that needs more of it should be stopped. Nothing tells
 * that a process waits to read, so the empty pipe is given one byte, the probe. A command that takes it is starved.
 */
final class InputPipe implements AutoCloseable {
    /** For how long a sender is waited for. It outlasts a restart of the server. */
    static final Duration PATIENCE = Duration.ofMinutes(20);

    private static final String RECORD = "input-position";
    private static final int WAIT_MS = 100;
    private static final int PROGRESS_BYTES = 1 << 20;

    /** A pipe that has room takes this many bytes whole. */
    private static final int ATOMIC_BYTES = 512;

    /** The record is one of these, and then the position. */
    private enum Phase {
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

    private final ProcessInput.FromPipe pipes;
    private final Path record;
    private final AtomicReference<@Nullable NodeStream> latest = new AtomicReference<>();
    private final ReentrantLock feeding = new ReentrantLock();
    private volatile boolean ended;
    private volatile boolean reading;
    private volatile long leftNanos = System.nanoTime();

    // Guarded by this.
    /** The command's pipe, while it has the probe or has had it taken. */
    private @Nullable Descriptor probed;

    private boolean spoiled;
    private boolean over;

    private InputPipe(ContainerDirs dirs) {
        pipes = new ProcessInput.FromPipe(dirs.control());
        record = dirs.control().resolve(RECORD);
    }

    static InputPipe create(ContainerDirs dirs, Account account) throws IOException {
        dirs.writeControlFile(RECORD, encode(Phase.STAGED, 0).array());
        InputPipe input = new InputPipe(dirs);
        for (Path pipe : List.of(input.pipes.stdin(), input.pipes.stage(), input.pipes.end())) {
            Libc.makeFifo(pipe);
        }
        // Otherwise the command could not open /dev/stdin.
        account.own(input.pipes.stdin());
        return input;
    }

    /** The input that an earlier agent made, if it made one. */
    static Optional<InputPipe> find(ContainerDirs dirs) {
        InputPipe input = new InputPipe(dirs);
        if (!Files.exists(input.record)) {
            return Optional.empty();
        }
        try {
            input.recover();
        } catch (IOException e) {
            // The next stream meets the same, and reports it.
        }
        return Optional.of(input);
    }

    private synchronized void recover() throws IOException {
        try (Feed feed = new Feed()) {
            // The pipes of a command that has ended have lost their bytes, and so tell nothing.
            Descriptor.openToWrite(pipes.end()).close();
            probed = feed.found == Phase.PROBED ? Descriptor.openPipe(pipes.stdin()) : null;
        }
    }

    ProcessInput pipes() {
        return pipes;
    }

    /** Ends any earlier stream, whose sender has evidently given it up. */
    StreamEnd serve(NodeStream stream, BooleanSupplier running) throws IOException {
        NodeStream earlier = latest.getAndSet(stream);
        if (earlier != null) {
            earlier.frames().close();
        }
        IORunnable check = () -> {
            stream.checkOpen();
            if (!running.getAsBoolean()) {
                throw new IOException("the container has ended");
            }
        };
        feeding.lock();
        try (Descriptor end = awaitWrapper(check);
                Feed feed = new Feed()) {
            takeProbeBack(feed);
            feed.serve(stream, end, check);
            return StreamEnd.DONE;
        } finally {
            leftNanos = System.nanoTime();
            feeding.unlock();
        }
    }

    /** Opening a named pipe waits for a writer, so after the end a command that opens /dev/stdin would hang. */
    void releaseLateReaders() {
        if (ended) {
            try {
                Descriptor.openToWrite(pipes.stdin()).close();
            } catch (IOException e) {
                // Nobody has it open.
            }
        }
    }

    /** Gives up on a sender that has been away for too long. */
    void checkSender(long nowNanos) {
        if (!ended && nowNanos - leftNanos > PATIENCE.toNanos() && feeding.tryLock()) {
            try {
                giveUpOnSender();
            } catch (IOException e) {
                // The next check tries again.
            } finally {
                feeding.unlock();
            }
        }
    }

    /** Puts the probe in, unless the command still has something to read. A sender may yet come. */
    synchronized void giveUpOnSender() throws IOException {
        if (probed == null && !spoiled && !over) {
            try (Feed feed = new Feed()) {
                if (!ended && !Poller.hasBytes(feed.stdin)) {
                    feed.save(Phase.PROBED);
                    // No line ends with it, so most programs go on waiting.
                    feed.buffer.setByte(0, (byte) 0);
                    feed.stdin.write(feed.buffer, 0, 1);
                    probed = Descriptor.openPipe(pipes.stdin());
                }
            }
        }
    }

    /** Whether the command can no longer get the input that was meant for it, and must not succeed. */
    synchronized boolean isStarved() {
        return spoiled || (probed != null && !Poller.hasBytes(probed));
    }

    private synchronized void takeProbeBack(Feed feed) throws IOException {
        if (probed != null) {
            spoiled |= probed.read(feed.buffer, 0, 1) != 1;
            probed.close();
            probed = null;
            if (!spoiled) {
                feed.save(Phase.STAGED);
            }
        }
        if (spoiled) {
            throw new IOException("the command has gone on without a part of its input");
        }
    }

    private synchronized void spoil() {
        spoiled = true;
    }

    @Override
    public synchronized void close() {
        over = true;
        IOUtils.closeQuietly(probed);
        probed = null;
    }

    /** The wrapper opens this pipe last. Until then, the others would not keep their bytes. */
    private Descriptor awaitWrapper(IORunnable check) throws IOException {
        while (true) {
            try {
                return Descriptor.openToWrite(pipes.end());
            } catch (IOException noReaderYet) {
                check.run();
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
            }
        }
    }

    private static ByteBuffer encode(Phase phase, long position) {
        return ByteBuffer.allocate(1 + Long.BYTES)
                .put((byte) phase.ordinal())
                .putLong(position)
                .flip();
    }

    /** The open pipes. Its methods exclude each other, so that nothing is closed under the receiver. */
    private final class Feed implements Closeable {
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

        Feed() throws IOException {
            try {
                stage = keep(Descriptor.openPipe(pipes.stage()));
                stdin = keep(Descriptor.openPipe(pipes.stdin()));
                log = keep(FileChannel.open(record, StandardOpenOption.WRITE));
                ByteBuffer saved = ByteBuffer.wrap(Files.readAllBytes(record));
                found = Phase.values()[saved.get()];
                staged = waitingIn(stage);
                position = saved.getLong() + (found == Phase.STAGING ? staged : 0);
                ended = found == Phase.ENDED;
                if (found == Phase.STAGING) {
                    save(Phase.STAGED);
                } else if (found == Phase.MOVING) {
                    spoil();
                }
            } catch (IOException e) {
                close();
                throw e;
            } catch (BufferUnderflowException e) {
                close();
                throw new IOException(record + " is damaged", e);
            }
        }

        void serve(NodeStream stream, Descriptor end, IORunnable check) throws IOException {
            CompletableFuture<Boolean> sent = new CompletableFuture<>();
            if (ended) {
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

        synchronized boolean isRead() throws IOException {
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
            ended = true;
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
    }
}
