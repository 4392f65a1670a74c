package dev.heddle.manager.simulation;

import dev.heddle.api.Application;
import dev.heddle.api.ExitReason;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.StateMachine;
import dev.heddle.manager.ManagerInvariants;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.runtime.ManagerListener;
import dev.heddle.manager.state.Commit;
import dev.heddle.manager.state.RecoveredState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;

/** Drives the production manager as the engine does, with one commit in flight, over a store that can fail. */
final class ModelServer implements ManagerListener {
    private final World world;
    private final ModelStore store;
    private final Consumer<NodeId> onNudge;
    private final double stallChance;
    private final int writeBehindMs;

    /** Recounting costs more than all else. A wrong count stays wrong, so most seeds recount only now and then. */
    private final int eventsPerRecount;

    private final Map<Long, CompletableFuture<?>> openCalls = new LinkedHashMap<>();
    private long calls;
    private long events;

    /** Whether the process has recovered, and has not been killed since. It may be between two managers. */
    private boolean running;

    /** Null while the server is down. */
    private ResourceManager manager;

    private Dispatcher dispatcher;
    private int epoch;
    private Commit inFlight;
    private final long illegalEventsBefore = illegalEvents();

    interface Answer<T> {
        /** One of the two is null. */
        void accept(T reply, ProblemException refusal);
    }

    ModelServer(World world, ModelStore store, Consumer<NodeId> onNudge) {
        this.world = world;
        this.store = store;
        this.onNudge = onNudge;
        this.stallChance = world.pick(List.of(0.0, 0.02, 0.08));
        this.writeBehindMs = world.pick(List.of(1000, 4000, 60_000));
        this.eventsPerRecount = world.oneIn(20) ? 1 : 32;
    }

    void boot() {
        start();
        writeBehind();
    }

    private void start() {
        RecoveredState stored;
        try {
            stored = store.recover();
        } catch (ModelStore.Fault fault) {
            // The epoch may have been raised, so the checkpoints stop, as they do in production.
            kill();
            world.after(world.between(100, 2000), this::start);
            return;
        }
        world.meetIf(running, Occurrence.RECOVERY_IN_SAME_PROCESS);
        running = true;
        epoch = stored.epoch();
        world.log("server starts epoch", epoch);
        dispatcher = new Dispatcher(world.clock);
        manager = new ResourceManager(world.settings, dispatcher, world.random, stored, this);
        afterWork();
    }

    <T> void serve(Function<ResourceManager, CompletableFuture<T>> operation, Answer<T> answer) {
        if (manager == null) {
            answer.accept(null, unavailable());
            return;
        }
        CompletableFuture<T> call = new CompletableFuture<>();
        long number = calls++;
        openCalls.put(number, call);
        var unusedAnswer = call.whenComplete((reply, failure) -> {
            openCalls.remove(number);
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            if (cause == null || cause instanceof ProblemException) {
                answer.accept(reply, (ProblemException) cause);
            } else {
                world.check(false, "a call ends in a reply or a refusal", cause);
            }
        });
        var unusedRelay = manager.serve(operation).whenComplete((reply, failure) -> {
            if (failure == null) {
                call.complete(reply);
            } else {
                call.completeExceptionally(failure);
            }
        });
        afterWork();
    }

    long nextTimerMs() {
        return manager == null ? Long.MAX_VALUE : dispatcher.nextDeadlineMs();
    }

    void runTimers() {
        world.clock.advanceTo(Math.max(world.nowMs(), nextTimerMs()));
        dispatcher.runDueTimers();
        afterWork();
    }

    /** As {@code kill -9}: the commit in flight may or may not have reached the disk. */
    void crash() {
        if (manager != null) {
            world.meet(inFlight == null ? Occurrence.SERVER_CRASH : Occurrence.CRASH_DURING_COMMIT, epoch);
            if (inFlight != null && world.oneIn(2)) {
                write(inFlight);
            }
            kill();
            goDown(world.oneIn(6) ? world.between(10_000, 40_000) : world.between(100, 4000));
        }
    }

    private void kill() {
        running = false;
        store.loseMemory();
    }

    /** Goes on after a failed commit too, while that is in doubt. */
    private void writeBehind() {
        world.after(world.between(1, writeBehindMs), this::writeBehind);
        try {
            if (running) {
                store.writeBehind();
            }
        } catch (ModelStore.Fault fault) {
            if (manager != null && world.oneIn(2)) {
                world.meet(Occurrence.CRASH_WHILE_WRITING_TABLES, epoch);
                crash();
            }
        }
    }

    /** Null while the server is down or has something to commit. */
    ResourceManager idleManager() {
        return inFlight == null ? manager : null;
    }

    private void afterWork() {
        manager.nextCommit().ifPresent(commit -> {
            inFlight = commit;
            boolean stalls = world.strikes(Occurrence.COMMIT_STALLED, stallChance, epoch);
            world.after(stalls ? world.between(500, 5000) : world.between(1, 40), () -> endCommit(commit));
        });
        if (++events % eventsPerRecount == 0) {
            checkManager();
        }
    }

    void checkManager() {
        List<String> faults = ManagerInvariants.of(manager);
        world.check(faults.isEmpty(), "the accounting adds up", faults);
        world.check(illegalEvents() == illegalEventsBefore, "no life cycle meets an illegal event");
    }

    private void endCommit(Commit commit) {
        if (!isInFlight(commit)) {
            return;
        }
        if (!write(commit)) {
            if (world.oneIn(2)) {
                kill();
            }
            goDown(world.between(100, 2000));
            return;
        }
        commit.releaseReplies();
        inFlight = null;
        manager.committed();
        afterWork();
    }

    @SuppressWarnings("ReferenceEquality") // Empty commits of two epochs are equal.
    private boolean isInFlight(Commit commit) {
        return inFlight == commit;
    }

    /** Returns false if the outcome is in doubt. */
    private boolean write(Commit commit) {
        try {
            if (commit.changes().size() > 0) {
                store.commit(epoch, commit.changes());
            }
            return true;
        } catch (ModelStore.Fault fault) {
            return false;
        }
    }

    private void goDown(long forMs) {
        checkManager();
        manager = null;
        inFlight = null;
        List.copyOf(openCalls.values()).forEach(call -> call.completeExceptionally(unavailable()));
        world.after(forMs, this::start);
    }

    private static ProblemException unavailable() {
        return ProblemException.unavailable("the server is down");
    }

    private static long illegalEvents() {
        return ResourceManager.lifeCycles().stream()
                .mapToLong(StateMachine::illegalEvents)
                .sum();
    }

    @Override
    public void nudge(NodeId node, String url) {
        world.after(world.between(1, 20), () -> onNudge.accept(node));
    }

    @Override
    public void granted(long waitedMs) {}

    @Override
    public void containerEnded(ExitReason reason, boolean succeeded) {}

    @Override
    public void appEnded(Application app) {}
}
