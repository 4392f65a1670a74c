package dev.heddle.sim;

import dev.heddle.api.Application;
import dev.heddle.api.NodeId;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.ManualClock;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.runtime.ManagerListener;
import dev.heddle.manager.runtime.ManagerSettings;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.queuefile.QueueFile;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** The production manager on a virtual clock, with a store that takes no time and keeps nothing. */
final class SimulatedManager implements ManagerListener {
    /** Any date would do; a fixed one keeps the ids in messages the same from run to run. */
    private static final long ORIGIN_MS = 1_700_000_000_000L;

    private static final ManagerSettings SETTINGS = ManagerSettings.simulated(Duration.ofSeconds(1));

    /** The nodes for which a command waits. */
    final Queue<NodeId> nudged = new ArrayDeque<>();

    final Queue<Application> ended = new ArrayDeque<>();

    /** Its nodes neither fall silent nor report bad health, so each failure of one is a suspension. */
    long suspensions;

    private final ManualClock clock = new ManualClock(ORIGIN_MS);
    private final Dispatcher dispatcher = new Dispatcher(clock);
    private final ResourceManager real;
    private boolean uncommitted;

    SimulatedManager(QueueFile queueFile, RandomGenerator random) {
        real = new ResourceManager(
                SETTINGS,
                dispatcher,
                random,
                new RecoveredState(1, null, List.of(), List.of(), List.of(), List.of()),
                this);
        call(rm -> rm.admin().applyStartupFile(queueFile));
    }

    <T> T call(Function<ResourceManager, CompletableFuture<T>> operation) {
        return await(send(operation));
    }

    /** Calls that are sent before any is awaited share one commit, as they do on a busy server. */
    <T> CompletableFuture<T> send(Function<ResourceManager, CompletableFuture<T>> operation) {
        uncommitted = true;
        return operation.apply(real);
    }

    <T> T await(CompletableFuture<T> reply) {
        if (uncommitted) {
            commit();
        }
        if (!reply.isDone()) {
            throw new IllegalStateException("the manager holds back a reply though all is committed");
        }
        return reply.join();
    }

    /** Since the replay began. */
    long nowMs() {
        return clock.millis() - ORIGIN_MS;
    }

    /** As the manager reads it. */
    long epochMs() {
        return clock.millis();
    }

    long nextTimerMs() {
        return dispatcher.nextDeadlineMs() - ORIGIN_MS;
    }

    void advanceTo(long ms) {
        clock.advanceTo(ORIGIN_MS + ms);
    }

    void runDueTimers() {
        if (nextTimerMs() <= nowMs()) {
            dispatcher.runDueTimers();
            commit();
        }
    }

    private void commit() {
        uncommitted = false;
        real.nextCommit().ifPresent(commit -> {
            commit.releaseReplies();
            real.committed();
        });
    }

    @Override
    public void nudge(NodeId node, String url) {
        nudged.add(node);
    }

    @Override
    public void nodeFailed(NodeId node, String why) {
        suspensions++;
    }

    @Override
    public void appEnded(Application app) {
        ended.add(app);
    }
}
