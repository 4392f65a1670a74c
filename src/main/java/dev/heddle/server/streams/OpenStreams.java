package dev.heddle.server.streams;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ProblemException;
import dev.heddle.server.auth.AuthSettings;
import dev.heddle.server.limits.LimitSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.stereotype.Component;

/** The server's streams, and their threads. A stream counts from its request until both its connections are closed. */
@Component
final class OpenStreams implements AutoCloseable {
    static final int MAX_STREAMS = 1024;

    /** The last quarter is kept for users who have fewer than this. */
    private static final int ALWAYS_ALLOWED = 4;

    private final int maxPerUser;
    private final Set<RelayedStream> streams = new HashSet<>();
    private final Map<String, RelayedStream> unconnected = new HashMap<>();
    private final ThreadPoolTaskExecutor threads = new ThreadPoolTaskExecutor();

    OpenStreams(LimitSettings limits, AuthSettings auth) {
        maxPerUser = limits.perCaller(auth.enabled()) ? limits.userStreams() : MAX_STREAMS;
        threads.setThreadNamePrefix("heddle-streams-");
        threads.setDaemon(true);
        threads.setCorePoolSize(0);
        threads.setQueueCapacity(0);
        threads.initialize();
    }

    /** Unbounded, so use it only on behalf of a stream. */
    Executor threads() {
        return threads;
    }

    synchronized RelayedStream add(String user, ContainerId container) {
        long own = streams.stream().filter(other -> other.user.equals(user)).count();
        if (own >= maxPerUser) {
            throw ProblemException.tooMany(user + " has " + own
                    + " streams open (heddle.limits.user-streams); try again when some have ended");
        }
        if (streams.size() >= (own < ALWAYS_ALLOWED ? MAX_STREAMS : MAX_STREAMS - MAX_STREAMS / 4)) {
            throw ProblemException.tooMany("the server is short of room for streams; try again when some have ended");
        }
        RelayedStream stream = new RelayedStream(user, container, threads);
        streams.add(stream);
        unconnected.put(stream.callers.id, stream);
        unconnected.put(stream.nodes.id, stream);
        stream.whenOver(() -> remove(stream));
        return stream;
    }

    /** Gives each end out once. {@code which} picks the end that the caller may have, or null. */
    synchronized RelayedStream.End claim(String id, Function<RelayedStream, RelayedStream.@Nullable End> which) {
        RelayedStream stream = unconnected.get(id);
        RelayedStream.End end = stream == null ? null : which.apply(stream);
        if (end == null || !end.id.equals(id)) {
            throw ProblemException.notFound("no stream of that id waits for this caller; ask for a new one");
        }
        unconnected.remove(id);
        return end;
    }

    private synchronized void remove(RelayedStream stream) {
        streams.remove(stream);
        unconnected.remove(stream.callers.id);
        unconnected.remove(stream.nodes.id);
    }

    @Override
    public synchronized void close() {
        List.copyOf(streams).forEach(RelayedStream::abort);
        threads.shutdown();
    }
}
