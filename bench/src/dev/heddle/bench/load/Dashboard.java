package dev.heddle.bench.load;

import dev.heddle.bench.measure.Latencies;
import dev.heddle.bench.measure.Loops;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** Polls what the console's overview, nodes, queues and applications pages do, as often as they do; and Prometheus's page. */
public final class Dashboard implements AutoCloseable {
    private static final Duration EVERY = Duration.ofSeconds(3);
    private static final List<String> PATHS = List.of(
            "/api/v1/cluster",
            "/api/v1/cluster/history?span=1h",
            "/api/v1/cluster/racks",
            "/api/v1/cluster/waiting",
            "/api/v1/nodes?limit=100",
            "/api/v1/queues?limit=1000",
            "/api/v1/apps?limit=50",
            "/actuator/prometheus");

    private final Loops loops = new Loops();
    private final List<Wire> wires = new ArrayList<>();
    private final Map<String, Latencies> latencies = new LinkedHashMap<>();
    private final LongAdder failures = new LongAdder();

    public Dashboard(int port, String token) {
        for (String path : PATHS) {
            Wire wire = new Wire(port);
            Latencies times = new Latencies();
            wires.add(wire);
            latencies.put(path, times);
            loops.start("dashboard", System.nanoTime(), () -> poll(wire, path, token, times));
        }
    }

    private long poll(Wire wire, String path, String token, Latencies times) throws IOException {
        long sent = System.nanoTime();
        int status = wire.get(path, token);
        times.record(System.nanoTime() - sent);
        if (status != 200) {
            failures.increment();
            System.err.println(path + " got " + status + ": " + wire.text());
        }
        return System.nanoTime() + EVERY.toNanos();
    }

    /** By path. */
    public Map<String, Latencies> latencies() {
        return latencies;
    }

    /** Answers other than 200. */
    public long failures() {
        return failures.sum();
    }

    @Override
    public void close() {
        loops.close();
        wires.forEach(Wire::close);
    }
}
