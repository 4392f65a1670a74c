package dev.heddle.agent.logs;

import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.relay.Throttle;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.LogLease;
import dev.heddle.logview.LogView;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * The readers that are attached to containers' {@code stdout} and {@code stderr}, and how far each has read. The cap
 * keeps what they have not read, and a writer waits once it is a quarter of the cap ahead. Thread-safe.
 */
public final class LogLeases implements Throttle {
    private static final class Reader {
        final Map<LeaseFiles.Log, Position> positions = new HashMap<>();
        boolean allLogs;
        long ttlMs;
        long expiryMs = Long.MIN_VALUE;

        /** It is remembered for a while, so that a read that was under way does not attach it again. */
        boolean detached;
    }

    private static final class Position {
        long offset;
        private long firstSize = -1;

        /** What the log held when the reader came does not count against the writer. */
        void noteSize(long size) {
            firstSize = firstSize < 0 ? size : firstSize;
        }

        long lead(long size) {
            noteSize(size);
            return size - Math.max(offset, firstSize);
        }
    }

    private final LeaseFiles files;
    private final long maxBytes;
    private final LongSupplier clockMs;
    private final Map<AppId, Map<String, Reader>> byApp = new ConcurrentHashMap<>();

    /**
     * Takes over the leases of the last agent, each from the start of its logs and for its whole time again.
     *
     * @param maxBytes the cap
     * @param extension is added to that time
     */
    public LogLeases(AgentDataDir dataDir, long maxBytes, Duration extension, LongSupplier clockMs) throws IOException {
        this.files = new LeaseFiles(dataDir.stateFile("log-leases"));
        this.maxBytes = maxBytes;
        this.clockMs = clockMs;
        for (LeaseFiles.Entry stored : files.load()) {
            Reader reader = new Reader();
            reader.allLogs = stored.lease().allLogs();
            reader.ttlMs = stored.lease().ttlMs();
            reader.expiryMs = clockMs.getAsLong() + reader.ttlMs + extension.toMillis();
            stored.logs().forEach(log -> reader.positions.put(log, new Position()));
            readersOf(stored.lease().appId()).put(stored.lease().reader(), reader);
        }
    }

    /** Follows what the server says of a reader. */
    public synchronized void update(LogLease lease) {
        Reader reader = renew(lease.appId(), lease.reader(), lease.ttlMs() > 0 ? lease.ttlMs() : LogLease.TTL_MS);
        if (!reader.detached && (lease.ttlMs() <= 0 || (lease.allLogs() && !reader.allLogs))) {
            reader.allLogs = lease.allLogs();
            reader.detached = lease.ttlMs() <= 0;
            save(lease.appId());
        }
    }

    /** Notes that a reader has all of a log before {@code offset}, and wants the rest. */
    public synchronized void noteRead(String readerId, ContainerId id, String name, long offset) {
        Map<String, Reader> known = byApp.getOrDefault(id.app(), Map.of());
        boolean full = !known.containsKey(readerId)
                && known.values().stream().filter(this::isAttached).count() >= LogLease.MAX_READERS;
        if (full || !LogView.STANDARD.contains(name)) {
            return;
        }
        Reader reader = renew(id.app(), readerId, LogLease.TTL_MS);
        int before = reader.positions.size();
        Position position = reader.positions.computeIfAbsent(new LeaseFiles.Log(id, name), log -> new Position());
        position.offset = Math.max(position.offset, offset);
        if (reader.positions.size() > before && !reader.allLogs) {
            save(id.app());
        }
    }

    @Override
    public long room(ContainerId id, String name, long size) {
        if (!hasReaders(id.app())) {
            return Long.MAX_VALUE;
        }
        long room = Long.MAX_VALUE;
        synchronized (this) {
            for (Position position : positionsIn(id, name)) {
                room = Math.min(room, maxBytes / 4 - position.lead(size));
            }
        }
        return room;
    }

    /** The position from which nothing may be dropped; {@link Long#MAX_VALUE} if there is none. */
    synchronized long unreadFrom(ContainerId id, String name, long size) {
        return positionsIn(id, name).stream()
                .filter(position -> position.lead(size) <= longestLead())
                .mapToLong(position -> position.offset)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Notes where a log stands when its container starts or is adopted, since the writer may bypass the pipe. */
    synchronized void noteSize(ContainerId id, String name, long size) {
        positionsIn(id, name).forEach(position -> position.noteSize(size));
    }

    boolean hasReaders(AppId app) {
        return byApp.containsKey(app);
    }

    /** The container's gaps are final. */
    synchronized void forget(ContainerId id) {
        for (Reader reader : byApp.getOrDefault(id.app(), Map.of()).values()) {
            LogView.STANDARD.forEach(name -> reader.positions.remove(new LeaseFiles.Log(id, name)));
        }
    }

    /** Forgets the leases that have lapsed, and the positions in logs that no longer grow. */
    synchronized void sweep(Predicate<ContainerId> running) {
        byApp.forEach((app, readers) -> {
            if (readers.values().removeIf(reader -> reader.expiryMs <= clockMs.getAsLong())) {
                save(app);
            }
            readers.values()
                    .forEach(reader -> reader.positions.keySet().removeIf(log -> !running.test(log.container())));
        });
        byApp.values().removeIf(Map::isEmpty);
    }

    /** A command that writes to its log file itself cannot be made to wait. This far ahead, it has lost its reader. */
    private long longestLead() {
        return maxBytes / 4 + maxBytes;
    }

    private Reader renew(AppId app, String id, long ttlMs) {
        Reader reader = readersOf(app).computeIfAbsent(id, unused -> new Reader());
        reader.ttlMs = Math.max(reader.ttlMs, ttlMs);
        reader.expiryMs = Math.max(reader.expiryMs, clockMs.getAsLong() + ttlMs);
        return reader;
    }

    private Map<String, Reader> readersOf(AppId app) {
        return byApp.computeIfAbsent(app, unused -> new HashMap<>());
    }

    private boolean isAttached(Reader reader) {
        return !reader.detached && reader.expiryMs > clockMs.getAsLong();
    }

    private List<Position> positionsIn(ContainerId id, String name) {
        LeaseFiles.Log log = new LeaseFiles.Log(id, name);
        List<Position> found = new ArrayList<>();
        for (Reader reader : byApp.getOrDefault(id.app(), Map.of()).values()) {
            boolean reads = reader.allLogs ? LogView.STANDARD.contains(name) : reader.positions.containsKey(log);
            if (reads && isAttached(reader)) {
                found.add(reader.positions.computeIfAbsent(log, unused -> new Position()));
            }
        }
        return found;
    }

    private void save(AppId app) {
        List<LeaseFiles.Entry> entries = new ArrayList<>();
        readersOf(app).forEach((id, reader) -> {
            if (isAttached(reader)) {
                entries.add(new LeaseFiles.Entry(
                        new LogLease(app, id, reader.allLogs, reader.ttlMs),
                        reader.allLogs ? List.of() : List.copyOf(reader.positions.keySet())));
            }
        });
        files.save(app, entries);
    }
}
