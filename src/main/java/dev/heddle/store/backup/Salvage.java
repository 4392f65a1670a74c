package dev.heddle.store.backup;

import static dev.heddle.manager.state.ClusterRecord.MAX_ID_EPOCH;

import dev.heddle.api.AppId;
import dev.heddle.manager.AdminService;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.manager.state.UnreadableApp;
import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.database.CommitMarker;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Postgres;
import dev.heddle.store.database.Schema;
import dev.heddle.store.database.Sql;
import dev.heddle.store.database.StoreException;
import dev.heddle.store.format.DamagedRow;
import dev.heddle.store.format.Envelope;
import dev.heddle.store.format.RowKey;
import dev.heddle.store.format.SettingCodec;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.format.UnreadableRowException;
import dev.heddle.store.log.Backlog;
import dev.heddle.store.state.StoredCluster;
import dev.heddle.store.state.TableReader;
import dev.heddle.store.state.UnreadableRows;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Makes a store that has lost changes usable again: sets aside the rows that keep a server from starting, and renews the
 * ids. It is one transaction, so it can be run again if it is killed. Each entry point returns a line for each loss.
 */
public final class Salvage {
    /** The epoch becomes the seconds since this time. Epochs rise more slowly, so it has never been used. */
    private static final Instant EPOCH_ORIGIN = Instant.parse("2025-01-01T00:00:00Z");

    private static final byte[] EMPTY_ENTRY = Envelope.seal(32, out -> {});

    private final Database database;
    private final JdbcTemplate jdbc;
    private final TableReader tables;
    private final Instant now;
    private final List<String> losses = new ArrayList<>();

    private Salvage(SingleConnectionDataSource source, Instant now) {
        this.database = Database.unchanged(source);
        this.jdbc = new JdbcTemplate(source);
        this.tables = new TableReader(database, 0);
        this.now = now;
    }

    /** The caller holds the lock on {@code dataDir}. */
    public static List<String> of(Path dataDir, H2Login given, Instant now) {
        new PostgresMarker(dataDir).requireAbsent();
        H2Login login = given.ifNeededBy(dataDir);
        // Throws, with nothing changed, if H2 cannot open the file.
        LossCheck.stored(dataDir, login);
        login.removeFrom(dataDir);
        try {
            return ofEmbedded(StoreConfiguration.h2Url(dataDir), dataDir, now);
        } catch (DataAccessException e) {
            throw new CommitMarker(dataDir).damaged(e.getMostSpecificCause());
        }
    }

    public static List<String> of(Postgres postgres, Instant now) {
        List<String> losses = new ArrayList<>();
        postgres.withConnection(connection -> {
            if (!Schema.hasTable(connection, "lease") || Schema.hasTable(connection, Postgres.UNFINISHED_MIGRATION)) {
                throw new StoreException("the database at " + postgres.place() + " holds no cluster");
            }
            Salvage salvage = new Salvage(new SingleConnectionDataSource(connection, true), now);
            try {
                if (salvage.database.exists(Sql.of("select 1 from lease where expires_at > clock_timestamp()"))) {
                    throw new StoreException("a server holds the lease of the database at " + postgres.place()
                            + "; stop every server, wait for heddle.leader-expiry to pass, and run the command again");
                }
                postgres.upgrade(connection);
                losses.addAll(salvage.run(0));
            } catch (DataAccessException e) {
                throw new StoreException(
                        "cannot salvage the database at " + postgres.place() + ": "
                                + UnreadableApp.describe(e.getMostSpecificCause()),
                        e);
            }
        });
        return losses;
    }

    static List<String> ofEmbedded(String url, Path dataDir, Instant now) {
        CommitMarker.Position reached =
                Objects.requireNonNullElse(new CommitMarker(dataDir).read(), CommitMarker.Position.START);
        try (SingleConnectionDataSource source = new SingleConnectionDataSource(url, "", "", true)) {
            Database.open(source);
            Salvage salvage = new Salvage(source, now);
            List<String> losses = salvage.run(reached.epoch());
            salvage.jdbc.execute((Connection connection) -> {
                Database.syncEmbedded(connection);
                return connection;
            });
            return losses;
        }
    }

    private List<String> run(int reachedEpoch) {
        new TransactionTemplate(new DataSourceTransactionManager(database.dataSource()))
                .executeWithoutResult(status -> {
                    int oldEpoch = epoch();
                    renewEpoch(reachedEpoch);
                    fillLog();
                    listUnlisted(Backlog.replay(tables));
                    setSettingsAside();
                    renewClusterId(oldEpoch);
                });
        return losses;
    }

    private int epoch() {
        return database.numbers(Sql.of("select coalesce(max(epoch), 0) from store"))
                .get(0);
    }

    /** New containers get an epoch higher than any that can have been reached. This also locks out other writers. */
    private void renewEpoch(int reachedEpoch) {
        long epoch =
                Math.max(reachedEpoch + 1L, Duration.between(EPOCH_ORIGIN, now).toSeconds());
        if (jdbc.update("update store set epoch = greatest(epoch + 1, ?)", epoch) == 0) {
            jdbc.update(
                    "insert into store (id, format, epoch, checkpoint_number)"
                            + " select 1, ?, ?, coalesce(min(sequence_number) - 1, 0) from commit_log",
                    Schema.FORMAT,
                    epoch);
            losses.add("The row of the table store was missing, so the last usage may count twice");
        }
    }

    /** An entry holds whole rows, so those after a lost one still apply. An empty entry takes its place. */
    private void fillLog() {
        long[] last = {tables.checkpoint()};
        List<Long> lost = new ArrayList<>();
        List<DamagedRow> damaged = new ArrayList<>();
        tables.forEachEntryAfter(last[0], (sequence, entry) -> {
            LongStream.range(last[0] + 1, sequence).forEach(missing -> {
                lost.add(missing);
                losses.add("Going on without " + Backlog.entryName(missing) + ", which is missing");
            });
            last[0] = sequence;
            try {
                Envelope.open(entry);
            } catch (IOException e) {
                lost.add(sequence);
                damaged.add(new DamagedRow(
                        "commit_log",
                        "sequence_number",
                        sequence,
                        HexFormat.of().formatHex(entry),
                        Backlog.entryName(sequence) + " is damaged: " + e.getMessage()));
            }
        });
        damaged.forEach(this::setAside);
        lost.forEach(sequence ->
                jdbc.update("insert into commit_log (sequence_number, body) values (?, ?)", sequence, EMPTY_ENTRY));
    }

    /** Lists the applications that a lost entry began, so that a recovery runs each or names it as unreadable. */
    private void listUnlisted(Backlog backlog) {
        for (int number : database.numbers(Sql.of("select app_number from submissions s"
                + " where not exists (select 1 from app_listing l where l.app_number = s.app_number)"))) {
            if (backlog.json(RowKey.of(number, RowKey.Kind.LISTING)) == null) {
                submission(number).ifPresent(this::list);
            }
        }
    }

    private void list(SubmissionRecord submission) {
        AppId id = submission.id();
        jdbc.update(
                "insert into app_listing (app_number, cluster_id, live, state, user_name, queue, lower_name, lower_type,"
                        + " submitted_at_ms) values (?, ?, true, 'ACCEPTED', ?, '', ?, '', ?)",
                id.number(),
                id.cluster(),
                submission.user(),
                Objects.requireNonNullElse(submission.spec().name(), "").toLowerCase(Locale.ROOT),
                now.toEpochMilli());
        losses.add(id + " has lost rows; if the server sets it aside, kill it and submit it again");
    }

    private Optional<SubmissionRecord> submission(int number) {
        return jdbc.queryForList("select body from submissions where app_number = ?", String.class, number).stream()
                .flatMap(body -> StoredJson.ifReadable(String.valueOf(body), SubmissionRecord.class).stream())
                .findAny();
    }

    private void setSettingsAside() {
        tables.settings().forEach((name, json) -> {
            try {
                SettingCodec.read(name, json);
            } catch (UnreadableRowException e) {
                setAside(SettingCodec.damaged(name, json, UnreadableApp.describe(e)));
                if (name.equals(AdminService.QUEUE_FILE)) {
                    // The next start then applies --queues, even if that file has not changed.
                    jdbc.update("delete from settings where name = ?", AdminService.STARTUP_FILE);
                }
            }
        });
    }

    /** The ids that were issued last are unknown, so new applications get a new cluster id. */
    private void renewClusterId(int oldEpoch) {
        ClusterRecord old;
        try {
            old = StoredCluster.readChecked(database);
            old = old == null ? null : old.fittedTo(oldEpoch);
        } catch (UnreadableRowException e) {
            old = replaceCluster(UnreadableApp.describe(e));
        }
        if (old != null) {
            jdbc.update("delete from former_clusters where cluster_id = ?", old.id());
            jdbc.update(
                    "insert into former_clusters (cluster_id, last_number) values (?, ?)",
                    old.id(),
                    old.lastAppNumber());
            long id = Math.max(old.id() + 1, now.toEpochMilli());
            jdbc.update("delete from cluster");
            jdbc.update("insert into cluster (id, body) values (1, ?)", StoredJson.of(old.restoredAs(id, epoch())));
        }
    }

    /** Takes the id and the counter from the newest application, and makes new keys. */
    private ClusterRecord replaceCluster(String cause) {
        jdbc.queryForList("select body from cluster", String.class)
                .forEach(body -> setAside(new DamagedRow("cluster", "id", 1, String.valueOf(body), cause)));
        losses.add("The cluster has new keys, so the masters that are running lose their attempts");
        int last = StoredCluster.lastNumberUsed(database);
        long id = submission(last)
                .map(newest -> newest.id().cluster())
                .orElseGet(() -> Objects.requireNonNull(jdbc.queryForObject(
                        "select coalesce(max(cluster_id), 0) from"
                                + " (select cluster_id from app_listing union select cluster_id from expired) ids",
                        Long.class)));
        return new ClusterRecord(
                id, last, ClusterIdentity.firstKeys(new SecureRandom()), now.toEpochMilli(), 0, lastWideApp());
    }

    private int lastWideApp() {
        // A store of format 1 has its containers in a table of their own until a server has started on it.
        Sql wide = database.hasTable("containers")
                ? Sql.of("select coalesce(max(app_number), 0) from containers where epoch > ?", MAX_ID_EPOCH)
                : Sql.of(
                        "select coalesce(max(app_number), 0) from blocks where kind = ? and series > ?",
                        RowKey.Kind.CONTAINERS.code(),
                        MAX_ID_EPOCH);
        return database.numbers(wide).get(0);
    }

    private void setAside(DamagedRow row) {
        UnreadableRows.move(row)
                .forEach(sql -> jdbc.update(sql.text(), sql.arguments().toArray()));
        losses.add("Moved to the table unreadable_rows: " + row.cause());
    }
}
