package dev.heddle.server.streams;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ProblemException;
import dev.heddle.server.auth.Reauthentication;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;

/** One stream: it waits for its two ends, and then copies each one's bytes to the other, on a thread for each. */
final class RelayedStream {
    private static final Logger LOG = LoggerFactory.getLogger(RelayedStream.class);
    private static final long CONNECT_SECONDS = 30;
    private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Each end has an id of its own, so that neither can take the other's place. */
    final End callers = new End();

    final End nodes = new End();
    final String user;
    final ContainerId container;

    private final CompletableFuture<Boolean> connected = new CompletableFuture<>();
    private final CompletableFuture<?> over;

    static final class End {
        final String id = UUID.randomUUID().toString();
        private final CompletableFuture<UpgradedSocket> socket = new CompletableFuture<>();
        private volatile Reauthentication token = () -> {};

        void connect(UpgradedSocket upgraded, Reauthentication itsToken) {
            token = itsToken;
            var unused = upgraded.ready().thenAccept(socket::complete);
        }
    }

    RelayedStream(String user, ContainerId container, Executor threads) {
        this.user = user;
        this.container = container;
        var unused = callers.socket.runAfterBoth(nodes.socket, () -> connected.complete(true));
        over = connected
                .orTimeout(CONNECT_SECONDS, TimeUnit.SECONDS)
                .thenCompose(both -> CompletableFuture.allOf(
                        CompletableFuture.runAsync(() -> copy(callers, nodes), threads),
                        CompletableFuture.runAsync(() -> copy(nodes, callers), threads)))
                .whenComplete((done, failure) -> eachSocket(UpgradedSocket::close));
    }

    /** The action runs once the stream holds no thread, however it ended. */
    void whenOver(Runnable action) {
        var unused = over.whenComplete((done, failure) -> action.run());
    }

    void abort() {
        connected.cancel(false);
        eachSocket(UpgradedSocket::shutDown);
    }

    /** Also for an end that connects later. */
    private void eachSocket(Consumer<UpgradedSocket> action) {
        for (End end : List.of(callers, nodes)) {
            var unused = end.socket.thenAccept(action);
        }
    }

    /** A server that is briefly too busy to check is no reason to end someone's shell. */
    private void checkToken() {
        try {
            callers.token.check();
        } catch (ProblemException refused) {
            if (refused.status() < HttpStatus.TOO_MANY_REQUESTS.value()) {
                throw refused;
            }
        }
    }

    private void copy(End from, End to) {
        UpgradedSocket source = from.socket.join();
        UpgradedSocket target = to.socket.join();
        byte[] buffer = new byte[UpgradedSocket.BUFFER_BYTES];
        long checkedNanos = System.nanoTime();
        try {
            for (int count = source.read(buffer); count >= 0; count = source.read(buffer)) {
                if (System.nanoTime() - checkedNanos > RECHECK_NANOS) {
                    checkToken();
                    checkedNanos = System.nanoTime();
                }
                target.write(buffer, count);
            }
        } catch (IOException | ProblemException e) {
            LOG.debug("A stream to {} has ended: {}", container, e.toString());
        } finally {
            abort();
        }
    }
}
