package dev.heddle.agent.outputs;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.json.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the working folders of containers whose outputs could not be uploaded, so that their owners can still get them.
 * A note on disk keeps a restarted agent from deleting such a folder.
 *
 * <p>On each disk, the folders may take half of the space that would be free without them. Beyond that, the oldest
 * folders of the user who has the most are deleted early.
 */
public final class UnsentOutputs implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UnsentOutputs.class);
    private static final int MAX_FOLDERS_A_DISK = 1000;
    private static final int BLOCK_BYTES = 4096;
    private static final long SWEEP_MS = 10_000;

    /** Deleting less than this would not help a full disk. */
    private static final long ALWAYS_ALLOWED_BYTES = 64L << 20;

    /** A disk's only remaining folder is kept this long whatever its size, since it fitted while it ran. */
    private static final Duration LAST_FOLDERS_STAY = Duration.ofHours(1);

    record Held(String folder, String user, long bytes, Instant since) {
        Path path() {
            return Path.of(folder);
        }
    }

    private final Path notes;
    private final Duration retention;
    private final InstantSource clock;
    private final Consumer<Path> deletion;
    private final ToLongFunction<File> freeBytes;
    private final Map<Path, Held> held = new ConcurrentHashMap<>();
    private final TimerThread timer = new TimerThread("unsent-outputs");

    /** Takes over the folders that an earlier agent noted in {@code notes}. */
    public UnsentOutputs(Path notes, Duration retention, InstantSource clock, Consumer<Path> deletion)
            throws IOException {
        this(notes, retention, clock, deletion, File::getUsableSpace);
        timer.repeat(0, SWEEP_MS, this::sweep);
    }

    UnsentOutputs(
            Path notes,
            Duration retention,
            InstantSource clock,
            Consumer<Path> deletion,
            ToLongFunction<File> freeBytes)
            throws IOException {
        this.notes = Files.createDirectories(notes);
        this.retention = retention;
        this.clock = clock;
        this.deletion = deletion;
        this.freeBytes = freeBytes;
        SafeFiles.readAll(notes, Held.class, (name, folder) -> held.put(folder.path(), folder));
    }

    /** Keeps a folder, and returns when it expires; empty if --unsent-retention is 0. Blocks. */
    Optional<Instant> hold(Path work, String user) {
        if (retention.isZero()) {
            return Optional.empty();
        }
        Held folder = new Held(work.toString(), user, sizeOf(work), clock.instant());
        held.put(work, folder);
        try {
            SafeFiles.replace(noteOf(work), Json.write(folder));
        } catch (IOException e) {
            LOG.warn("{} stays only until this agent stops: {}", work, SafeFiles.describe(e));
        }
        return Optional.of(folder.since().plus(retention).truncatedTo(ChronoUnit.SECONDS));
    }

    boolean holds(Path work) {
        return held.containsKey(work);
    }

    /** Leaves the folder to the usual cleaning up. */
    void release(Path work) {
        if (held.remove(work) != null) {
            try {
                Files.deleteIfExists(noteOf(work));
            } catch (IOException e) {
                LOG.warn("Cannot delete {}: {}", noteOf(work), SafeFiles.describe(e));
            }
        }
    }

    void sweep() {
        Instant now = clock.instant();
        for (Held folder : held.values()) {
            if (!folder.since().plus(retention).isAfter(now)) {
                delete(folder, "--unsent-retention has passed");
            } else if (Files.notExists(folder.path())) {
                release(folder.path());
            }
        }
        held.values().stream()
                .collect(Collectors.groupingBy(folder -> folder.path().toFile().getParentFile()))
                .forEach((disk, folders) -> makeRoom(freeBytes.applyAsLong(disk), new ArrayList<>(folders), now));
    }

    @Override
    public void close() {
        timer.close();
    }

    private void makeRoom(long free, List<Held> folders, Instant now) {
        folders.sort(Comparator.comparing(Held::since));
        long bytes = folders.stream().mapToLong(Held::bytes).sum();
        long allowedBytes = Math.max((bytes + free) / 2, ALWAYS_ALLOWED_BYTES);
        while (bytes > allowedBytes || folders.size() > MAX_FOLDERS_A_DISK) {
            Held folder = oldestOfLargestHolder(folders, bytes > allowedBytes ? Held::bytes : each -> 1);
            if (folders.size() == 1 && folder.since().plus(LAST_FOLDERS_STAY).isAfter(now)) {
                return;
            }
            delete(folder, "the disk needs the room");
            folders.remove(folder);
            bytes -= folder.bytes();
        }
    }

    private static Held oldestOfLargestHolder(Collection<Held> oldestFirst, ToLongFunction<Held> weight) {
        Map<String, Long> byUser =
                oldestFirst.stream().collect(Collectors.groupingBy(Held::user, Collectors.summingLong(weight)));
        long most = Collections.max(byUser.values());
        return oldestFirst.stream()
                .filter(folder -> byUser.getOrDefault(folder.user(), 0L) == most)
                .findFirst()
                .orElseThrow();
    }

    private void delete(Held folder, String why) {
        LOG.info("Deleting {}, whose outputs were not all sent: {}", folder.folder(), why);
        release(folder.path());
        deletion.accept(folder.path());
    }

    private Path noteOf(Path work) {
        return notes.resolve(work.toFile().getName());
    }

    /** Follows no link, and counts what it can reach. */
    private static long sizeOf(Path work) {
        long[] bytes = {0};
        try {
            Files.walkFileTree(work, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    bytes[0] += attributes.size() + BLOCK_BYTES;
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException failure) {
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            LOG.warn("Cannot measure all of {}: {}", work, SafeFiles.describe(e));
        }
        return bytes[0];
    }
}
