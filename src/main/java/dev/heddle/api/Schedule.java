package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A schedule as its owner sees it. Its spec is not shown.
 *
 * @param nextAt its next tick; null while it is paused
 * @param lastTick null before the first
 * @param lastAppId the latest application that it has submitted
 */
public record Schedule(
        String name,
        String user,
        String cron,
        String zone,
        boolean overlap,
        boolean paused,
        Instant createdAt,
        @Nullable Instant nextAt,
        @Nullable Tick lastTick,
        @Nullable AppId lastAppId) {
    public enum Outcome {
        SUBMITTED,
        /** The last application was still live. */
        SKIPPED,
        REFUSED,
        @JsonEnumDefaultValue
        UNKNOWN
    }

    /** @param message why it was skipped, refused or late; otherwise empty */
    public record Tick(Instant at, Outcome outcome, String message) {}
}
