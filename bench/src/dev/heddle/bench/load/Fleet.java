package dev.heddle.bench.load;

import dev.heddle.bench.measure.Latencies;
import dev.heddle.bench.measure.Loops;
import dev.heddle.bench.measure.Options;
import dev.heddle.bench.measure.Schedule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;

/**
 * Simulated nodes that share a few blocking connections, and register and heartbeat until closed, through restarts of the
 * server.
 */
public final class Fleet implements AutoCloseable {
    private final Loops loops = new Loops();
    private final List<Wire> wires = new ArrayList<>();
    private final Shape shape;
    private final Tally tally = Tally.empty();

    /**
     * @param slots a node's size, in GiB and in vcores
     * @param connections how many the nodes share; each has one call in flight
     * @param heartbeatMs a node's fixed interval, or {@link #AS_AGENTS}; zero is as fast as the server answers
     * @param reportsUsage whether running containers have new usage whenever an agent would send it
     * @param runNanos gives each container the time after which it succeeds
     */
    public record Shape(
            int nodes, int slots, int connections, int heartbeatMs, boolean reportsUsage, LongSupplier runNanos) {
        /** Nodes call at the interval that the server names, and earlier when a container has begun or ended. */
        public static final int AS_AGENTS = -1;

        /** Nodes with a connection each and an agent's timing, whose containers end once reported running. */
        public static Shape ofAgents(int nodes, int slots) {
            return new Shape(nodes, slots, nodes, AS_AGENTS, true, () -> 0);
        }

        /** The same with a {@link Schedule}'s size and interval. */
        public static Shape of(Options options, int connections) {
            return new Shape(
                    options.number("nodes"),
                    options.number("slots"),
                    connections,
                    options.number("nodeMs"),
                    true,
                    () -> 0);
        }
    }

    /**
     * @param heartbeats from sending one, or in a {@link WideFleet} from when it was due, to having its reply
     * @param inService nodes whose last answered call was a heartbeat that the server accepted
     * @param forgotten containers whose end the server has stored
     * @param stopped containers that the server told a node to stop
     * @param retries calls that met a broken connection, 503 or 429
     * @param intervalMs the longest that a reply has named since it was last reset
     */
    public record Tally(
            Latencies heartbeats,
            LongAdder inService,
            LongAdder launched,
            LongAdder running,
            LongAdder forgotten,
            LongAdder stopped,
            LongAdder resyncs,
            LongAdder retries,
            LongAccumulator intervalMs) {
        static Tally empty() {
            return new Tally(
                    new Latencies(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAccumulator(Math::max, 0));
        }
    }

    /** @param token one for any node, or empty */
    public Fleet(int port, String token, Shape shape) {
        this.shape = shape;
        long start = System.nanoTime();
        int connections = Math.min(shape.connections(), shape.nodes());
        for (int connection = 0; connection < connections; connection++) {
            PriorityQueue<SimulatedNode> nodes = new PriorityQueue<>(Comparator.comparingLong(SimulatedNode::dueNanos));
            for (int n = connection; n < shape.nodes(); n += connections) {
                nodes.add(new SimulatedNode(n, shape, tally, start, container -> {}));
            }
            Wire wire = new Wire(port);
            wires.add(wire);
            loops.start("nodes-" + connection, nodes.element().dueNanos(), () -> {
                SimulatedNode node = nodes.remove();
                node.call(wire, token);
                nodes.add(node);
                return nodes.element().dueNanos();
            });
        }
    }

    public Tally tally() {
        return tally;
    }

    public boolean isInService() {
        return tally.inService().sum() == shape.nodes();
    }

    @Override
    public void close() {
        loops.close();
        wires.forEach(Wire::close);
    }
}
