package dev.heddle.bench;

import dev.heddle.bench.load.Fleet;
import dev.heddle.bench.load.SimulatedMaster;
import dev.heddle.bench.measure.Demand;
import dev.heddle.bench.measure.Latencies;
import dev.heddle.bench.measure.Loops;
import dev.heddle.bench.measure.Options;
import dev.heddle.bench.measure.Round;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Containers granted over the wire by a real server, to simulated masters on simulated nodes. It prints a line a round.
 * An argument that begins with {@code --} is a setting for the server.
 *
 * <pre>
 * nodes=1000      nodes of 64 GiB and 64 vcores
 * nodeMs=1000     a node's heartbeat interval; 0 is as fast as possible
 * connections=32  how many the nodes share
 * apps=100        masters; with 0, the server's CPU is divided by the heartbeats
 * batch=200       containers in an ask
 * askMs=0         the least time between a master's asks; 0 saturates the server
 * amMs=100        how long a master waits for the rest of a batch before it calls again
 * warmup=30       seconds before the first round
 * rounds=3        how many rounds
 * seconds=5       the length of one
 * auth=false      whether the server demands tokens
 * jfr=            a file for a flight recording of the server during the rounds
 * </pre>
 */
public final class GrantsBenchmark {
    private static final String DEFAULTS = """
            nodes=1000 nodeMs=1000 connections=32 apps=100 batch=200 askMs=0 amMs=100
            warmup=30 rounds=3 seconds=5 auth=false jfr=
            """;
    private static final int NODE_SLOTS = 64;

    private GrantsBenchmark() {}

    public static void main(String[] args) throws Exception {
        Options options = new Options(
                DEFAULTS, Arrays.stream(args).filter(a -> !a.startsWith("--")).toArray(String[]::new));
        String[] settings = Arrays.stream(args).filter(a -> a.startsWith("--")).toArray(String[]::new);
        Rig rig = new Rig();
        try (Server server = new Server(rig, options.flag("auth"), settings);
                Fleet fleet = new Fleet(server.port(), server.nodeToken(), shape(options));
                Loops masters = new Loops()) {
            rig.await("the nodes", fleet::isInService);
            Latencies grants = new Latencies();
            startMasters(server, options, grants, masters);
            Thread.sleep(options.number("warmup") * 1000L);
            measure(server, options, grants, fleet.tally().heartbeats());
        }
    }

    private static Fleet.Shape shape(Options options) {
        return new Fleet.Shape(
                options.number("nodes"),
                NODE_SLOTS,
                options.number("connections"),
                Duration.ofMillis(options.number("nodeMs")),
                Duration.ZERO);
    }

    private static void startMasters(Server server, Options options, Latencies grants, Loops loops) throws IOException {
        List<SimulatedMaster> masters = new ArrayList<>();
        for (int i = 0; i < options.number("apps"); i++) {
            Demand demand = new Demand(options.number("batch"), options.number("askMs"), grants);
            masters.add(new SimulatedMaster(server.port(), server.adminToken(), demand, options.number("amMs")));
        }
        long start = System.nanoTime();
        long spreadNanos = Math.max(options.number("askMs"), options.number("amMs")) * 1_000_000L;
        for (int i = 0; i < masters.size(); i++) {
            loops.start("master-" + i, start + spreadNanos * i / masters.size(), masters.get(i)::allocate);
        }
    }

    private static void measure(Server server, Options options, Latencies grants, Latencies heartbeats)
            throws IOException, InterruptedException {
        String recording = options.text("jfr");
        if (!recording.isEmpty()) {
            server.jcmd("JFR.start", "name=rounds", "settings=profile");
        }
        System.out.println(Round.HEADER);
        for (int round = 0; round < options.number("rounds"); round++) {
            System.out.println(Round.measure(server.pid(), options.number("seconds"), grants, heartbeats)
                    .line());
        }
        if (!recording.isEmpty()) {
            server.jcmd(
                    "JFR.stop", "name=rounds", "filename=" + Path.of(recording).toAbsolutePath());
        }
    }
}
