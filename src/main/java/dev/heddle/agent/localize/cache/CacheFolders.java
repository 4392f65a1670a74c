package dev.heddle.agent.localize.cache;

import dev.heddle.agent.deletion.TreeRemoval;
import dev.heddle.agent.disk.LocalDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.thread.TimerThread;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Finds, makes and deletes the folders of cached copies on the node's disks. Thread-safe. */
final class CacheFolders implements AutoCloseable {
    private static final String FOLDER = "cache";

    /** A copy's folder is named by a UUID. Whatever else lies there is not the agent's to delete. */
    private static final Pattern OWN_NAME = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    private final LocalDirs dirs;
    private final TimerThread sweeper = new TimerThread("evict");
    private int turn;

    CacheFolders(LocalDirs dirs) {
        this.dirs = dirs;
    }

    /** The complete entries, least recently used first. It deletes the others. */
    List<CacheEntry> recover() {
        List<CacheEntry> found = new ArrayList<>();
        for (Path disk : dirs.all()) {
            for (File folder :
                    Objects.requireNonNullElse(disk.resolve(FOLDER).toFile().listFiles(), new File[0])) {
                if (OWN_NAME.matcher(folder.getName()).matches()) {
                    CacheEntry.read(folder.toPath()).ifPresentOrElse(found::add, () -> deleteLater(folder.toPath()));
                }
            }
        }
        found.sort(Comparator.comparingLong(CacheEntry::lastUsedMs));
        return found;
    }

    synchronized Path nextDisk() {
        List<Path> usable = dirs.usable();
        return usable.get(Math.floorMod(turn++, usable.size()));
    }

    /** A new folder that only the agent can enter. */
    static Path createOn(Path disk) throws IOException {
        Path parent = Files.createDirectories(disk.resolve(FOLDER));
        SafeFiles.setMode(parent, "rwx--x--x");
        return Files.createDirectory(parent.resolve(UUID.randomUUID().toString()), SafeFiles.PRIVATE_FOLDER);
    }

    void deleteLater(Path folder) {
        sweeper.execute(() -> TreeRemoval.removeOrWarn(folder));
    }

    /** False if the deletions asked for so far take too long. */
    boolean awaitDeletions() {
        return CompletableFuture.supplyAsync(() -> true, sweeper)
                .completeOnTimeout(false, 1, TimeUnit.MINUTES)
                .join();
    }

    @Override
    public void close() {
        sweeper.close();
    }
}
