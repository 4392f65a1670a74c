package dev.heddle.server.space;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.FileLimits;
import dev.heddle.server.files.FileSettings;
import dev.heddle.server.space.QuotaContents.Item;
import dev.heddle.server.space.QuotaContents.Protection;
import dev.heddle.store.blob.BlobStore.Blob;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;

/** On the chart's volume: 20 GiB, less what the file system takes, with a store of 1 GiB. */
class QuotaTest {
    private static final long GIB = 1L << 30;
    private static final long VOLUME = 19 * GIB + GIB / 2;
    private static final long CHECKPOINT = 5_000_000_000L;

    private final Set<Item> stored = new LinkedHashSet<>();
    private long foreignBytes;
    private final DiskBudget disk = new DiskBudget(VOLUME, 0, () -> VOLUME - GIB - foreignBytes - bytes(), () -> GIB);
    private Runnable duringSurvey = () -> {};
    private long storedBytes;

    private final Quota quota = new Quota(
            "the setting", disk.limit(DiskBudget.Part.FILES, null), disk, DiskBudget.Part.FILES, new QuotaContents() {
                @Override
                public void scan(Consumer<Item> found) {
                    duringSurvey.run();
                    stored.forEach(found);
                }

                @Override
                public List<Item> evict(List<Item> items) {
                    items.stream().filter(stored::remove).forEach(item -> storedBytes -= item.bytes());
                    return items;
                }
            });

    @Test
    void aCheckpointGoesInAndComesOutThoughOldFilesOfManyUsersFillTheRoom() throws IOException {
        FileLimits limits =
                new Binder().bindOrCreate("none", FileSettings.class).limits(disk);
        assertThat(List.of(limits.maxUploadBytes(), limits.maxOutputBytes())).allMatch(max -> max > 6 * GIB);
        for (int user = 0; user < 12; user++) {
            store("user" + user, GIB, Protection.NONE);
        }

        quota.claim("ann", "in", CHECKPOINT, 0.5);
        quota.claim("ann", "out", CHECKPOINT, 1);

        assertThat(stored).hasSize(3);
    }

    @Test
    void transfersInFlightCountUntilTheyFail() throws IOException {
        Quota.Claim first = quota.claim("eve", "a", 6 * GIB, 0.5);

        assertThatThrownBy(() -> quota.claim("eve", "b", 6 * GIB, 0.5)).hasMessageContaining("no room for 6 GiB");
        first.close();
        quota.claim("eve", "b", 6 * GIB, 0.5).close();
    }

    @Test
    void nothingIsEvictedForAWriteThatCannotFit() {
        foreignBytes = 12 * GIB;
        store("bob", GIB, Protection.NONE);

        assertThatThrownBy(() -> quota.claim("ann", "a", CHECKPOINT, 1)).hasMessageContaining("its disk is so full");
        assertThat(stored).hasSize(1);
    }

    @Test
    void aBlobThatArrivesDuringASurveyCountsOnce() throws IOException {
        Quota.Claim claim = quota.claim("ann", "0", 4 * GIB, 1);
        duringSurvey = () -> {
            store("ann", 4 * GIB, Protection.IN_USE);
            claim.keep();
            claim.close();
            duringSurvey = () -> {};
        };

        quota.sweep();

        quota.claim("ann", "more", 5 * GIB, 1);
        assertThatThrownBy(() -> quota.claim("ann", "too-much", GIB, 1)).hasMessageContaining("holds 9 GiB");
    }

    @Test
    void moreBlobsThanASurveyListsMakeWayForOneWrite() throws IOException {
        store("bob", 1 << 20, Protection.NONE);
        for (int n = 0; n < 100_000; n++) {
            store("eve", 130_000, Protection.NONE);
        }

        quota.claim("ann", "a", CHECKPOINT, 1);

        assertThat(stored)
                .hasSizeBetween(60_000, 70_000)
                .anyMatch(item -> item.owner().equals("bob"));
    }

    @Test
    void theStoreTakesRoomFromTheLargestHolderButNothingThatIsNeeded() throws IOException {
        store("bob", GIB, Protection.NONE);
        store("eve", 2 * GIB, Protection.RECENT);
        store("ann", 3 * GIB, Protection.IN_USE);

        foreignBytes = VOLUME - GIB - bytes();
        disk.freeForStore(List.of(quota));

        assertThat(stored).extracting(Item::owner).containsExactly("bob", "ann");
    }

    private void store(String holder, long size, Protection stay) {
        int number = stored.size();
        stored.add(
                new Item(holder, new Blob(Integer.toString(number), size, Instant.ofEpochMilli(number)), size, stay));
        storedBytes += size;
    }

    private long bytes() {
        return storedBytes;
    }
}
