package dev.heddle.bench.versus;

import dev.heddle.bench.Rig;
import dev.heddle.bench.load.Wire;
import dev.heddle.json.Json;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A ResourceManager and a NodeManager. */
final class YarnCluster implements Cluster {
    private static final String YARN = "org.apache.hadoop.yarn.";
    private static final String API = "/ws/v1/cluster";
    private static final String AS_USER = "?user.name=" + System.getProperty("user.name");
    private static final int POLL_MS = 20;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Rig rig;
    private final YarnHome home;
    private final Wire wire;
    private final Duration startTime;
    private Process server;
    private Process node;
    private int jobs;

    YarnCluster(Rig rig, YarnHome home) throws IOException, InterruptedException {
        this.rig = rig;
        this.home = home;
        this.wire = new Wire(home.webPort());
        Instant began = Instant.now();
        startServer();
        this.startTime = Duration.between(began, Instant.now());
    }

    private void startServer() throws IOException, InterruptedException {
        server = daemon("bench.server-jvm", "server.resourcemanager.ResourceManager");
        rig.await(url("/info"), "STARTED");
    }

    @Override
    public Duration startTime() {
        return startTime;
    }

    @Override
    public void startNode() throws IOException, InterruptedException {
        node = daemon("bench.node-jvm", "server.nodemanager.NodeManager");
        rig.await(url("/nodes?states=RUNNING"), "RUNNING");
    }

    @Override
    public long serverPid() {
        return server.pid();
    }

    @Override
    public long nodePid() {
        return node.pid();
    }

    @Override
    public void crashServer() throws IOException, InterruptedException {
        rig.kill(server);
        wire.close();
        startServer();
        // It answers before its store is open, and loses an application that it takes meanwhile.
        rig.await(url("/info"), "\"haState\":\"ACTIVE\"");
    }

    /** The command takes the place of the master, which is YARN's shortest way to a process. */
    @Override
    public Instant run(String command) throws IOException, InterruptedException {
        String id = reply(wire.post(API + "/apps/new-application" + AS_USER, "", ""))
                .required("application-id")
                .asString();
        String spec = Json.text(Map.of(
                "application-id",
                id,
                "queue",
                "root.default",
                "max-app-attempts",
                1,
                "resource",
                Map.of("memory", 512, "vCores", 1),
                "am-container-spec",
                Map.of("commands", Map.of("command", command))));
        Instant submitted = Instant.now();
        reply(wire.post(API + "/apps" + AS_USER, "", spec));
        // Polls would take CPU from the launch that is being timed.
        Thread.sleep(10 * POLL_MS);
        while (!hasEnded(id)) {
            if (Instant.now().isAfter(submitted.plus(PATIENCE))) {
                throw rig.failure(id + " has not ended");
            }
            Thread.sleep(POLL_MS);
        }
        return submitted;
    }

    /** A master that exits without registering has failed, whatever its exit code. */
    private boolean hasEnded(String id) throws IOException {
        return reply(wire.get(API + "/apps/" + id + "/state", ""))
                .required("state")
                .asString()
                .equals("FAILED");
    }

    /** The span is the ResourceManager's own record, which leaves out the client's start and its polling. */
    @Override
    public Duration runJob(int tasks) throws IOException, InterruptedException {
        String name = "job-" + ++jobs;
        List<String> words = new ArrayList<>(List.of(
                "-XX:TieredStopAtLevel=1",
                YARN + "applications.distributedshell.Client",
                "-jar",
                YarnJars.distributedShell().toString()));
        words.addAll(List.of("-appname", name, "-shell_command", "true", "-num_containers", Integer.toString(tasks)));
        words.addAll(List.of("-master_memory", "512", "-container_memory", "512"));
        rig.run(home.java(words));
        JsonNode app = reply(wire.get(API + "/apps?name=" + name, "")).requiredAt("/apps/app/0");
        if (!app.required("finalStatus").asString().equals("SUCCEEDED")) {
            throw rig.failure("a job has not succeeded: " + app);
        }
        return Duration.ofMillis(app.required("finishedTime").asLong()
                - app.required("startedTime").asLong());
    }

    private Process daemon(String optionsSetting, String mainClass) throws IOException {
        List<String> words = new ArrayList<>(home.words(optionsSetting));
        words.add(YARN + mainClass);
        return rig.start(home.java(words));
    }

    private URI url(String path) {
        return URI.create("http://127.0.0.1:" + home.webPort() + API + path);
    }

    private JsonNode reply(int status) throws IOException {
        if (status / 100 != 2) {
            throw rig.failure("the ResourceManager answered " + status + ", " + wire.text());
        }
        return Json.mapper().readTree(wire.text());
    }

    @Override
    public void close() {
        wire.close();
        if (node != null) {
            rig.kill(node);
        }
        rig.kill(server);
    }
}
