package dev.heddle.bench.load;

import dev.heddle.bench.measure.Latencies;
import dev.heddle.bench.measure.Loops;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.LongAdder;

/**
 * Simulated nodes, which register and heartbeat until closed, through restarts of the server. A node calls early when a
 * container has begun or ended, or when the server asks it to.
 */
public final class Fleet implements AutoCloseable {
    private final Loops loops = new Loops();
    private final List<Wire> wires = new ArrayList<>();
    private final Shape shape;
    private final Tally tally = Tally.empty();

    /**
     * @param slots a node's size, in GiB and in vcores
     * @param connections how many the nodes share; each has a thread, and one call in flight
     * @param heartbeat a node's interval; zero is as fast as the server answers
     * @param runTime how long a launched container runs before it succeeds
     */
    public record Shape(int nodes, int slots, int connections, Duration heartbeat, Duration runTime) {}

    /**
     * @param heartbeats from sending one, or in a {@link WideFleet} from when it was due, to having its reply
     * @param inService nodes whose last answered call was a heartbeat that the server accepted
     * @param forgotten containers whose end the server has stored
     * @param stopped containers that the server told a node to stop
     * @param retries calls that met a broken connection, 503 or 429
     */
    public record Tally(
            Latencies heartbeats,
            LongAdder inService,
            LongAdder launched,
            LongAdder running,
            LongAdder forgotten,
            LongAdder stopped,
            LongAdder resyncs,
            LongAdder retries) {
        static Tally empty() {
            return new Tally(
                    new Latencies(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder());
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
                long first = start + shape.heartbeat().toNanos() * n / shape.nodes();
                nodes.add(new SimulatedNode("node-" + n + ":8042", shape, shape.runTime()::toNanos, tally, first));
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
