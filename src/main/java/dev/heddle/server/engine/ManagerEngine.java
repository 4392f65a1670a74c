package dev.heddle.server.engine;

import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.journal.AppliedChanges;
import dev.heddle.manager.state.RMStateStore;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the manager; every call to it goes through here. It keeps one {@link ManagerTerm} running, and recovers a new
 * one from the store when that fails. Commits and recoveries share one thread, so a recovery sees the result of any
 * commit whose outcome was unknown. With a shared store, it runs a term only while it has a {@link LeaderLease}.
 */
public final class ManagerEngine implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ManagerEngine.class);
    private static final long MIN_BACKOFF_MS = 100;
    private static final long MAX_BACKOFF_MS = 5_000;

    /** A term that lasted this long was healthy, so the back-off starts afresh. */
    private static final long HEALTHY_TERM_MS = 30_000;

    private final EngineSettings settings;
    private final RMStateStore store;
    private final SteadyClock clock;
    private final EngineListener listener;
    private final Consumer<ResourceManager> afterRecovery;
    private final ScheduledThreadPoolExecutor storeThread =
            new ScheduledThreadPoolExecutor(1, work -> new Thread(work, "heddle-store"));

    private final List<Consumer<ResourceManager>> setUps = new CopyOnWriteArrayList<>();
    private volatile @Nullable ManagerTerm term;

    /** The last term, until it has ended. A stuck term outlives its lease, as only its own dispatcher can end it. */
    private volatile @Nullable ManagerTerm lastTerm;

    private volatile long clusterId;
    private volatile boolean closed;

    // Guarded by this.
    private CompletableFuture<?> termOver = CompletableFuture.completedFuture(null);
    private long backoffMs = MIN_BACKOFF_MS;
    private @Nullable LeaderLease lease;
    private int failedRecoveries;

    /**
     * An engine that leaves the store alone until it is told to {@link #lead}.
     *
     * @param afterRecovery runs on the dispatcher after each recovery, before any call
     */
    public ManagerEngine(
            EngineSettings settings,
            RMStateStore store,
            SteadyClock clock,
            EngineListener listener,
            Consumer<ResourceManager> afterRecovery) {
        this.afterRecovery = afterRecovery;
        this.settings = settings;
        this.store = store;
        this.clock = clock;
        this.listener = listener;
        storeThread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    /** Recovers on the calling thread, and throws if that fails. */
    public static ManagerEngine start(
            EngineSettings settings, RMStateStore store, SteadyClock clock, EngineListener listener) {
        ManagerEngine engine = new ManagerEngine(settings, store, clock, listener, manager -> {});
        engine.lease = LeaderLease.PERMANENT;
        engine.begin(engine.newTerm(LeaderLease.PERMANENT), LeaderLease.PERMANENT);
        return engine;
    }

    /** Runs {@code setUp} on the dispatcher of this term and of each later one, before any further call. It may run twice. */
    public synchronized void inEachTerm(Consumer<ResourceManager> setUp) {
        setUps.add(setUp);
        var unused = call(Lane.INTERNAL, manager -> {
            setUp.accept(manager);
            return CompletableFuture.completedFuture(true);
        });
    }

    /** Starts a recovery, and then serves for as long as the lease is valid. */
    public synchronized void lead(LeaderLease given) {
        lease = given;
        backoffMs = MIN_BACKOFF_MS;
        if (!closed) {
            storeThread.execute(() -> recover(given));
        }
    }

    /** Drops the state in memory, and answers every open call with a 503. */
    public synchronized void standBy() {
        lease = null;
        failedRecoveries = 0;
        ManagerTerm current = term;
        term = null;
        if (current != null) {
            current.depose();
        }
        if (!closed) {
            storeThread.execute(store::standBy);
        }
    }

    /** How many recoveries in a row have failed under the current lease. */
    public synchronized int failedRecoveries() {
        return failedRecoveries;
    }

    /**
     * Queues the operation for the dispatcher. The future completes there or on the store's thread, so whatever is
     * chained to it must be quick or move to another.
     */
    public <T> CompletableFuture<T> call(Lane lane, Function<ResourceManager, CompletableFuture<T>> operation) {
        ManagerTerm current = term;
        return current == null ? unavailable() : current.call(lane, operation);
    }

    /** Makes a user's change, unless this call has made it already; the reply is then that of {@code show}. */
    public <T> CompletableFuture<T> callOnce(
            AppliedChanges.@Nullable Call call,
            Function<ResourceManager, CompletableFuture<T>> change,
            Function<ResourceManager, CompletableFuture<T>> show) {
        return call(
                Lane.USER,
                manager -> manager.changes().once(call, () -> change.apply(manager), () -> show.apply(manager)));
    }

    /** As {@link #call}, for an operation that changes nothing. If it throws, only its own future fails. */
    public <T> CompletableFuture<T> read(Lane lane, Function<ResourceManager, CompletableFuture<T>> operation) {
        return call(lane, manager -> manager.read(operation));
    }

    /** As {@link #read}, for an answer that need not wait until it is durable. */
    public <T> CompletableFuture<T> peek(Lane lane, Function<ResourceManager, T> question) {
        return read(lane, manager -> CompletableFuture.completedFuture(question.apply(manager)));
    }

    /**
     * As {@link #call}, but an idle dispatcher is driven by the calling thread, so a reply that waits for nothing is
     * there on return. The caller must hold no lock.
     */
    public <T> CompletableFuture<T> callHere(Lane lane, Function<ResourceManager, CompletableFuture<T>> operation) {
        ManagerTerm current = term;
        return current == null ? unavailable() : current.callHere(lane, operation);
    }

    /** Whether calls are being served. False on a standby, so it also guards work that only the leader may do. */
    public boolean serving() {
        ManagerTerm current = term;
        return current != null && current.hasLease();
    }

    /** How long the dispatcher has been stuck or dead, judged by its overdue timers. Zero if there is no term. */
    public long stalledMs() {
        ManagerTerm current = lastTerm;
        return current == null ? 0 : current.stalledMs(clock.millis());
    }

    /** How many calls wait for the dispatcher. */
    public int queueDepth() {
        ManagerTerm current = term;
        return current == null ? 0 : current.queueDepth();
    }

    public long clusterId() {
        return clusterId;
    }

    /** The wall time, for what is shown or stored. */
    public Instant now() {
        return clock.wallTime();
    }

    /** The steady time, for deadlines and durations. */
    public long nowMs() {
        return clock.millis();
    }

    /** Finishes the commit in flight and answers every other open call with a 503, unless the dispatcher is stuck. */
    @Override
    public void close() {
        awaitEnd(stopTerm());
        storeThread.shutdown();
        try {
            if (!storeThread.awaitTermination(settings.commitTimeout().toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.warn("Stopping although the store has not answered");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A dispatcher that still runs ends its term within the commit timeout. */
    private void awaitEnd(CompletableFuture<?> over) {
        long timeoutMs = 2 * settings.commitTimeout().toMillis();
        if (!over.thenApply(nothing -> true)
                .completeOnTimeout(false, timeoutMs, TimeUnit.MILLISECONDS)
                .join()) {
            LOG.warn("Stopping although the dispatcher is stuck");
        }
    }

    public static ProblemException stopping() {
        return ProblemException.unavailable("the server is stopping; try again when it is back");
    }

    static ProblemException recovering() {
        return ProblemException.unavailable("the server is recovering its state after a failure; try again");
    }

    static ProblemException deposed() {
        return new ProblemException(503, Problem.STANDBY, "this server is no longer the leader; try again");
    }

    private <T> CompletableFuture<T> unavailable() {
        return CompletableFuture.failedFuture(closed ? stopping() : recovering());
    }

    private synchronized CompletableFuture<?> stopTerm() {
        closed = true;
        ManagerTerm current = term;
        term = null;
        if (current != null) {
            current.stop();
        }
        return termOver;
    }

    private ManagerTerm newTerm(LeaderLease leaderLease) {
        return new ManagerTerm(settings, store, storeThread, clock, listener, leaderLease);
    }

    private synchronized void begin(ManagerTerm next, LeaderLease leaderLease) {
        if (closed || !leaderLease.equals(lease)) {
            return;
        }
        long startMs = clock.millis();
        failedRecoveries = 0;
        clusterId = next.clusterId();
        lastTerm = next;
        CompletableFuture<?> over =
                next.start(afterRecovery.andThen(manager -> setUps.forEach(each -> each.accept(manager))));
        var unused = over.whenComplete((nothing, failure) -> forget(next));
        termOver = over.exceptionally(failure -> {
            failed(next, leaderLease, failure, clock.millis() - startMs);
            return null;
        });
        term = termOver.isDone() ? null : next;
    }

    private synchronized void forget(ManagerTerm ended) {
        if (ended.equals(lastTerm)) {
            lastTerm = null;
        }
    }

    private synchronized void failed(ManagerTerm ended, LeaderLease leaderLease, Throwable failure, long lastedMs) {
        if (ended.equals(term)) {
            term = null;
        }
        if (lastedMs >= HEALTHY_TERM_MS) {
            backoffMs = MIN_BACKOFF_MS;
        }
        recoverLater(leaderLease);
        listener.failed();
        LOG.error("Dropping the state in memory, to recover it from the store", failure);
    }

    private synchronized void recoverLater(LeaderLease leaderLease) {
        if (!closed && leaderLease.equals(lease)) {
            var unused = storeThread.schedule(() -> recover(leaderLease), backoffMs, TimeUnit.MILLISECONDS);
            backoffMs = Math.min(2 * backoffMs, MAX_BACKOFF_MS);
        }
    }

    private void recover(LeaderLease leaderLease) {
        if (!leaderLease.isValid()) {
            return;
        }
        try {
            ManagerTerm next = newTerm(leaderLease);
            begin(next, leaderLease);
            LOG.info("Recovered in epoch {}", next.epoch());
        } catch (RuntimeException | Error failure) {
            recoveryFailed(leaderLease);
            LOG.warn("Cannot recover yet: {}", failure.toString());
        }
    }

    private synchronized void recoveryFailed(LeaderLease leaderLease) {
        if (leaderLease.equals(lease)) {
            failedRecoveries++;
        }
        recoverLater(leaderLease);
    }
}
