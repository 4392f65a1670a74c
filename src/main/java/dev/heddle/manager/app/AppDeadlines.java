package dev.heddle.manager.app;

import dev.heddle.api.Durations;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.manager.runtime.DeadlineTimer;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Ends an application that waits or lives for too long. Its life counts from its submission. */
final class AppDeadlines {
    private final RMApp app;
    private final Dispatcher dispatcher;
    /** On the monotonic clock, so a timeout changed after a jump of the wall clock still counts the real time. */
    private final long submittedAtMs;

    private final DeadlineTimer waitEnds;
    private final DeadlineTimer lifeEnds;
    private @Nullable Duration timeout;

    AppDeadlines(Dispatcher dispatcher, RMApp app, Instant submittedAt) {
        this.app = app;
        this.dispatcher = dispatcher;
        this.submittedAtMs = dispatcher.clock().fromWallTime(submittedAt);
        this.waitEnds = new DeadlineTimer(dispatcher);
        this.lifeEnds = new DeadlineTimer(dispatcher);
    }

    /** Null removes the limit. It counts from {@code readyAt}, or else from the submission. */
    void limitWait(@Nullable Duration pendingTimeout, @Nullable Instant readyAt) {
        waitEnds.cancel();
        if (pendingTimeout != null) {
            long heldBackMs = readyAt == null ? 0 : dispatcher.clock().fromWallTime(readyAt) - submittedAtMs;
            waitEnds.setIn(leftMs(pendingTimeout) + heldBackMs, () -> app.end(waitedTooLong(pendingTimeout)));
        }
    }

    void limitLife(@Nullable Duration timeout) {
        this.timeout = timeout;
        if (timeout != null) {
            lifeEnds.setIn(
                    leftMs(timeout),
                    () -> app.end(AppOutcome.failed(
                            "TIMEOUT",
                            "it did not end within its timeout of " + Durations.format(timeout),
                            "raise timeout: `heddle rerun " + app.id()
                                    + (app.spec().tasks().isEmpty() ? "" : " --failed") + " --app-timeout "
                                    + Durations.format(timeout.multipliedBy(2)) + "`")));
        }
    }

    void cancel() {
        waitEnds.cancel();
        lifeEnds.cancel();
    }

    @Nullable
    Duration timeout() {
        return timeout;
    }

    private long leftMs(Duration limit) {
        return limit.toMillis() - (dispatcher.nowMs() - submittedAtMs);
    }

    private AppOutcome waitedTooLong(Duration pendingTimeout) {
        String message = "it did not start within its pendingTimeout of " + Durations.format(pendingTimeout);
        return app.why().stream()
                .findFirst()
                .map(why -> AppOutcome.failed("PENDING_TIMEOUT", message + ": " + why.message(), why.fix()))
                .orElseGet(() -> AppOutcome.failed("PENDING_TIMEOUT", message, "raise pendingTimeout"));
    }
}
