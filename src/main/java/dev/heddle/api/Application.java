package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An application as users see it.
 *
 * @param progress from 0 to 1
 * @param startedAt when it was granted its first container
 * @param attemptToken only in the answer to the submission of an unmanaged application
 * @param pending what it has asked for and not been granted
 * @param resourceSeconds what it has held, times seconds, by the names and units of resources in JSON
 * @param tasks only for a job
 * @param exitCode of a failed job, the code of its first failed task in the order of groups and indexes
 * @param unmatchedOutputs only if an entry of {@code outputs} matched no file
 * @param estimatedStartAt as in {@link Why}; only where this one application is asked for, and not in lists
 * @param heldBy the user who holds a live job, so that none of its tasks starts
 */
public record Application(
        AppId id,
        String name,
        Kind kind,
        String type,
        String user,
        String queue,
        List<String> tags,
        int priority,
        State state,
        FinalStatus finalStatus,
        double progress,
        String diagnostics,
        Instant submittedAt,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt,
        @Nullable Duration timeout,
        @Nullable Duration pendingTimeout,
        @Nullable AttemptId attemptId,
        @Nullable String attemptToken,
        @Nullable MasterAddress master,
        int containers,
        Resources used,
        Resources pending,
        Map<String, Double> resourceSeconds,
        @Nullable TaskCounts tasks,
        @Nullable Integer exitCode,
        @Nullable AppId rerunOf,
        @Nullable UnmatchedOutputs unmatchedOutputs,
        @Nullable Instant estimatedStartAt,
        @Nullable String heldBy) {

    public enum Kind {
        JOB,
        MASTER,
        UNMANAGED,
        @JsonEnumDefaultValue
        UNKNOWN
    }

    public enum State {
        ACCEPTED,
        RUNNING,
        FINISHED,
        FAILED,
        KILLED,
        @JsonEnumDefaultValue
        UNKNOWN;

        public boolean ended() {
            return this == FINISHED || this == FAILED || this == KILLED;
        }
    }

    public Application {
        tags = Checks.list("tags", tags);
        resourceSeconds = Checks.map("resourceSeconds", resourceSeconds);
    }

    /** Leaves out the attempt token. */
    @Override
    public String toString() {
        return id + " (" + name + ") " + state + "/" + finalStatus + " " + diagnostics;
    }

    /** For an outsider: {@code text} replaces the diagnostics, and the names of outputs are left out. */
    @Internal
    public Application redacted(String text) {
        return new Application(
                id,
                name,
                kind,
                type,
                user,
                queue,
                tags,
                priority,
                state,
                finalStatus,
                progress,
                diagnostics.isEmpty() ? "" : text,
                submittedAt,
                startedAt,
                finishedAt,
                timeout,
                pendingTimeout,
                attemptId,
                attemptToken,
                master,
                containers,
                used,
                pending,
                resourceSeconds,
                tasks,
                exitCode,
                rerunOf,
                null,
                estimatedStartAt,
                heldBy);
    }
}
