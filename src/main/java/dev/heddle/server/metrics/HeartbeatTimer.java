package dev.heddle.server.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** Times heartbeats, with their wait for the dispatcher and for a commit. */
@Component
public final class HeartbeatTimer {
    private final Timer timer;

    HeartbeatTimer(MeterRegistry registry) {
        timer = EngineMetrics.histogram(
                registry,
                "heddle.heartbeat.duration",
                "Time from a heartbeat to its reply",
                EngineMetrics.CALL_BUCKETS_MS);
    }

    /** Refused heartbeats are not timed: they are quick, and would make an overloaded server look fast. */
    public <T> CompletableFuture<T> time(Supplier<CompletableFuture<T>> heartbeat) {
        long startNanos = System.nanoTime();
        CompletableFuture<T> reply = heartbeat.get();
        var unused = reply.thenRun(() -> timer.record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS));
        return reply;
    }
}
