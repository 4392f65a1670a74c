package dev.heddle.agent.localize;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.heddle.agent.disk.FileNames;
import dev.heddle.agent.localize.cache.TreeSummary;
import dev.heddle.api.AppId;
import dev.heddle.api.ResourceTimestamp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Fingerprints a local file or folder from its metadata, so that a changed one gets a new cache key. */
final class FileFingerprint {
    /** Some file systems have timestamps this coarse, so a second change within this time would not show. */
    private static final Duration CLOCK_STEP = Duration.ofSeconds(2);

    private FileFingerprint() {}

    /** Passes a file that only its user can reach, as on NFS. A client on Java 8 may record whole seconds. */
    static void requireUnchanged(String path, ResourceTimestamp expected) throws IOException {
        Path file = FileNames.resolve(Path.of("/"), FileNames.parts(path));
        if (Files.exists(file)) {
            long found = Files.getLastModifiedTime(file).toMillis();
            if (found - found % 1000 != expected.modifiedMs()) {
                expected.require(found);
            }
        }
    }

    /** A source that has just changed is shared only within {@code app}, and an unreadable one is not shared. */
    static String of(String path, AppId app, int maxEntries) {
        Instant recent = Instant.now().minus(CLOCK_STEP);
        long sum = 0;
        boolean young = false;
        try (Stream<Path> paths = Files.walk(
                FileNames.resolve(Path.of("/"), FileNames.parts(path)).toRealPath())) {
            for (Path each : (Iterable<Path>) paths.limit(maxEntries + 1L)::iterator) {
                Map<String, Object> found =
                        Files.readAttributes(each, "unix:ino,size,lastModifiedTime,ctime", NOFOLLOW_LINKS);
                sum += TreeSummary.hash(each + " " + new TreeMap<>(found));
                young |= found.get("ctime") instanceof FileTime changed
                        && changed.toInstant().isAfter(recent);
            }
        } catch (IOException | UncheckedIOException e) {
            // The fetch, which runs as the user, reports the error, or succeeds where root has no access (NFS).
            return UUID.randomUUID().toString();
        }
        return sum + (young ? " " + app : "");
    }
}
