package dev.heddle.agent.http;

import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.agent.thread.TimerThread;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * The threads that serve HTTP requests. The JDK's server does the TLS handshake and all I/O on them, so a slow client
 * holds one. The pool therefore grows on demand, and a client that shows no valid token in time is cut off.
 */
public final class RequestThreads implements Executor, AutoCloseable {
    private static final int STEADY_THREADS = 8;
    private static final int MOST_THREADS = 128;
    private static final ThreadLocal<Deadline> CURRENT = new ThreadLocal<>();

    private final Duration timeout;
    private final ExecutorService steady = ThreadPools.pool("http", STEADY_THREADS);
    private final ExecutorService elastic = ThreadPools.elastic("http", MOST_THREADS, steady);
    private final TimerThread timer = new TimerThread("http-deadlines");

    public RequestThreads(Duration timeout) {
        this.timeout = timeout;
    }

    /** Removes the current request's deadline, once its client has shown a valid token. */
    static void clearDeadline() {
        Deadline deadline = CURRENT.get();
        if (deadline != null) {
            deadline.end();
        }
    }

    /** Moves the current request's deadline to {@code time} from now. */
    public static void extendDeadline(Duration time) {
        Deadline deadline = CURRENT.get();
        if (deadline != null) {
            deadline.allow(time);
        }
    }

    @Override
    public void execute(Runnable exchange) {
        elastic.execute(() -> {
            Deadline deadline = new Deadline();
            deadline.allow(timeout);
            CURRENT.set(deadline);
            try {
                exchange.run();
            } finally {
                CURRENT.remove();
                deadline.end();
            }
        });
    }

    /** Continues an authenticated long poll, without a deadline. */
    void resume(Runnable rest) {
        steady.execute(rest);
    }

    boolean isClosed() {
        return elastic.isShutdown();
    }

    @Override
    public void close() {
        ThreadPools.finish(elastic);
        ThreadPools.finish(steady);
        timer.close();
    }

    private final class Deadline {
        private final Thread thread = Thread.currentThread();
        private TimerThread.@Nullable Scheduled timeoutTask;
        private boolean over;

        synchronized void allow(Duration time) {
            cancelDeadline();
            timeoutTask = timer.after(time.toMillis(), this::cutOff);
        }

        /** An interrupt closes the channel on which the thread waits. */
        synchronized void cutOff() {
            if (!over) {
                thread.interrupt();
            }
        }

        /** Call on the serving thread. It clears a late interrupt, which could close one of the agent's files. */
        synchronized void end() {
            over = true;
            cancelDeadline();
            var unused = Thread.interrupted();
        }

        private void cancelDeadline() {
            if (timeoutTask != null) {
                timeoutTask.cancel();
            }
        }
    }
}
