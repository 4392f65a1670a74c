package dev.heddle.sim;

import dev.heddle.api.Resources;
import java.util.Collections;
import java.util.List;

/**
 * The cluster of a replay.
 *
 * @param nodes the size of each
 * @param failing how many of them, from the first on, fail every task
 */
public record SimulatedCluster(List<Resources> nodes, int failing) {
    public SimulatedCluster {
        nodes = List.copyOf(nodes);
        if (nodes.isEmpty()) {
            throw new IllegalArgumentException("a replay needs at least one node");
        }
        if (failing < 0 || failing > nodes.size()) {
            throw new IllegalArgumentException(
                    "the number of failing nodes is " + failing + "; it must be from 0 to " + nodes.size());
        }
    }

    public static SimulatedCluster of(int nodes, Resources size) {
        return new SimulatedCluster(Collections.nCopies(nodes, size), 0);
    }

    public SimulatedCluster withFailing(int count) {
        return new SimulatedCluster(nodes, count);
    }

    public Resources capacity() {
        return nodes.stream().reduce(Resources.NONE, Resources::plus);
    }
}
