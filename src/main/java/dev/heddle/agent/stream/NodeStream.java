package dev.heddle.agent.stream;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.StreamEnd;
import dev.heddle.client.ContainerStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** The node's end of a stream, and the threads that work for it. */
final class NodeStream {
    private final ContainerStream frames;
    private final Executor threads;
    private @Nullable CompletableFuture<?> receiving;

    NodeStream(ContainerStream frames, Executor threads) {
        this.frames = frames;
        this.threads = threads;
    }

    ContainerStream frames() {
        return frames;
    }

    CompletableFuture<?> inBackground(IORunnable work) {
        return CompletableFuture.runAsync(work.asRunnable(), threads);
    }

    /** Hands the caller's frames to the receiver, on another thread. The stream is closed when that ends or fails. */
    void listen(ContainerStream.Receiver receiver) {
        receiving = inBackground(() -> frames.receive(receiver)).whenComplete((end, failure) -> frames.close());
    }

    /** Waits for {@code work}, and throws as soon as the stream is lost. */
    <T> T await(CompletableFuture<T> work) throws IOException {
        while (true) {
            checkOpen();
            try {
                return work.get(100, TimeUnit.MILLISECONDS);
            } catch (TimeoutException again) {
                // A receiver that is blocked cannot tell of the loss, but a failed ping does.
            } catch (ExecutionException e) {
                throw new IOException(SafeFiles.describe(Objects.requireNonNullElse(e.getCause(), e)), e);
            } catch (InterruptedException e) {
                throw new InterruptedIOException("the agent is stopping");
            }
        }
    }

    void checkOpen() throws IOException {
        if (!frames.isOpen()) {
            throw new IOException("the stream is lost");
        }
    }

    void run(StreamSession session) {
        try (frames) {
            frames.awaitCaller();
            frames.sendEnd(endOf(session));
            // The caller closes first. Closing with its bytes unread would reset the connection, and lose the last
            // frame.
            if (receiving == null) {
                listen((bytes, count) -> {});
            }
            Objects.requireNonNull(receiving).join();
        } catch (IOException | CompletionException closed) {
            // That is how every stream ends.
        }
    }

    private StreamEnd endOf(StreamSession session) {
        try {
            return session.serve(this);
        } catch (IOException e) {
            return new StreamEnd(null, SafeFiles.describe(e));
        }
    }
}
