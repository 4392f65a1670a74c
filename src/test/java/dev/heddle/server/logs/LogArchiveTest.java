package dev.heddle.server.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.ContainerId;
import dev.heddle.api.LogBatch;
import dev.heddle.api.LogGap;
import dev.heddle.api.LogPart;
import dev.heddle.api.NodeId;
import dev.heddle.logview.LogCompression;
import dev.heddle.logview.LogView;
import dev.heddle.server.space.DiskBudget;
import dev.heddle.store.TestHistory;
import dev.heddle.store.blob.BlobStore;
import dev.heddle.store.blob.FolderBlobStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogArchiveTest {
    private static final NodeId NODE = new NodeId("n1", 8042);

    private BlobStore blobs;
    private LogArchive archive;

    private TestHistory apps;

    @BeforeEach
    void open(@TempDir Path folder) {
        apps = new TestHistory(folder);
        blobs = new FolderBlobStore(folder, Clock.systemUTC());
        archive = new LogArchive(blobs, retention(0, null));
    }

    @AfterEach
    void close() {
        apps.close();
    }

    @Test
    void aThousandContainersOfFiftyApplicationsTakeOneBlobEvenIfSentTwice() throws IOException {
        List<LogBatch.Entry> entries =
                IntStream.range(0, 1000).mapToObj(n -> entry(n, "task " + n)).toList();

        archive.store(NODE, entries);
        archive.store(NODE, entries);

        assertThat(blobs.list("logs/", null, 10)).hasSize(1);
        assertThat(read(id(617), "stdout")).isEqualTo("task 617");
        assertThat(read(id(617), "stderr")).isEmpty();
        assertThat(archive.find(NODE, id(1000))).isEmpty();
    }

    @Test
    void aBatchIsRefusedUntilAllItsBytesAreThere() throws IOException {
        List<LogBatch.Entry> inParts =
                List.of(new LogBatch.Entry(id(1), List.of(new LogBatch.Log("stdout", 4, null, null))));
        List<LogBatch.Entry> tooShort =
                List.of(new LogBatch.Entry(id(1), List.of(new LogBatch.Log("stdout", 4, null, ""))));

        assertThatThrownBy(() -> archive.store(NODE, tooShort)).hasMessageContaining("has 0 bytes");
        assertThatThrownBy(() -> archive.store(NODE, inParts)).hasMessageContaining("part 0 of stdout");
        archive.store(new LogPart(id(1), 0, 0, encode("text")));
        archive.store(NODE, inParts);

        assertThat(read(id(1), "stdout")).isEqualTo("text");
    }

    @Test
    void aSweepTakesOnlyWhatHasBeenKeptLongEnough() throws IOException {
        archive.store(NODE, List.of(entry(1, "text")));
        archive.store(new LogPart(id(2), 0, 0, encode("text")));

        retention(6, null).quota().sweep();
        assertThat(blobs.list("logs/", null, 10)).hasSize(2);
        retention(8, null).quota().sweep();
        assertThat(blobs.list("logs/", null, 10)).isEmpty();
    }

    @Test
    void aFloodTakesThePlaceOfItsOwnUsersLogs() throws IOException {
        apps.end(1, "bob");
        apps.end(2, "eve");
        archive = new LogArchive(blobs, retention(0, "40Ki"));

        assertThat(archive.store(NODE, List.of(entry(0, "bob's"), entry(1, "eve's"))))
                .isEmpty();
        for (int n = 51; n < 1000; n += 50) {
            assertThat(archive.store(NODE, List.of(noisy(n, 8000)))).isEmpty();
        }

        assertThat(read(id(0), "stdout")).isEqualTo("bob's");
        assertThat(archive.find(NODE, id(1))).isEmpty();
        assertThat(archive.find(NODE, id(951))).isPresent();
        assertThat(archive.store(NODE, List.of(noisy(1001, 50_000)))).containsExactly(id(1001));
    }

    @Test
    void aBatchWithTheLogsOfSeveralUsersLosesOnlyThoseOfTheLargest() throws IOException {
        apps.end(1, "eve");
        apps.end(2, "bob");
        apps.end(3, "eve");
        BatchFile.Packed mixed = BatchFile.pack(
                LogKeys.folder(NODE, id(0)),
                "",
                List.of(entry(0, "x".repeat(9000)), entry(1, "bob's"), entry(2, "eve's")));
        blobs.put(mixed.key().replace("@", ""), mixed.content(), mixed.size());

        retention(0, "8Ki").quota().sweep();

        assertThat(read(id(1), "stdout")).isEqualTo("bob's");
        assertThat(archive.find(NODE, id(0))).isEmpty();
    }

    @Test
    void aBatchGoesWithTheLastOfItsApplications() throws IOException {
        apps.end(3, "ann");
        apps.end(2, "ann");
        archive.store(NODE, List.of(entry(1, "one"), entry(2, "two")));
        archive.store(new LogPart(id(1), 0, 0, encode("text")));

        apps.forget(2);
        retention(0, null).remove(List.of(id(1).app()));
        assertThat(blobs.list("logs/", null, 10)).hasSize(1);
        assertThat(read(id(2), "stdout")).isEqualTo("two");

        apps.forget(3);
        retention(0, null).remove(List.of(id(2).app()));
        assertThat(blobs.list("logs/", null, 10)).isEmpty();
    }

    private LogRetention retention(int daysLater, String maxSize) {
        return new LogRetention(
                blobs,
                apps.history(),
                new LogSettings(Duration.ofDays(7), maxSize, 1),
                DiskBudget.unlimited(),
                Clock.offset(Clock.systemUTC(), Duration.ofDays(daysLater)));
    }

    @Test
    void textIsStoredCompressedAndNoiseAsItIsAndBothAreReadFromAnywhere() throws IOException {
        byte[] text = "step 1, loss 0.5\n"
                .repeat(LogPart.BYTES)
                .substring(0, LogPart.BYTES)
                .getBytes(UTF_8);
        byte[] noise = new byte[LogPart.BYTES];
        new Random(1).nextBytes(noise);
        String last = "x".repeat(1000) + "\nlast\n";
        archive.store(new LogPart(id(1), 0, 0, Base64.getEncoder().encodeToString(text)));
        archive.store(new LogPart(id(1), 0, 1, Base64.getEncoder().encodeToString(noise)));
        archive.store(new LogPart(id(1), 0, 2, deflate(last), last.length()));
        archive.store(
                NODE,
                List.of(new LogBatch.Entry(
                        id(1),
                        List.of(
                                new LogBatch.Log("stdout", 2L * LogPart.BYTES + last.length(), null, null),
                                new LogBatch.Log("stderr", last.length(), null, deflate(last), true),
                                new LogBatch.Log("plain", 100_000, null, encode("y".repeat(100_000)))))));

        try (LogView log = archive.find(NODE, id(1)).orElseThrow().open("stdout")) {
            assertThat(log.open(log.last(1, 0))).hasContent("last");
            assertThat(log.open(log.from(LogPart.BYTES)).readNBytes(LogPart.BYTES))
                    .isEqualTo(noise);
            assertThat(log.open(log.from(17)).readNBytes(6)).asString(UTF_8).isEqualTo("step 1");
        }
        assertThat(read(id(1), "stderr")).isEqualTo(last);
        assertThat(read(id(1), "plain")).isEqualTo("y".repeat(100_000));
        assertThat(blobs.list("logs/", null, 10).stream()
                        .mapToLong(BlobStore.Blob::size)
                        .sum())
                .isBetween((long) LogPart.BYTES, LogPart.BYTES + 20_000L);
    }

    @Test
    void compressedDataMayExpandOnlyToItsStatedSizeAndThatIsBounded() {
        String mib = deflate("x".repeat(LogPart.BYTES));
        IntFunction<List<LogBatch.Entry>> stating = size -> List.of(
                new LogBatch.Entry(id(1), Collections.nCopies(65, new LogBatch.Log("a", size, null, mib, true))));

        assertThatThrownBy(() -> archive.store(new LogPart(id(1), 0, 0, mib, 10)))
                .hasMessage("cannot unpack data: the compressed data does not expand to 10 bytes");
        assertThatThrownBy(() -> archive.store(new LogPart(id(1), 0, 0, encode("text"), 4)))
                .hasMessageContaining("not in the zlib format");
        assertThatThrownBy(() -> archive.store(NODE, stating.apply(Integer.MAX_VALUE)))
                .hasMessageContaining("1048576 bytes at most");
        assertThatThrownBy(() -> archive.store(NODE, stating.apply(LogPart.BYTES)))
                .hasMessageContaining("expands to over 64 MiB");
    }

    private static String deflate(String text) {
        return Base64.getEncoder()
                .encodeToString(LogCompression.deflate(text.getBytes(UTF_8)).orElseThrow());
    }

    @Test
    void aRunningCopyGrowsInPlaceAndKeepsOnlyItsNewestPieces() throws IOException {
        int size = LogPart.RUNNING_BYTES;
        archive.store(new LogPart(id(1), 1, 0, encode("a"), null, true));
        archive.store(new LogPart(id(1), 1, 0, encode("a".repeat(size)), null, true));
        archive.store(new LogPart(id(1), 1, 1, encode("end"), null, true));
        LogView whole = archive.findRunningCopy(id(1), "stdout").orElseThrow();
        assertThat(whole.open(whole.from(0))).hasContent("a".repeat(size) + "end");
        assertThat(archive.findRunningCopy(id(1), "stderr").orElseThrow().size())
                .isZero();

        archive.store(new LogPart(id(1), 1, 600, encode("late"), null, true));

        LogView tail = archive.findRunningCopy(id(1), "stdout").orElseThrow();
        assertThat(tail.gap()).isEqualTo(new LogGap(0, 600L * size));
        assertThat(tail.open(tail.from(600L * size))).hasContent("late");
        assertThat(blobs.list("logs/", null, 10)).hasSize(1);
        assertThatThrownBy(() -> archive.store(new LogPart(id(1), 2, 0, encode("a"), null, true)))
                .hasMessageContaining("the log 0 or 1");
    }

    private String read(ContainerId id, String name) throws IOException {
        try (LogView log = archive.find(NODE, id).orElseThrow().open(name)) {
            return new String(log.open(log.from(0)).readAllBytes(), UTF_8);
        }
    }

    private static LogBatch.Entry entry(int n, String stdout) {
        return new LogBatch.Entry(id(n), List.of(new LogBatch.Log("stdout", stdout.length(), null, encode(stdout))));
    }

    /** Its log cannot be compressed. */
    private static LogBatch.Entry noisy(int n, int size) {
        byte[] noise = new byte[size];
        new Random(n).nextBytes(noise);
        return new LogBatch.Entry(
                id(n),
                List.of(new LogBatch.Log(
                        "stdout", size, null, Base64.getEncoder().encodeToString(noise))));
    }

    private static ContainerId id(int n) {
        return new ContainerId(1, TestHistory.id(1 + n % 50).attempt(1), 1 + n);
    }

    private static String encode(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
