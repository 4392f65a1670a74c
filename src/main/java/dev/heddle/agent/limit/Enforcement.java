package dev.heddle.agent.limit;

import dev.heddle.agent.cgroup.Cgroups;
import dev.heddle.agent.cgroup.Confinement;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.gpu.GpuAccess;
import dev.heddle.agent.gpu.NvidiaDriver;
import dev.heddle.api.Limits;
import dev.heddle.api.Resources;
import dev.heddle.api.Sizes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this node holds containers to, and by which means.
 *
 * @param disks empty where files cannot be measured
 */
public record Enforcement(
        NodeLimits limits,
        List<Disk> disks,
        GpuAccess gpus,
        @Nullable Cgroups cgroups) {
    public static Enforcement of(
            LimitOptions options, List<String> gpus, AgentDataDir dataDir, @Nullable Cgroups cgroups) {
        Set<Long> seen = new HashSet<>();
        List<Disk> disks = Stream.concat(dataDir.essentialDirs().stream(), dataDir.localDirs().all().stream())
                .flatMap(folder -> Disk.of(folder).stream())
                .filter(disk -> seen.add(disk.device()))
                .toList();
        long diskSizeMb = disks.stream().mapToLong(Disk::sizeBytes).max().orElse(0) >> 20;
        long processRoom = Math.min(
                NodeLimits.processRoomOfThisMachine(), cgroups == null ? Long.MAX_VALUE : cgroups.processRoom());
        return new Enforcement(
                NodeLimits.of(options, diskSizeMb, processRoom),
                disks,
                GpuAccess.enforce(gpus, options.gpuDevices(), NvidiaDriver.OF_THIS_MACHINE, cgroups),
                cgroups);
    }

    public Confinement confinementOf(Resources size, @Nullable Limits asked, List<String> givenGpus) {
        return new Confinement(size, limits.processes(asked).value(), gpus.deniedWith(givenGpus));
    }

    /** For the agent's log and status page. */
    public String describeLimits() {
        String disk = disks.isEmpty()
                ? "any amount of disk, which this system cannot measure,"
                : Sizes.formatMb(limits.diskMb()) + " of disk";
        return "By default a container may have " + disk + " and " + limits.processes()
                + " processes and threads, which "
                + (cgroups != null && cgroups.limitsProcesses() ? "the kernel enforces" : "the agent counts");
    }

    /** The limits, and on a node with GPUs whether access to them is enforced. */
    public String describe() {
        return describeLimits() + (gpus.describe().isEmpty() ? "" : ". " + gpus.describe());
    }
}
