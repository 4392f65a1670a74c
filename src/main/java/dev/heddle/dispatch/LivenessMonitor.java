package dev.heddle.dispatch;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Expires keys that were not refreshed for a whole period: each is reported once, and then forgotten.
 *
 * <p>A refresh only writes a deadline, which the key's timer checks about once a period. A pause of this process must
 * not expire keys, so a timer ticks four times a period. If it is more than a tick late, every key gets a fresh period.
 */
public final class LivenessMonitor<K> {
    private static final int BEATS_PER_PERIOD = 4;

    private final Dispatcher dispatcher;
    private final long expiryMs;
    private final long beatMs;
    private final Consumer<K> onExpiry;
    private final Map<K, Watch> watches = new HashMap<>();
    private @Nullable Timer pulse;
    private long noExpiryBeforeMs = Long.MIN_VALUE;

    public LivenessMonitor(Dispatcher dispatcher, long expiryMs, Consumer<K> onExpiry) {
        if (expiryMs < 1) {
            throw new IllegalArgumentException("expiryMs must be at least 1, not " + expiryMs);
        }
        this.dispatcher = dispatcher;
        this.expiryMs = expiryMs;
        this.beatMs = Math.max(1, expiryMs / BEATS_PER_PERIOD);
        this.onExpiry = onExpiry;
    }

    /** Starts the key's period, or starts it again. */
    public void watch(K key) {
        watch(key, 0);
    }

    /** As {@link #watch(Object)}, with a longer period until the next refresh. */
    public void watch(K key, long extraGraceMs) {
        long periodMs = Dispatcher.after(expiryMs, extraGraceMs);
        Watch watch = watches.get(key);
        if (watch == null) {
            watches.put(key, new Watch(key, periodMs));
        } else {
            watch.refresh(periodMs);
        }
        if (pulse == null) {
            pulse = dispatcher.schedule(beatMs, this::beat);
        }
    }

    public void forget(K key) {
        Watch watch = watches.remove(key);
        if (watch != null) {
            watch.timer.cancel();
        }
        if (watches.isEmpty() && pulse != null) {
            pulse.cancel();
            pulse = null;
        }
    }

    /** How many keys are watched. */
    public int size() {
        return watches.size();
    }

    private void beat() {
        extendAfterPause(dispatcher.nowMs());
        pulse = dispatcher.schedule(beatMs, this::beat);
    }

    private void extendAfterPause(long nowMs) {
        if (pulse != null && nowMs - pulse.deadlineMs() > beatMs) {
            noExpiryBeforeMs = Dispatcher.after(nowMs, expiryMs);
        }
    }

    private final class Watch {
        private final K key;
        private long deadlineMs;
        private Timer timer;

        Watch(K key, long periodMs) {
            this.key = key;
            this.timer = dispatcher.schedule(periodMs, this::check);
            this.deadlineMs = timer.deadlineMs();
        }

        void refresh(long periodMs) {
            deadlineMs = Dispatcher.after(dispatcher.nowMs(), periodMs);
            // A deadline moves closer only when a grace period ends early.
            if (deadlineMs < timer.deadlineMs()) {
                timer.cancel();
                timer = dispatcher.schedule(periodMs, this::check);
            }
        }

        private void check() {
            long nowMs = dispatcher.nowMs();
            extendAfterPause(nowMs);
            long remainingMs = Math.max(deadlineMs, noExpiryBeforeMs) - nowMs;
            if (remainingMs > 0) {
                timer = dispatcher.schedule(remainingMs, this::check);
            } else {
                forget(key);
                onExpiry.accept(key);
            }
        }
    }
}
