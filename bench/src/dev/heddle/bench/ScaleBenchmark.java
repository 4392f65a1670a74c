package dev.heddle.bench;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Cluster;
import dev.heddle.api.Container;
import dev.heddle.api.Node;
import dev.heddle.bench.load.Dashboard;
import dev.heddle.bench.load.Fleet;
import dev.heddle.bench.load.QueueFiles;
import dev.heddle.bench.load.Submitters;
import dev.heddle.bench.load.WideFleet;
import dev.heddle.bench.measure.Claims;
import dev.heddle.bench.measure.Cores;
import dev.heddle.bench.measure.Latencies;
import dev.heddle.bench.measure.Options;
import dev.heddle.bench.measure.Proc;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Json;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * A large cluster, held full while a dashboard polls, and then its server's recovery from {@code kill -9}. Every job
 * always wants more than it has. It fails if a node is lost, the cluster does not stay full, or it misses a goal: a
 * heartbeat p99 of 0.1 s, an interval of at most 5 s, and new work 15 s after the kill.
 * An argument that begins with {@code --} is a setting for the server.
 *
 * <pre>
 * nodes=10000   each heartbeats at the interval that the server names, and when a container begins or ends
 * connections=  how many the nodes share; by default one each, as far as ulimit -n allows
 * usage=true    whether running containers have new usage whenever an agent would send it
 * slots=20      containers that a node holds
 * apps=10000    jobs, spread evenly over the queues
 * queues=1000   leaves, 25 to a parent
 * turnover=2000 containers that end and are replaced a second, on average
 * seconds=600   how long the cluster is held
 * heap=         the server's; by default Java's, a quarter of the machine's memory
 * auth=true     whether the server demands tokens, as a cluster's does
 * kill=true     whether to go on to the recovery
 * database=     the JDBC URL of a PostgreSQL on this machine, in which the run makes and drops a schema; otherwise H2
 * jar=          the jar that the launcher starts, in place of the checkout's
 * jvm=          more options for the server's JVM, separated by spaces
 * jfr=          a file for a flight recording of the server during the hold
 * </pre>
 */
public final class ScaleBenchmark {
    private static final String DEFAULTS = """
            nodes=10000 connections= slots=20 apps=10000 queues=1000 turnover=2000 seconds=600 heap= auth=true
            usage=true kill=true database= jar= jvm= jfr=
            """;

    /** What the server and the driver each need besides the nodes' connections. */
    private static final int SPARE_DESCRIPTORS = 1000;

    /** For how long the jobs must last besides the hold. */
    private static final int SPARE_SECONDS = 300;

    private static final int SUBMITTERS = 100;
    private static final int FILLING_STEPS = 5;
    private static final int REPORT_SECONDS = 30;

    /** With turnover, some slots are always between two containers. */
    private static final double FULL = 0.99;

    /** Of the heartbeats and of the turnover that are due. */
    private static final double MIN_SHARE = 0.95;

    private static final int MAX_INTERVAL_MS = 5000;
    private static final int MAX_HEARTBEAT_P99_MS = 100;
    private static final int MAX_RECOVERY_SECONDS = 15;

    private final Options options;
    private final Rig rig = new Rig();
    private final Claims claims = new Claims();
    private final Database database;
    private final Server server;
    private final HeddleClient client;
    private final int nodes;
    private final int containers;

    private ScaleBenchmark(String[] args) throws IOException, InterruptedException, SQLException {
        options = new Options(DEFAULTS, Server.withoutSettings(args));
        nodes = options.number("nodes");
        containers = nodes * options.number("slots");
        rig.addJavaOption(options.text("heap").isEmpty() ? "" : "-Xmx" + options.text("heap"));
        rig.launchAs(options);
        database = Database.create(rig, options.text("database"));
        server = new Server(rig, options.flag("auth"), database.settingsWith(args));
        client = server.client();
    }

    public static void main(String[] args) throws Exception {
        new ScaleBenchmark(args).run();
    }

    private void run() throws IOException, InterruptedException {
        long start = System.nanoTime();
        submitJobs();
        System.out.printf("%,d jobs submitted after %.1f s%n", options.number("apps"), secondsSince(start));
        try (WideFleet fleet = new WideFleet(server.port(), server.nodeToken(), shape())) {
            for (int step = 1; step <= FILLING_STEPS; step++) {
                long wanted = (long) (FULL * containers * step / FILLING_STEPS);
                rig.await(wanted + " containers", () -> fleet.tally().running().sum() >= wanted);
                System.out.printf("%,d containers running after %.1f s%n", wanted, secondsSince(start));
            }
            rig.await("a full cluster", () -> fleet.isInService() && isFull(fleet.tally()));
            // A read is answered only once all that came before it is stored.
            client.cluster();
            System.out.printf("%,d nodes in service and full after %.1f s%n", nodes, secondsSince(start));
            hold(fleet.tally());
            if (options.flag("kill")) {
                recover(fleet);
            }
        }
        server.close();
        claims.exit();
    }

    private Fleet.Shape shape() {
        long descriptors = ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
                .getMaxFileDescriptorCount();
        int connections = options.text("connections").isEmpty()
                ? (int) Math.min(nodes, Math.max(1, descriptors - SPARE_DESCRIPTORS))
                : options.number("connections");
        if (connections < nodes) {
            System.out.printf(
                    "warning: %,d nodes share %,d connections, where agents have one each; ulimit -n is %,d%n",
                    nodes, connections, descriptors);
        }
        double meanRunNanos = 1e9 * containers / options.number("turnover");
        return new Fleet.Shape(
                nodes,
                options.number("slots"),
                connections,
                Fleet.Shape.AS_AGENTS,
                options.flag("usage"),
                () -> (long) Math.min(
                        1e18, meanRunNanos * ThreadLocalRandom.current().nextExponential()));
    }

    /** Enough that no job runs out, and no more, since the server limits the tasks of live jobs. */
    private int tasksAJob() {
        long needed = containers + (long) options.number("turnover") * (options.number("seconds") + SPARE_SECONDS);
        return (int) Math.min(AppSpec.MAX_TASKS, 50 + 3 * needed / 2 / options.number("apps"));
    }

    private void submitJobs() throws IOException, InterruptedException {
        int apps = options.number("apps");
        int queues = options.number("queues");
        client.applyQueueFile(QueueFiles.withLeaves(queues));
        try (Submitters users = new Submitters(
                server.port(),
                server.adminToken(),
                SUBMITTERS,
                0,
                apps,
                job -> Submitters.job(QueueFiles.leaf(job % queues), tasksAJob()))) {
            rig.await("the jobs", () -> users.tally().accepted().sum() == apps);
        }
    }

    private void hold(Fleet.Tally tally) throws IOException, InterruptedException {
        int epoch = client.cluster().epoch();
        long resyncs = tally.resyncs().sum();
        long ended = tally.forgotten().sum();
        long fewest = containers;
        server.startRecording(options.text("jfr"));
        tally.heartbeats().drain();
        tally.intervalMs().reset();
        Cores.Mark mark = Cores.mark(server.pid(), database.pid());
        Dashboard dashboard = new Dashboard(server.port(), server.adminToken());
        for (int second = 1; second <= options.number("seconds"); second++) {
            TimeUnit.NANOSECONDS.sleep(mark.nanos() + TimeUnit.SECONDS.toNanos(second) - System.nanoTime());
            fewest = Math.min(fewest, tally.running().sum());
            if (second % REPORT_SECONDS == 0) {
                System.out.printf(
                        "held for %d s, %,d running%n", second, tally.running().sum());
            }
        }
        Latencies.Sample heartbeats = tally.heartbeats().drain();
        Cores cores = mark.since();
        long intervalMs = tally.intervalMs().get();
        double turnover = (tally.forgotten().sum() - ended) / cores.seconds();
        dashboard.close();
        server.stopRecording(options.text("jfr"));
        report(heartbeats, dashboard, cores);

        Cluster cluster = client.cluster();
        double rate = heartbeats.count() / cores.seconds();
        claims.check(
                intervalMs <= MAX_INTERVAL_MS && rate * intervalMs / 1000 >= MIN_SHARE * nodes,
                "%,.0f heartbeats a second were answered, and the longest interval that the server named was %,d ms",
                rate,
                intervalMs);
        double p99Ms = heartbeats.percentileMs(0.99);
        claims.check(p99Ms <= MAX_HEARTBEAT_P99_MS, "heartbeat p99 was %.1f ms", p99Ms);
        claims.check(
                turnover >= MIN_SHARE * options.number("turnover"),
                "%,.0f containers were replaced a second",
                turnover);
        claims.check(
                isWhole(cluster) && tally.resyncs().sum() == resyncs && cluster.epoch() == epoch,
                "no node was lost or had to register again: %s",
                cluster.nodes());
        claims.check(fewest >= FULL * containers, "at least %,d containers were running throughout", fewest);
        claims.check(dashboard.failures() == 0, "%d of the dashboard's polls failed", dashboard.failures());
        System.out.printf("live heap %.0f MB; resident %.0f MB%n", server.liveHeapMb(), Proc.residentMb(server.pid()));
    }

    private static void report(Latencies.Sample heartbeats, Dashboard dashboard, Cores cores) {
        System.out.printf("%-34s %9s %9s %9s%n", "ms", "p50", "p99", "worst");
        printTimes("heartbeat, from when it was due", heartbeats);
        dashboard.latencies().forEach((path, times) -> printTimes(path, times.drain()));
        System.out.printf(
                "cores busy: server %.2f, database %.2f, driver %.2f, others %.2f%n",
                cores.server(), cores.database(), cores.driver(), cores.others());
    }

    private static void printTimes(String what, Latencies.Sample times) {
        System.out.printf(
                "%-34s %9.1f %9.1f %9.1f%n",
                what, times.percentileMs(0.5), times.percentileMs(0.99), times.percentileMs(1));
    }

    private void recover(WideFleet fleet) throws IOException, InterruptedException {
        Fleet.Tally tally = fleet.tally();
        long resyncs = tally.resyncs().sum();
        long stopped = tally.stopped().sum();
        long killed = System.nanoTime();
        server.kill();
        server.start();
        System.out.printf("after kill -9: ready at %.1f s%n", secondsSince(killed));
        AppId job = client.submit(Json.mapper().readValue(Submitters.job(QueueFiles.SPARE, 1), AppSpec.class))
                .id();
        System.out.printf("after kill -9: a new job accepted at %.1f s%n", secondsSince(killed));
        rig.await("new work", () -> client.containers(job).stream().anyMatch(ScaleBenchmark::hasStarted));
        double seconds = secondsSince(killed);
        claims.check(seconds <= MAX_RECOVERY_SECONDS, "after kill -9, the new job was running at %.1f s", seconds);
        rig.await("the nodes' return", () -> tally.resyncs().sum() - resyncs >= nodes && fleet.isInService());
        System.out.printf("after kill -9: all nodes back by %.1f s%n", secondsSince(killed));
        rig.await("a full cluster", () -> isFull(tally));

        Cluster cluster = client.cluster();
        claims.check(
                isWhole(cluster)
                        && tally.stopped().sum() == stopped
                        && cluster.runningApps() + cluster.acceptedApps() >= options.number("apps"),
                "the recovery lost no node, job or container: %s, %,d jobs running, %,d containers",
                cluster.nodes(),
                cluster.runningApps(),
                cluster.containers());
    }

    private static boolean hasStarted(Container container) {
        return container.startedAt() != null;
    }

    private boolean isFull(Fleet.Tally tally) {
        return tally.running().sum() >= (1 + FULL) / 2 * containers;
    }

    private boolean isWhole(Cluster cluster) {
        return cluster.nodes().getOrDefault(Node.State.RUNNING.name(), 0) == nodes;
    }

    private static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }
}
