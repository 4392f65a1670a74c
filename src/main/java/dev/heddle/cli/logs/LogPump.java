package dev.heddle.cli.logs;

import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.ProblemException;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.UnreachableException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Reads any number of growing logs to their ends with a fixed number of threads.
 *
 * <p>With few logs, each has a long poll at the server, and a line shows at once. With many, they are polled in turn
 * without waiting, and a quiet log is polled less and less often. So no log ever waits for another to end.
 */
public final class LogPump implements AutoCloseable {
    public static final int READERS = 48;

    /** Fewer than the readers, so that new logs need not queue behind requests that wait. */
    private static final int MAX_WAITING = 40;

    private static final Duration WAIT = Duration.ofSeconds(5);
    private static final long SHORTEST_REST_MS = 50;
    private static final long LONGEST_REST_MS = 5_000;

    /** Spreads the quiet logs out to about 250 requests a second in all. */
    private static final long REST_MS_A_LOG = 4;

    private static final long REST_AFTER_FAILURE_MS = 500;

    /** The log of an ended container is tried for two minutes, in which its agent may restart. */
    private static final int MAX_REFUSALS = 240;

    private static final int MAX_UNREAD = 2_000;

    private final HeddleClient client;
    private final Set<PolledLog> open = ConcurrentHashMap.newKeySet();
    private final AtomicInteger unread = new AtomicInteger();
    private final ScheduledExecutorService readers = Executors.newScheduledThreadPool(READERS, task -> {
        Thread thread = new Thread(task, "log-reader");
        thread.setDaemon(true);
        return thread;
    });
    private volatile @Nullable RuntimeException failure;

    /** The client must not retry by itself, or one node's outage would hold every reader. */
    LogPump(HeddleClient client) {
        this.client = client;
    }

    void add(LogReader reader) {
        PolledLog turn = new PolledLog(reader);
        open.add(turn);
        unread.incrementAndGet();
        turn.rest(0);
    }

    /** Whether so many logs await their first turn that adding more would only use memory. */
    boolean isBehind() {
        return unread.get() > MAX_UNREAD;
    }

    /** Polls every log now, without waiting for its next turn. */
    void pollAllNow() {
        open.forEach(readers::execute);
    }

    /** Waits for the end of every log, and says whether it came in time. Throws what stopped a reader. */
    synchronized boolean awaitDrained(Duration atMost) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + atMost.toNanos();
        while (!open.isEmpty() && failure == null && deadlineNanos - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
        }
        throwIfFailed();
        return open.isEmpty();
    }

    void throwIfFailed() {
        RuntimeException failed = failure;
        if (failed != null) {
            throw failed;
        }
    }

    @Override
    public void close() {
        readers.shutdownNow();
    }

    private synchronized void remove(PolledLog turn) {
        open.remove(turn);
        if (open.isEmpty()) {
            notifyAll();
        }
    }

    private synchronized void fail(RuntimeException cause) {
        failure = cause;
        notifyAll();
    }

    /** The polling state of one log. Only the thread that clears {@code resting} may use the other fields. */
    private final class PolledLog implements Runnable {
        private final LogReader reader;
        private final AtomicBoolean resting = new AtomicBoolean();
        private boolean begun;
        private long restMs = SHORTEST_REST_MS;
        private int refusals;

        PolledLog(LogReader reader) {
            this.reader = reader;
        }

        @Override
        public void run() {
            if (!resting.compareAndSet(true, false)) {
                return;
            }
            if (!begun) {
                begun = true;
                unread.decrementAndGet();
            }
            try {
                readOrGiveUp();
            } catch (UnreachableException e) {
                // AppWatcher sees the same outage, and decides when to give up.
                rest(REST_AFTER_FAILURE_MS);
            } catch (RuntimeException e) {
                fail(e);
            }
        }

        private void readOrGiveUp() {
            try {
                read();
            } catch (ProblemException refusal) {
                if (LogReader.isDenial(refusal)) {
                    fail(refusal);
                } else if (isWorthRetrying(refusal)) {
                    rest(REST_AFTER_FAILURE_MS);
                } else {
                    end();
                }
            }
        }

        private void read() {
            boolean waits = open.size() <= MAX_WAITING;
            LogReader.Result result = reader.read(waits ? WAIT : Duration.ZERO, open.size());
            refusals = 0;
            switch (result) {
                case END -> end();
                case BYTES -> {
                    restMs = SHORTEST_REST_MS;
                    rest(0);
                }
                case NOTHING -> {
                    long longestMs = Math.min(SHORTEST_REST_MS + REST_MS_A_LOG * open.size(), LONGEST_REST_MS);
                    restMs = waits ? SHORTEST_REST_MS : Math.min(2 * restMs, longestMs);
                    rest(restMs);
                }
            }
        }

        private boolean isWorthRetrying(ProblemException refusal) {
            // The user is over a limit, which says nothing about the log.
            if (refusal.status() == 429) {
                return true;
            }
            Container container;
            try {
                container = client.container(reader.containerId());
            } catch (ProblemException e) {
                // A grant that never started leaves no record, and no log.
                if (e.status() == 404 && reader.hasStarted()) {
                    reader.giveUp(refusal);
                }
                return e.status() != 404;
            }
            if (container.state() != Container.State.COMPLETED) {
                return true;
            }
            if (refusal.status() == 404 && container.startedAt() == null) {
                return false;
            }
            if (refusal.status() >= 500
                    && container.exitReason() != ExitReason.NODE_LOST
                    && ++refusals < MAX_REFUSALS) {
                return true;
            }
            reader.giveUp(refusal);
            return false;
        }

        private void end() {
            reader.finish();
            remove(this);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // A turn catches what it throws.
        private void rest(long ms) {
            resting.set(true);
            readers.schedule(this, ms, TimeUnit.MILLISECONDS);
        }
    }
}
