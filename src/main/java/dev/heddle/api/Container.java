package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A container as users see it.
 *
 * @param master whether it runs the application's master
 * @param task for a job, the group; {@code index} and {@code tryNumber} (from 1) go with it
 * @param ports the numbers that its node chose for its launch's {@code ports}, once it runs
 */
public record Container(
        ContainerId id,
        State state,
        NodeId nodeId,
        Resources resources,
        String askId,
        Locality locality,
        boolean master,
        @Nullable String task,
        @Nullable Integer index,
        @JsonProperty("try") @Nullable Integer tryNumber,
        @Nullable Integer exitCode,
        @Nullable ExitReason exitReason,
        String diagnostics,
        @Nullable ContainerUsage usage,
        Instant grantedAt,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Integer> ports) {

    public Container {
        ports = PortNames.checked(ports);
    }

    public enum State {
        /** Granted, but neither its master nor its node has been told. */
        ALLOCATED,
        /** Handed to its master or sent to its node, which has not reported it yet. */
        ACQUIRED,
        LOCALIZING,
        RUNNING,
        /** Its node has been told to stop it. */
        STOPPING,
        COMPLETED,
        @JsonEnumDefaultValue
        UNKNOWN
    }

    @Internal
    public Container withDiagnostics(String text) {
        return new Container(
                id,
                state,
                nodeId,
                resources,
                askId,
                locality,
                master,
                task,
                index,
                tryNumber,
                exitCode,
                exitReason,
                text,
                usage,
                grantedAt,
                startedAt,
                finishedAt,
                ports);
    }
}
