package dev.heddle.server.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Durations;
import dev.heddle.api.LogBatch;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.server.space.BlobOwners;
import dev.heddle.server.space.DiskBudget;
import dev.heddle.server.space.InodeCounter;
import dev.heddle.server.space.Quota;
import dev.heddle.server.space.QuotaContents;
import dev.heddle.store.blob.BlobStore;
import dev.heddle.store.blob.BlobStore.Blob;
import dev.heddle.store.history.HistoryReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The retention rules for collected logs: who owns each, when it is deleted, and whether it may be gone. */
public final class LogRetention implements QuotaContents {
    private static final Logger LOG = LoggerFactory.getLogger(LogRetention.class);

    /** Parts arrive before the batch that names them, and must not go before it. */
    private static final Duration PARTS_GRACE = Duration.ofHours(1);

    /** A part this new is not evicted for its own user's next write, since its batch may not have arrived yet. */
    private static final Duration PARTS_MIN_AGE = Duration.ofMinutes(1);

    private final BlobStore blobs;
    private final HistoryReader history;
    private final Duration retention;
    private final InstantSource clock;
    private final Quota quota;

    public LogRetention(
            BlobStore blobs, HistoryReader history, LogSettings settings, DiskBudget disk, InstantSource clock) {
        this.blobs = blobs;
        this.history = history;
        this.retention = settings.retention();
        this.clock = clock;
        this.quota =
                new Quota("heddle.logs.max-total-size", settings.maxTotalBytes(disk), disk, DiskBudget.Part.LOGS, this);
    }

    public Quota quota() {
        return quota;
    }

    /** Deletes the logs of applications that have expired. A batch that several share goes with the last of them. */
    public void remove(List<AppId> apps) throws IOException {
        for (AppId app : apps) {
            blobs.deleteIf(LogKeys.parts(app), part -> true);
        }
        for (String folder : apps.stream().map(LogKeys::rangeFolder).distinct().toList()) {
            blobs.deleteIf(folder, batch -> {
                List<ContainerId> ends = LogKeys.ends(batch.key());
                return !ends.isEmpty()
                        && !history.inventory()
                                .hasAnyBetween(ends.get(0).app(), ends.get(1).app());
            });
        }
    }

    @Override
    public void scan(Consumer<Item> found) throws IOException {
        Instant now = clock.instant();
        Instant oldest = now.minus(retention);
        BlobOwners owners = owners();
        InodeCounter counter = new InodeCounter();
        blobs.deleteIf(LogKeys.PARTS, part -> part.time().isBefore(oldest.minus(PARTS_GRACE)), part -> {
            Protection protection =
                    part.time().isBefore(now.minus(PARTS_MIN_AGE)) ? Protection.NONE : Protection.RECENT;
            found.accept(item(
                    owners.of(LogKeys.appOfPart(part.key())), part, part.size(), counter.next(part.key()), protection));
        });
        blobs.deleteIf(LogKeys.BATCHES, batch -> batch.time().isBefore(oldest), batch -> {
            int inodes = counter.next(batch.key());
            if (isShared(batch.key(), owners)) {
                split(batch, owners)
                        .forEach((owner, own) -> found.accept(item(owner, batch, own.size(), inodes, Protection.NONE)));
            } else {
                String owner = LogKeys.owner(batch.key())
                        .orElseGet(() -> LogKeys.ends(batch.key()).stream()
                                .findFirst()
                                .map(first -> owners.of(first.app()))
                                .orElse(BlobOwners.NOBODY));
                found.accept(item(owner, batch, batch.size(), inodes, Protection.NONE));
            }
        });
    }

    @Override
    public List<Item> evict(List<Item> items) throws IOException {
        BlobOwners owners = owners();
        List<Item> gone = new ArrayList<>();
        Map<String, Instant> newestGone = new HashMap<>();
        for (Item item : items) {
            if (evict(item, owners)) {
                gone.add(item);
                newestGone.merge(item.owner(), item.blob().time(), (one, other) -> one.isAfter(other) ? one : other);
            }
        }
        newestGone.forEach(this::recordEviction);
        return gone;
    }

    BlobOwners owners() {
        return new BlobOwners(history);
    }

    /** Whether the container ended so long ago that its logs may have been deleted. */
    boolean hasExpired(Container container) throws IOException {
        Instant end = container.finishedAt();
        return end != null
                && (end.isBefore(clock.instant().minus(retention))
                        || !end.isAfter(timeIn(LogKeys.EVICTED))
                        || !end.isAfter(timeIn(
                                LogKeys.evicted(owners().of(container.id().app())))));
    }

    ProblemException expired(ContainerId id) {
        return new ProblemException(
                410,
                Problem.LOGS_EXPIRED,
                "the logs of " + id + " have expired; the server keeps logs for " + Durations.format(retention)
                        + " (heddle.logs.retention), or less when they exceed heddle.logs.max-total-size");
    }

    private boolean evict(Item item, BlobOwners owners) throws IOException {
        Blob blob = item.blob();
        if (blob.key().startsWith(LogKeys.BATCHES) && isShared(blob.key(), owners)) {
            Map<String, BatchFile.Packed> others = split(blob, owners);
            if (others.remove(item.owner()) == null) {
                return false;
            }
            for (BatchFile.Packed own : others.values()) {
                blobs.put(own.key(), own.content(), own.size());
            }
        }
        return blobs.deleteUnlessUsed(blob) || blobs.stat(blob.key()).isEmpty();
    }

    /** Whether it is a batch of 0.1.0 that may have the logs of several users. */
    private static boolean isShared(String batch, BlobOwners owners) {
        List<ContainerId> ends = LogKeys.ends(batch);
        if (LogKeys.owner(batch).isPresent() || ends.isEmpty()) {
            return false;
        }
        AppId first = ends.get(0).app();
        return IntStream.rangeClosed(first.number() + 1, ends.get(1).app().number())
                .anyMatch(
                        number -> !owners.of(new AppId(first.cluster(), number)).equals(owners.of(first)));
    }

    private Map<String, BatchFile.Packed> split(Blob batch, BlobOwners owners) throws IOException {
        Map<String, List<LogBatch.Entry>> byOwner = BatchFile.unpack(blobs, batch.key()).stream()
                .collect(Collectors.groupingBy(
                        entry -> owners.of(entry.containerId().app())));
        Map<String, BatchFile.Packed> packed = new HashMap<>();
        byOwner.forEach((owner, own) -> packed.put(owner, BatchFile.pack(LogKeys.folderOf(batch.key()), owner, own)));
        return packed;
    }

    private Item item(String owner, Blob blob, long size, int inodes, Protection protection) {
        return new Item(owner, blob, quota.counted(size, inodes), protection);
    }

    /** Records the eviction time. It only affects an error message, so a failure to write it is ignored. */
    private void recordEviction(String owner, Instant time) {
        try {
            if (time.isAfter(timeIn(LogKeys.evicted(owner)))) {
                byte[] text = time.toString().getBytes(UTF_8);
                blobs.put(LogKeys.evicted(owner), new ByteArrayInputStream(text), text.length);
            }
        } catch (IOException e) {
            LOG.debug("Cannot note that logs went for lack of room: {}", e.toString());
        }
    }

    private Instant timeIn(String key) throws IOException {
        try (InputStream time = blobs.open(key, 0).orElse(null)) {
            return time == null ? Instant.MIN : Instant.parse(new String(time.readAllBytes(), UTF_8));
        }
    }
}
