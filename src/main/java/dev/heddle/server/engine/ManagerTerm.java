package dev.heddle.server.engine;

import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.DispatcherThread;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.dispatch.Timer;
import dev.heddle.manager.Recovery;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.Commit;
import dev.heddle.manager.state.RMStateStore;
import dev.heddle.manager.state.RecoveredState;
import java.security.SecureRandom;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The lifetime of one manager instance, from its recovery until a stop or the first failure. After a failure its memory
 * cannot be trusted, so nothing more is committed and every open call gets a 503. The same happens when its
 * {@link LeaderLease} expires. The process can pause at any point, so the lease is checked before each call and again
 * before each reply.
 */
final class ManagerTerm {
    /**
     * After a commit that many calls waited for, the next one begins this much later for each of them, so that more
     * changes share its fixed cost. Below 2,000 such calls a second, this delays nobody.
     */
    private static final double LINGER_MS_PER_CALL = 0.5;

    private static final long MAX_LINGER_MS = 20;

    private record OpenCall(CompletableFuture<?> reply) {}

    private final EngineSettings settings;
    private final RMStateStore store;
    private final Executor storeThread;
    private final EngineListener listener;
    private final LeaderLease lease;
    private final int epoch;
    private final long clusterId;
    private final Dispatcher dispatcher;
    private final ResourceManager manager;
    private final DispatcherThread thread;
    private final MetricsPublisher publisher;
    private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

    /** Kept here as well as in the manager, since a manager that has thrown may have lost track of some. */
    private final Set<OpenCall> openCalls = ConcurrentHashMap.newKeySet();

    /** Set once no more calls are taken. */
    private volatile @Nullable ProblemException refusal;

    /** Set while a commit is in flight. Only the dispatcher touches it. */
    private @Nullable Timer commitDeadline;

    /** Set while the next commit may not yet begin. Only the dispatcher touches it. */
    private boolean lingering;

    /** Recovers the state, so it blocks. */
    ManagerTerm(
            EngineSettings settings,
            RMStateStore store,
            Executor storeThread,
            SteadyClock clock,
            EngineListener listener,
            LeaderLease lease) {
        RecoveredState state = store.recover();
        this.settings = settings;
        this.store = store;
        this.storeThread = storeThread;
        this.listener = listener;
        this.lease = lease;
        this.epoch = state.epoch();
        Recovery recovery = Recovery.of(settings.manager(), clock, new SecureRandom(), state, listener);
        this.dispatcher = recovery.dispatcher();
        this.manager = recovery.manager();
        this.clusterId = manager.clusterId();
        this.publisher = new MetricsPublisher(dispatcher, manager.views(), listener, () -> refusal == null);
        this.thread = new DispatcherThread(
                "heddle-dispatcher", dispatcher, settings.queueCapacity(), this::commitNext, this::fail);
    }

    /** The future completes when the term is over: normally after {@link #stop} or {@link #depose}, or else with the failure. */
    CompletableFuture<@Nullable Void> start(Consumer<ResourceManager> afterRecovery) {
        thread.offer(Lane.INTERNAL, () -> afterRecovery.accept(manager));
        thread.offer(Lane.INTERNAL, publisher::start);
        thread.start();
        return ended;
    }

    boolean hasLease() {
        return lease.isValid();
    }

    long stalledMs(long nowMs) {
        return refusal == null ? publisher.stalledMs(nowMs) : 0;
    }

    int queueDepth() {
        return thread.depth();
    }

    int epoch() {
        return epoch;
    }

    long clusterId() {
        return clusterId;
    }

    <T> CompletableFuture<T> callHere(Lane lane, Function<ResourceManager, CompletableFuture<T>> operation) {
        CompletableFuture<T> reply = new CompletableFuture<>();
        return tryHere(() -> run(operation, reply)) ? reply : call(lane, operation);
    }

    <T> CompletableFuture<T> call(Lane lane, Function<ResourceManager, CompletableFuture<T>> operation) {
        CompletableFuture<T> reply = new CompletableFuture<>();
        if (!thread.offer(lane, () -> run(operation, reply))) {
            ProblemException refused = refusal;
            if (refused == null) {
                listener.overloaded();
                refused = ProblemException.unavailable("the server has more requests than it can queue; try again");
            }
            reply.completeExceptionally(refused);
        }
        return reply;
    }

    /** Ends the term as soon as no commit is in flight. */
    void stop() {
        thread.offer(Lane.INTERNAL, () -> {
            refusal = ManagerEngine.stopping();
            endIfStopping();
        });
    }

    /** Ends the term without waiting for a commit in flight. The epoch check keeps it from harming the next leader. */
    void depose() {
        thread.offer(Lane.INTERNAL, this::endDeposed);
    }

    private boolean tryHere(Runnable work) {
        return thread.tryRun(() -> publisher.counting(work));
    }

    private <T> void run(Function<ResourceManager, CompletableFuture<T>> operation, CompletableFuture<T> reply) {
        endIfLeaseExpired();
        ProblemException refused = refusal;
        if (refused != null) {
            reply.completeExceptionally(refused);
            return;
        }
        OpenCall call = new OpenCall(reply);
        openCalls.add(call);
        var unused = manager.serve(operation).whenComplete((value, problem) -> {
            openCalls.remove(call);
            if (!lease.isValid()) {
                reply.completeExceptionally(ManagerEngine.deposed());
            } else if (problem == null) {
                reply.complete(value);
            } else {
                reply.completeExceptionally(problem);
            }
        });
    }

    private void commitNext() {
        endIfLeaseExpired();
        if (refusal == null && !lingering) {
            manager.nextCommit().ifPresent(commit -> {
                linger(commit.replies().size());
                commitDeadline = dispatcher.schedule(
                        settings.commitTimeout().toMillis(),
                        () -> fail(new TimeoutException("a commit took longer than heddle.commit-timeout")));
                storeThread.execute(() -> write(commit));
            });
        }
    }

    private void linger(int calls) {
        long pauseMs = Math.min(MAX_LINGER_MS, (long) (LINGER_MS_PER_CALL * calls));
        if (pauseMs > 1) {
            lingering = true;
            dispatcher.schedule(pauseMs, () -> lingering = false);
        }
    }

    /** Runs on the store thread. */
    private void write(Commit commit) {
        try {
            ChangeSet changes = commit.changes();
            if (changes.size() > 0) {
                long startNanos = System.nanoTime();
                store.commit(epoch, changes);
                listener.committed(changes.size(), System.nanoTime() - startNanos);
            }
            commit.releaseReplies();
            thread.offer(Lane.INTERNAL, this::committed);
        } catch (RuntimeException | Error failure) {
            thread.offer(Lane.INTERNAL, () -> fail(failure));
        }
    }

    private void committed() {
        if (commitDeadline != null && !ended.isDone()) {
            commitDeadline.cancel();
            commitDeadline = null;
            manager.committed();
            endIfStopping();
        }
    }

    private void endIfStopping() {
        if (refusal != null && commitDeadline == null && !ended.isDone()) {
            abandon(ManagerEngine.stopping());
            ended.complete(null);
        }
    }

    private void endIfLeaseExpired() {
        if (!lease.isValid()) {
            endDeposed();
        }
    }

    private void endDeposed() {
        if (ended.complete(null)) {
            abandon(ManagerEngine.deposed());
            listener.deposed();
        }
    }

    private void fail(Throwable failure) {
        endIfLeaseExpired();
        // Completed first, so that the health check is down by the time a caller sees the failure.
        if (ended.completeExceptionally(failure)) {
            abandon(ManagerEngine.recovering());
        }
    }

    private void abandon(ProblemException problem) {
        refusal = problem;
        thread.close();
        try {
            manager.abandon(problem);
        } finally {
            openCalls.forEach(call -> call.reply().completeExceptionally(problem));
        }
    }
}
