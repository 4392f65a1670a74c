package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One task of a job. The container, node and exit are those of its latest try.
 *
 * @param tries how often it has been given a container
 * @param failures how many of those tries count against its retries
 * @param params its values of the group's {@link Params}; shown only to its owner and admins
 */
public record Task(
        String name,
        int index,
        State state,
        int tries,
        int failures,
        @Nullable ContainerId containerId,
        @Nullable NodeId nodeId,
        @Nullable Integer exitCode,
        @Nullable ExitReason exitReason,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> params) {
    public Task {
        params = Checks.map("params", params);
    }

    /** Without parameters. */
    public Task(
            String name,
            int index,
            State state,
            int tries,
            int failures,
            @Nullable ContainerId containerId,
            @Nullable NodeId nodeId,
            @Nullable Integer exitCode,
            @Nullable ExitReason exitReason) {
        this(name, index, state, tries, failures, containerId, nodeId, exitCode, exitReason, Map.of());
    }

    @Internal
    public Task withParams(Map<String, String> values) {
        return new Task(name, index, state, tries, failures, containerId, nodeId, exitCode, exitReason, values);
    }

    public enum State {
        PENDING,
        RUNNING,
        SUCCEEDED,
        FAILED,
        /** Someone killed it, or the job ended while it ran or waited to run again. */
        KILLED,
        /** It never ran, since a group it needs failed or the job ended first. */
        SKIPPED,
        @JsonEnumDefaultValue
        UNKNOWN
    }
}
