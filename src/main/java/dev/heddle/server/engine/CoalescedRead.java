package dev.heddle.server.engine;

import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.ResourceManager;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares one costly read among all callers that wait for it. The dispatcher copies what the read needs into a supplier,
 * which another thread runs. The next read is delayed so that these reads take about a tenth of a core at most. No
 * caller gets a result that was computed before it asked.
 */
public final class CoalescedRead<T> {
    private static final int ONE_PART_IN = 10;

    /** A shorter delay is not worth a timer. */
    private static final long MIN_DELAY_MS = 20;

    private final ManagerEngine engine;
    private final Function<ResourceManager, CompletableFuture<Supplier<T>>> read;

    // Guarded by this.
    private @Nullable CompletableFuture<T> next;
    private long notBeforeMs;

    public CoalescedRead(ManagerEngine engine, Function<ResourceManager, CompletableFuture<Supplier<T>>> read) {
        this.engine = engine;
        this.read = read;
    }

    public CompletableFuture<T> get() {
        CompletableFuture<T> reading;
        long pauseMs;
        synchronized (this) {
            if (next != null) {
                return next.copy();
            }
            reading = new CompletableFuture<>();
            next = reading;
            pauseMs = notBeforeMs - engine.nowMs();
        }
        if (pauseMs < MIN_DELAY_MS) {
            start(reading);
        } else {
            CompletableFuture.delayedExecutor(pauseMs, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(() -> start(reading));
        }
        return reading.copy();
    }

    private void start(CompletableFuture<T> reading) {
        var unused = engine.read(Lane.USER, manager -> run(manager, reading))
                .thenApplyAsync(this::finish)
                .whenComplete((value, problem) -> {
                    if (problem == null) {
                        reading.complete(value);
                    } else {
                        close(reading, 0);
                        reading.completeExceptionally(problem);
                    }
                });
    }

    private CompletableFuture<Supplier<T>> run(ResourceManager manager, CompletableFuture<T> reading) {
        long start = ThreadCpuTime.nanos();
        CompletableFuture<Supplier<T>> result = read.apply(manager);
        close(reading, ThreadCpuTime.pauseMs(start, ONE_PART_IN));
        return result;
    }

    private T finish(Supplier<T> rest) {
        long start = ThreadCpuTime.nanos();
        T value = rest.get();
        synchronized (this) {
            notBeforeMs += ThreadCpuTime.pauseMs(start, ONE_PART_IN);
        }
        return value;
    }

    @SuppressWarnings("ReferenceEquality") // A later reading may have taken its place.
    private synchronized void close(CompletableFuture<T> reading, long pauseMs) {
        if (reading == next) {
            next = null;
            notBeforeMs = engine.nowMs() + pauseMs;
        }
    }
}
