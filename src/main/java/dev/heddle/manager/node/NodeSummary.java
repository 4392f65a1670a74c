package dev.heddle.manager.node;

import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import java.util.Map;

/**
 * What lists of all nodes need to know of one.
 *
 * @param load the highest granted fraction of any resource that it has, to three places
 */
public record NodeSummary(
        NodeId id, Node.State state, String rack, Map<String, String> labels, Resources resources, double load) {}
