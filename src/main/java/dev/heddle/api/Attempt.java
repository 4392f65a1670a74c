package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One run of an application's master. A job has a single attempt, whose master is the server itself. */
public record Attempt(
        AttemptId id,
        State state,
        @Nullable ContainerId masterContainerId,
        @Nullable NodeId nodeId,
        @Nullable MasterAddress master,
        String diagnostics,
        Instant createdAt,
        @Nullable Instant finishedAt) {

    public enum State {
        NEW,
        /** Waits for room for its master. */
        SCHEDULED,
        /** Waits for its master to register. */
        LAUNCHED,
        RUNNING,
        /** Its master has said that it is done, and is about to exit. */
        FINISHING,
        FINISHED,
        FAILED,
        KILLED,
        @JsonEnumDefaultValue
        UNKNOWN
    }

    @Internal
    public Attempt withDiagnostics(String text) {
        return new Attempt(id, state, masterContainerId, nodeId, master, text, createdAt, finishedAt);
    }
}
