package dev.heddle.busy;

import static org.awaitility.Awaitility.await;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.Env;
import dev.heddle.api.Identity;
import dev.heddle.api.NodeId;
import dev.heddle.api.TokenRequest;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.NodeClient;
import dev.heddle.json.Documents;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fills a running server with simulated nodes and their work, and replaces its queue file. The nodes heartbeat until
 * {@link #close}. All work asks for the label {@code pool=batch}, so none of it lands on a real agent.
 *
 * <p>These applications can be had by name from {@link #app}:
 *
 * <ul>
 *   <li>running: {@code clickstream-rollup} (short tasks, some retried), {@code train-ranker}, {@code genome-align}
 *       (held by its queue's maximum), {@code feature-backfill}
 *   <li>waiting: {@code whole-graph-in-memory} (too large), {@code fpga-synthesis} (no such node), {@code
 *       monthly-close} (behind {@code revenue-report})
 *   <li>ended: {@code daily-export} (succeeded), {@code parse-invoices} (failed), {@code join-sessions} (out of memory),
 *       {@code scratch-query} (killed)
 * </ul>
 */
public final class BusyCluster implements AutoCloseable {
    /** What a container reports for the first of its named ports. */
    public static final int FIRST_PORT = 31_000;

    private static final int MIN_NODES = 6;
    private static final String QUEUES = """
            queues:
              - name: prod
                min: 50%
                weight: 3
                queues:
                  - {name: etl, min: 3w}
                  - {name: reports, min: 1w, policy: fifo, maxRunningApps: 1}
              - name: research
                min: 30%
                queues:
                  - {name: ml, min: 2w}
                  - {name: genomics, min: 1w, max: 25%}
              - name: default
            """;

    private final Connection connection;
    private final @Nullable String adminToken;
    private final HeddleClient admin;
    private final List<SimulatedNode> nodes;
    private final Map<String, HeddleClient> users = new ConcurrentHashMap<>();
    private final Map<String, AppId> apps = new ConcurrentHashMap<>();
    private final ScheduledExecutorService heartbeats = Executors.newScheduledThreadPool(8, work -> {
        Thread thread = new Thread(work, "simulated-nodes");
        thread.setDaemon(true);
        return thread;
    });

    private BusyCluster(String url, @Nullable String adminToken, int nodeCount) {
        if (nodeCount < MIN_NODES) {
            throw new IllegalArgumentException("a busy cluster needs at least " + MIN_NODES + " nodes");
        }
        this.connection = Connection.to(url);
        this.adminToken = adminToken;
        this.admin = new HeddleClient(connection.withToken(adminToken));
        NodeClient server =
                new NodeClient(adminToken == null ? connection : bearing(TokenRequest.forNode(TokenRequest.ANY_HOST)));
        this.nodes = IntStream.range(0, nodeCount)
                .mapToObj(number -> new SimulatedNode(server, number))
                .toList();
    }

    /** Returns once everything is in the state described above. The token is null if authentication is off. */
    public static BusyCluster start(String url, @Nullable String adminToken, int nodeCount) {
        BusyCluster cluster = new BusyCluster(url, adminToken, nodeCount);
        try {
            cluster.admin.applyQueueFile(QUEUES);
            cluster.startNodes();
            cluster.runShortWork();
            cluster.startLongWork();
            cluster.troubleNodes();
            return cluster;
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** {@code URL [NODES [ENDED_APPS [MINUTES]]]}, with an admin's token in {@code HEDDLE_TOKEN} if one is needed. */
    public static void main(String[] args) throws InterruptedException {
        if (args.length == 0) {
            throw new IllegalArgumentException("usage: BusyCluster URL [NODES [ENDED_APPS [MINUTES]]]");
        }
        try (BusyCluster cluster = start(args[0], System.getenv(Env.TOKEN), number(args, 1, 60))) {
            cluster.addHistory(number(args, 2, 0));
            System.out.println("the cluster is busy");
            TimeUnit.MINUTES.sleep(number(args, 3, 30));
        }
    }

    private static int number(String[] args, int place, int otherwise) {
        return place < args.length ? Integer.parseInt(args[place]) : otherwise;
    }

    public AppId app(String name) {
        return Objects.requireNonNull(apps.get(name), name);
    }

    public NodeId unhealthyNode() {
        return nodes.get(3).id();
    }

    public NodeId drainingNode() {
        return nodes.get(5).id();
    }

    /** Adds killed applications named {@code sweep-N}, which makes the history long at little cost. */
    public void addHistory(int count) {
        IntStream.range(0, count).parallel().forEach(n -> {
            String spec = "{name: sweep-%d, tasks: [{command: sweep, labels: {pool: none}}]}".formatted(n);
            admin.kill(submit("tuning", spec), "superseded");
        });
    }

    /** Submits a spec in YAML; see {@link SimulatedContainer} for what its tasks will do. */
    public AppId submit(String user, String yaml) {
        AppSpec spec = Documents.read(yaml.getBytes(StandardCharsets.UTF_8), AppSpec.class);
        return users.computeIfAbsent(user, this::clientOf).submit(spec).id();
    }

    @Override
    public void close() {
        heartbeats.shutdownNow();
    }

    private void startNodes() {
        // About 500 heartbeats a second at most, however many nodes there are.
        long periodMs = Math.max(1000, 2L * nodes.size());
        IntStream.range(0, nodes.size()).parallel().forEach(n -> {
            SimulatedNode node = nodes.get(n);
            node.register();
            node.beat();
            var unused = heartbeats.scheduleWithFixedDelay(
                    () -> beat(node), n * periodMs / nodes.size(), periodMs, TimeUnit.MILLISECONDS);
        });
    }

    private void beat(SimulatedNode node) {
        try {
            node.beat();
        } catch (RuntimeException e) {
            if (!heartbeats.isShutdown()) {
                System.err.println("the heartbeat of " + node.id() + " failed: " + e);
            }
        }
    }

    private void runShortWork() {
        List<AppId> ending = List.of(
                job("daily-export", "etl", "etl", tasks("export", 12, "2Gi", 1, "SECONDS: 1")),
                job("parse-invoices", "finance", "default", tasks("parse", 16, "1Gi", 1, "FAIL: 0.5")),
                job("join-sessions", "analytics", "default", tasks("join", 4, "4Gi", 2, "MEMORY: 1.4")));
        admin.kill(
                job("scratch-query", "analytics", "default", tasks("scan", 2, "1Gi", 1, "SECONDS: 600")),
                "wrong table");
        ending.forEach(admin::awaitEnd);
    }

    private void startLongWork() {
        int n = nodes.size();
        String gpus = "{name: worker, count: %d, command: train, resources: {memory: 16Gi, vcores: 4, gpu: 2},"
                + " labels: {pool: batch}, env: {SECONDS: 7200}}";
        job("train-ranker", "ranking", "ml", gpus.formatted(Math.max(1, n / 7)));
        job("revenue-report", "finance", "reports", tasks("query", n / 3, "8Gi", 2, "SECONDS: 7200, MEMORY: 0.2"));
        job("monthly-close", "finance", "reports", tasks("close", 8, "4Gi", 1, "SECONDS: 60"));
        AppId align = job("genome-align", "genomics", "genomics", tasks("align", 3 * n, "12Gi", 2, "SECONDS: 3600"));
        job("feature-backfill", "ranking", "ml", tasks("backfill", n, "6Gi", 3, "SECONDS: 3600, MEMORY: 0.4"));
        job("clickstream-rollup", "etl", "etl", """
                {name: map, count: %d, maxParallel: %d, retries: 5, command: map, resources: {memory: 4Gi, vcores: 1},
                 labels: {pool: batch}, env: {SECONDS: 25, FAIL: 0.04, MEMORY: 0.45}},
                {name: reduce, count: 20, after: [map], command: reduce, labels: {pool: batch}, env: {SECONDS: 60}}
                """.formatted(Math.min(500_000, 400 * n), Math.min(1000, 3 * n)));
        job("whole-graph-in-memory", "analytics", "default", tasks("load", 1, "512Gi", 8, "SECONDS: 60"));
        job("fpga-synthesis", "hardware", "default", "{name: route, count: 4, command: route, labels: {pool: fpga}}");
        await().atMost(Duration.ofMinutes(2)).until(() -> admin.app(align).containers() > 0);
    }

    private void troubleNodes() {
        for (int n = 3; n < nodes.size(); n += 37) {
            nodes.get(n).fallIll("/data/2 is 98% full");
            nodes.get(n).beat();
        }
        for (int n = 5; n < nodes.size(); n += 43) {
            admin.drain(nodes.get(n).id(), new DrainRequest(null, "kernel upgrade"));
        }
    }

    private AppId job(String name, String user, String queue, String tasks) {
        AppId id = submit(user, "{name: %s, queue: %s, tags: [%s], tasks: [%s]}".formatted(name, queue, user, tasks));
        apps.put(name, id);
        return id;
    }

    private static String tasks(String name, int count, String memory, int vcores, String behaviour) {
        return "{name: %s, count: %d, command: %s, resources: {memory: %s, vcores: %d}, labels: {pool: batch}, env: {%s}}"
                .formatted(name, count, name, memory, vcores, behaviour);
    }

    private HeddleClient clientOf(String user) {
        return new HeddleClient(
                adminToken == null
                        ? connection.withUser(user)
                        : bearing(TokenRequest.forUser(Identity.Role.USER, user)));
    }

    private Connection bearing(TokenRequest request) {
        return connection.withToken(admin.createToken(request).secret());
    }
}
