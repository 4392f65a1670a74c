package dev.heddle.manager.container;

import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Diagnostics;
import dev.heddle.api.ExitReason;
import dev.heddle.api.OutputNote;
import org.jspecify.annotations.Nullable;

/** How a container ended, or the reason for which it is being stopped. */
public record ContainerExit(ExitReason reason, @Nullable Integer code, String diagnostics) {
    public static ContainerExit because(ExitReason reason, String diagnostics) {
        return new ContainerExit(reason, null, diagnostics);
    }

    /**
     * Reads an agent's report. A missing or unknown reason counts as a normal exit, which uses up a retry, so a task
     * cannot be retried for ever. Agents of 0.1.0 report lost outputs as a success; that counts as a failure.
     */
    static ContainerExit reported(ContainerStatus status) {
        ExitReason reason = status.exitReason();
        ContainerExit exit = new ContainerExit(
                reason == null || reason == ExitReason.UNKNOWN ? ExitReason.EXITED : reason,
                status.exitCode(),
                Diagnostics.bound(status.diagnostics()));
        return exit.succeeded()
                        && OutputNote.in(exit.diagnostics)
                                .filter(OutputNote::reportsLossOtherThanLinks)
                                .isPresent()
                ? new ContainerExit(ExitReason.OUTPUTS_FAILED, exit.code, exit.diagnostics)
                : exit;
    }

    public boolean succeeded() {
        return reason == ExitReason.EXITED && code != null && code == 0;
    }

    public boolean wasCausedByNode() {
        return reason == ExitReason.NODE_LOST || reason == ExitReason.DRAINED;
    }

    /** Merges this stop reason with the node's report. If the process succeeded before the stop, the success wins. */
    ContainerExit confirmedBy(ContainerExit report) {
        return report.succeeded()
                ? report
                : new ContainerExit(
                        reason, report.code, Diagnostics.bound((diagnostics + "\n" + report.diagnostics).strip()));
    }

    /** Text to follow the name of the container, such as "ran out of memory". */
    public String phrase() {
        return switch (reason) {
            case EXITED, UNKNOWN -> code == null ? "exited" : "exited with code " + code;
            case OUT_OF_MEMORY -> "ran out of memory";
            case OUT_OF_DISK -> "ran out of disk";
            case TOO_MANY_PROCESSES -> "had too many processes";
            case UNHEALTHY -> "failed its health check";
            case STDIN_LOST -> "was left without its input";
            case TIMEOUT -> "timed out";
            case LOCALIZATION_FAILED -> "could not be started";
            case OUTPUTS_FAILED -> "exited with code 0, but not all of its outputs were kept";
            case PREEMPTED -> "was preempted";
            case NODE_LOST -> "was lost with its node";
            case DRAINED -> "was stopped to drain its node";
            case RELEASED -> "was released";
            case EXPIRED -> "was not started in time";
            case KILLED -> "was killed";
        };
    }

    public String phraseWithDiagnostics() {
        // The node's diagnostics may already start with this phrase.
        if (diagnostics.startsWith(phrase())) {
            return diagnostics;
        }
        String separator = reason == ExitReason.OUTPUTS_FAILED ? "\n" : ": ";
        return diagnostics.isBlank() ? phrase() : phrase() + separator + diagnostics;
    }
}
