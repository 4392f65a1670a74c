package dev.heddle.manager.job;

import dev.heddle.api.Durations;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Sizes;
import dev.heddle.api.Task;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.app.AppOutcome;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.container.ContainerExit;
import java.util.Objects;

/** A task that has failed for good, and what its job's outcome says of it. */
record TaskFailure(JobTaskGroup group, Task task, ContainerExit exit) {
    /** For a task whose diagnostics are no longer in memory. */
    TaskFailure(JobTaskGroup group, Task task) {
        this(group, task, new ContainerExit(Objects.requireNonNull(task.exitReason()), task.exitCode(), ""));
    }

    /** In the order of the spec. */
    boolean isBefore(TaskFailure other) {
        return group.equals(other.group) ? task.index() < other.task.index() : group.place() < other.group.place();
    }

    AppOutcome outcomeOf(RMApp app, TaskCounter counter) {
        String message = counter.of(Task.State.FAILED) + " of " + counter.total() + " tasks failed"
                + (counter.unfinished() > 0 ? ", so the job was aborted" : "") + "; " + JobTask.describe(task) + " "
                + exit.phraseWithDiagnostics()
                + (lostTooManyNodes() ? "; it has lost its node " + times() + ", and may be the cause" : "");
        // A task can fail though its process exits with 0, which would make the job look successful.
        Integer code = Objects.equals(exit.code(), 0) ? null : exit.code();
        return AppOutcome.failed("TASK_FAILED", message, fix(app)).withExitCode(code);
    }

    /** Nothing else makes a loss final for a task that may run again after one. */
    private boolean lostTooManyNodes() {
        return exit.reason() == ExitReason.NODE_LOST && group.spec().retryOnLoss();
    }

    private String times() {
        int losses = group.retries.maxNodeLosses();
        return losses == 1 ? "once" : losses + " times";
    }

    private String fix(RMApp app) {
        String fix = switch (exit.reason()) {
            case OUT_OF_MEMORY ->
                "give " + task.name() + " more memory than "
                        + Sizes.formatMb(group.spec().size().memoryMb());
            case OUT_OF_DISK -> "have " + task.name() + " write less, or give it more disk";
            case TOO_MANY_PROCESSES -> "have " + task.name() + " start fewer processes, or raise its limits.processes";
            case UNHEALTHY -> "read the log of " + task.containerId() + ", or allow more time in its health";
            case STDIN_LOST -> "put the input of " + task.name() + " in a file";
            case TIMEOUT -> "raise the timeout of " + task.name();
            case LOCALIZATION_FAILED -> "fix the command or the files of " + task.name();
            case OUTPUTS_FAILED -> "remove the cause that the diagnostics of " + task.containerId() + " name";
            case NODE_LOST ->
                lostTooManyNodes()
                        ? "find out why its nodes were lost, or raise maxNodeLosses of " + task.name()
                        : "make sure that the task is not still running on " + task.nodeId();
            default -> "read the log of " + task.containerId();
        };
        return fix + ", then run `heddle rerun " + app.id() + " --failed" + rerunOptions(app) + "`";
    }

    /** Twice the limit that the task has met. */
    private String rerunOptions(RMApp app) {
        TaskSpec spec = group.spec();
        // A group's name has no character that is special within quotes.
        String which = app.spec().tasks().size() == 1 ? "" : " --task '" + spec.name() + "'";
        return switch (exit.reason()) {
            case OUT_OF_MEMORY ->
                which + " --memory "
                        + Sizes.formatMb(2 * spec.size().memoryMb()).replace(" ", "");
            case TIMEOUT ->
                spec.timeout() == null
                        ? ""
                        : which + " --timeout "
                                + Durations.format(spec.timeout().multipliedBy(2));
            case STDIN_LOST -> which + " --stdin FILE";
            case OUT_OF_DISK -> which + " --disk-limit SIZE";
            case TOO_MANY_PROCESSES -> which + " --process-limit N";
            default -> "";
        };
    }
}
