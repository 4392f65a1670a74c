package dev.heddle.server.files;

import dev.heddle.api.AppId;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.ProblemException;
import dev.heddle.server.space.BlobOwners;
import dev.heddle.server.space.DiskBudget;
import dev.heddle.server.space.InodeCounter;
import dev.heddle.server.space.Quota;
import dev.heddle.server.space.QuotaContents;
import dev.heddle.store.blob.BlobStore;
import dev.heddle.store.blob.BlobStore.Blob;
import dev.heddle.store.history.HistoryReader;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOConsumer;
import org.springframework.util.function.SingletonSupplier;

/**
 * The retention rules for uploads, outputs and checkpoints: who owns each, and which may be deleted. Files that an
 * application has or builds on are never deleted while it is live or has only just ended, nor those that a schedule needs.
 */
public final class FileRetention implements QuotaContents {
    /** New files are kept this long: an upload precedes its submission, and outputs have yet to be fetched. */
    private static final Duration MIN_AGE = Duration.ofMinutes(10);

    /** A scan keeps each upload's owner in memory. To bound that, each counts as at least limit / MAX_UPLOADS. */
    private static final int MAX_UPLOADS = 200_000;

    /** For this long after a job ends, the history keeps those that it builds on, so that its results can be fetched. */
    private static final Duration SOURCES_KEPT = Duration.ofDays(1);

    private record LastUse(String owner, long usedAtMs) {}

    private final BlobStore blobs;
    private final HistoryReader history;
    private final Duration retention;
    private final InstantSource clock;
    private final UploadsInUse inUse;
    private final Quota quota;
    private final OutputsInUse outputsInUse;

    /** Held while history is hidden, so that a submission either keeps an application or finds it gone. */
    private final Object purging = new Object();

    public FileRetention(
            BlobStore blobs, HistoryReader history, FileSettings settings, DiskBudget disk, InstantSource clock) {
        this.blobs = blobs;
        this.history = history;
        this.retention = settings.retention();
        this.clock = clock;
        this.inUse = new UploadsInUse(blobs, history, clock);
        this.outputsInUse = new OutputsInUse(history, clock);
        this.quota = new Quota(
                "heddle.files.max-total-size", settings.maxTotalBytes(disk), disk, DiskBudget.Part.FILES, this);
    }

    public Quota quota() {
        return quota;
    }

    /** Passes on those of the ended applications that no other job needs, to be deleted from the history. */
    public void withUnneeded(List<AppId> ended, Consumer<List<AppId>> delete) {
        synchronized (purging) {
            Duration kept = Collections.min(List.of(retention, SOURCES_KEPT));
            Set<AppId> needed = outputsInUse.sourcesOfSchedules();
            needed.addAll(
                    outputsInUse.sourcesOf(liveOrEndedSince(clock.instant().minus(kept))));
            delete.accept(ended.stream()
                    .filter(app -> !needed.contains(app) && !outputsInUse.isJustNamed(app))
                    .toList());
        }
    }

    /** Keeps what is left of these applications' outputs until a submission that builds on them is stored. */
    void inSubmission(Set<AppId> sources) {
        synchronized (purging) {
            outputsInUse.inSubmission(sources);
        }
    }

    /** Deletes the outputs and checkpoints of these applications. Uploads stay, since applications share them. */
    public void remove(List<AppId> apps) throws IOException {
        for (AppId app : apps) {
            blobs.deleteIf(OutputReceipts.PREFIX + app + "/", receipt -> true);
            blobs.delete(OutputReceipts.summaryOf(app));
            blobs.deleteIf(OutputStore.PREFIX + app + "/", bundle -> true);
            blobs.deleteIf(OutputStore.CHECKPOINTS + app + "/", bundle -> true);
            outputsInUse.forget(app);
        }
    }

    @Override
    public void scan(Consumer<Item> found) throws IOException {
        Instant now = clock.instant();
        scanUploads(now, found);
        scanOutputs(now, found);
        if (quota.inodeBytes() > 0) {
            scanReceipts(found);
        }
    }

    @Override
    public List<Item> evict(List<Item> items) throws IOException {
        List<Item> gone = new ArrayList<>();
        for (Item item : items) {
            String key = item.blob().key();
            if (key.startsWith(OutputReceipts.PREFIX)) {
                if (OutputReceipts.evict(blobs, AppId.parse(subject(item.blob())), key)) {
                    gone.add(item);
                }
            } else if (!isJustNamed(item.blob())
                    && (blobs.deleteUnlessUsed(item.blob()) || blobs.stat(key).isEmpty())) {
                gone.add(item);
                if (key.startsWith(UploadStore.PREFIX)) {
                    blobs.delete(UploadStore.ownerKey(item.owner(), subject(item.blob())));
                }
            }
        }
        return gone;
    }

    UploadsInUse inUse() {
        return inUse;
    }

    /** Stores an application's outputs, or throws a 507 {@link dev.heddle.api.ProblemException}. */
    void putOutputs(AppId app, String key, InputStream bundle) throws IOException {
        long least = countedOutputs(0, InodeCounter.atMost(key));
        // Outputs cannot be sent again later, so any other user's old files may be evicted for them.
        try (Quota.Claim claim = quota.claim(new BlobOwners(history).of(app), key, least, 1)) {
            blobs.put(key, claim.meter(bundle), Long.MAX_VALUE);
            claim.keep();
        }
    }

    void deleteOutputs(AppId app, String key) throws IOException {
        Blob bundle = blobs.stat(key).orElse(null);
        if (bundle != null && blobs.delete(key)) {
            quota.release(new BlobOwners(history).of(app), bundle.size());
        }
    }

    /** The size that an upload counts as against the quota, including the blob that records its owner. */
    long countedUpload(long size) {
        return Math.max(size, Math.max(2 * quota.counted(0), quota.limitBytes() / MAX_UPLOADS));
    }

    /** A bundle's receipt takes as many inodes as the bundle, and counts with it. */
    private long countedOutputs(long size, int inodes) {
        return quota.counted(size, 2 * inodes);
    }

    /** An upload that several users have counts against the one who used it last. */
    private void scanUploads(Instant now, Consumer<Item> found) throws IOException {
        BlobOwners owners = new BlobOwners(history);
        InodeCounter counter = new InodeCounter();
        Predicate<String> needed = inUse.scan((app, marker) -> found.accept(
                new Item(owners.of(app), marker, quota.counted(0, counter.next(marker.key())), Protection.IN_USE)));
        Predicate<Blob> expired = blob -> isOlder(blob, retention, now) && !needed.test(subject(blob));
        blobs.deleteIf(UploadStore.DRAFTS, draft -> isOlder(draft, MIN_AGE, now));

        Map<Long, LastUse> lastUses = new HashMap<>();
        blobs.deleteIf(UploadStore.OWNERS, expired, note -> {
            String owner = note.key().substring(note.key().indexOf('.') + 1).intern();
            lastUses.merge(
                    shortDigest(note),
                    new LastUse(owner, note.time().toEpochMilli()),
                    (one, other) -> one.usedAtMs() > other.usedAtMs() ? one : other);
        });
        blobs.deleteIf(UploadStore.PREFIX, expired, upload -> {
            LastUse lastUse = lastUses.get(shortDigest(upload));
            Protection unnamed = isOlder(upload, MIN_AGE, now) ? Protection.NONE : Protection.RECENT;
            found.accept(new Item(
                    lastUse == null ? BlobOwners.NOBODY : lastUse.owner(),
                    upload,
                    countedUpload(upload.size()),
                    needed.test(subject(upload)) ? Protection.IN_USE : unnamed));
        });
    }

    private void scanOutputs(Instant now, Consumer<Item> found) throws IOException {
        synchronized (purging) {
            outputsInUse.forgetNamed();
        }
        Set<AppId> needed = outputsInUse.sourcesOfSchedules();
        needed.addAll(withSources(liveOrEndedSince(now.minus(MIN_AGE))));
        // Retention counts from the application's end, so that a long job keeps its early outputs.
        Supplier<Set<AppId>> unexpired =
                SingletonSupplier.of(() -> withSources(history.inventory().endedSince(now.minus(retention))));
        Predicate<Blob> expired = blob -> isOlder(blob, retention, now)
                && !needed.contains(AppId.parse(subject(blob)))
                && !unexpired.get().contains(AppId.parse(subject(blob)))
                && !isJustNamed(blob);
        BlobOwners owners = new BlobOwners(history);
        InodeCounter counter = new InodeCounter();
        IOConsumer<Blob> report = blob -> {
            AppId app = AppId.parse(subject(blob));
            Protection protection =
                    isOlder(blob, MIN_AGE, now) && !needed.contains(app) ? Protection.NONE : Protection.IN_USE;
            found.accept(
                    new Item(owners.of(app), blob, countedOutputs(blob.size(), counter.next(blob.key())), protection));
        };
        blobs.deleteIf(OutputStore.PREFIX, expired, report);
        Map<AppId, Boolean> succeeded = new HashMap<>();
        blobs.deleteIf(
                OutputStore.CHECKPOINTS,
                expired.or(blob -> succeeded.computeIfAbsent(AppId.parse(subject(blob)), this::hasSucceeded)),
                report);
    }

    /** Nothing can resume from such a job's checkpoints. */
    private boolean hasSucceeded(AppId app) {
        try {
            return history.app(app)
                    .filter(found -> found.app().finalStatus() == FinalStatus.SUCCEEDED)
                    .isPresent();
        } catch (ProblemException unreadable) {
            return false;
        }
    }

    private Set<AppId> liveOrEndedSince(Instant time) {
        Set<AppId> apps = new HashSet<>(history.inventory().liveApps());
        // Read after the live ones, so that an application that ends in between is not missed.
        apps.addAll(history.inventory().endedSince(time));
        return apps;
    }

    private Set<AppId> withSources(Collection<AppId> apps) {
        Set<AppId> all = new HashSet<>(apps);
        all.addAll(outputsInUse.sourcesOf(apps));
        return all;
    }

    private boolean isJustNamed(Blob blob) {
        return (blob.key().startsWith(OutputStore.PREFIX) || blob.key().startsWith(OutputStore.CHECKPOINTS))
                && outputsInUse.isJustNamed(AppId.parse(subject(blob)));
    }

    /** Reports the receipts whose bundles are gone. A summary stays as long as its application. */
    private void scanReceipts(Consumer<Item> found) throws IOException {
        BlobOwners owners = new BlobOwners(history);
        InodeCounter counter = new InodeCounter();
        blobs.deleteIf(OutputReceipts.PREFIX, receipt -> false, receipt -> {
            if (blobs.stat(OutputReceipts.bundleOf(receipt.key())).isEmpty()) {
                AppId app = AppId.parse(subject(receipt));
                Protection protection =
                        receipt.key().equals(OutputReceipts.summaryOf(app)) ? Protection.IN_USE : Protection.NONE;
                found.accept(new Item(
                        owners.of(app), receipt, counter.next(receipt.key()) * quota.inodeBytes(), protection));
            }
        });
    }

    private static boolean isOlder(Blob blob, Duration age, Instant now) {
        return blob.time().isBefore(now.minus(age));
    }

    /** After its prefix, a key starts with the application's id or the digest. */
    private static String subject(Blob blob) {
        return blob.key().split("[/.]", 3)[1];
    }

    private static long shortDigest(Blob blob) {
        return Long.parseUnsignedLong(subject(blob), 0, 16, 16);
    }
}
