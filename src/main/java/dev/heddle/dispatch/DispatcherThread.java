package dev.heddle.dispatch;

import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The thread that drives a {@link Dispatcher}, and the bounded queue through which other threads reach it. It
 * alternates between the due timers and one item of work, so neither can starve the other. While it sleeps, a caller
 * may {@linkplain #tryRun run one item} on its own thread. Only one thread drives at a time, so the dispatcher needs no
 * lock.
 */
public final class DispatcherThread implements AutoCloseable {
    /**
     * The priority of work, which decides what is refused first under load. The last two lanes also run before the
     * first two, so that a heartbeat does not wait behind a hundred large calls.
     */
    public enum Lane {
        /** Refused once the queue is half full, which leaves room for the cluster to stay alive. */
        USER,
        /** Refused once the queue is three quarters full, since any user can start masters. */
        MASTER,
        /** Refused once the queue is full. */
        CLUSTER,
        /** Never refused because the queue is full: for completions of work that is bounded elsewhere. */
        INTERNAL
    }

    private static final System.Logger LOG = System.getLogger(DispatcherThread.class.getName());

    private final Dispatcher dispatcher;
    private final int capacity;
    private final Runnable afterEach;
    private final Consumer<Throwable> onFailure;
    private final Thread thread;

    // The rest is guarded by this.
    private final WorkQueue queue = new WorkQueue();
    private boolean started;
    private boolean closed;
    /** True while the thread sleeps and has not been signalled. */
    private boolean idle;
    /** When the sleeping thread wakes by itself. */
    private long alarmMs;
    /** The caller that is running work through {@link #tryRun}, if any. */
    private @Nullable Thread inlineCaller;

    /**
     * Creates the thread without starting it.
     *
     * @param afterEach runs after each item of work and each batch of timers, once their follow-ups are handled, and
     *     also when they failed
     * @param onFailure is given whatever escapes from work, timers, handlers or {@code afterEach}; the thread goes on
     */
    public DispatcherThread(
            String name, Dispatcher dispatcher, int capacity, Runnable afterEach, Consumer<Throwable> onFailure) {
        if (capacity < 1) {
            throw new IllegalArgumentException("capacity must be at least 1, not " + capacity);
        }
        this.dispatcher = dispatcher;
        this.capacity = capacity;
        this.afterEach = afterEach;
        this.onFailure = onFailure;
        this.thread = new Thread(this::run, name);
    }

    /** From here on, only work and timers may touch the dispatcher. */
    public synchronized void start() {
        if (!started) {
            started = true;
            thread.start();
        }
    }

    /** Queues work from any thread. Returns false if the lane is full or the thread is closed. */
    public synchronized boolean offer(Lane lane, Runnable work) {
        if (closed || !hasRoom(lane)) {
            return false;
        }
        queue.add(work, lane == Lane.CLUSTER || lane == Lane.INTERNAL);
        wake();
        return true;
    }

    /**
     * Runs the work on the calling thread if the dispatcher is idle, and else returns false. Waking a thread, and being
     * woken by it, costs more than a small item of work.
     */
    public boolean tryRun(Runnable work) {
        if (!beginInlineRun()) {
            return false;
        }
        try {
            turn(work);
            return true;
        } finally {
            endInlineRun();
        }
    }

    /** How many items of work are waiting. */
    public synchronized int depth() {
        return queue.size();
    }

    /** Refuses new work, and returns when all accepted work has run. Called within a turn, it does not wait. */
    @Override
    public void close() {
        boolean withinTurn;
        synchronized (this) {
            closed = true;
            withinTurn = Thread.currentThread().equals(thread)
                    || Thread.currentThread().equals(inlineCaller);
            wake();
            if (!queue.isEmpty()) {
                start();
            }
        }
        if (!withinTurn) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean hasRoom(Lane lane) {
        return switch (lane) {
            case USER -> 2L * queue.size() < capacity;
            case MASTER -> 4L * queue.size() < 3L * capacity;
            case CLUSTER -> queue.size() < capacity;
            case INTERNAL -> true;
        };
    }

    private void run() {
        while (awaitWork()) {
            if (idleMs() == 0) {
                turn(dispatcher::runDueTimers);
            }
            Runnable work = poll();
            if (work != null) {
                turn(work);
            }
        }
    }

    /** How long the dispatcher has nothing of its own to do. */
    private long idleMs() {
        return dispatcher.hasPostedEvents() ? 0 : Math.max(0, dispatcher.nextDeadlineMs() - dispatcher.nowMs());
    }

    /** Waits until there is work or a due timer, and no caller is in {@link #tryRun}. False if the thread must end. */
    private synchronized boolean awaitWork() {
        while (inlineCaller != null || (queue.isEmpty() && !closed && idleMs() > 0)) {
            sleep();
        }
        return !closed || !queue.isEmpty();
    }

    /** During {@link #tryRun} the timers must not be read, so it waits for that caller's signal. */
    @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
    private void sleep() {
        try {
            if (inlineCaller == null) {
                idle = true;
                alarmMs = dispatcher.nextDeadlineMs();
                TimeUnit.MILLISECONDS.timedWait(this, idleMs());
            } else {
                wait();
            }
        } catch (InterruptedException ignored) {
            // Only close() ends this thread: stopping here would strand work that was accepted.
        } finally {
            idle = false;
        }
    }

    private void wake() {
        idle = false;
        if (inlineCaller == null) {
            notifyAll();
        }
    }

    private synchronized boolean beginInlineRun() {
        if (!idle || inlineCaller != null) {
            return false;
        }
        inlineCaller = Thread.currentThread();
        return true;
    }

    private synchronized void endInlineRun() {
        inlineCaller = null;
        if (!idle || dispatcher.nextDeadlineMs() < alarmMs) {
            wake();
        }
    }

    private synchronized @Nullable Runnable poll() {
        return queue.poll();
    }

    private void turn(Runnable work) {
        guarded(work);
        while (dispatcher.hasPostedEvents()) {
            guarded(dispatcher::drain);
        }
        guarded(afterEach);
    }

    private void guarded(Runnable step) {
        try {
            step.run();
        } catch (Throwable failure) {
            report(failure);
        }
    }

    private void report(Throwable failure) {
        try {
            onFailure.accept(failure);
        } catch (Throwable second) {
            LOG.log(Level.ERROR, thread.getName() + " could not report " + failure, second);
        }
    }
}
