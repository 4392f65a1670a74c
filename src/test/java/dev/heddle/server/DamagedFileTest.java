package dev.heddle.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Cluster;
import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.backup.Backup;
import dev.heddle.store.backup.H2Login;
import dev.heddle.store.backup.LossCheck;
import dev.heddle.store.database.CommitMarker;
import dev.heddle.store.database.StoreException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test damages its own copy of a data directory, as a crash after ten submissions would have left it. */
class DamagedFileTest {
    private static final AppSpec SPEC = AppSpec.builder().unmanaged().build();
    private static final List<AppId> ACKNOWLEDGED = new ArrayList<>();
    private static final ByteArrayOutputStream BACKUP = new ByteArrayOutputStream();

    private static byte[] afterThree;
    private static byte[] whole;
    private static byte[] marker;

    @TempDir
    Path dataDir;

    private Path file;

    @BeforeAll
    static void submit(@TempDir Path original) throws IOException {
        try (HeddleServer server = start(original)) {
            for (int i = 1; i <= 10; i++) {
                ACKNOWLEDGED.add(submit(server));
                if (i == 3) {
                    afterThree = Files.readAllBytes(StoreConfiguration.h2File(original));
                }
            }
            server.context().getBean(Backup.class).writeTo(BACKUP);
            marker = Files.readAllBytes(original.resolve("last-commit"));
        }
        whole = Files.readAllBytes(StoreConfiguration.h2File(original));
    }

    @BeforeEach
    void copy() throws IOException {
        ServerDataDir.lock(dataDir).close();
        file = StoreConfiguration.h2File(dataDir);
        Files.createDirectories(file.getParent());
        Files.write(file, whole);
        Files.write(dataDir.resolve("last-commit"), marker);
    }

    @Test
    void anIntactStorePassesWithAMarkerThatLagsIsDamagedOrIsMissing() throws IOException {
        check();
        new CommitMarker(dataDir).write(new CommitMarker.Position(1, 2), false);
        check();
        Files.write(dataDir.resolve("last-commit"), new byte[marker.length]);
        check();
        Files.delete(dataDir.resolve("last-commit"));
        check();

        assertThat(file).hasBinaryContent(whole);
    }

    @Test
    void aFileThatIsCutZeroedOrOldIsRefusedAndLeftAsItIs(@TempDir Path copies) throws IOException {
        List<byte[]> damaged = new ArrayList<>(List.of(afterThree));
        for (int kept : List.of(0, 100, 8192, whole.length / 8)) {
            damaged.add(Arrays.copyOf(whole, kept));
            damaged.add(Arrays.copyOf(Arrays.copyOf(whole, kept), whole.length));
        }
        for (byte[] bytes : damaged) {
            // H2 may keep its lock on a file that it failed to open.
            dataDir = Files.createTempDirectory(copies, "server");
            copy();
            Files.write(file, bytes);

            assertThatThrownBy(this::check)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll(dataDir.toString(), "heddle restore", "heddle salvage");
            assertThat(Files.readAllBytes(file)).isEqualTo(bytes);
            assertThat(dataDir.resolve("last-commit")).hasBinaryContent(marker);
        }
    }

    @Test
    void withoutAMarkerAnEmptiedFileIsRefusedAndSoAreBlobsWithoutAStore() throws IOException {
        Files.delete(dataDir.resolve("last-commit"));
        Files.write(file, new byte[0]);
        assertThatThrownBy(this::check).hasMessageContaining("the data directory has been used");

        Files.delete(file);
        Files.createFile(Files.createDirectory(dataDir.resolve("blobs")).resolve("upload"));
        assertThatThrownBy(this::check).hasMessageContaining("the data directory has been used");
    }

    @Test
    void aFirstStartThatLeftAnEmptyFileMayBeTriedAgain(@TempDir Path fresh) throws IOException {
        LossCheck.run(fresh, H2Login.NONE);
        Files.createDirectories(fresh.resolve("store"));
        Files.createFile(StoreConfiguration.h2File(fresh));

        assertThat(LossCheck.run(fresh, H2Login.NONE).read()).isEqualTo(CommitMarker.Position.START);
    }

    @Test
    void aSalvagedStoreKeepsWhatIsLeftAndIssuesNoIdAgain() throws IOException {
        Files.write(file, afterThree);
        assertThatThrownBy(() -> start(dataDir)).hasMessageContaining("has lost acknowledged changes");

        StoreTasks.salvage(dataDir, List.of());

        try (HeddleServer server = start(dataDir)) {
            Api api = new Api(server.url());
            assertThat(api.get("apps/" + ACKNOWLEDGED.get(1)).status()).isEqualTo(200);
            assertThat(submit(server).cluster())
                    .isGreaterThan(ACKNOWLEDGED.get(0).cluster());
            assertThat(api.get("cluster").as(Cluster.class).epoch()).isGreaterThan(1000);
        }
    }

    @Test
    void aFileThatCannotBeOpenedIsSalvagedOnlyOnceItHasBeenMovedAway() throws IOException {
        byte[] noise = "x".repeat(20_000).getBytes(UTF_8);
        Files.write(file, noise);
        assertThatThrownBy(() -> StoreTasks.salvage(dataDir, List.of()))
                .hasMessageContaining("move store/ and blobs/ away");
        assertThat(file).hasBinaryContent(noise);

        Files.move(dataDir.resolve("store"), dataDir.resolve("damaged"));
        assertThatThrownBy(this::check).hasMessageContaining("it is empty or missing");
        StoreTasks.salvage(dataDir, List.of());

        check();
    }

    @Test
    void aStartThatWasRefusedForItsMissingStoreDoesNotBlockTheRestore() throws IOException {
        Path backup = Files.write(dataDir.resolve("backup.zip"), BACKUP.toByteArray());
        Files.move(dataDir.resolve("store"), dataDir.resolve("damaged"));
        // A start makes the folder again before it checks the store.
        StoreConfiguration.h2Url(dataDir);
        assertThatThrownBy(this::check).hasMessageContaining("it is empty or missing");

        assertThat(StoreTasks.restore(backup, dataDir)).isEmpty();

        check();
        assertThatThrownBy(() -> StoreTasks.restore(backup, dataDir)).hasMessageContaining("has a store already");
    }

    @Test
    void aDataDirectoryWhoseClusterIsInPostgresStartsNoEmptyOneButTakesARestore(@TempDir Path used) throws IOException {
        Files.createFile(used.resolve("admin.token"));
        assertThatThrownBy(() -> start(used)).hasMessageContainingAll("--spring.datasource.url", "admin.token");
        Files.createFile(used.resolve("moved-to-postgresql"));
        assertThatThrownBy(() -> start(used)).hasMessageContainingAll("--spring.datasource.url", "moved-to-postgresql");

        StoreTasks.restore(Files.write(dataDir.resolve("backup.zip"), BACKUP.toByteArray()), used);

        assertThat(used.resolve("moved-to-postgresql")).doesNotExist();
    }

    private void check() {
        LossCheck.run(dataDir, H2Login.NONE);
    }

    private static AppId submit(HeddleServer server) {
        return new Api(server.url()).post("apps", SPEC).as(Application.class).id();
    }

    private static HeddleServer start(Path dataDir) {
        return HeddleServer.start(new ServerOptions(0, "127.0.0.1", dataDir, false, List.of(), null));
    }
}
