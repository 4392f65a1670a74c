package dev.heddle.store.blob;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.store.blob.BlobStore.Blob;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every {@link BlobStore} must do. */
abstract class BlobStoreContract {
    private static final Instant NOW = Instant.parse("2030-01-31T09:00:00.123Z");
    static final Clock CLOCK = Clock.fixed(NOW, ZoneOffset.UTC);

    BlobStore blobs;

    /** Empty at a test's first call; later calls stand for a restart. */
    abstract BlobStore open(Clock clock);

    @BeforeEach
    void openEmpty() {
        blobs = open(CLOCK);
    }

    @Test
    void aBlobOutlivesARestartAndIsReadFromAnyOffset() throws IOException {
        byte[] bytes = new byte[3_000_000];
        new Random(1).nextBytes(bytes);
        Blob kept = blobs.put("a/b", new ByteArrayInputStream(bytes), bytes.length);

        blobs = open(CLOCK);

        assertThat(blobs.stat("a/b")).contains(kept).contains(new Blob("a/b", bytes.length, NOW));
        for (int offset : new int[] {0, 1, 1 << 20, bytes.length - 1, bytes.length, bytes.length + 9}) {
            try (InputStream in = blobs.open("a/b", offset).orElseThrow()) {
                assertThat(in)
                        .hasSameContentAs(
                                new ByteArrayInputStream(bytes, Math.min(offset, bytes.length), bytes.length));
            }
        }
    }

    @Test
    void aSweepAndATouchOfOneBlobNeverBothSucceed() throws Exception {
        AtomicLong millis = new AtomicLong();
        InstantSource rising = () -> NOW.plusMillis(millis.incrementAndGet());
        blobs = open(rising.withZone(ZoneOffset.UTC));
        CyclicBarrier together = new CyclicBarrier(2);

        for (int round = 0; round < 100; round++) {
            Blob listed = blobs.put("k", stream("x"), 1);
            FutureTask<Boolean> touched = new FutureTask<>(() -> {
                together.await();
                return blobs.touch("k");
            });
            new Thread(touched).start();
            together.await();
            boolean deleted = blobs.deleteUnlessUsed(listed);

            assertThat(deleted).isNotEqualTo(touched.get());
            assertThat(blobs.stat("k").isEmpty()).isEqualTo(deleted);
        }
    }

    @Test
    void aMissingKeyIsNoError() throws IOException {
        put("a/b", "");

        assertThat(blobs.stat("a")).isEmpty();
        assertThat(blobs.open("a/b/c", 0)).isEmpty();
        assertThat(blobs.touch("x")).isFalse();
        assertThat(blobs.delete("a")).isFalse();
        assertThat(blobs.move("x", "a/b")).isFalse();
        assertThat(blobs.list("x/", null, 5)).isEmpty();
        assertThat(text("a/b")).isEmpty();
    }

    @Test
    void aPutThatFailsLeavesTheOldBlob() throws IOException {
        put("k", "old");
        InputStream breaking = new SequenceInputStream(stream("new"), new FilterInputStream(stream("")) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                assertThat(text("k")).isEqualTo("old");
                throw new IOException("broke off");
            }
        });

        assertThatThrownBy(() -> blobs.put("k", breaking, 99)).hasMessage("broke off");
        assertThatThrownBy(() -> blobs.put("k", stream("12345"), 4)).isInstanceOf(BlobStore.TooLargeException.class);

        assertThat(text("k")).isEqualTo("old");
        assertThat(blobs.list("", null, 9)).hasSize(1);
    }

    @Test
    void putAndMoveReplace() throws IOException {
        put("a/x", "1");
        put("a/x", "2");
        put("b/y", "3");

        assertThat(blobs.move("a/x", "b/y")).isTrue();

        assertThat(text("b/y")).isEqualTo("2");
        assertThat(blobs.list("", null, 9)).extracting(Blob::key).containsExactly("b/y");
    }

    @Test
    void pagesOfAnySizeListAPrefixInAsciiOrder() throws IOException {
        List<String> keys = List.of("B", "a", "a%1", "a-b", "a.b/c", "a/b", "a/b/c", "a/c", "a0", "a_/x", "c/d/e");
        for (String key : keys) {
            put(key, key);
        }
        for (String prefix : List.of("", "a", "a/", "a/b", "a%", "a_", "c/d", "../")) {
            for (int limit = 1; limit <= 4; limit++) {
                assertThat(all(prefix, limit))
                        .isEqualTo(keys.stream()
                                .filter(key -> key.startsWith(prefix))
                                .toList());
            }
        }
    }

    @Test
    void touchRenewsTheTime() throws IOException {
        put("k", "v");
        blobs = open(Clock.offset(CLOCK, Duration.ofHours(1)));

        assertThat(blobs.touch("k")).isTrue();

        assertThat(blobs.stat("k")).contains(new Blob("k", 1, NOW.plusSeconds(3600)));
    }

    @Test
    void deleteRemovesOnlyItsKey() throws IOException {
        put("a", "1");
        put("a/b", "2");

        assertThat(blobs.delete("a")).isTrue();

        assertThat(all("", 9)).containsExactly("a/b");
    }

    @Test
    void whatIsNotAKeyIsRefused() {
        for (String key : List.of("", "/a", "a/", "a//b", "..", "a/../b", "a b", "é", "a\n", "x".repeat(241))) {
            assertThatThrownBy(() -> put(key, "")).isInstanceOf(IllegalArgumentException.class);
        }
    }

    void put(String key, String text) throws IOException {
        blobs.put(key, stream(text), 99);
    }

    private List<String> all(String prefix, int limit) throws IOException {
        List<String> keys = new ArrayList<>();
        for (List<Blob> page = blobs.list(prefix, null, limit);
                !page.isEmpty();
                page = blobs.list(prefix, keys.get(keys.size() - 1), limit)) {
            assertThat(page).hasSizeLessThanOrEqualTo(limit);
            page.forEach(blob -> keys.add(blob.key()));
        }
        return keys;
    }

    private String text(String key) throws IOException {
        try (InputStream in = blobs.open(key, 0).orElseThrow()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static InputStream stream(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }
}
