package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;

import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.store.TestPostgres;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes a {@link YarnCluster#stock} site one with the ResourceManagers {@code rm1} and {@code rm2}, on PostgreSQL. */
final class ServerPair implements AutoCloseable {
    private static final String RM = "yarn.resourcemanager.";
    private static final Map<String, Integer> FIRST_PORTS = Map.of(
            "scheduler.address",
            8030,
            "resource-tracker.address",
            8031,
            "address",
            8032,
            "admin.address",
            8033,
            "webapp.address",
            8088);

    private final YarnCluster cluster;
    private final TestPostgres postgres;
    private final Map<Integer, Program> servers = new HashMap<>();

    ServerPair(YarnCluster cluster) {
        this.cluster = cluster;
        cluster.set("yarn-site.xml", RM + "ha.enabled", "true")
                .set("yarn-site.xml", RM + "ha.rm-ids", "rm1,rm2")
                .set("yarn-site.xml", "yarn.client.failover-sleep-base-ms", "100")
                .set("yarn-site.xml", "yarn.client.failover-sleep-max-ms", "250");
        for (int number : new int[] {1, 2}) {
            FIRST_PORTS
                    .keySet()
                    .forEach(name -> cluster.set(
                            "yarn-site.xml", RM + name + ".rm" + number, host(name) + ":" + port(name, number)));
        }
        postgres = cluster.startPostgres();
    }

    /** Starts server 1 or 2, also after it was killed. */
    void start(int number) {
        servers.put(
                number,
                cluster.startServerWith(
                        "--data-dir=server-" + number,
                        "--port=" + port("webapp.address", number),
                        "--heddle.yarn.rm-id=rm" + number,
                        "--heddle.leader-expiry=4s",
                        "--spring.datasource.url=" + postgres.firstDatabase()));
    }

    void kill(int number) {
        servers.get(number).kill();
    }

    /** Renews the ids, as after a restore, once the lease of the killed leader has run out. */
    void salvage() {
        await("the salvage")
                .pollDelay(Duration.ofSeconds(2))
                .untilAsserted(() -> cluster.heddle("salvage", "--spring.datasource.url=" + postgres.firstDatabase())
                        .output());
    }

    void awaitLeader(int number) {
        cluster.follow("http://127.0.0.1:" + port("webapp.address", number));
        await("server " + number + " in the lead")
                .pollInterval(Duration.ofMillis(250))
                .ignoreExceptionsInstanceOf(AssertionError.class)
                .until(() -> cluster.get("/nodes").contains("\"items\""));
    }

    /** YARN's own ResourceManager, alone at the addresses of {@code rm1}. */
    Program startYarn() {
        List<String> command = Project.java(
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-cp",
                cluster.conf() + ":" + Frameworks.RESOURCE_MANAGER.folder().resolve("*"),
                "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
                "-D" + RM + "ha.enabled=false",
                "-Dyarn.node-attribute.fs-store.root-dir=file://${hadoop.tmp.dir}/attributes",
                "-Dyarn.scheduler.capacity.root.queues=default",
                "-Dyarn.scheduler.capacity.root.default.capacity=100",
                "-D" + RM + "nodemanagers.heartbeat-interval-ms=250");
        return cluster.start(command);
    }

    @Override
    public void close() {
        postgres.close();
    }

    /**
     * For a web address on loopback, AmIpFilter knows the proxy under the machine's name, but looks it up as the address
     * is written. If the two differ it asks no server, YARN's or Heddle's, and answers 500.
     */
    private static String host(String name) {
        return name.equals("webapp.address") ? "localhost" : "127.0.0.1";
    }

    private static int port(String name, int number) {
        return FIRST_PORTS.get(name) + 1000 * (number - 1);
    }
}
