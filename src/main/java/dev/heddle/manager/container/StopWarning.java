package dev.heddle.manager.container;

import dev.heddle.api.SignalBefore;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Signals a running task before the nearest of its timeout, its preemption and its node's drain. None of it is stored. */
final class StopWarning {
    private static final long NEVER = Long.MAX_VALUE;

    /** A stop that comes no more than this much earlier than the one warned of needs no second warning. */
    private static final long SAME_STOP_MS = 1000;

    private final RMContext context;
    private final RMContainer container;
    private final SignalBefore spec;
    private final DeadlineTimer timer;
    private @Nullable Instant preemption;
    private long warnedOfMs = NEVER;

    StopWarning(RMContext context, RMContainer container, SignalBefore spec) {
        this.context = context;
        this.container = container;
        this.spec = spec;
        this.timer = new DeadlineTimer(context.dispatcher());
    }

    void expectPreemption(@Nullable Instant at) {
        preemption = at;
    }

    /** @param timeoutAtMs {@link Long#MAX_VALUE} if it has no timeout */
    void update(long timeoutAtMs) {
        long stopAtMs = Math.min(
                timeoutAtMs, Math.min(inMs(preemption), inMs(container.node().drainDeadline())));
        long delayMs = stopAtMs - context.nowMs() - spec.time().toMillis();
        timer.cancel();
        if (stopAtMs == NEVER || delayMs > 0) {
            warnedOfMs = NEVER;
        }
        if (stopAtMs < warnedOfMs - SAME_STOP_MS) {
            timer.setIn(delayMs, () -> {
                warnedOfMs = stopAtMs;
                container.signal(spec.signal(), false);
            });
        }
    }

    void cancel() {
        timer.cancel();
    }

    private long inMs(@Nullable Instant time) {
        return time == null ? NEVER : context.clock().fromWallTime(time);
    }
}
