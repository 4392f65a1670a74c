package dev.heddle.server.logs;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Durations;
import dev.heddle.api.LogBatch;
import dev.heddle.api.LogPart;
import dev.heddle.api.NodeId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.store.BlobStore;
import dev.heddle.store.BlobSweep;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The collected logs. Every call blocks, and what is stored is durable on return. */
public final class LogArchive {

    private static final int PAGE = 1000;

    /** Parts arrive before the batch that names them, and must not go before it. */
    private static final Duration PARTS_GRACE = Duration.ofHours(1);

    private final BlobStore blobs;
    private final Duration retention;
    private final long maxBytes;
    private final InstantSource clock;

    public LogArchive(BlobStore blobs, Duration retention, long maxBytes, InstantSource clock) {
        this.blobs = blobs;
        this.retention = retention;
        this.maxBytes = maxBytes;
        this.clock = clock;
    }

    /** The caller has checked that these containers ran on {@code node}. */
    public void store(NodeId node, List<LogBatch.Entry> entries) throws IOException {
        for (LogBatch.Entry entry : entries) {
            for (int place = 0; place < entry.logs().size(); place++) {
                checkWhole(entry.containerId(), place, entry.logs().get(place));
            }
        }
        Map<String, List<LogBatch.Entry>> shelves = entries.stream()
                .sorted(Comparator.comparing(LogBatch.Entry::containerId))
                .collect(Collectors.groupingBy(entry -> LogKeys.shelf(node, entry.containerId())));
        for (Map.Entry<String, List<LogBatch.Entry>> shelf : shelves.entrySet()) {
            BatchFile.write(blobs, shelf.getKey(), shelf.getValue());
        }
    }

    public void store(LogPart part) throws IOException {
        byte[] bytes = LogBatch.decode(part.data());
        if (bytes.length > LogPart.BYTES) {
            throw ProblemException.invalid(
                    "data has " + bytes.length + " bytes; a part has " + LogPart.BYTES + " at most");
        }
        blobs.put(
                LogKeys.part(part.containerId(), part.log(), part.number()),
                new ByteArrayInputStream(bytes),
                LogPart.BYTES);
    }

    public Optional<CollectedLogs> find(Container container) throws IOException {
        return find(container.nodeId(), container.id());
    }

    Optional<CollectedLogs> find(NodeId node, ContainerId id) throws IOException {
        String shelf = LogKeys.shelf(node, id);
        for (List<BlobStore.Blob> page = blobs.list(shelf, null, PAGE);
                ;
                page = blobs.list(shelf, lastKey(page), PAGE)) {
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
        }
    }

    /** Whether the container ended so long ago that a sweep may have taken its logs. */
    public boolean hasExpired(Container container) throws IOException {
        Instant end = container.finishedAt();
        return end != null && (end.isBefore(clock.instant().minus(retention)) || !end.isAfter(crowdedOut()));
    }

    public ProblemException expired(ContainerId id) {
        return new ProblemException(
                410,
                Problem.LOGS_EXPIRED,
                "the logs of " + id + " have expired; the server keeps logs for " + Durations.format(retention)
                        + " (heddle.logs.retention), or less when they exceed heddle.logs.max-total-size");
    }

    /** Deletes what has been kept long enough, and then the oldest until the rest fits. */
    public void sweep() throws IOException {
        Instant oldest = clock.instant().minus(retention);
        BlobSweep all = new BlobSweep(blobs, LogKeys.BATCHES, LogKeys.PARTS);
        long bytes = all.delete(blob ->
                blob.time().isBefore(blob.key().startsWith(LogKeys.PARTS) ? oldest.minus(PARTS_GRACE) : oldest));
        Optional<Instant> newestGone = all.free(bytes - maxBytes, blob -> true);
        if (newestGone.isPresent()) {
            byte[] time = newestGone.get().toString().getBytes(StandardCharsets.UTF_8);
            blobs.put(LogKeys.CROWDED_OUT, new ByteArrayInputStream(time), time.length);
        }
    }

    /**
     * Deletes the logs of applications that have expired. A batch that several share goes with the last of them.
     *
     * @param anyKept whether an application from the first to the second is still kept
     */
    public void remove(List<AppId> apps, BiPredicate<AppId, AppId> anyKept) throws IOException {
        new BlobSweep(blobs, apps.stream().map(LogKeys::parts).toArray(String[]::new)).delete(part -> true);
        new BlobSweep(blobs, apps.stream().map(LogKeys::shelves).distinct().toArray(String[]::new)).delete(batch -> {
            List<ContainerId> ends = LogKeys.ends(batch.key());
            return !ends.isEmpty()
                    && !anyKept.test(ends.get(0).app(), ends.get(1).app());
        });
    }

    private Instant crowdedOut() throws IOException {
        try (InputStream time = blobs.open(LogKeys.CROWDED_OUT, 0).orElse(null)) {
            return time == null ? Instant.MIN : Instant.parse(new String(time.readAllBytes(), StandardCharsets.UTF_8));
        }
    }

    /** The node removes its copy on the strength of the answer, so nothing may be missing. */
    private void checkWhole(ContainerId id, int place, LogBatch.Log log) throws IOException {
        String what = log.name() + " of " + id;
        if (log.data() != null) {
            int length = LogBatch.decode(log.data()).length;
            if (length != log.keptBytes()) {
                throw ProblemException.invalid(
                        "data of " + what + " has " + length + " bytes, but its size and gap make " + log.keptBytes());
            }
            return;
        }
        for (long number = 0; number * LogPart.BYTES < log.keptBytes(); number++) {
            long wanted = Math.min(LogPart.BYTES, log.keptBytes() - number * LogPart.BYTES);
            if (blobs.stat(LogKeys.part(id, place, number))
                            .map(BlobStore.Blob::size)
                            .orElse(0L)
                    != wanted) {
                throw ProblemException.conflict("part " + number + " of " + what + " is missing or not " + wanted
                        + " bytes long; send it first");
            }
        }
    }

    private static @Nullable String lastKey(List<BlobStore.Blob> page) {
        return page.isEmpty() ? null : page.get(page.size() - 1).key();
    }
}
