package dev.heddle.store;

import static dev.heddle.store.Records.app;
import static dev.heddle.store.Records.changes;
import static dev.heddle.store.Records.container;
import static dev.heddle.store.Records.containerId;
import static dev.heddle.store.Records.submission;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerSeries;
import dev.heddle.api.UsageQuery;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.UnreadableApp;
import dev.heddle.server.StoreTasks;
import dev.heddle.store.backup.Backup;
import dev.heddle.store.backup.H2Login;
import dev.heddle.store.backup.LossCheck;
import dev.heddle.store.backup.Restore;
import dev.heddle.store.backup.Salvage;
import dev.heddle.store.blob.FolderBlobStore;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A restored store has all that was committed, whether in its log or in its tables, and issues new ids. */
class RestoreTest {
    private static final Instant NOW = Instant.parse("2027-01-01T00:00:00Z");
    private static final ContainerRecord RUNNING = container(containerId(1, 1, 1, 1), Container.State.RUNNING);
    private static final ChargeRecord CHARGE =
            new ChargeRecord(0, new ChargeRecord.Account("root.a", "ann", List.of()), "vcores", BigDecimal.ONE);

    @Test
    void fromABackupAtAnyStepOfACheckpoint(@TempDir Path folder) throws IOException {
        List<Path> archives = new ArrayList<>();
        try (OpenStore open = OpenStore.at(StoreConfiguration.h2Url(folder))) {
            fill(open);
            do {
                archives.add(folder.resolve(archives.size() + ".zip"));
                backUp(open, folder, archives.get(archives.size() - 1));
            } while (open.store().log().step());
        }

        assertThat(archives).hasSizeGreaterThan(2);
        for (Path archive : archives) {
            Path dataDir = Files.createTempDirectory(folder, "restored");
            Restore.run(archive, dataDir, H2Login.NONE, Instant.now());
            LossCheck.run(dataDir, H2Login.NONE);
            assertRestored(StoreConfiguration.h2Url(dataDir));
        }
    }

    @Test
    @Tag("full")
    void fromADumpOfPostgresThatIsSalvaged(@TempDir Path folder) throws IOException {
        TestPostgres postgres = TestPostgres.shared();
        String original = postgres.newDatabase();
        try (OpenStore open = OpenStore.at(original)) {
            fill(open);
        }
        postgres.dump(original, folder.resolve("dump.sql"));
        String restored = postgres.load(folder.resolve("dump.sql"));

        StoreTasks.salvage(folder, List.of("--spring.datasource.url=" + restored));

        assertRestored(restored);
    }

    @Test
    void aSalvageKeepsTheEntriesAfterADamagedOneAndNamesTheApplicationThatItBegan(@TempDir Path folder) {
        String url = StoreConfiguration.h2Url(folder);
        try (OpenStore open = OpenStore.at(url)) {
            int epoch = open.store().recover().epoch();
            // Straight to the log, so that nothing is written to the tables meanwhile.
            open.store().log().commit(epoch, changes(submission(1), app(1, Application.State.RUNNING)));
            open.store().log().commit(epoch, changes(submission(2), app(2, Application.State.RUNNING)));
            open.store().log().commit(epoch, changes(RUNNING));
            open.execute("update commit_log set body = cast('xy' as bytea) where sequence_number = 2");
        }

        assertThat(Salvage.of(folder, H2Login.NONE, Instant.now()))
                .anyMatch(loss -> loss.contains("entry 2 of the table commit_log is damaged"))
                .anyMatch(loss -> loss.startsWith(Records.id(2) + " has lost rows"));
        try (OpenStore open = OpenStore.at(url)) {
            RecoveredState state = open.store().recover();
            assertThat(state.apps())
                    .singleElement()
                    .satisfies(app -> assertThat(app.containers()).containsExactly(RUNNING));
            assertThat(state.unreadable()).extracting(UnreadableApp::id).containsExactly(Records.id(2));
        }
    }

    @Test
    void twoRestoresInOneMinuteIssueNoIdTwice(@TempDir Path folder) throws IOException {
        Path archive = folder.resolve("backup.zip");
        try (OpenStore open = OpenStore.at(StoreConfiguration.h2Url(folder))) {
            fill(open);
            backUp(open, folder, archive);
        }

        List<ContainerId> issued = new ArrayList<>(List.of(RUNNING.container().id()));
        for (Instant now : List.of(NOW, NOW.plusSeconds(10))) {
            Path dataDir = Files.createTempDirectory(folder, "restored");
            Restore.run(archive, dataDir, H2Login.NONE, now);
            try (OpenStore open = OpenStore.at(StoreConfiguration.h2Url(dataDir))) {
                for (int start = 0; start < 3; start++) {
                    issued.add(firstContainer(open.store().recover(), Records.id(1)));
                }
            }
        }

        assertThat(issued).doesNotHaveDuplicates().isSorted().allSatisfy(RestoreTest::assertFitsYarn);
        assertThat(issued).extracting(ContainerSeries::of).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theApplicationsOfAStoreThatTheFirstReleaseRestoredKeepTheirOrderOfIds(
            boolean clusterRowLost, @TempDir Path folder) {
        ContainerId wide = containerId(1, 60_000_000, 1, 1);
        String url = StoreConfiguration.h2Url(folder);
        try (OpenStore open = OpenStore.at(url)) {
            fill(open);
            open.store().commit(1, changes(container(wide, Container.State.RUNNING)));
            open.store().log().checkpoint();
            open.execute("update store set epoch = 60000000");
            if (clusterRowLost) {
                open.execute("delete from cluster");
            }
        }

        Salvage.of(folder, H2Login.NONE, NOW);

        try (OpenStore open = OpenStore.at(url)) {
            RecoveredState state = open.store().recover();
            assertThat(firstContainer(state, Records.id(1))).isGreaterThan(wide);
            assertFitsYarn(firstContainer(state, new AppId(state.cluster().id(), 2)));
        }
    }

    private static void backUp(OpenStore open, Path folder, Path archive) throws IOException {
        try (OutputStream out = Files.newOutputStream(archive)) {
            new Backup(open.store(), new FolderBlobStore(folder.resolve("blobs"), Clock.systemUTC()), folder)
                    .writeTo(out);
        }
    }

    private static ContainerId firstContainer(RecoveredState state, AppId app) {
        return state.cluster().fittedTo(state.epoch()).containerId(state.epoch(), app.attempt(1), 1);
    }

    private static void assertFitsYarn(ContainerId id) {
        assertThat(YarnIds.toYarn(id)).hasToString(id.toString());
        assertThat(YarnIds.fromYarn(YarnIds.toYarn(id))).isEqualTo(id);
    }

    private static void fill(OpenStore open) {
        int epoch = open.store().recover().epoch();
        ClusterRecord cluster = new ClusterRecord(Records.CLUSTER, 1, ClusterIdentity.firstKeys(new Random(1)));
        open.store().commit(epoch, changes(cluster, submission(1), app(1, Application.State.RUNNING), CHARGE));
        open.store().log().checkpoint();
        open.store().commit(epoch, changes(RUNNING, CHARGE));
    }

    private static void assertRestored(String url) {
        try (OpenStore open = OpenStore.at(url)) {
            RecoveredState state = open.store().recover();
            assertThat(state.epoch()).isGreaterThan(1000);
            assertFitsYarn(firstContainer(state, Records.id(1)));
            AppId fresh = new AppId(state.cluster().id(), 2);
            assertThat(firstContainer(state, fresh)).isEqualTo(new ContainerId(1, fresh.attempt(1), 1));
            assertThat(state.cluster().id()).isGreaterThan(Records.CLUSTER);
            assertThat(open.history().formerClusters()).containsExactly(entry(1, Records.CLUSTER));
            assertThat(state.apps().get(0).containers()).containsExactly(RUNNING);
            assertThat(open.history()
                            .usage(UsageQuery.of(Instant.EPOCH, null), Records.START)
                            .total())
                    .containsExactly(entry("vcores", new BigDecimal(2)));
        }
    }
}
