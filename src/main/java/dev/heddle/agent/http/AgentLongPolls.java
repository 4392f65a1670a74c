package dev.heddle.agent.http;

import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.ProblemException;
import java.util.Iterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Holds long polls until they are ready or time out. One timer checks them all, so they hold no thread. */
final class AgentLongPolls implements AutoCloseable {
    private record Parked(BooleanSupplier ready, long deadlineNanos, Runnable resume) {}

    private static final int MAX_PARKED = 2000;
    private static final long POLL_MS = 25;

    private final TimerThread thread = new TimerThread("long-polls");
    private final BlockingQueue<Parked> parked = new LinkedBlockingQueue<>(MAX_PARKED);
    private final AtomicBoolean lookAsked = new AtomicBoolean();
    private TimerThread.@Nullable Scheduled nextLook;

    /** Runs {@code resume}, which must not block, once {@code ready} or after the wait. Throws a 503 when full. */
    void park(BooleanSupplier ready, long waitMs, Runnable resume) {
        if (!parked.offer(new Parked(ready, System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(waitMs), resume))) {
            throw ProblemException.unavailable(
                    "too many calls are waiting on this agent; try again, or leave out waitMs");
        }
        lookNow();
    }

    void lookNow() {
        if (!parked.isEmpty() && !lookAsked.getAndSet(true)) {
            thread.execute(this::look);
        }
    }

    @Override
    public void close() {
        thread.close();
    }

    private void look() {
        lookAsked.set(false);
        for (Iterator<Parked> calls = parked.iterator(); calls.hasNext(); ) {
            Parked call = calls.next();
            if (System.nanoTime() - call.deadlineNanos() >= 0 || call.ready().getAsBoolean()) {
                calls.remove();
                call.resume().run();
            }
        }
        if (nextLook != null) {
            nextLook.cancel();
        }
        if (!parked.isEmpty()) {
            nextLook = thread.after(POLL_MS, this::look);
        }
    }
}
