package dev.heddle.hadoop.records;

import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;

/**
 * The adapter raises very small sizes to a minimum. YARN rounds every container up, by default to 1 GiB, so programs ask
 * for less than they need: DistributedShell asks for 100 MiB for a JVM. Other sizes are not changed.
 */
public final class MinimumAllocations implements AllocationRules {
    private static final long MASTER_MB = 512;
    private static final long WORKER_MB = 256;

    @Override
    public Resources forMaster(Resources asked, Resources largest) {
        return raised(asked, MASTER_MB).min(largest);
    }

    @Override
    public YarnVcores vcores() {
        return YarnVcores.SCHEDULED;
    }

    @Override
    public Workers forWorkers(String queue, Resources largestNode) {
        return new Workers(largestNode, vcores(), asked -> raised(asked, WORKER_MB));
    }

    private static Resources raised(Resources asked, long leastMb) {
        return asked.memoryMb() > 0 && asked.memoryMb() < leastMb ? asked.with(Resources.MEMORY_MB, leastMb) : asked;
    }
}
