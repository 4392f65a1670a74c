package dev.heddle.bench.load;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Simulated nodes that can each have a connection of their own, as agents do, all on one thread. A heartbeat is timed from
 * when it was due, to the millisecond by which the {@link Switchboard} wakes.
 */
public final class WideFleet implements AutoCloseable {
    private final Fleet.Tally tally = Fleet.Tally.empty();
    private final Map<String, SimulatedNode> nodes = new LinkedHashMap<>();
    private final Switchboard switchboard;

    public WideFleet(int port, String token, Fleet.Shape shape) throws IOException {
        this(port, token, shape, container -> {});
    }

    /** @param onForgotten gets the id of each container that succeeded, once the server has stored its end */
    public WideFleet(int port, String token, Fleet.Shape shape, Consumer<String> onForgotten) throws IOException {
        List<SharedCaller> connections = Stream.generate(SharedCaller::new)
                .limit(Math.min(shape.connections(), shape.nodes()))
                .toList();
        long start = System.nanoTime();
        for (int n = 0; n < shape.nodes(); n++) {
            SimulatedNode node = new SimulatedNode(n, shape, tally, start, onForgotten);
            nodes.put(node.id(), node);
            connections.get(n % connections.size()).add(node);
        }
        this.switchboard = new Switchboard(port, token, connections);
    }

    /** Stands for a master's call to an agent. The node reports the container in its next heartbeat. From any thread. */
    void start(String node, String container) {
        nodes.get(node).start(container);
    }

    public Fleet.Tally tally() {
        return tally;
    }

    public boolean isInService() {
        return tally.inService().sum() == nodes.size();
    }

    @Override
    public void close() throws IOException {
        switchboard.close();
    }
}
