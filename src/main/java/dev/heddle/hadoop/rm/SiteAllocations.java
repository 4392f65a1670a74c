package dev.heddle.hadoop.rm;

import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.hadoop.records.AllocationRules;
import dev.heddle.hadoop.records.YarnRecords;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.site.ContainerSizes;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * Rounds and refuses sizes as the site's ResourceManager did.
 *
 * @param largestIn gives the most that a container may have now, in a queue
 */
record SiteAllocations(ContainerSizes sizes, Function<String, Resources> largestIn) implements AllocationRules {
    /** The site's maximum of each of its resource types, lowered by the queue file and by what the nodes have. */
    static CompletableFuture<Resources> largest(RpcBackend server, String queue) {
        Resources ofTypes = YarnRecords.fromYarn(ResourceUtils.getResourceTypesMaximumAllocation());
        Resources most = server.sizes().maximum();
        Resources ofSite = new Resources(most.memoryMb(), most.milliVcores(), ofTypes.countable());
        return server.engine().read(Lane.USER, manager -> manager.views().largestContainer(queue, ofSite));
    }

    @Override
    public YarnVcores vcores() {
        return sizes.vcores();
    }

    @Override
    public Resources forMaster(Resources asked, Resources largest) {
        return sizes.upTo(largest).rounded(asked);
    }

    /** Only a size above what the master was told is checked again, since a larger node may have joined. */
    @Override
    public Workers forWorkers(String queue, Resources largestNode) {
        Resources told = largestIn.apply(queue);
        return new Workers(told, vcores(), asked -> {
            Resources largest = asked.fitsIn(told) ? told : largestIn.apply(queue);
            if (!Resources.NONE.fitsIn(asked) || !asked.fitsIn(largest)) {
                throw new IllegalArgumentException("a container in " + queue + " may have from zero up to " + largest);
            }
            return forMaster(asked, largest);
        });
    }
}
