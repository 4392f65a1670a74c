package dev.heddle.agent.localize.fetch;

import dev.heddle.agent.localize.unpack.Archives;
import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.api.Durations;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** Retries one fetch, and lets other threads abort it: at its timeout, or when no container needs it. */
public final class FetchCancellation implements Archives.Checkpoint {
    private static final int TRIES = 3;
    private static final int TRIES_WHEN_ASKED_TO_WAIT = 10;
    private static final long FIRST_PAUSE_MS = 250;

    /** A temporary failure, after which the fetch is retried. */
    static final class RetryableException extends IOException {
        private static final long serialVersionUID = 1L;

        /** The server's Retry-After, if it sent one. */
        private final @Nullable Duration retryAfter;

        RetryableException(String message) {
            this(message, null);
        }

        RetryableException(String message, @Nullable Duration retryAfter) {
            super(message);
            this.retryAfter = retryAfter;
        }
    }

    private final CountDownLatch aborted = new CountDownLatch(1);
    private volatile @Nullable String reason;
    private volatile Runnable stop = () -> {};
    private volatile IOFunction<ProcessBuilder, Process> starter = ProcessBuilder::start;
    private volatile Instant deadline = Instant.MAX;

    /** Records when the fetch times out, so that a retry does not wait past that. */
    public void endsIn(Duration timeout) {
        deadline = Instant.now().plus(timeout);
    }

    /** Does not block. The first reason is kept. */
    public synchronized void abort(String why) {
        if (reason == null) {
            reason = why;
            aborted.countDown();
            stop.run();
        }
    }

    @Override
    public void check() throws IOException {
        String why = reason;
        if (why != null) {
            throw new IOException(why);
        }
    }

    @Override
    public void watch(Process process) {
        onAbort(() -> SystemPrograms.killTree(process));
    }

    /** Sets how the fetch's processes are started. */
    public void startWith(IOFunction<ProcessBuilder, Process> starter) {
        this.starter = starter;
    }

    @Override
    public Process start(ProcessBuilder builder) throws IOException {
        return starter.apply(builder);
    }

    /** Lets go of the fetch's process or connection, whose buffers take ten times the heap of a cached copy. */
    public void finished() {
        onAbort(() -> {});
        starter = ProcessBuilder::start;
    }

    /** Sets the action that interrupts the fetch, in place of the previous one. */
    synchronized void onAbort(Runnable action) {
        stop = action;
        if (reason != null) {
            action.run();
        }
    }

    /**
     * For a library that can be stopped only by an interrupt. That can also break a connection which other fetches
     * share, so they try again.
     */
    public void interruptibly(IORunnable attempt) throws IOException {
        retrying(() -> {
            onAbort(Thread.currentThread()::interrupt);
            try {
                attempt.run();
            } catch (InterruptedIOException e) {
                throw new RetryableException(String.valueOf(e.getMessage()));
            } catch (IOException e) {
                check();
                throw e;
            } finally {
                onAbort(() -> {});
                var unused = Thread.interrupted();
            }
        });
    }

    void retrying(IORunnable attempt) throws IOException {
        int failures = 0;
        for (int tried = 1; ; tried++) {
            check();
            try {
                attempt.run();
                return;
            } catch (RetryableException e) {
                check();
                Duration asked = e.retryAfter;
                if ((asked == null && ++failures == TRIES) || tried == TRIES_WHEN_ASKED_TO_WAIT) {
                    throw new IOException(e.getMessage() + " (tried " + tried + " times)", e);
                }
                if (asked != null && Instant.now().plus(asked).isAfter(deadline)) {
                    throw new IOException(
                            e.getMessage() + " and asked for a wait of " + Durations.format(asked)
                                    + ", which would pass the agent's --fetch-timeout",
                            e);
                }
                pause(
                        asked == null
                                ? FIRST_PAUSE_MS << (2 * (failures - 1))
                                : Math.max(asked.toMillis(), FIRST_PAUSE_MS));
            }
        }
    }

    void pause(long ms) throws IOException {
        try {
            if (aborted.await(ms, TimeUnit.MILLISECONDS)) {
                check();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the agent is stopping", e);
        }
    }
}
