package dev.heddle.agent.localize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.agent.disk.LocalDirs;
import dev.heddle.agent.localize.cache.CacheEntry;
import dev.heddle.agent.localize.cache.FileCache;
import dev.heddle.agent.localize.cache.TreeSummary;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each copy here counts as one byte. */
class FileCacheTest {
    @TempDir
    Path dir;

    @Test
    void aCopyStaysUntilItsLastHolderLetsGoHoweverOftenEachAsked() {
        try (FileCache cache = new FileCache(new LocalDirs(List.of(dir)), 0, 1 << 20)) {
            List.of("a", "a", "b").forEach(holder -> acquire(cache, "file", holder));

            cache.release("a");
            assertThat(cache.usage().bytes()).isOne();
            cache.release("b");
            assertThat(cache.usage().bytes()).isZero();
        }
    }

    @Test
    @Tag("full")
    void thousandsOfFilesOnEverySlotTakeLittleHeapAndTinyIdleCopiesAreBounded() {
        try (FileCache cache = new FileCache(new LocalDirs(List.of(dir)), Long.MAX_VALUE, 64 << 20)) {
            List<String> keys =
                    IntStream.range(0, 4000).mapToObj(n -> "file" + n).toList();
            long before = usedHeap();
            for (int slot = 0; slot < 256; slot++) {
                String holder = "container" + slot;
                keys.forEach(key -> acquire(cache, key, holder));
            }
            assertThat(usedHeap() - before).isLessThan(32L << 20);

            IntStream.range(0, 10_001).forEach(n -> acquire(cache, "tiny" + n, "other"));
            cache.release("other");
            assertThat(cache.usage().bytes()).isEqualTo(4000 + 10_000);
        }
    }

    @Test
    void aUsersContainersHoldOnlyAShareOfTheHeapAndIdleCopiesGiveWay() {
        try (FileCache cache = new FileCache(new LocalDirs(List.of(dir)), Long.MAX_VALUE, 41 << 10)) {
            IntStream.range(0, 30).forEach(n -> acquire(cache, "file" + n, "ana", "a" + n % 2));

            assertThatThrownBy(() -> acquire(cache, "more", "ana", "a2")).hasMessageContaining("too many files");
            acquire(cache, "other", "ben", "b");

            cache.release("a0");
            cache.release("a1");
            IntStream.range(0, 29).forEach(n -> acquire(cache, "more" + n, "ana", "a2"));
            assertThat(cache.usage().bytes()).isEqualTo(40);
        }
    }

    @Test
    void onlyTheLatestSourcesThatApplicationsWantedAreRemembered() {
        try (FileCache cache = new FileCache(new LocalDirs(List.of(dir)), 0, 1 << 20)) {
            long once = cache.firstWanted("app", "once");
            long often = cache.firstWanted("app", "often");

            for (int n = 0; n < 10_000; n++) {
                cache.firstWanted("flood", "file" + n);
                assertThat(cache.firstWanted("app", "often")).isEqualTo(often);
            }

            assertThat(cache.firstWanted("app", "once")).isGreaterThan(once);
        }
    }

    private static void acquire(FileCache cache, String key, String holder) {
        acquire(cache, key, "ana", holder);
    }

    private static void acquire(FileCache cache, String key, String user, String holder) {
        FileCache.Loader loader = (folder, cached, cancellation) ->
                Optional.of(new CacheEntry(folder, new CacheEntry.Manifest(key, "", new TreeSummary(1, 1, 0), null)));
        assertThat(cache.acquire(key, 0, user, holder, loader).join().isPresent())
                .isTrue();
    }

    private static long usedHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
