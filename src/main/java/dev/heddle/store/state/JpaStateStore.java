package dev.heddle.store.state;

import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.RMStateStore;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.store.database.CommitMarker;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.log.CheckpointLimits;
import dev.heddle.store.log.LoggedStore;
import dev.heddle.store.log.RowSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.hibernate.SessionFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The commit log on H2 or PostgreSQL, with a thread that writes its checkpoints. */
public final class JpaStateStore implements RMStateStore, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JpaStateStore.class);

    /** How often the tables of lists are brought up to date, so that a search seldom has much to write first. */
    private static final long TICK_MS = 500;

    /** However little has changed, the tables are at most this many ticks behind. */
    private static final int TICKS_PER_CHECKPOINT = 60;

    private static final long STOP_SECONDS = 5;

    private final Database database;
    private final JpaTables tables;
    private final LoggedStore log;
    private final ScheduledExecutorService checkpointer =
            Executors.newSingleThreadScheduledExecutor(BasicThreadFactory.builder()
                    .namingPattern("heddle-checkpoint")
                    .daemon(true)
                    .build());

    /** Whether checkpoints are written: from a commit until a recovery, a failed checkpoint or the loss of the lead. */
    private volatile boolean writable;

    private int ticks;

    /** On a shared store, only the holder of the lease can recover. */
    public JpaStateStore(Database database, SessionFactory sessions, @Nullable SharedStore shared) {
        this.database = database;
        this.tables = new JpaTables(database, sessions, shared);
        this.log = new LoggedStore(
                tables, CheckpointLimits.forHeap(Runtime.getRuntime().maxMemory()));
        var unused = checkpointer.scheduleWithFixedDelay(this::tick, TICK_MS, TICK_MS, TimeUnit.MILLISECONDS);
    }

    @Override
    public RecoveredState recover() {
        writable = false;
        try {
            return log.recover();
        } catch (RuntimeException e) {
            throw database.explained(e);
        }
    }

    @Override
    public void commit(int epoch, ChangeSet changes) {
        log.commit(epoch, changes);
        writable = true;
    }

    @Override
    public void standBy() {
        writable = false;
        log.standBy();
    }

    public Database database() {
        return database;
    }

    public LoggedStore log() {
        return log;
    }

    /** Runs statements that delete history, as one transaction between commits. */
    public void cleanUp(int epoch, List<Sql> statements) {
        log.runInTurn(() -> tables.execute(epoch, statements));
    }

    /** Deletes containers that will never change again from their blocks. */
    public void cleanUp(int epoch, RowSet deletions) {
        log.runInTurn(() -> tables.write(epoch, deletions));
    }

    /** Leaves the rest of the log for the next start. */
    @Override
    public void close() {
        writable = false;
        checkpointer.shutdown();
        try {
            if (!checkpointer.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("Stopping although a checkpoint is still being written");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Optional.ofNullable(database.marker()).ifPresent(CommitMarker::closeFile);
    }

    private void tick() {
        try {
            if (writable && (++ticks >= TICKS_PER_CHECKPOINT || log.isCheckpointDue())) {
                ticks = 0;
                log.checkpoint(() -> writable);
                Optional.ofNullable(database.marker()).ifPresent(CommitMarker::sync);
            } else if (writable) {
                log.writeLists();
            }
        } catch (RuntimeException | Error e) {
            writable = false;
            LOG.warn("Cannot write a checkpoint; the log keeps the changes: {}", e.toString());
        }
    }
}
