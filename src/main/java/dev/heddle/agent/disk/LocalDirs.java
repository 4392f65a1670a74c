package dev.heddle.agent.disk;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;

/** The --local-dir folders, one for each disk, and their health. They hold working folders and the cache. */
public final class LocalDirs {
    private final List<Path> all;
    private final Set<Path> bad = ConcurrentHashMap.newKeySet();
    private final Set<Path> hung = ConcurrentHashMap.newKeySet();

    public LocalDirs(List<Path> all) {
        if (all.isEmpty()) {
            throw new IllegalArgumentException("none of the local folders can be used; check each --local-dir");
        }
        this.all = List.copyOf(all);
    }

    /** Absolute, and free of links. */
    public List<Path> all() {
        return all;
    }

    public List<Path> good() {
        return all.stream().filter(this::isGood).toList();
    }

    /** The folders that can be read without hanging. */
    public List<Path> readable() {
        return all.stream().filter(dir -> !hung.contains(dir)).toList();
    }

    public boolean isGood(Path dir) {
        return !bad.contains(dir);
    }

    /** Nothing new is put there. What is there stays in use until its container ends. */
    public void markBad(Path dir) {
        bad.add(dir);
        hung.remove(dir);
    }

    /** Like {@link #markBad}, but never read, since that would hang. The next restart cleans it up. */
    public void markHung(Path dir) {
        bad.add(dir);
        hung.add(dir);
    }

    public void markGood(Path dir) {
        bad.remove(dir);
        hung.remove(dir);
    }

    /** The good folders; or all of them if none is good, so that work already granted fails with its disk's error. */
    public List<Path> usable() {
        List<Path> good = good();
        return good.isEmpty() ? all : good;
    }

    /** Finds {@code relative} on one of the disks, or else chooses a disk for it. It needs no saved state. */
    Path locate(String relative) {
        if (all.size() == 1) {
            return all.get(0).resolve(relative);
        }
        for (Path dir : all) {
            if (!hung.contains(dir) && Files.exists(dir.resolve(relative), LinkOption.NOFOLLOW_LINKS)) {
                return dir.resolve(relative);
            }
        }
        // Hashed, because the ids that one node is given often differ by a multiple of the number of disks.
        List<Path> usable = usable();
        return usable.get(new SplittableRandom(relative.hashCode()).nextInt(usable.size()))
                .resolve(relative);
    }
}
