package dev.heddle.server.rest;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The executor for Tomcat's requests. It runs them on as few threads as possible, and in order except in a storm.
 * Tomcat's own pool rotates through all of its threads, and a heartbeat costs twice as much on a thread with cold CPU
 * caches.
 *
 * <p>Only a few workers, one per lane, take new requests. A worker whose request runs for over a millisecond keeps
 * running it, but another worker may take over its lane.
 */
public final class HttpThreads implements Executor, AutoCloseable {
    private static final long LANE_NANOS = 1_000_000;

    static final int STORM_REQUESTS = 500;

    private final int maxThreads;
    private final Lane[] lanes;
    private final LongSupplier nanos;

    /** A cached pool, which reuses the thread that became idle last. */
    private final ExecutorService pool;

    private final ScheduledThreadPoolExecutor timer;

    // Guarded by this.
    private final Deque<Runnable> waiting = new ArrayDeque<>();
    private int workers;
    private boolean timerIsSet;
    private boolean tookNewest;

    private static final class Lane {
        @Nullable
        Worker holder;

        long sinceNanos;
    }

    public HttpThreads(int lanes, int maxThreads, ThreadFactory threads) {
        this(lanes, maxThreads, threads, System::nanoTime);
    }

    HttpThreads(int lanes, int maxThreads, ThreadFactory threads, LongSupplier nanos) {
        this.nanos = nanos;
        this.maxThreads = maxThreads;
        this.lanes = Stream.generate(Lane::new).limit(lanes).toArray(Lane[]::new);
        this.pool = Executors.newCachedThreadPool(threads);
        this.timer = new ScheduledThreadPoolExecutor(1, threads);
        // Started now, since it is needed most when the system cannot create threads.
        timer.prestartCoreThread();
    }

    @Override
    public void execute(Runnable request) {
        synchronized (this) {
            waiting.add(request);
        }
        startWorker();
    }

    /** Call it before a request waits for something, so that the next one need not wait for this one's lane. */
    public void aboutToBlock() {
        synchronized (this) {
            for (Lane lane : lanes) {
                if (lane.holder != null && Thread.currentThread().equals(lane.holder.thread)) {
                    lane.holder = null;
                }
            }
        }
        startWorker();
    }

    @Override
    public void close() {
        timer.shutdownNow();
        pool.shutdownNow();
    }

    private boolean startWorker() {
        Worker worker = new Worker();
        Runnable first;
        synchronized (this) {
            first = workers < maxThreads ? take(worker) : null;
            if (first == null) {
                setTimer();
                return false;
            }
            workers++;
        }
        try {
            pool.execute(() -> worker.run(first));
            return true;
        } catch (OutOfMemoryError noThread) {
            putBack(worker, first);
            return false;
        }
    }

    private synchronized void putBack(Worker worker, Runnable request) {
        waiting.addFirst(request);
        end(worker);
    }

    /** Gives the worker a lane and the next request, or leaves it with neither. */
    private @Nullable Runnable take(Worker worker) {
        leaveLane(worker);
        if (waiting.isEmpty()) {
            return null;
        }
        long nowNanos = nanos.getAsLong();
        for (Lane lane : lanes) {
            if (lane.holder == null || nowNanos - lane.sinceNanos >= LANE_NANOS) {
                lane.holder = worker;
                lane.sinceNanos = nowNanos;
                return nextRequest();
            }
        }
        return null;
    }

    /**
     * In a storm, as when all nodes return after a restart, every other request taken is the newest. A user, or a node
     * that is halfway through its calls, then need not wait for all the others, and nobody waits for ever.
     */
    private Runnable nextRequest() {
        tookNewest = !tookNewest && waiting.size() > STORM_REQUESTS;
        return tookNewest ? waiting.removeLast() : waiting.removeFirst();
    }

    private void leaveLane(Worker worker) {
        for (Lane lane : lanes) {
            if (worker.equals(lane.holder)) {
                lane.holder = null;
            }
        }
    }

    private synchronized @Nullable Runnable nextOrEnd(Worker worker) {
        Runnable next = take(worker);
        if (next == null) {
            end(worker);
        }
        return next;
    }

    private synchronized void end(Worker worker) {
        leaveLane(worker);
        workers--;
        setTimer();
    }

    /** Schedules {@link #fillLanes}, unless all threads are in use, when only the end of a request can help. */
    private void setTimer() {
        if (!timerIsSet && !waiting.isEmpty() && workers < maxThreads && !timer.isShutdown()) {
            timerIsSet = true;
            var unused = timer.schedule(this::fillLanes, LANE_NANOS, TimeUnit.NANOSECONDS);
        }
    }

    private void fillLanes() {
        synchronized (this) {
            timerIsSet = false;
        }
        while (startWorker()) {
            // The last attempt finds no free lane, and sets the timer again.
        }
    }

    private final class Worker {
        private volatile @Nullable Thread thread;

        void run(Runnable first) {
            thread = Thread.currentThread();
            Runnable request = first;
            try {
                while (request != null) {
                    request.run();
                    // Clear the interrupt flag, so that it does not affect the next request.
                    var unused = Thread.interrupted();
                    request = nextOrEnd(this);
                }
            } finally {
                if (request != null) {
                    end(this);
                }
            }
        }
    }
}
