package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Task;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Json;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A simulated node that ends each container at once, and jobs that only it can run. Their diagnostics fill the store's
 * log at little cost. The node is too small for any other container of a {@link Workload}.
 */
final class BulkLoad {
    private static final int TASKS = 300;

    /** The fields of a job's spec. */
    static final String JOB = """
            "tasks": [{"count": %d, "command": "simulated", "labels": {"name": "bulk"},
              "resources": {"memory": "1Mi", "vcores": 0.001}}]""".formatted(TASKS);

    private static final String REGISTRATION = """
            {"nodeId": "bulk:1", "resources": {"memoryMb": 100, "vcores": 0.1}, "labels": {"name": "bulk"},
             "containers": %s}""";

    private final Http http;
    private final Map<ContainerId, ContainerStatus> unacknowledged = new ConcurrentHashMap<>();
    private final Set<ContainerId> acknowledged = ConcurrentHashMap.newKeySet();
    private @Nullable Long responseId;

    BulkLoad(Http http) {
        this.http = http;
    }

    /** Registers or sends a heartbeat. If the server does not answer, the next call repeats it. */
    void report() {
        String containers = Json.text(unacknowledged.values());
        Http.Answer answer;
        try {
            answer = responseId == null
                    ? http.post("/nodes/register", REGISTRATION.formatted(containers))
                    : http.post(
                            "/nodes/bulk:1/heartbeat",
                            "{\"responseId\": %d, \"containers\": %s}".formatted(responseId, containers));
        } catch (UncheckedIOException serverIsDown) {
            return;
        }
        if (answer.status() != 503) {
            carryOut(answer.json());
        }
    }

    int acknowledged() {
        return acknowledged.size();
    }

    /** Whether enough has been acknowledged since then to kill the server again. */
    boolean hasProgressedSince(int acknowledgedThen) {
        return acknowledged.size() >= acknowledgedThen + TASKS;
    }

    /** History must have exactly the ends that the node was told to forget. */
    void check(HeddleClient client, Collection<AppId> jobs) {
        await("the last acknowledgement").until(unacknowledged::isEmpty);
        Set<ContainerId> exited = new HashSet<>();
        for (AppId job : jobs) {
            for (Container container : client.containers(job).toList()) {
                if (container.exitReason() == ExitReason.EXITED) {
                    assertThat(container.diagnostics()).isEqualTo(diagnostics(container.id()));
                    exited.add(container.id());
                }
            }
            List<Task> tasks = client.tasks(job).toList();
            assertThat(tasks)
                    .hasSize(TASKS)
                    .allMatch(task -> task.state() == Task.State.SUCCEEDED && exited.contains(task.containerId()));
        }
        assertThat(exited).as("one run of each task").hasSize(TASKS * jobs.size());
        assertThat(exited.equals(acknowledged))
                .as("history has what was acknowledged")
                .isTrue();
    }

    private void carryOut(JsonNode reply) {
        if (reply.path("action").asString().equals("RESYNC")) {
            responseId = null;
            return;
        }
        responseId = reply.required("responseId").asLong();
        for (JsonNode launch : reply.path("launch")) {
            ContainerId id = ContainerId.parse(launch.required("containerId").asString());
            assertThat(acknowledged.contains(id))
                    .as("%s is launched after its end", id)
                    .isFalse();
            unacknowledged.put(
                    id,
                    new ContainerStatus(
                            id, ContainerStatus.State.COMPLETED, 0, ExitReason.EXITED, diagnostics(id), null));
        }
        for (JsonNode forgotten : reply.path("forget")) {
            ContainerId id = ContainerId.parse(forgotten.asString());
            acknowledged.add(id);
            unacknowledged.remove(id);
        }
    }

    private static String diagnostics(ContainerId id) {
        return id.toString().repeat(80);
    }
}
