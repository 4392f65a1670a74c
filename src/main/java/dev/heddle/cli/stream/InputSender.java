package dev.heddle.cli.stream;

import dev.heddle.api.Application;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.watch.AppProgress;
import dev.heddle.client.Connection;
import dev.heddle.client.ContainerStream;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;

/** Sends the caller's input to each try of a task, from its start, and resumes it when a connection is lost. */
record InputSender(Connection connection, Terminal terminal, Supplier<InputSource> sources) implements Attachment {
    private static final long RETRY_MS = 200;

    /** An idle pipe gets no stream, of which a node has few. A call this often tells the node that the sender lives. */
    private static final Duration CALL_EVERY = Duration.ofMinutes(5);

    @Override
    public void attend(Application app, AppProgress progress, Consumer<String> kill) {
        Background.start("send-input", () -> {
            try {
                send(new TaskTries(connection, terminal, app.id()), sources.get());
            } catch (RuntimeException e) {
                terminal.note(e.getMessage() + "; the job is killed, since it would lack a part of its input");
                kill.accept("its input could not be passed on");
            }
        });
    }

    private static void send(TaskTries tries, InputSource source) {
        for (long calledNanos = System.nanoTime(); !source.hasBegun(); ) {
            source.read(0, new byte[1]);
            if (System.nanoTime() - calledNanos > CALL_EVERY.toNanos()) {
                IOUtils.closeQuietly(tries.open((client, id) -> client.streams().openStdin(id), client -> {}));
                calledNanos = System.nanoTime();
            }
        }
        while (true) {
            try (ContainerStream stream =
                    tries.open((client, id) -> client.streams().openStdin(id), client -> {})) {
                if (stream == null) {
                    return;
                }
                if (feed(stream, source)) {
                    tries.finish();
                } else {
                    Background.pause(RETRY_MS);
                }
            }
        }
    }

    /** Returns whether the task has been given all of the input, and its end. */
    private static boolean feed(ContainerStream stream, InputSource source) {
        CompletableFuture<Long> start = new CompletableFuture<>();
        CompletableFuture<Boolean> whole = new CompletableFuture<>();
        Background.start("input-progress", () -> {
            try (stream) {
                whole.complete(stream.receive(new ContainerStream.Receiver() {
                                    @Override
                                    public void data(byte[] bytes, int count) {}

                                    @Override
                                    public void progress(long received, boolean reading) {
                                        source.progress(received, reading);
                                        start.complete(received);
                                    }
                                })
                                .error()
                        == null);
            } catch (IOException lost) {
                // The next stream says what has arrived.
            } finally {
                whole.complete(false);
                start.complete(0L);
            }
        });
        byte[] buffer = new byte[ContainerStream.MAX_FRAME_BYTES];
        try {
            for (long position = start.join(); !whole.isDone(); ) {
                int count = source.read(position, buffer);
                if (count < 0) {
                    stream.endData();
                    break;
                }
                stream.send(buffer, 0, count);
                position += count;
            }
        } catch (IOException lost) {
            stream.close();
        }
        return whole.join();
    }
}
