package dev.heddle.store.state;

import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.store.database.CommitMarker;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.database.StoreException;
import dev.heddle.store.format.DamagedRow;
import dev.heddle.store.format.UnreadableRowException;
import dev.heddle.store.log.DirectRows;
import dev.heddle.store.log.RowSet;
import dev.heddle.store.log.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.SessionFactory;
import org.hibernate.StatelessSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables in H2 or PostgreSQL. Every transaction first locks the epoch, which shuts out a former leader. */
record JpaTables(
        Database database,
        SessionFactory sessions,
        @Nullable SharedStore shared) implements Tables {
    private static final Logger LOG = LoggerFactory.getLogger(JpaTables.class);

    /** H2 keeps what a transaction deletes in memory, and an entry can be large. */
    private static final int ENTRIES_PER_CUT = 16;

    @Override
    public int raiseEpoch() {
        int epoch;
        try {
            epoch = inTransaction(session -> session.doReturningWork(this::raiseEpoch));
        } catch (RuntimeException e) {
            database.reopen(e);
            throw e;
        }
        mark(epoch, 0, true);
        if (shared != null) {
            // A standby checked it at its start, which may be long ago.
            StoredCluster.readChecked(database);
        }
        new FormatOneUpgrade(database, this, epoch).run();
        return epoch;
    }

    @Override
    public Tables.Reader reader() {
        return new TableReader(database, Runtime.getRuntime().maxMemory());
    }

    @Override
    public void append(int epoch, long sequence, byte[] entry, DirectRows direct) {
        writeInEpoch(epoch, session -> {
            session.insert(new Entities.LogRow(sequence, entry));
            RowWriter.write(session, direct);
        });
        mark(epoch, sequence, false);
    }

    @Override
    public void write(int epoch, RowSet changes) {
        writeInEpoch(epoch, session -> RowWriter.write(session, changes));
    }

    @Override
    public void setAside(int epoch, DamagedRow row) {
        LOG.error("Going on without a row, which moves to the table unreadable_rows: {}", row.cause());
        execute(epoch, UnreadableRows.move(row));
    }

    @Override
    public void checkpoint(int epoch, long sequence, List<ChargeRecord> charges) {
        Sql advance = Sql.of("update store set checkpoint_number = ? where checkpoint_number < ?", sequence, sequence);
        writeInEpoch(epoch, session -> {
            if (session.doReturningWork(advance::update) == 1) {
                session.doWork(connection -> UsageRows.add(connection, charges));
            }
        });
    }

    @Override
    public boolean cut(int epoch, long sequence) {
        return inEpoch(epoch, session -> session.doReturningWork(connection -> cut(connection, sequence)));
    }

    private static boolean cut(Connection connection, long sequence) throws SQLException {
        long first = number(connection, "select min(sequence_number) from commit_log");
        long last = Math.min(sequence, first + ENTRIES_PER_CUT - 1);
        Sql oldest = Sql.of("delete from commit_log where sequence_number between ? and ?", first, last);
        return oldest.update(connection) > 0 && last < sequence;
    }

    void execute(int epoch, List<Sql> statements) {
        writeInEpoch(epoch, session -> {
            RowWriter.execute(session, statements);
            if (statements.stream().anyMatch(each -> each.text().startsWith("delete from submissions"))) {
                session.doWork(database::forgetStatements);
            }
        });
    }

    private void mark(int epoch, long sequence, boolean sync) {
        CommitMarker marker = database.marker();
        if (marker != null) {
            marker.write(new CommitMarker.Position(epoch, sequence), sync);
        }
    }

    private void writeInEpoch(int epoch, Consumer<StatelessSession> work) {
        inEpoch(epoch, session -> {
            work.accept(session);
            return true;
        });
    }

    private <T> T inEpoch(int epoch, Function<StatelessSession, T> work) {
        return inTransaction(session -> {
            int stored = session.doReturningWork(this::lockEpoch);
            if (stored != epoch) {
                throw new StoreException(
                        "the store is at epoch " + stored + ", not " + epoch + ": another server has taken over");
            }
            return work.apply(session);
        });
    }

    private <T> T inTransaction(Function<StatelessSession, T> work) {
        try (StatelessSession session = sessions.openStatelessSession()) {
            session.beginTransaction();
            try {
                T result = work.apply(session);
                database.commit(session);
                return result;
            } catch (RuntimeException e) {
                rollBack(session, e);
                throw e;
            }
        }
    }

    private static void rollBack(StatelessSession session, RuntimeException cause) {
        try {
            if (session.getTransaction().getStatus().canRollback()) {
                session.getTransaction().rollback();
            }
        } catch (RuntimeException e) {
            cause.addSuppressed(e);
        }
    }

    /** H2 needs no lock: only one server can open it, and that writes one transaction at a time. */
    private int lockEpoch(Connection connection) throws SQLException {
        return (int)
                number(connection, "select epoch from store where id = 1" + (database.embedded() ? "" : " for update"));
    }

    private int raiseEpoch(Connection connection) throws SQLException {
        if (shared != null) {
            shared.lease().lockEpochAsHolder(connection);
        }
        CommitMarker marker = database.marker();
        if (marker != null) {
            // H2 opens its file again after a failure, and may then fall back to an older version too.
            marker.check(CommitMarker.Position.of(connection));
        }
        int epoch = lockEpoch(connection) + 1;
        Sql.of("update store set epoch = ? where id = 1", epoch).update(connection);
        return epoch;
    }

    static UnreadableRowException noStoreRow() {
        return new UnreadableRowException("the row of the table store is missing");
    }

    private static long number(Connection connection, String query) throws SQLException {
        return Sql.of(query)
                .findFirst(connection, (row, number) -> row.getLong(1))
                .orElseThrow(JpaTables::noStoreRow);
    }
}
