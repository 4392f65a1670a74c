package dev.heddle.server.files;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FileLimits;
import dev.heddle.api.Output;
import dev.heddle.api.Page;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.store.blob.BlobStore;
import dev.heddle.store.blob.BlobStore.Blob;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Stores containers' output files, as one {@link OutputBundle} per container. All tries of a task share a key prefix,
 * called its slot, in which only the latest try that had outputs is kept. Checkpoints are stored in the same way,
 * under a prefix of their own.
 */
@Component
public final class OutputStore {
    static final String PREFIX = "outputs/";
    static final String CHECKPOINTS = "checkpoints/";

    private static final Pattern CURSOR = Pattern.compile("([\\w./]{1,200}):(\\d{1,9})");
    private static final int HEAP_SHARE_OF_INDEXES = 6;
    private static final int SMALL_BUNDLE_BYTES = 64 << 10;

    private final BlobStore blobs;
    private final FileLimits limits;
    private final FileRetention retention;
    private final BundleIndexes indexes;

    OutputStore(BlobStore blobs, FileLimits limits, FileRetention retention) {
        this.blobs = blobs;
        this.limits = limits;
        this.retention = retention;
        this.indexes = new BundleIndexes(blobs, Runtime.getRuntime().maxMemory() / HEAP_SHARE_OF_INDEXES);
    }

    /** An output's bytes from some offset. The stream is longer, so read only {@code length} bytes. */
    public record Rest(InputStream bytes, long length) {}

    /** Stores a container's outputs, unless the archive is empty or this or a later try's are stored already. */
    public void keep(Container container, boolean failed, InputStream tar) throws IOException {
        keep(slot(container), container, failed, tar);
    }

    /** As {@link #keep}. The last checkpoint is deleted only once this one is stored whole. */
    public void keepCheckpoint(Container container, InputStream tar) throws IOException {
        if (container.task() == null || container.index() == null) {
            throw ProblemException.conflict(container.id() + " runs no task of a job, so it has no checkpoint");
        }
        keep(
                CHECKPOINTS + container.id().app() + "/" + chosen(container.task(), container.index()),
                container,
                false,
                tar);
    }

    private void keep(String slot, Container container, boolean failed, InputStream tar) throws IOException {
        boolean receipts = slot.startsWith(PREFIX);
        if (triesIn(slot).stream().allMatch(kept -> kept.compareTo(container.id()) < 0)) {
            try (BundleIndexes.Reservation memory = indexes.reserve()) {
                OutputBundle bundle = new OutputBundle(container, failed, tar, limits, memory);
                if (bundle.isEmpty()) {
                    return;
                }
                // The bundle checks the size limits itself as it is read.
                retention.putOutputs(container.id().app(), slot + container.id(), bundle);
            }
        }
        List<ContainerId> tries = triesIn(slot);
        if (receipts && tries.contains(container.id())) {
            blobs.put(OutputReceipts.of(slot + container.id()), InputStream.nullInputStream(), 0);
        }
        for (ContainerId earlier : tries.subList(0, Math.max(0, tries.size() - 1))) {
            if (receipts) {
                // The receipt goes first, or a replaced bundle would seem to have expired.
                blobs.delete(OutputReceipts.of(slot + earlier));
            }
            retention.deleteOutputs(earlier.app(), slot + earlier);
        }
    }

    /**
     * The containers whose outputs have been deleted. As with {@link #list}, a short page need not be the last. Throws
     * a 410 if they can no longer all be named.
     */
    public Page<ContainerId> expired(
            AppId app, @Nullable String task, @Nullable Integer index, @Nullable String after, int limit)
            throws IOException {
        String base = OutputReceipts.PREFIX + app + "/";
        if (after != null && !BlobStore.isKey(base + after)) {
            throw badCursor(after);
        }
        List<Blob> receipts = blobs.list(base + chosen(task, index), after == null ? null : base + after, limit);
        List<ContainerId> gone = new ArrayList<>();
        String name = null;
        for (Blob receipt : receipts) {
            name = receipt.key().substring(base.length());
            if (hasIndex(receipt, index)
                    && blobs.stat(OutputReceipts.bundleOf(receipt.key())).isEmpty()
                    && blobs.stat(receipt.key()).isPresent()) {
                gone.add(containerOf(receipt));
            }
        }
        // Checked last, since receipts may be evicted while they are listed.
        if (blobs.stat(OutputReceipts.summaryOf(app)).isPresent()
                && (task == null
                        || index == null
                        || triesIn(PREFIX + app + "/" + chosen(task, index)).isEmpty())) {
            throw new ProblemException(
                    410,
                    Problem.OUTPUTS_EXPIRED,
                    "some or all of the outputs of " + app
                            + " have expired, or were evicted to make room on the server");
        }
        return new Page<>(gone, receipts.size() < limit ? null : name);
    }

    /** A page looks at a bounded number of containers, so it may be short and yet not the last. */
    public Page<Output> list(
            AppId app, @Nullable String task, @Nullable Integer index, @Nullable String after, int limit)
            throws IOException {
        String base = PREFIX + app + "/";
        String prefix = base + chosen(task, index);
        List<Blob> bundles = new ArrayList<>();
        String lastKey = null;
        int passed = 0;
        if (after != null) {
            Matcher cursor = CURSOR.matcher(after);
            if (!cursor.matches() || !BlobStore.isKey(base + cursor.group(1))) {
                throw badCursor(after);
            }
            lastKey = base + cursor.group(1);
            passed = Integer.parseInt(cursor.group(2));
            blobs.stat(lastKey).filter(blob -> blob.key().startsWith(prefix)).ifPresent(bundles::add);
        }
        List<Blob> following = blobs.list(prefix, lastKey, Page.MAX_LIMIT);
        bundles.addAll(following);

        List<Output> items = new ArrayList<>();
        String next = null;
        for (Blob bundle : bundles) {
            List<OutputBundle.Entry> entries = hasIndex(bundle, index) ? indexes.of(bundle) : List.of();
            String name = bundle.key().substring(base.length());
            for (int i = bundle.key().equals(lastKey) ? passed : 0; i < entries.size(); i++) {
                if (items.size() == limit) {
                    return new Page<>(items, name + ":" + i);
                }
                items.add(entries.get(i).output());
            }
            next = name + ":" + entries.size();
        }
        return new Page<>(items, following.size() < Page.MAX_LIMIT ? null : next);
    }

    /** @param record empty if the container's record has been purged while its outputs are kept */
    public Optional<Rest> open(ContainerId container, Optional<Container> record, String path, long offset)
            throws IOException {
        String key = record.isPresent() ? slot(record.get()) + container : searchKey(container);
        Blob bundle = blobs.stat(key).orElse(null);
        List<OutputBundle.Entry> entries = bundle == null ? List.of() : indexes.of(bundle);
        int found = Collections.binarySearch(
                entries, OutputBundle.Entry.probe(container, path), OutputBundle.Entry.BY_PATH);
        if (found < 0) {
            return Optional.empty();
        }
        OutputBundle.Entry entry = entries.get(found);
        long size = entry.output().size();
        if (offset < 0 || offset > size) {
            throw ProblemException.invalid("offset is " + offset + "; it must be from 0 to " + size);
        }
        return blobs.open(key, entry.offset() + offset).map(bytes -> new Rest(bytes, size - offset));
    }

    /** The bundle of the task's latest try that left one under the prefix. */
    Optional<Blob> latest(String prefix, AppId app, String task, int index) throws IOException {
        return blobs.list(prefix + app + "/" + chosen(task, index) + "container_", null, Page.MAX_LIMIT).stream()
                .max(Comparator.comparing(OutputStore::containerOf));
    }

    /** Visits the outputs of the group's tasks, by index. A slot briefly has two tries, of which this takes the later. */
    void forEachLatest(AppId app, String task, IntPredicate wanted, IOConsumer<Blob> visitor) throws IOException {
        List<Blob> slot = new ArrayList<>();
        IORunnable visitSlot = () -> {
            if (!slot.isEmpty() && wanted.test(indexOf(slot.get(0)))) {
                visitor.accept(Collections.max(slot, Comparator.comparing(OutputStore::containerOf)));
            }
            slot.clear();
        };
        blobs.forEach(PREFIX + app + "/" + chosen(task, null), bundle -> {
            if (!slot.isEmpty() && indexOf(slot.get(0)) != indexOf(bundle)) {
                visitSlot.run();
            }
            slot.add(bundle);
        });
        visitSlot.run();
    }

    /** Visits a bundle's files. The visitor must read exactly each one's size from the stream. */
    void forEachFile(Blob bundle, IOBiConsumer<OutputBundle.Entry, InputStream> visitor) throws IOException {
        try (InputStream stored = OutputBundle.open(blobs, bundle, 0)) {
            InputStream bytes = stored;
            List<OutputBundle.Entry> entries;
            if (bundle.size() <= SMALL_BUNDLE_BYTES) {
                byte[] all = stored.readNBytes((int) bundle.size());
                entries = OutputBundle.indexOf(
                        all.length, offset -> new ByteArrayInputStream(all, offset.intValue(), all.length));
                bytes = new ByteArrayInputStream(all);
            } else {
                entries = indexes.of(bundle);
            }
            if (entries.isEmpty()) {
                throw new NoSuchFileException(bundle.key());
            }
            List<OutputBundle.Entry> asStored = new ArrayList<>(entries);
            asStored.sort(Comparator.comparingLong(OutputBundle.Entry::offset));
            for (OutputBundle.Entry entry : asStored) {
                visitor.accept(entry, bytes);
            }
        }
    }

    private static ContainerId containerOf(Blob bundle) {
        return ContainerId.parse(bundle.key().substring(bundle.key().lastIndexOf("container_")));
    }

    /** The inverse of {@link #indexPart}. */
    private static int indexOf(Blob bundle) {
        int end = bundle.key().lastIndexOf(".container_");
        return Integer.parseInt(
                bundle.key().substring(end - "000/000".length(), end).replace("/", ""));
    }

    private String searchKey(ContainerId container) throws IOException {
        List<String> keys = new ArrayList<>(List.of(ownSlot(container) + container));
        if (blobs.stat(keys.get(0)).isEmpty()) {
            blobs.forEachInAnyOrder(PREFIX + container.app() + "/", bundle -> {
                if (bundle.key().endsWith(container.toString())) {
                    keys.add(bundle.key());
                }
            });
        }
        return keys.get(keys.size() - 1);
    }

    /** Oldest first. */
    private List<ContainerId> triesIn(String slot) throws IOException {
        return blobs.list(slot + "container_", null, Page.MAX_LIMIT).stream()
                .map(OutputStore::containerOf)
                .sorted()
                .toList();
    }

    /** A container that runs no task has a slot to itself. */
    private static String slot(Container container) {
        return container.task() == null || container.index() == null
                ? ownSlot(container.id())
                : PREFIX + container.id().app() + "/" + chosen(container.task(), container.index());
    }

    private static String ownSlot(ContainerId container) {
        return PREFIX + container.app() + "/containers/" + container + "/";
    }

    /** Groups indexes by thousands, so that finding a slot does not list a whole job. */
    private static String indexPart(int index) {
        return String.format(Locale.ROOT, "%03d/%03d.", index / 1000, index % 1000);
    }

    /** The key prefix of the selected tasks, below that of their application. */
    private static String chosen(@Nullable String task, @Nullable Integer index) {
        return task == null ? "" : BlobStore.keyPart(task) + "/" + (index == null ? "" : indexPart(index));
    }

    private static boolean hasIndex(Blob blob, @Nullable Integer index) {
        return index == null || blob.key().contains("/" + indexPart(index));
    }

    private static ProblemException badCursor(String after) {
        return ProblemException.invalid("after is \"" + after + "\"; pass the value of next from the previous page");
    }
}
