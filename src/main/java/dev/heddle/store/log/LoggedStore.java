package dev.heddle.store.log;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.RMStateStore;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.store.format.AppListing;
import dev.heddle.store.format.RowKey;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Commits by appending to the log, and writes checkpoints in small steps between commits. One transaction writes at a
 * time, whichever thread it is on.
 */
public final class LoggedStore implements RMStateStore {
    private final Tables tables;
    private final CheckpointLimits limits;

    /** Fair, so that commits and the steps of a checkpoint take turns. It guards the fields below. */
    private final Lock writing = new ReentrantLock(true);

    /** Null before the first recovery, and on a standby. */
    private volatile @Nullable Backlog backlog;

    private LastWritten lastWritten = new LastWritten(List.of());
    private int epoch;

    /** Whether the log may still have entries that the last checkpoint covers. */
    private boolean uncut;

    public LoggedStore(Tables tables, CheckpointLimits limits) {
        this.tables = tables;
        this.limits = limits;
    }

    @Override
    public RecoveredState recover() {
        return inTurn(() -> {
            int raised = tables.raiseEpoch();
            // With the epoch raised, no earlier server can write, so the separate reads are consistent.
            Tables.Reader reader = tables.reader();
            Backlog replayed = Backlog.replay(reader);
            StateLoader loader = new StateLoader(reader, replayed);
            RecoveredState state = loader.read(raised);
            loader.damaged().forEach(row -> tables.setAside(raised, row));
            epoch = raised;
            backlog = replayed;
            lastWritten = new LastWritten(state.apps());
            uncut = replayed.checkpointed() > 0;
            return state;
        });
    }

    @Override
    public void standBy() {
        runInTurn(() -> {
            backlog = null;
            lastWritten = new LastWritten(List.of());
        });
    }

    @Override
    public void commit(int epoch, ChangeSet changes) {
        runInTurn(() -> {
            while (isBeyond(2)) {
                step();
            }
            List<AppListing> listings = lastWritten.newListings(changes.apps());
            List<AskRecord> launches = lastWritten.newLaunches(changes.asks());
            byte[] entry = LogEntry.write(changes, listings, unfinishedRows(changes));
            long sequence = backlog().sequence() + 1;
            tables.append(
                    epoch,
                    sequence,
                    entry,
                    new DirectRows(changes.cluster(), changes.settings(), changes.submissions(), launches));
            backlog().apply(sequence, entry);
            lastWritten.committed(listings, launches, changes.endedAttempts());
        });
    }

    private List<UnfinishedRows> unfinishedRows(ChangeSet changes) {
        return changes.killedUnreadable().stream()
                .map(app -> UnfinishedRows.ended(app, tables.reader(), backlog()))
                .toList();
    }

    /** Throws a 503 unless this server has recovered: the tables alone lack what was committed last. */
    public Backlog backlog() {
        Backlog current = backlog;
        if (current == null) {
            throw ProblemException.unavailable("the server is recovering its state; try again");
        }
        return current;
    }

    /** Whether the backlog or the log has grown enough for a checkpoint. */
    public boolean isCheckpointDue() {
        return isBeyond(1);
    }

    private boolean isBeyond(int times) {
        return backlog().bytes() > times * limits.backlogBytes() || backlog().logBytes() > times * limits.logBytes();
    }

    /** Brings the tables up to date with all commits so far, and cuts the log. */
    public void checkpoint() {
        checkpoint(() -> true);
    }

    /** The same, but gives up between two transactions once {@code goOn} is false. */
    public void checkpoint(BooleanSupplier goOn) {
        long wanted = backlog().sequence();
        boolean more = true;
        while (more && goOn.getAsBoolean()) {
            more = inTurn(() -> (backlog().checkpointed() < wanted || uncut) && step());
        }
    }

    /** Does one transaction of a checkpoint, beginning one if needed. Returns false if there was nothing to do. */
    public boolean step() {
        return inTurn(() -> {
            if (uncut) {
                uncut = tables.cut(epoch, backlog().checkpointed());
                return true;
            }
            Checkpoint checkpoint = backlog().checkpoint();
            if (checkpoint == null) {
                return false;
            }
            if (!checkpoint.rowsLeft().isEmpty()) {
                writeNext(checkpoint.rowsLeft());
            } else {
                tables.checkpoint(epoch, checkpoint.sequence(), checkpoint.charges());
                backlog().endCheckpoint(checkpoint);
                uncut = true;
            }
            return true;
        });
    }

    /** Brings the tables of the audit log and of the list of applications up to date, which SQL must search. */
    public void writeLists() {
        Deque<RowKey> keys = backlog().keysForLists();
        while (!keys.isEmpty()) {
            runInTurn(() -> writeNext(keys));
        }
    }

    /** Runs a transaction of the caller's between the store's own. */
    public <T> T inTurn(Supplier<T> transaction) {
        writing.lock();
        try {
            return transaction.get();
        } finally {
            writing.unlock();
        }
    }

    public void runInTurn(Runnable transaction) {
        inTurn(() -> {
            transaction.run();
            return true;
        });
    }

    /** The keys stay until their rows are written, or a checkpoint could end without them, and cut their entries. */
    private void writeNext(Deque<RowKey> keys) {
        RowSet batch = new RowSet();
        int copied = backlog().copyNext(keys, batch, limits);
        if (batch.size() > 0) {
            tables.write(epoch, batch);
        }
        backlog().written(batch);
        for (int i = 0; i < copied; i++) {
            keys.remove();
        }
    }
}
