package dev.heddle.server.logs;

import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.LogBatch;
import dev.heddle.api.LogPart;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.logview.LogCompression;
import dev.heddle.logview.LogView;
import dev.heddle.server.space.BlobOwners;
import dev.heddle.server.space.Quota;
import dev.heddle.store.blob.BlobStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Stores and finds the logs collected from nodes. Every call blocks, and what is stored is durable on return. */
@Component
public record LogArchive(BlobStore blobs, LogRetention retention) {
    private static final int PAGE = 1000;

    /** A user who holds more than this part of the quota cannot evict the logs of users who hold less. */
    private static final double EVICTING_SHARE = 0.25;

    private static final int MIN_BATCHES = 8;
    private static final int MAX_INFLATED_BATCH_BYTES = 64 << 20;

    private record Destination(String folder, String owner) {}

    /** Returns the containers whose user is over quota. The caller has checked that all ran on {@code node}. */
    public List<ContainerId> store(NodeId node, List<LogBatch.Entry> entries) throws IOException {
        long inflated = 0;
        for (LogBatch.Entry entry : entries) {
            for (int place = 0; place < entry.logs().size(); place++) {
                LogBatch.Log log = entry.logs().get(place);
                checkWhole(entry.containerId(), place, log);
                inflated += log.deflated() && log.data() != null ? log.keptBytes() : 0;
                if (inflated > MAX_INFLATED_BATCH_BYTES) {
                    throw ProblemException.tooLarge("the batch expands to over 64 MiB; send fewer logs at a time");
                }
            }
        }
        BlobOwners owners = retention.owners();
        Map<Destination, List<LogBatch.Entry>> places = entries.stream()
                .map(entry -> new LogBatch.Entry(
                        entry.containerId(),
                        entry.logs().stream().map(LogArchive::deflated).toList()))
                .sorted(Comparator.comparing(LogBatch.Entry::containerId))
                .collect(Collectors.groupingBy(entry -> new Destination(
                        LogKeys.folder(node, entry.containerId()),
                        owners.of(entry.containerId().app()))));
        List<ContainerId> refused = new ArrayList<>();
        for (Map.Entry<Destination, List<LogBatch.Entry>> place : places.entrySet()) {
            store(place.getKey(), place.getValue(), refused);
        }
        return refused;
    }

    /** Splits a batch that would take much of a small quota, since a batch can only be evicted whole. */
    private void store(Destination place, List<LogBatch.Entry> entries, List<ContainerId> refused) throws IOException {
        BatchFile.Packed batch = BatchFile.pack(place.folder(), place.owner(), entries);
        if (entries.size() > 1 && batch.size() > retention.quota().limitBytes() / MIN_BATCHES) {
            store(place, entries.subList(0, entries.size() / 2), refused);
            store(place, entries.subList(entries.size() / 2, entries.size()), refused);
        } else if (!put(place.owner(), batch.key(), batch.content(), batch.size())) {
            entries.forEach(entry -> refused.add(entry.containerId()));
        }
    }

    /** Returns false if its user is over quota. */
    public boolean store(LogPart part) throws IOException {
        byte[] bytes = LogBatch.decode(part.data());
        if (bytes.length > LogPart.BYTES) {
            throw ProblemException.invalid(
                    "data has " + bytes.length + " bytes; a part has " + LogPart.BYTES + " at most");
        }
        Integer inflatedSize = part.inflatedSize();
        int size = inflatedSize == null ? bytes.length : inflate("data", bytes, inflatedSize).length;
        Optional<byte[]> deflated = inflatedSize == null ? LogCompression.deflate(bytes) : Optional.of(bytes);
        if (part.running()) {
            return storeRunning(
                    part,
                    size,
                    deflated.filter(packed -> packed.length != size)
                            .orElseGet(() -> inflatedSize == null ? bytes : inflate("data", bytes, size)));
        }
        byte[] stored = deflated.orElse(bytes);
        return put(
                retention.owners().of(part.containerId().app()),
                deflated.isPresent()
                        ? LogKeys.deflatedPart(part.containerId(), part.log(), part.number(), size)
                        : LogKeys.part(part.containerId(), part.log(), part.number()),
                new ByteArrayInputStream(stored),
                stored.length);
    }

    private boolean storeRunning(LogPart part, int size, byte[] stored) throws IOException {
        if (size > LogPart.RUNNING_BYTES || part.log() >= LogView.STANDARD.size()) {
            throw ProblemException.invalid("a part of a running container has the log 0 or 1, and "
                    + LogPart.RUNNING_BYTES + " bytes at most");
        }
        ContainerId id = part.containerId();
        String owner = retention.owners().of(id.app());
        String folder = LogKeys.running(id, part.log());
        String oldestKept =
                LogKeys.runningPiece(id, part.log(), Math.max(0, part.number() - RunningCopy.KEPT_PIECES + 1));
        if (part.number() >= RunningCopy.KEPT_PIECES) {
            // More than one goes with each new piece, to make up for those that the node has skipped.
            for (BlobStore.Blob old : blobs.list(folder, null, 4)) {
                if (old.key().compareTo(oldestKept) < 0 && blobs.delete(old.key())) {
                    retention.quota().release(owner, old.size());
                }
            }
        }
        byte[] blob = RunningCopy.pack(size, stored);
        return put(
                owner,
                LogKeys.runningPiece(id, part.log(), part.number()),
                new ByteArrayInputStream(blob),
                blob.length);
    }

    /** What was copied of this log while its container ran, which is all there is if its node has been lost. */
    public Optional<LogView> findRunningCopy(ContainerId id, String name) throws IOException {
        int place = LogView.STANDARD.indexOf(name);
        if (place < 0) {
            return Optional.empty();
        }
        Optional<LogView> copy = RunningCopy.open(blobs, id, place);
        return copy.isEmpty() && hasRunningCopy(id) ? Optional.of(LogView.empty()) : copy;
    }

    public boolean hasRunningCopy(ContainerId id) throws IOException {
        return !blobs.list(LogKeys.running(id), null, 1).isEmpty();
    }

    public Optional<CollectedLogs> find(Container container) throws IOException {
        return find(container.nodeId(), container.id());
    }

    Optional<CollectedLogs> find(NodeId node, ContainerId id) throws IOException {
        String folder = LogKeys.folder(node, id);
        String after = null;
        while (true) {
            List<BlobStore.Blob> page = blobs.list(folder, after, PAGE);
            for (BlobStore.Blob blob : page) {
                Optional<CollectedLogs> found =
                        LogKeys.mayHold(blob.key(), id) ? BatchFile.find(blobs, blob.key(), id) : Optional.empty();
                if (found.isPresent()) {
                    return found;
                }
            }
            if (page.size() < PAGE) {
                return Optional.empty();
            }
            after = page.get(PAGE - 1).key();
        }
    }

    /** Whether the container ended so long ago that a sweep may have taken its logs. */
    public boolean hasExpired(Container container) throws IOException {
        return retention.hasExpired(container);
    }

    public ProblemException expired(ContainerId id) {
        return retention.expired(id);
    }

    /** Returns false if the user is over quota, so that the node's other logs still go in. A full disk throws. */
    private boolean put(String owner, String key, InputStream content, int size) throws IOException {
        Quota quota = retention.quota();
        try (Quota.Claim claim = quota.claim(owner, key, size, EVICTING_SHARE)) {
            Optional<BlobStore.Blob> sentBefore = blobs.stat(key);
            blobs.put(key, claim.meter(content), size);
            claim.keep();
            sentBefore.ifPresent(replaced -> quota.release(owner, replaced.size()));
            return true;
        } catch (ProblemException e) {
            if (e.status() != 507 || quota.isShortOfDisk()) {
                throw e;
            }
            return false;
        }
    }

    /** Compresses a log that its agent has not. */
    private static LogBatch.Log deflated(LogBatch.Log log) {
        return Optional.ofNullable(log.deflated() ? null : log.data())
                .flatMap(data -> LogCompression.deflate(LogBatch.decode(data)))
                .map(bytes -> new LogBatch.Log(
                        log.name(), log.size(), log.gap(), Base64.getEncoder().encodeToString(bytes), true))
                .orElse(log);
    }

    private static byte[] inflate(String what, byte[] deflated, long size) {
        try {
            return LogCompression.inflate(deflated, size);
        } catch (IOException e) {
            throw ProblemException.invalid("cannot unpack " + what + ": " + e.getMessage());
        }
    }

    /** Checks that all of the log has arrived, since the node deletes its copy when the server confirms. */
    private void checkWhole(ContainerId id, int place, LogBatch.Log log) throws IOException {
        String what = log.name() + " of " + id;
        if (log.data() != null) {
            byte[] data = LogBatch.decode(log.data());
            int length = (log.deflated() ? inflate("data of " + what, data, log.keptBytes()) : data).length;
            if (length != log.keptBytes()) {
                throw ProblemException.invalid(
                        "data of " + what + " has " + length + " bytes, but its size and gap make " + log.keptBytes());
            }
            return;
        }
        for (long number = 0; number * LogPart.BYTES < log.keptBytes(); number++) {
            long wanted = Math.min(LogPart.BYTES, log.keptBytes() - number * LogPart.BYTES);
            if (blobs.stat(LogKeys.deflatedPart(id, place, number, wanted)).isEmpty()
                    && blobs.stat(LogKeys.part(id, place, number))
                                    .map(BlobStore.Blob::size)
                                    .orElse(0L)
                            != wanted) {
                throw ProblemException.conflict("part " + number + " of " + what + " is missing or not " + wanted
                        + " bytes long; send it first");
            }
        }
    }
}
