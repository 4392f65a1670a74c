package dev.heddle.server.retention;

import dev.heddle.api.AppSpec;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Sizes;
import dev.heddle.json.Json;
import dev.heddle.server.space.DiskBudget;
import java.io.OutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.commons.io.output.CountingOutputStream;
import org.springframework.stereotype.Component;

/**
 * Bounds the bytes of specs that one user adds to the store before a sweep can delete them. Without it, large specs that
 * end at once would fill the disk between two sweeps.
 */
@Component
public final class SpecBudget {
    /** An ended application stays for a minute, and the sweep may be a minute away. */
    private static final Duration PERIOD = Duration.ofMinutes(2);

    private static final long MIN_BYTES = 8 << 20;

    private final long maxBytes;
    private final Map<String, Long> spent = new HashMap<>();
    private long beganNanos = System.nanoTime();

    SpecBudget(HistorySettings settings, DiskBudget disk) {
        maxBytes = Math.max(settings.limits(disk).maxBytes() / 2, MIN_BYTES);
    }

    /** Throws a 429 {@link ProblemException} if the budget is spent. A submission that fails costs nothing. */
    public <T> CompletableFuture<T> pass(String user, AppSpec spec, Supplier<CompletableFuture<T>> submission) {
        if (spend(user, 0) >= maxBytes) {
            throw ProblemException.tooMany(user + " has submitted more than " + Sizes.formatMb(maxBytes >> 20)
                    + " of specs in two minutes, half of heddle.history.max-size; wait, or move the bulk into files");
        }
        CountingOutputStream size = new CountingOutputStream(OutputStream.nullOutputStream());
        Json.mapper().writeValue(size, spec);
        return submission.get().thenApply(accepted -> {
            spend(user, size.getByteCount());
            return accepted;
        });
    }

    private synchronized long spend(String user, long bytes) {
        if (System.nanoTime() - beganNanos > PERIOD.toNanos()) {
            spent.clear();
            beganNanos = System.nanoTime();
        }
        return spent.merge(user, bytes, Long::sum);
    }
}
