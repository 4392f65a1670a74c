package dev.heddle.server.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Upload;
import dev.heddle.manager.Caller;
import dev.heddle.store.BlobStore;
import dev.heddle.store.FolderBlobStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileRetentionTest {
    private static final Instant THEN = Instant.parse("2030-01-01T00:00:00Z");
    private static final Duration DAY = Duration.ofDays(1);
    private static final Caller OWNER = new Caller("owner", List.of(), false);

    @Test
    void onlyWhatIsOldAndNotNeededGoes(@TempDir Path folder) throws IOException {
        BlobStore blobs = new FolderBlobStore(folder, Clock.fixed(THEN, ZoneOffset.UTC));
        Uploads uploads = new Uploads(blobs);
        Upload needed = uploads.add(OWNER, new ByteArrayInputStream(new byte[1]), 9);
        Upload unused = uploads.add(OWNER, new ByteArrayInputStream(new byte[2]), 9);
        for (String key : List.of("outputs/live/a", "outputs/ended/a", "other/a")) {
            blobs.put(key, InputStream.nullInputStream(), 0);
        }

        FileRetention.sweep(blobs, THEN.plus(DAY), DAY, Long.MAX_VALUE, () -> Set.of());
        assertThat(uploads.find(OWNER, unused.sha256())).isPresent();

        FileRetention.sweep(
                blobs, THEN.plus(DAY).plusSeconds(1), DAY, Long.MAX_VALUE, () -> Set.of("live", needed.sha256()));
        assertThat(uploads.find(OWNER, needed.sha256())).isPresent();
        assertThat(uploads.find(new Caller("other", List.of(), false), needed.sha256()))
                .isEmpty();
        assertThat(blobs.list("", null, 9)).noneMatch(blob -> blob.key().contains(unused.sha256()));
        assertThat(blobs.list("o", null, 9))
                .extracting(BlobStore.Blob::key)
                .containsExactly("other/a", "outputs/live/a");
    }

    @Test
    void overTheTotalTheOldestGoFirstButNotWhatIsNeededOrNew(@TempDir Path folder) throws IOException {
        List<String> oldestFirst = List.of("outputs/live/a", "uploads/x", "outputs/b/a", "outputs/a/a", "uploads/new");
        for (int hour = 0; hour < oldestFirst.size(); hour++) {
            new FolderBlobStore(folder, Clock.fixed(THEN.plusSeconds(3600L * hour), ZoneOffset.UTC))
                    .put(oldestFirst.get(hour), new ByteArrayInputStream(new byte[10]), 10);
        }
        BlobStore blobs = new FolderBlobStore(folder, Clock.systemUTC());
        Instant now = THEN.plus(Duration.ofHours(4));

        FileRetention.sweep(blobs, now, DAY, 30, () -> Set.of("live"));
        assertThat(blobs.list("", null, 9))
                .extracting(BlobStore.Blob::key)
                .containsExactly("outputs/a/a", "outputs/live/a", "uploads/new");

        FileRetention.sweep(blobs, now, DAY, 1, () -> Set.of("live"));
        assertThat(blobs.list("", null, 9))
                .extracting(BlobStore.Blob::key)
                .containsExactly("outputs/live/a", "uploads/new");
    }
}
