package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.NodeId;
import dev.heddle.api.QueueActivity;
import dev.heddle.json.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

@ExtendWith(SharedServer.class)
class YarnWebTest {
    private static final String HADOOP = "Hadoop:service=ResourceManager,name=";

    @ParameterizedTest
    @CsvSource({
        "app/application_1_0007, /apps/application_1_0007",
        "appattempt/appattempt_1_0007_000002, /apps/application_1_0007?tab=attempts",
        "container/container_e01_1_0007_01_000002, /apps/application_1_0007?tab=logs&container=container_e01_1_0007_01_000002",
        "apps, /apps",
        "apps/RUNNING, /apps?state=RUNNING",
        "nodes/, /nodes",
        "nodes/lost, /nodes?state=LOST",
        "scheduler?openQueues=default, /queues",
        "cluster, /"
    })
    void yarnsPagesLeadToTheConsoles(String page, String view, Api api) {
        assertThat(api.get("/cluster/" + page).header("Location")).endsWith("/#" + view);
    }

    @Test
    void theLeaderIsActive(Api api) {
        assertThat(api.get("/isActive").body()).isEqualTo("I am Active!");
    }

    @Test
    void theBeansCountWhatRunsWaitsAndHasEnded(@TempDir Path data) {
        try (HeddleServer server =
                HeddleServer.start(new ServerOptions(0, "127.0.0.1", data, false, List.of(), null))) {
            Api api = new Api(server.url());
            try (FakeNode node = new FakeNode(api, new NodeId("n1", 1), null, "beans")) {
                String job = "tasks: [{command: 'true', count: %d, resources: {memory: 40Gi, vcores: 2}}]";
                api.post("apps/"
                        + api.submit(job.formatted(1).replace("vcores", "none")).id() + "/kill");
                api.submit(job.formatted(1));
                api.submit(job.formatted(2));
                assertThat(node.launches()).hasSize(1);

                for (String queue : List.of("q0=root", "q0=root,q1=default")) {
                    assertThat(bean(api, "qry=" + HADOOP + "QueueMetrics," + queue))
                            .containsEntry("modelerType", "QueueMetrics," + queue)
                            .containsEntry("AppsSubmitted", 3)
                            .containsEntry("AppsPending", 1)
                            .containsEntry("AbsoluteUsedCapacity", 0.625)
                            .containsEntry("AppsKilled", 1)
                            .containsEntry("AppsRunning", 1)
                            .containsEntry("ActiveUsers", 1)
                            .containsEntry("AllocatedMB", 40_960)
                            .containsEntry("AvailableMB", 24_576)
                            .containsEntry("AvailableVCores", 62)
                            .containsEntry("PendingMB", 81_920)
                            .containsEntry("PendingContainers", 2)
                            .containsEntry("ReservedMB", 0);
                }
                assertThat(bean(api, "qry=Hadoop:name=ClusterMetrics,*"))
                        .containsEntry("NumActiveNMs", 1)
                        .containsEntry("CapabilityMB", 65_536);
                assertThat(bean(api, "qry=" + HADOOP + "RMNMInfo").get("LiveNodeManagers"))
                        .asString()
                        .contains("\"NodeId\":\"n1:1\"", "\"UsedMemoryMB\":40960");

                // A small job that overtakes the waiting containers makes the scheduler keep room for one of them.
                api.submit("tasks: [{command: 'true', count: 100, resources: {memory: 1Gi, vcores: 1}}]");
                node.beat();
                assertThat(api.get("queues/activity").page(QueueActivity.class).items())
                        .extracting(
                                QueueActivity::reservedContainers,
                                queue -> queue.reserved().memoryMb())
                        .containsOnly(Assertions.tuple(1, 40_960L));
            }
        }
    }

    @Test
    void theJvmsBeansAreThereWithoutItsCommandLine(Api api) {
        assertThat(api.get("/jmx").body())
                .contains("\"name\" : \"java.lang:type=Memory\",\n", "\"MemHeapUsedM\" : ", "\"HeapMemoryUsage\" : {")
                .doesNotContain("InputArguments", "SystemProperties");
        assertThat(bean(api, "get=java.lang:type=Runtime::Uptime")).containsOnlyKeys("name", "modelerType", "Uptime");
        assertThat(api.get("/jmx?get=java.lang:type=Runtime::InputArguments").status())
                .isEqualTo(404);
        assertThat(api.get("/jmx?qry=other:*").as(JsonNode.class).path("beans")).isEmpty();
        assertThat(api.get("/jmx?qry=nonsense").problem(400)).contains("not a bean's name");
        assertThat(api.get("/jmx?get=java.lang:type=Runtime").problem(400)).contains("::Uptime");
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> bean(Api api, String query) {
        JsonNode beans = api.get("/jmx?" + query).as(JsonNode.class).path("beans");
        assertThat(beans).hasSize(1);
        return Json.mapper().treeToValue(beans.get(0), Map.class);
    }
}
