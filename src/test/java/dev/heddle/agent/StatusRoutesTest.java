package dev.heddle.agent;

import static dev.heddle.agent.FakeServer.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.health.DiskLimits;
import dev.heddle.agent.health.HealthOptions;
import dev.heddle.agent.inspect.NodeStatus;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Health;
import dev.heddle.api.Resources;
import dev.heddle.json.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatusRoutesTest extends AgentScenario {
    @Test
    void containersAreShownAndCountedButNothingOfTheirLaunch() {
        run(FIRST, shell("true"));
        run(SECOND, shell("exit 3"));
        server.launch(THIRD, shell("echo private-word; sleep 300").withSecrets(Map.of("KEY", "private-key")));
        server.awaitState(THIRD, ContainerStatus.State.RUNNING);

        NodeStatus status = status();
        assertThat(status.containers()).extracting(NodeStatus.Container::id).containsExactly(THIRD);
        assertThat(status.used().vcores()).isEqualTo(1);
        assertThat(get("/").body()).contains(THIRD.toString(), "Healthy", "Connected");
        assertThat(get("/metrics").body().lines())
                .contains(
                        "heddle_agent_containers{state=\"running\"} 1.0",
                        "heddle_agent_containers_ended_total{reason=\"exited\",succeeded=\"true\"} 1.0",
                        "heddle_agent_containers_ended_total{reason=\"exited\",succeeded=\"false\"} 1.0",
                        "heddle_agent_containers_ended_total{reason=\"out_of_memory\",succeeded=\"false\"} 0.0",
                        "heddle_agent_container_start_duration_seconds_bucket{le=\"600.0\"} 3",
                        "heddle_agent_memory_capacity_bytes 1.073741824E9",
                        "heddle_agent_cpu_used_cores 1.0",
                        "heddle_agent_resource_capacity{resource=\"gpu\"} 2.0");
        for (String path : List.of("/", "/api/v1/status", "/metrics")) {
            assertThat(get(path).body()).doesNotContain("private-");
        }
    }

    @Test
    void aResizedContainerIsShownWithItsNewSize() {
        server.launch(FIRST, shell("sleep 300"));
        server.awaitState(FIRST, ContainerStatus.State.RUNNING);

        assertThat(server.resize(FIRST, Resources.of(160, 2)).refusal()).isNull();

        assertThat(status().used()).isEqualTo(Resources.of(160, 2));
        assertThat(get("/ws/v1/node/containers/" + FIRST).body()).contains("\"totalMemoryNeededMB\":160");
    }

    @Test
    void usageIsShownWhileAContainerRuns() {
        server.launch(FIRST, shell("sleep 300"));
        eventually(() -> status().utilization().memoryMb() > 0);
        assertThat(status().containers().get(0).usage().peakMemoryMb()).isPositive();
    }

    @Test
    void aScriptsComplaintReachesTheServerTheProbeAndThePageUntilItIsOver() throws IOException {
        Path complaint = Files.writeString(folder.resolve("complaint"), "ERROR <b>fan</b> & belt");
        Path script = Files.writeString(folder.resolve("check"), "#!/bin/sh\ncat '" + complaint + "'\n");
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
        Duration slow = Duration.ofMinutes(1);
        agent.close();
        agent = Agent.start(options()
                .with(set -> set.health = new HealthOptions(
                        new DiskLimits(100, 0), 25, slow, slow, script, Duration.ofMillis(50), slow, List.of()))
                .build());
        assertThat(agent.awaitRegistered(FakeServer.PATIENCE)).isTrue();

        assertThat(server.node().health().healthy()).isFalse();
        eventually(() -> get("/").body().contains("ERROR &lt;b&gt;fan&lt;/b&gt; &amp; belt"));
        assertThat(get("/health").statusCode()).isEqualTo(503);
        assertThat(get("/health/live").statusCode()).isEqualTo(204);
        assertThat(get("/metrics").body().lines()).contains("heddle_agent_healthy 0.0");

        Files.writeString(complaint, "");
        eventually(() -> server.heartbeats.stream().anyMatch(beat -> Health.HEALTHY.equals(beat.health())));
        assertThat(get("/health").statusCode()).isEqualTo(200);
    }

    @Test
    void aServerThatIsAwayShowsButLeavesTheNodeHealthy() {
        server.close();
        server.nudge();
        eventually(() -> status().server().failures() > 0);

        assertThat(get("/").body()).contains("Not connected");
        assertThat(get("/health").statusCode()).isEqualTo(200);
    }

    private NodeStatus status() {
        return Json.read(get("/api/v1/status").body().getBytes(UTF_8), NodeStatus.class);
    }

    private HttpResponse<String> get(String path) {
        return server.callAsync(HttpRequest.newBuilder(URI.create("http://" + agent.id() + path)))
                .join();
    }
}
