package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;

/** Why a container ended. */
public enum ExitReason {
    /** The process ended by itself; see its exit code. */
    EXITED,
    OUT_OF_MEMORY,
    TIMEOUT,
    /** The node could not prepare or start the process. */
    LOCALIZATION_FAILED,
    PREEMPTED,
    NODE_LOST,
    DRAINED,
    /** Its master gave it back or stopped it. */
    RELEASED,
    /** It never ran: its master did not start it in time, or its agent restarted just before the start. */
    EXPIRED,
    KILLED,
    /** The process exited with 0, but not all of its outputs could be kept on the server. */
    OUTPUTS_FAILED,
    /** Its files took more than its limit of disk, or it was filling a disk that had almost no room left. */
    OUT_OF_DISK,
    /** It reached its limit of processes and threads. */
    TOO_MANY_PROCESSES,
    /** It failed its health check. */
    UNHEALTHY,
    /** It read from a streamed input whose sender is gone. */
    STDIN_LOST,
    @JsonEnumDefaultValue
    UNKNOWN;

    /** Whether a failure for this reason is the container's own fault, and so uses up a retry. */
    public boolean usesRetry() {
        return this == EXITED
                || this == OUT_OF_MEMORY
                || this == OUT_OF_DISK
                || this == TOO_MANY_PROCESSES
                || this == UNHEALTHY
                || this == STDIN_LOST
                || this == TIMEOUT
                || this == LOCALIZATION_FAILED
                || this == OUTPUTS_FAILED;
    }
}
