package dev.heddle.manager.simulation;

import dev.heddle.api.AppId;
import dev.heddle.manager.MemoryStore;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.AuditRecord;
import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.manager.state.EventRecord;
import dev.heddle.manager.state.NodeRecord;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.store.format.AppListing;
import dev.heddle.store.format.ContainerCodec;
import dev.heddle.store.format.NodeIds;
import dev.heddle.store.format.RowKey.Kind;
import dev.heddle.store.format.TaskCodec;
import dev.heddle.store.log.CheckpointLimits;
import dev.heddle.store.log.LoggedStore;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Runs the production commit log over tables that fail, and checks it against a {@link MemoryStore}, which is given
 * each commit at the moment that its entry is in the log.
 */
final class ModelStore {
    private final World world;
    private final MemoryStore expected;
    private final Consumer<ChangeSet> onCommit;
    private final MemoryTables tables = new MemoryTables(this::transact);
    private final CheckpointLimits limits;
    private final double faultChance;
    private final List<AuditRecord> audit = new ArrayList<>();
    private LoggedStore log;

    /** The commit under way, if any. */
    private ChangeSet committing;

    private int largestEntry;
    private boolean rowsAheadOfCheckpoint;

    ModelStore(World world, MemoryStore expected, Consumer<ChangeSet> onCommit) {
        this.world = world;
        this.expected = expected;
        this.onCommit = onCommit;
        this.faultChance = world.pick(List.of(0.0, 0.005, 0.02));
        this.limits = new CheckpointLimits(
                world.pick(List.of(3_000, 10_000, 100_000)),
                world.pick(List.of(2_000, 10_000, 100_000)),
                world.pick(List.of(1, 4, 100)),
                world.pick(List.of(1_000, 100_000)));
        loseMemory();
    }

    /** As a new process: only the tables are left. */
    void loseMemory() {
        log = new LoggedStore(tables, limits);
    }

    RecoveredState recover() {
        RecoveredState state = log.recover();
        world.meetIf(tables.log.higherKey(tables.checkpoint()) != null, Occurrence.LOG_REPLAYED);
        world.meetIf(tables.log.floorKey(tables.checkpoint()) != null, Occurrence.RECOVERY_BEFORE_CUT);
        world.meetIf(rowsAheadOfCheckpoint, Occurrence.RECOVERY_DURING_CHECKPOINT);
        expected.epoch = state.epoch() - 1;
        same("a recovery reads what was committed", parts(state), parts(expected.recover()));
        return state;
    }

    void commit(int epoch, ChangeSet changes) {
        committing = changes;
        try {
            log.commit(epoch, changes);
        } finally {
            committing = null;
        }
    }

    /** Does a little of the work of the thread that writes checkpoints. */
    void writeBehind() {
        if (world.oneIn(3)) {
            log.writeLists();
            world.check(log.backlog().listings().isEmpty(), "the lists are up to date before a search");
            world.met.add(Occurrence.LISTS_WRITTEN);
        } else {
            for (int steps = world.between(1, 6); steps > 0; steps--) {
                log.step();
            }
        }
    }

    private void transact(MemoryTables.Transaction transaction, Runnable effect) {
        // There are few recoveries, so they must fail more often to fail at all.
        double chance = transaction == MemoryTables.Transaction.EPOCH ? 3 * faultChance : faultChance;
        failIf(world.strikes(transaction.failed, chance, expected.epoch));
        effect.run();
        switch (transaction) {
            case APPEND -> appended();
            case ROWS -> rowsAheadOfCheckpoint = true;
            case CHECKPOINT -> {
                rowsAheadOfCheckpoint = false;
                world.log("checkpoint", tables.checkpoint());
                world.meetIf(committing != null, Occurrence.COMMIT_WAITED_FOR_CHECKPOINT);
            }
            case CUT, EPOCH -> {}
        }
        failIf(world.strikes(transaction.failedAfterEffect, chance, expected.epoch));
    }

    private static void failIf(boolean fails) {
        if (fails) {
            throw new Fault();
        }
    }

    /** A transaction that was made to fail. Any other exception fails the test. */
    static final class Fault extends RuntimeException {
        private static final long serialVersionUID = 1;

        Fault() {
            super("the database failed", null, false, false);
        }
    }

    private void appended() {
        expected.commit(expected.epoch, committing);
        audit.addAll(committing.audit());
        onCommit.accept(committing);
        largestEntry = Math.max(largestEntry, tables.log.lastEntry().getValue().length);
        long most = 2 * limits.logBytes() + largestEntry;
        world.check(bytes(tables.log.tailMap(tables.checkpoint(), false)) <= most, "a replay is bounded", limits);
        world.check(bytes(tables.log) <= 2 * most, "the log is bounded", limits);
    }

    private static long bytes(Map<Long, byte[]> entries) {
        long bytes = 0;
        for (byte[] entry : entries.values()) {
            bytes += entry.length;
        }
        return bytes;
    }

    /** After a last checkpoint, the tables alone must hold all that was ever committed. */
    void checkTables() {
        log.checkpoint();
        world.check(tables.log.isEmpty(), "a checkpoint cuts the log", tables.log.keySet());
        world.check(tables.launches.isEmpty(), "no launch outlives its attempt", tables.launches.keySet());
        sameRows(Kind.APP, AppRecord.class, expected.apps.values());
        sameRows(
                Kind.LISTING,
                AppListing.class,
                expected.apps.values().stream().map(AppListing::of).toList());
        sameRows(Kind.ATTEMPT, AttemptRecord.class, expected.attempts.values());
        sameRows(Kind.ASK, AskRecord.class, expected.asks.values());
        sameRows(Kind.EVENT, EventRecord.class, expected.events.values());
        sameRows(Kind.NODE, NodeRecord.class, expected.nodes.values());
        sameRows(Kind.AUDIT, AuditRecord.class, audit);
        same(
                "the tables hold every container and task",
                blockRecords(),
                Stream.concat(expected.containers.values().stream(), expected.tasks.values().stream())
                        .toList());
        same("each charge is added once", sums(tables.charges), sums(expected.charges));
    }

    private List<Object> blockRecords() {
        List<Object> records = new ArrayList<>();
        NodeIds nodes = new NodeIds();
        tables.blocks.forEach((key, block) -> block.forEach((slot, record) -> {
            AppId app = new AppId(expected.cluster.id(), key.app());
            records.add(
                    key.kind() == Kind.TASKS
                            ? TaskCodec.read(app, key, slot, record, nodes)
                            : ContainerCodec.read(app, key, slot, record, nodes));
        }));
        return records;
    }

    private static Set<Map.Entry<List<Object>, BigDecimal>> sums(List<ChargeRecord> charges) {
        Map<List<Object>, BigDecimal> sums = new HashMap<>();
        for (ChargeRecord each : charges) {
            sums.merge(List.of(each.hourMs(), each.account(), each.resource()), each.seconds(), BigDecimal::add);
        }
        return sums.entrySet();
    }

    private static List<Object> parts(RecoveredState state) {
        List<Object> parts = new ArrayList<>(state.nodes());
        parts.addAll(state.settings());
        parts.add(state.cluster());
        for (RecoveredState.App app : state.apps()) {
            parts.addAll(List.of(app.submission(), app.app(), app.attempts(), app.containers()));
            parts.addAll(app.asks());
            app.tasks().forEach(parts::add);
        }
        return parts;
    }

    private <T> void sameRows(Kind kind, Class<T> type, Collection<T> committed) {
        same("the tables hold what was committed", tables.rows(kind, type), committed);
    }

    private void same(String rule, Collection<?> stored, Collection<?> committed) {
        if (stored.size() != committed.size() || !new HashSet<>(stored).containsAll(committed)) {
            world.check(false, rule, "stored", without(stored, committed), "committed", without(committed, stored));
        }
    }

    private static List<?> without(Collection<?> all, Collection<?> others) {
        return all.stream().filter(each -> !others.contains(each)).toList();
    }
}
