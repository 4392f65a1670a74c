package dev.heddle.agent.logs;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.ContainerId;
import dev.heddle.api.LogGap;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records which byte ranges were dropped from which log, in memory and in files that containers cannot write. */
final class LogGaps {
    /** By the file's inode, so that a gap follows a log that its writer renames. */
    record OfContainer(Map<Long, LogGap> byInode) {}

    private static final Logger LOG = LoggerFactory.getLogger(LogGaps.class);

    private final Path folder;
    private final Map<ContainerId, OfContainer> known = new ConcurrentHashMap<>();
    private final Set<ContainerId> unsaved = ConcurrentHashMap.newKeySet();

    LogGaps(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
        SafeFiles.readAll(folder, OfContainer.class, (name, gaps) -> known.put(ContainerId.parse(name), gaps));
    }

    /** A gap beyond the file's {@code size} is ignored, since the container has truncated its log. */
    @Nullable
    LogGap find(ContainerId id, long inode, long size) {
        LogGap gap = of(id).get(inode);
        return gap != null && gap.end() <= size ? gap : null;
    }

    Map<Long, LogGap> of(ContainerId id) {
        OfContainer gaps = known.get(id);
        return gaps == null ? Map.of() : gaps.byInode();
    }

    boolean isSaved(ContainerId id) {
        return !unsaved.contains(id);
    }

    /** On a full disk, which is when dropping bytes matters most, the gaps are kept in memory until the next call. */
    void set(ContainerId id, Map<Long, LogGap> byInode) {
        if (byInode.equals(of(id)) && !unsaved.contains(id)) {
            return;
        }
        OfContainer gaps = new OfContainer(new HashMap<>(byInode));
        Path file = folder.resolve(id.toString());
        try {
            if (byInode.isEmpty()) {
                known.remove(id);
                Files.deleteIfExists(file);
            } else {
                known.put(id, gaps);
                SafeFiles.replace(file, Json.write(gaps));
            }
            unsaved.remove(id);
        } catch (IOException e) {
            if (unsaved.add(id)) {
                LOG.warn("Cannot record what was dropped from the logs of {}: {}", id, SafeFiles.describe(e));
            }
        }
    }
}
