package dev.heddle.server.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Command;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FileLimits;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Launch;
import dev.heddle.api.Locality;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.api.TaskSpec;
import dev.heddle.api.Upload;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.state.Provenance;
import dev.heddle.server.space.DiskBudget;
import dev.heddle.store.TestHistory;
import dev.heddle.store.blob.BlobStore;
import dev.heddle.store.blob.FolderBlobStore;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The room is 100 KB, and files are kept for a day. */
class FileRetentionTest {
    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration HOUR = Duration.ofHours(1);

    private Instant now = TestHistory.START;
    private TestHistory apps;
    private BlobStore blobs;
    private FileRetention retention;
    private UploadStore uploads;
    private byte made;

    @BeforeEach
    void open(@TempDir Path folder) {
        InstantSource clock = () -> now;
        apps = new TestHistory(folder);
        blobs = new FolderBlobStore(folder, clock.withZone(ZoneOffset.UTC));
        FileSettings settings = new FileSettings(null, null, 1, DAY, "100000", 1);
        retention = new FileRetention(blobs, apps.history(), settings, DiskBudget.unlimited(), clock);
        uploads = new UploadStore(blobs, retention);
    }

    @AfterEach
    void close() {
        apps.close();
    }

    @Test
    void onlyWhatIsOldAndNotNeededGoes() throws IOException {
        Upload inSpec = upload("ann", 1);
        Upload inAsk = upload("ann", 1);
        Upload inLaunch = upload("ann", 1);
        Upload unused = upload("ann", 1);
        AppId live = apps.submit(1, "ann", inSpec.source());
        apps.ask(1, inAsk.source());
        uploads.markUsed(inLaunch, List.of(live));
        apps.submit(3, "eve");
        apps.ask(3, unused.source());
        String ofLive = output(live, 1);
        output(apps.end(2, "ann"), 1);

        sweepAfter(DAY);
        assertThat(keys("uploads/")).hasSize(4);

        sweepAfter(HOUR);
        assertThat(keys("uploads/")).containsExactlyInAnyOrder(key(inSpec), key(inAsk), key(inLaunch));
        assertThat(keys("outputs/")).containsExactly(ofLive);
        assertThat(uploads.findOf("ann", inLaunch.sha256())).isPresent();
        assertThat(uploads.findOf("eve", inLaunch.sha256())).isEmpty();

        apps.end(1, "ann");
        sweepAfter(DAY.plus(HOUR));
        assertThat(keys("upload")).noneMatch(key -> key.contains(inLaunch.sha256()));
    }

    @Test
    void whatALiveJobBuildsOnStaysWithItsHistory() throws IOException {
        AppId source = apps.end(1, "ann");
        AppId unrelated = apps.end(2, "ann");
        AppId justNamed = apps.end(3, "ann");
        String needed = output(source, 1);
        output(unrelated, 1);
        apps.submitAfter(4, "ann", source);

        sweepAfter(DAY.plus(HOUR));
        retention.inSubmission(Set.of(justNamed));
        List<AppId> purged = new ArrayList<>();
        retention.withUnneeded(List.of(source, unrelated, justNamed), purged::addAll);

        assertThat(keys("outputs/")).containsExactly(needed);
        assertThat(purged).containsExactly(unrelated);

        apps.end(4, "ann");
        sweepAfter(HOUR);
        assertThat(keys("outputs/")).isEmpty();
    }

    @Test
    void aTaskHasOneCheckpointAndAPartNeverReplacesIt() throws IOException {
        OutputStore store = new OutputStore(blobs, new FileLimits(1 << 20, 1 << 20, 10), retention);
        AppId app = apps.submit(1, "ann");
        ByteArrayOutputStream archive = new ByteArrayOutputStream();
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(archive)) {
            TarArchiveEntry entry = new TarArchiveEntry("state");
            entry.setSize(4000);
            tar.putArchiveEntry(entry);
            content(4).transferTo(tar);
            tar.closeArchiveEntry();
        }
        byte[] whole = archive.toByteArray();

        store.keepCheckpoint(tryOf(app, 1), new ByteArrayInputStream(whole));
        store.keepCheckpoint(tryOf(app, 3), new ByteArrayInputStream(whole));
        store.keepCheckpoint(tryOf(app, 2), new ByteArrayInputStream(whole));
        assertThatThrownBy(() -> store.keepCheckpoint(tryOf(app, 4), new ByteArrayInputStream(whole, 0, 2000)))
                .hasMessageContaining("not a whole tar archive");
        sweepAfter(DAY.plus(HOUR));
        assertThat(keys("checkpoints/"))
                .singleElement()
                .asString()
                .endsWith(tryOf(app, 3).id().toString());

        apps.end(1, "ann");
        sweepAfter(HOUR);
        assertThat(keys("checkpoints/")).isEmpty();
    }

    private Container tryOf(AppId app, int number) {
        return new Container(
                new ContainerId(1, app.attempt(1), number),
                Container.State.RUNNING,
                NodeId.parse("n:1"),
                Resources.of(1, 1),
                "main",
                Locality.values()[0],
                false,
                "main",
                0,
                number,
                null,
                null,
                "",
                null,
                now,
                null,
                null,
                Map.of());
    }

    @Test
    void aSchedulesUploadsAndInputsStayUntilItIsDeleted() throws IOException {
        AppId source = apps.end(1, "alice");
        String input = output(source, 1);
        Provenance.Borrowed borrowed = new Provenance.Borrowed(source, new Provenance.Part(source, "main", "0"));
        Upload upload = upload("alice", 1);
        Launch launch = Launch.of(Command.shell("true"))
                .withFiles(List.of(FileSpec.of(upload.source(), "f", FileSpec.Type.FILE)));
        AppSpec spec = TestCluster.job(TaskSpec.builder("main", launch)).build();
        TestCluster cluster = new TestCluster();
        Submission checked = new Submission(
                TestCluster.ALICE,
                spec,
                null,
                "",
                null,
                null,
                null,
                cluster.clock.millis(),
                Map.of(),
                new Provenance(List.of(), List.of(borrowed), List.of()));
        cluster.call(cluster.rm.schedules().create(new ScheduleSpec("s", "@yearly", null, false, spec), checked));
        apps.setSettings(cluster.store.settings.values());

        sweepAfter(DAY.multipliedBy(100));
        assertThat(uploads.findOf("alice", upload.sha256())).isPresent();
        assertThat(keys("outputs/")).containsExactly(input);
        List<AppId> purged = new ArrayList<>();
        retention.withUnneeded(List.of(source), purged::addAll);
        assertThat(purged).isEmpty();

        cluster.call(cluster.rm.schedules().delete(TestCluster.ALICE, null, "s"));
        apps.setSettings(cluster.store.settings.values());
        sweepAfter(DAY.plus(HOUR));
        assertThat(keys("uploads/")).isEmpty();
        assertThat(keys("outputs/")).isEmpty();
    }

    @Test
    void declarationsCountAgainstTheirUsersShareUntilTheApplicationEnds() throws IOException {
        AppId live = apps.submit(1, "eve");
        Upload upload = upload("eve", 74);
        sweepAfter(HOUR);

        assertThatThrownBy(() -> {
                    for (int port = 1; port <= 100; port++) {
                        uploads.declare("eve", live, NodeId.parse("n:" + port), upload.sha256());
                    }
                })
                .hasMessageContaining("no room");
        sweepAfter(HOUR);
        uploads.declare("eve", live, NodeId.parse("n:1"), upload.sha256());
        assertThat(keys("upload-uses/")).hasSize(10);
        assertThat(keys("uploads/")).containsExactly(key(upload));

        apps.end(1, "eve");
        sweepAfter(HOUR);
        assertThat(keys("upload-uses/")).isEmpty();
    }

    @Test
    void launchesPinUploadsOnlyWithinTheirUsersShare() throws IOException {
        Upload upload = upload("eve", 74);

        uploads.markUsed(
                upload,
                IntStream.rangeClosed(1, 12)
                        .mapToObj(n -> apps.submit(n, "eve"))
                        .toList());

        assertThat(keys("upload-uses/")).hasSize(10);
        assertThat(keys("uploads/")).containsExactly(key(upload));
    }

    @Test
    void theAgeOfOutputsCountsFromTheEndOfTheirApplication() throws IOException {
        int endsAfterADay = (int) DAY.toSeconds();
        String early = output(apps.end(endsAfterADay, "ann"), 1);

        sweepAfter(DAY.plus(HOUR));
        assertThat(keys("outputs/")).containsExactly(early);
        sweepAfter(DAY);
        assertThat(keys("outputs/")).isEmpty();
    }

    @Test
    void roomIsMadeFromTheOldestOfWhoeverHoldsTheMost() throws IOException {
        String bobs = output(apps.end(1, "bob"), 20);
        now = now.plus(HOUR);
        output(apps.end(2, "eve"), 35);
        now = now.plus(HOUR);
        String evesNewer = output(apps.end(3, "eve"), 20);
        sweepAfter(HOUR);

        upload("ann", 30);

        assertThat(keys("outputs/")).containsExactly(bobs, evesNewer);
    }

    @Test
    void aFloodOfUploadsIsRefusedAndGivesWayToOthers() throws IOException {
        String bobs = output(apps.end(1, "bob"), 40);
        sweepAfter(HOUR);
        upload("eve", 30);
        upload("eve", 30);

        assertThatThrownBy(() -> upload("eve", 10)).hasMessageContaining("no room", "heddle.files.max-total-size");
        upload("ann", 10);

        assertThat(keys("outputs/")).containsExactly(bobs);
        assertThat(keys("uploads/")).hasSize(2);
        assertThat(keys("upload-drafts/")).isEmpty();
    }

    @Test
    void whatLiveApplicationsNeedLeavesRoomForEachFurtherUser() throws IOException {
        AppId eves = apps.submit(1, "eve");
        AppId bobs = apps.submit(2, "bob");

        output(eves, 75);
        assertThatThrownBy(() -> output(eves, 1)).hasMessageContaining("no room");
        assertThatThrownBy(() -> output(bobs, 19)).hasMessageContaining("no room");
        output(bobs, 18);
        upload("ann", 5);

        assertThat(keys("outputs/")).hasSize(2);
    }

    @Test
    void othersDoNotPayForWhatTheLargestHolderStillNeeds() throws IOException {
        String bobs = output(apps.end(1, "bob"), 10);
        String eves = "outputs/" + apps.submit(2, "eve") + "/stored-before";
        blobs.put(eves, content(200), Long.MAX_VALUE);

        sweepAfter(HOUR);
        assertThat(keys("outputs/")).containsExactly(bobs, eves);

        apps.end(2, "eve");
        sweepAfter(HOUR);
        assertThat(keys("outputs/")).containsExactly(bobs);
    }

    @Test
    void receiptsAndFoldersStayWithinTheirShareOfInodes(@TempDir Path folder) throws IOException {
        InstantSource clock = () -> now;
        blobs = new FolderBlobStore(folder, clock.withZone(ZoneOffset.UTC));
        DiskBudget disk = new DiskBudget(1L << 30, 100, () -> 1L << 30, () -> 0);
        retention =
                new FileRetention(blobs, apps.history(), new FileSettings(null, null, 1, DAY, null, 1), disk, clock);
        String bobs = tinyOutput(apps.end(1, "bob"), 0);
        AppId eves = apps.end(2, "eve");

        for (int group = 0; group < 20; group++) {
            sweepAfter(HOUR);
            tinyOutput(eves, group);
            try (Stream<Path> inodes = Files.walk(folder.resolve("kept"))) {
                assertThat(inodes).hasSizeLessThanOrEqualTo(65);
            }
        }

        assertThat(keys("output")).contains(bobs, OutputReceipts.of(bobs));
        assertThat(keys(OutputReceipts.PREFIX)).contains(OutputReceipts.summaryOf(eves));
        retention.remove(List.of(eves));
        assertThat(keys("output")).containsExactlyInAnyOrder(bobs, OutputReceipts.of(bobs));
    }

    private String tinyOutput(AppId app, int group) throws IOException {
        String key = "outputs/" + app + "/" + group + "/000/000";
        retention.putOutputs(app, key, content(1));
        blobs.put(OutputReceipts.of(key), content(0), 0);
        return key;
    }

    private void sweepAfter(Duration time) throws IOException {
        now = now.plus(time);
        retention.quota().sweep();
    }

    private Upload upload(String user, int kb) throws IOException {
        return uploads.add(new Caller(user, List.of(), false), content(kb), -1, Long.MAX_VALUE);
    }

    private String output(AppId app, int kb) throws IOException {
        String key = "outputs/" + app + "/" + made;
        retention.putOutputs(app, key, content(kb));
        return key;
    }

    private ByteArrayInputStream content(int kb) {
        byte[] bytes = new byte[kb * 1000];
        Arrays.fill(bytes, made++);
        return new ByteArrayInputStream(bytes);
    }

    private static String key(Upload upload) {
        return UploadStore.PREFIX + upload.sha256();
    }

    private List<String> keys(String prefix) throws IOException {
        return blobs.list(prefix, null, 99).stream().map(BlobStore.Blob::key).toList();
    }
}
