package dev.heddle.api;

import java.util.List;

/** Every node in brief, by the name of its rack and then by id. */
@Experimental
public record Racks(List<Rack> racks) {
    public record Rack(String rack, List<NodeLoad> nodes) {}

    /** @param load the highest granted fraction of any resource; above 1 if the node has shrunk below what it holds */
    public record NodeLoad(NodeId id, Node.State state, double load) {}

    public Racks {
        racks = Checks.list("racks", racks);
    }
}
