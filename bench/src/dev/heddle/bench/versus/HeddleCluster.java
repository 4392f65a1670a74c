package dev.heddle.bench.versus;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Launch;
import dev.heddle.api.TaskSpec;
import dev.heddle.bench.Rig;
import dev.heddle.bench.Server;
import dev.heddle.bench.load.Wire;
import dev.heddle.json.Json;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;

/** {@code heddle server} and {@code heddle agent}. */
final class HeddleCluster implements Cluster {
    private final Rig rig;
    private final Server server;
    private final Wire wire;
    private final Duration startTime;
    private Process agent;

    HeddleCluster(Rig rig) throws IOException, InterruptedException {
        this.rig = rig;
        Instant began = Instant.now();
        this.server = new Server(rig, false);
        rig.await(URI.create(server.url() + "/api/v1/cluster"), "{");
        this.startTime = Duration.between(began, Instant.now());
        this.wire = new Wire(server.port());
    }

    @Override
    public Duration startTime() {
        return startTime;
    }

    @Override
    public void startNode() throws IOException, InterruptedException {
        agent = rig.heddle(
                "agent",
                "--server=" + server.url(),
                "--port=0",
                "--memory=32Gi",
                "--vcores=32",
                "--data-dir=" + server.dataDir() + "-agent");
        rig.await(URI.create(server.url() + "/api/v1/nodes"), "\"RUNNING\"");
    }

    @Override
    public long serverPid() {
        return server.pid();
    }

    @Override
    public long nodePid() {
        return agent.pid();
    }

    @Override
    public void crashServer() throws IOException, InterruptedException {
        server.kill();
        wire.close();
        server.start();
    }

    @Override
    public Instant run(String command) throws IOException {
        return run(command, 1);
    }

    @Override
    public Duration runJob(int tasks) throws IOException {
        Instant submitted = run("true", tasks);
        return Duration.between(submitted, Instant.now());
    }

    private Instant run(String command, int count) throws IOException {
        String spec = Json.text(AppSpec.builder()
                .tasks(TaskSpec.builder("work", Launch.of(Command.shell(command)))
                        .count(count)
                        .build())
                .build());
        Instant submitted = Instant.now();
        Application app = application(wire.post("/api/v1/apps", "", spec));
        app = application(wire.get("/api/v1/apps/" + app.id() + "?wait=30s", ""));
        if (app.finalStatus() != FinalStatus.SUCCEEDED) {
            throw rig.failure("a job has not succeeded: " + wire.text());
        }
        return submitted;
    }

    private Application application(int status) throws IOException {
        if (status / 100 != 2) {
            throw rig.failure("the server answered " + status + ", " + wire.text());
        }
        return Json.mapper().readValue(wire.text(), Application.class);
    }

    @Override
    public void close() {
        wire.close();
        if (agent != null) {
            rig.stop(agent);
        }
        server.stop();
    }
}
