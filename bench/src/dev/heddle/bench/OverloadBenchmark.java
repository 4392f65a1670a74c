package dev.heddle.bench;

import dev.heddle.api.Cluster;
import dev.heddle.bench.load.Fleet;
import dev.heddle.bench.load.Submitters;
import dev.heddle.bench.load.WideFleet;
import dev.heddle.bench.measure.Claims;
import dev.heddle.bench.measure.Cores;
import dev.heddle.bench.measure.Latencies;
import dev.heddle.bench.measure.Options;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * A server that is offered far more jobs of one task than it can run. A few users who submit as fast as they are
 * answered find its capacity, before and after. In between, a crowd wants a job a second each. It fails unless the excess
 * gets 503 with {@code Retry-After} while jobs still finish and nodes are still answered. An argument that begins with
 * {@code --} is a setting for the server.
 *
 * <pre>
 * nodes=500    each on its own connection, with room for 32 containers that end at once
 * few=64       users who find the capacity
 * times=8      the crowd wants so many times the capacity
 * most=15000   a bound on the crowd, each of whom has a connection; ulimit -n must allow as many
 * warmup=60    seconds before the first phase
 * seconds=20   the length of a phase
 * jfr=         a file for a flight recording of the server under the crowd
 * </pre>
 */
public final class OverloadBenchmark {
    private static final String DEFAULTS = "nodes=500 few=64 times=8 most=15000 warmup=60 seconds=20 jfr=";
    private static final int SLOTS = 32;
    private static final String JOB = Submitters.job("default", 1);

    /** Refusing takes cores too, and so does the crowd itself. */
    private static final double MIN_SHARE_UNDER_LOAD = 0.5;

    private static final double MIN_SHARE_AFTER = 0.7;
    private static final double MAX_HEARTBEAT_P99_MS = 3000;

    private final Options options;
    private final Rig rig = new Rig();
    private final Server server;
    private final HeddleClient client;

    /** The first four are rates a second. */
    private record Phase(
            double sent, double accepted, double refused, double finished, long faults, double heartbeatP99Ms) {}

    private OverloadBenchmark(String[] args) throws IOException, InterruptedException {
        options = new Options(DEFAULTS, Server.withoutSettings(args));
        server = new Server(rig, false, Server.settings(args));
        client = server.client();
    }

    public static void main(String[] args) throws Exception {
        new OverloadBenchmark(args).run();
    }

    private void run() throws IOException, InterruptedException {
        Claims claims = new Claims();
        int few = options.number("few");
        int seconds = options.number("seconds");
        try (WideFleet fleet = new WideFleet(server.port(), "", Fleet.Shape.ofAgents(options.number("nodes"), SLOTS))) {
            rig.await("the nodes", fleet::isInService);
            int epoch = client.cluster().epoch();
            System.out.println("phase    users   sent/s  accepted/s  refused/s  finished/s  submit p99  heartbeat p99"
                    + "  cores: server  driver  others");
            phase("warm-up", fleet, few, 0, options.number("warmup"));
            Phase before = phase("before", fleet, few, 0, seconds);
            int crowd = (int) Math.min(options.number("most"), options.number("times") * before.finished());
            server.startRecording(options.text("jfr"));
            Phase under = phase("crowd", fleet, crowd, TimeUnit.SECONDS.toNanos(1), seconds);
            server.stopRecording(options.text("jfr"));
            Phase after = phase("after", fleet, few, 0, seconds);
            double usual = (before.finished() + after.finished()) / 2;

            claims.check(
                    under.refused() > 0 && under.faults() == 0,
                    "the excess got 503 with Retry-After, and %d calls got any other refusal or none",
                    under.faults());
            claims.check(
                    under.finished() >= MIN_SHARE_UNDER_LOAD * usual,
                    "jobs finished at %.0f%% of the mean of the rates before and after",
                    100 * under.finished() / usual);
            claims.check(
                    under.heartbeatP99Ms() <= MAX_HEARTBEAT_P99_MS
                            && fleet.tally().resyncs().sum() == 0
                            && fleet.isInService(),
                    "heartbeats were answered within %.0f ms at p99, and no node had to register again",
                    under.heartbeatP99Ms());
            claims.check(
                    after.finished() >= MIN_SHARE_AFTER * before.finished()
                            && after.refused() + after.faults() == 0
                            && client.cluster().epoch() == epoch,
                    "afterwards the same server refused nothing, and finished jobs at %.0f%% of the rate before",
                    100 * after.finished() / before.finished());
        }
        server.close();
        claims.exit();
    }

    /** Returns once every job that was accepted has ended. */
    private Phase phase(String name, WideFleet fleet, int users, long intervalNanos, int seconds)
            throws IOException, InterruptedException {
        long ended = fleet.tally().forgotten().sum();
        fleet.tally().heartbeats().drain();
        Cores.Mark mark = Cores.mark(server.pid());
        Phase phase;
        try (Submitters crowd =
                new Submitters(server.port(), "", users, intervalNanos, Integer.MAX_VALUE, job -> JOB)) {
            TimeUnit.SECONDS.sleep(seconds);
            Cores cores = mark.since();
            Submitters.Tally tally = crowd.tally();
            Latencies.Sample heartbeats = fleet.tally().heartbeats().drain();
            phase = new Phase(
                    tally.sent().sum() / cores.seconds(),
                    tally.accepted().sum() / cores.seconds(),
                    tally.refused().sum() / cores.seconds(),
                    (fleet.tally().forgotten().sum() - ended) / cores.seconds(),
                    tally.faults().sum(),
                    heartbeats.percentileMs(0.99));
            print(name, users, phase, tally.times().drain().percentileMs(0.99), cores);
        }
        rig.await("the end of the accepted jobs", this::isIdle);
        return phase;
    }

    private static void print(String name, int users, Phase phase, double submitP99Ms, Cores cores) {
        System.out.printf(
                "%-7s %,6d %,8.0f %,11.0f %,10.0f %,11.0f %,8.0f ms %,11.0f ms %14.2f %7.2f %7.2f%n",
                name,
                users,
                phase.sent(),
                phase.accepted(),
                phase.refused(),
                phase.finished(),
                submitP99Ms,
                phase.heartbeatP99Ms(),
                cores.server(),
                cores.driver(),
                cores.others());
    }

    private boolean isIdle() {
        Cluster cluster = client.cluster();
        return cluster.acceptedApps() + cluster.runningApps() == 0;
    }
}
