package dev.heddle.agent.stream;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.posix.Descriptor;
import dev.heddle.agent.posix.Libc;
import dev.heddle.agent.posix.Poller;
import dev.heddle.agent.process.ProcessInput;
import dev.heddle.api.StreamEnd;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a container's standard input from one stream after another, and watches over it between them.
 *
 * <p>Without a sender, the input must not end, and only a command that needs more of it should be stopped. Nothing tells
 * that a process waits to read, so the empty pipe is given one byte, the probe. A command that takes it is starved.
 */
final class InputPipe implements AutoCloseable {
    /** For how long a sender is waited for. It outlasts a restart of the server. */
    static final Duration PATIENCE = Duration.ofMinutes(20);

    private final ContainerDirs dirs;
    private final ProcessInput.FromPipe pipes;
    private final AtomicReference<@Nullable NodeStream> latest = new AtomicReference<>();
    private final ReentrantLock feeding = new ReentrantLock();
    private volatile boolean ended;
    private volatile long leftNanos = System.nanoTime();

    // Guarded by this.
    /** The command's pipe, while it has the probe or has had it taken. */
    private @Nullable Descriptor probed;

    private boolean spoiled;
    private boolean over;

    private InputPipe(ContainerDirs dirs) {
        pipes = new ProcessInput.FromPipe(dirs.control());
        this.dirs = dirs;
    }

    static InputPipe create(ContainerDirs dirs, Account account) throws IOException {
        InputFeed.createRecord(dirs);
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
        if (!InputFeed.hasRecord(dirs)) {
            return Optional.empty();
        }
        InputPipe input = new InputPipe(dirs);
        try {
            input.recover();
        } catch (IOException e) {
            // The next stream meets the same, and reports it.
        }
        return Optional.of(input);
    }

    private synchronized void recover() throws IOException {
        try (InputFeed feed = openFeed()) {
            // The pipes of a command that has ended have lost their bytes, and so tell nothing.
            Descriptor.openToWrite(pipes.end()).close();
            probed = feed.found() == InputFeed.Phase.PROBED ? Descriptor.openPipe(pipes.stdin()) : null;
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
                InputFeed feed = openFeed()) {
            takeProbeBack(feed);
            feed.serve(stream, end, check);
            ended = true;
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
            try (InputFeed feed = openFeed()) {
                if (!ended && feed.putProbe()) {
                    probed = Descriptor.openPipe(pipes.stdin());
                }
            }
        }
    }

    /** Whether the command can no longer get the input that was meant for it, and must not succeed. */
    synchronized boolean isStarved() {
        return spoiled || (probed != null && !Poller.hasBytes(probed));
    }

    private synchronized void takeProbeBack(InputFeed feed) throws IOException {
        if (probed != null) {
            spoiled = spoiled || !feed.takeProbeBack();
            probed.close();
            probed = null;
        }
        if (spoiled) {
            throw new IOException("the command has gone on without a part of its input");
        }
    }

    private synchronized InputFeed openFeed() throws IOException {
        InputFeed feed = new InputFeed(dirs);
        ended = feed.found() == InputFeed.Phase.ENDED;
        spoiled |= feed.found() == InputFeed.Phase.MOVING;
        return feed;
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
}
