package dev.heddle.api;

import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A container's end as YARN's {@code ContainerExitStatus} gives it. Its callers take 0, and only that, for a success. */
@Internal
public final class YarnExitStatus {
    private static final int INVALID = -1000;
    private static final int ABORTED = -100;
    private static final int DISKS_FAILED = -101;
    private static final int PREEMPTED = -102;
    private static final int KILLED_EXCEEDED_VMEM = -103;
    private static final int KILLED_EXCEEDED_PMEM = -104;
    private static final int KILLED_BY_APPMASTER = -105;
    private static final int KILLED_BY_RESOURCEMANAGER = -106;
    private static final int KILLED_AFTER_APP_COMPLETION = -107;
    private static final int KILLED_BY_CONTAINER_SCHEDULER = -108;

    /** A NodeManager's exit statuses that no reason stands for exactly. They are kept as the exit code. */
    public static final Set<Integer> KEPT = Set.of(DISKS_FAILED, KILLED_EXCEEDED_VMEM, KILLED_BY_CONTAINER_SCHEDULER);

    private YarnExitStatus() {}

    /** As in YARN's reports, it is 0 while the container is live. */
    public static int of(Container container) {
        return container.state() == Container.State.COMPLETED ? of(container.exitReason(), container.exitCode()) : 0;
    }

    /** Frameworks tell from this whether a container's end counts against the job. */
    public static int of(@Nullable ExitReason reason, @Nullable Integer exitCode) {
        if (exitCode != null && KEPT.contains(exitCode)) {
            return exitCode;
        }
        return switch (Objects.requireNonNullElse(reason, ExitReason.EXITED)) {
            case EXITED -> Objects.requireNonNullElse(exitCode, INVALID);
            // A process that is stopped may still exit with 0.
            case OUT_OF_DISK, TOO_MANY_PROCESSES, UNHEALTHY, STDIN_LOST ->
                exitCode == null || exitCode == 0 ? INVALID : exitCode;
            case OUT_OF_MEMORY -> KILLED_EXCEEDED_PMEM;
            case TIMEOUT -> KILLED_BY_RESOURCEMANAGER;
            case LOCALIZATION_FAILED, OUTPUTS_FAILED -> INVALID;
            case PREEMPTED -> PREEMPTED;
            case RELEASED -> KILLED_BY_APPMASTER;
            case KILLED -> KILLED_AFTER_APP_COMPLETION;
            case NODE_LOST, DRAINED, EXPIRED, UNKNOWN -> ABORTED;
        };
    }
}
