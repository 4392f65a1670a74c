package dev.heddle.bench.load;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * Simulated nodes that each have a connection of their own, as agents do, and heartbeat every second. A heartbeat is timed
 * from when it was due, to the millisecond by which the {@link Switchboard} wakes.
 */
public final class WideFleet implements AutoCloseable {
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);

    private final Fleet.Tally tally = Fleet.Tally.empty();
    private final int nodes;
    private final Switchboard switchboard;

    /**
     * @param slots a node's size, in GiB and in vcores
     * @param runNanos gives each container the time after which it succeeds
     */
    public WideFleet(int port, String token, int nodes, int slots, LongSupplier runNanos) throws IOException {
        this.nodes = nodes;
        Fleet.Shape shape = new Fleet.Shape(nodes, slots, nodes, HEARTBEAT, Duration.ZERO);
        long start = System.nanoTime();
        List<SimulatedNode> all = IntStream.range(0, nodes)
                .mapToObj(n -> new SimulatedNode(
                        "node-" + n + ":8042", shape, runNanos, tally, start + HEARTBEAT.toNanos() * n / nodes))
                .toList();
        this.switchboard = new Switchboard(port, token, all);
    }

    public Fleet.Tally tally() {
        return tally;
    }

    public boolean isInService() {
        return tally.inService().sum() == nodes;
    }

    @Override
    public void close() throws IOException {
        switchboard.close();
    }
}
