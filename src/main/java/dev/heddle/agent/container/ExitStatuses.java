package dev.heddle.agent.container;

import dev.heddle.agent.journal.NodeContainerRecord;
import dev.heddle.agent.process.ProcessExit;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Diagnostics;
import dev.heddle.api.ExitReason;
import dev.heddle.api.OutputNote;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds the final {@link ContainerStatus} for each way in which a container can end. */
final class ExitStatuses {
    private static final int SIGNAL_BASE = 128;
    private static final Map<Integer, String> SIGNALS = Map.of(
            1, "SIGHUP", 2, "SIGINT", 4, "SIGILL", 6, "SIGABRT", 8, "SIGFPE", 9, "SIGKILL", 11, "SIGSEGV", 13,
            "SIGPIPE", 15, "SIGTERM");

    private ExitStatuses() {}

    static ContainerStatus exited(NodeContainerRecord container, ProcessExit exit) {
        NodeContainerRecord.Stop stop = container.stop();
        Integer code = exit.code();
        // A container of which the agent had no record has kept no outputs, so it cannot count as a success.
        if (stop != null && (!exit.byItself() || stop.reason() == ExitReason.NODE_LOST)) {
            return status(container, code, stop.reason(), stop.note());
        }
        if (code == null) {
            return lost(container, "its process is gone and left no exit code; the machine may have restarted");
        }
        String lost = exit.lostOutput();
        if (lost != null) {
            return code == 0
                    ? status(container, code, ExitReason.OUTPUTS_FAILED, lost)
                    : status(container, code, ExitReason.EXITED, describe(code) + "; " + lost);
        }
        return status(container, code, ExitReason.EXITED, code == 0 ? "" : describe(code));
    }

    /** For a container that was stopped, or else could not be started because of {@code failure}. */
    static ContainerStatus neverRan(NodeContainerRecord container, String failure) {
        NodeContainerRecord.Stop stop = container.stop();
        return stop != null
                ? status(container, null, stop.reason(), stop.note())
                : status(container, null, ExitReason.LOCALIZATION_FAILED, failure);
    }

    /** For a start lost in an agent restart. It is known not to have run, so even a run-once task is retried. */
    static ContainerStatus missedItsStart(NodeContainerRecord container) {
        return container.stop() != null
                ? neverRan(container, "")
                : status(container, null, ExitReason.EXPIRED, "the agent restarted before it could start it");
    }

    static ContainerStatus lost(NodeContainerRecord container, String why) {
        return status(container, null, ExitReason.NODE_LOST, why);
    }

    static ContainerStatus withErrors(ContainerStatus status, String errors, String stderr) {
        if (errors.isEmpty() && stderr.isEmpty()) {
            return status;
        }
        String opening = status.diagnostics() == null ? "" : status.diagnostics() + (errors.isEmpty() ? "; " : "\n");
        String ending = stderr.isEmpty() ? "" : (errors.isEmpty() ? "" : "\n") + OutputNote.STDERR + "\n" + stderr;
        return status.withDiagnostics(Diagnostics.bound(opening + errors + ending));
    }

    private static String describe(int code) {
        String signal = SIGNALS.get(code - SIGNAL_BASE);
        return "exited with code " + code + (signal == null ? "" : " (" + signal + ")");
    }

    private static ContainerStatus status(
            NodeContainerRecord container, @Nullable Integer code, ExitReason reason, String note) {
        String diagnostics = note.isEmpty() ? null : Diagnostics.bound(note);
        return new ContainerStatus(
                container.info().id(), ContainerStatus.State.COMPLETED, code, reason, diagnostics, null);
    }
}
