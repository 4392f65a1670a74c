package dev.heddle.hadoop.records;

import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;
import java.util.function.UnaryOperator;

/** How the sizes that YARN's applications ask for become the sizes of their containers. */
public interface AllocationRules {
    /** The size of a master that has asked for at most {@code largest}. */
    Resources forMaster(Resources asked, Resources largest);

    YarnVcores vcores();

    Workers forWorkers(String queue, Resources largestNode);

    /**
     * The rules for one master's workers.
     *
     * @param largest what the master is told that a container may have
     * @param size throws an {@link IllegalArgumentException} for a size that it refuses
     */
    record Workers(Resources largest, YarnVcores vcores, UnaryOperator<Resources> size) {}
}
