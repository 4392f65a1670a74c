package dev.heddle.agent.limit;

import dev.heddle.agent.posix.KernelFiles;
import dev.heddle.api.Limits;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** The limits of disk and processes that containers get on this node, by default and at most. */
public record NodeLimits(long diskMb, long maxDiskMb, long processes, long maxProcesses) {
    /**
     * Derives what the operator has left open.
     *
     * @param diskSizeMb the size of the node's largest disk
     * @param processRoom how many processes and threads the whole node can have
     */
    public static NodeLimits of(LimitOptions options, long diskSizeMb, long processRoom) {
        long maxDiskMb = Objects.requireNonNullElse(options.most().diskMb(), Long.MAX_VALUE);
        long diskMb = Objects.requireNonNullElse(
                options.defaults().diskMb(), diskSizeMb > 0 ? diskSizeMb * 9 / 10 : maxDiskMb);
        long processes = orElse(options.defaults().processes(), processRoom / 2);
        long maxProcesses = orElse(options.most().processes(), Math.max(processes, processRoom * 9 / 10));
        return new NodeLimits(Math.min(diskMb, maxDiskMb), maxDiskMb, Math.min(processes, maxProcesses), maxProcesses);
    }

    /** How many processes and threads the kernel allows on this machine. */
    public static long processRoomOfThisMachine() {
        return Math.min(kernelSetting("pid_max"), kernelSetting("threads-max"));
    }

    public Limit disk(@Nullable Limits asked) {
        return Limit.of(asked == null ? null : asked.diskMb(), diskMb, maxDiskMb);
    }

    public Limit processes(@Nullable Limits asked) {
        return Limit.of(asked == null ? null : asked.processes(), processes, maxProcesses);
    }

    private static long orElse(@Nullable Integer given, long derived) {
        return given == null ? derived : given;
    }

    private static long kernelSetting(String name) {
        return NumberUtils.toLong(KernelFiles.read(Path.of("/proc/sys/kernel", name)), Limits.MAX_PROCESSES);
    }
}
