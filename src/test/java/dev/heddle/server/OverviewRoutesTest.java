package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.AppId;
import dev.heddle.api.Cluster;
import dev.heddle.api.ClusterHistory;
import dev.heddle.api.ContainerId;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Racks;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

@ExtendWith(SharedServer.class)
class OverviewRoutesTest {
    @Test
    void aNodeIsFoundAndShowsItsLoadAndContainers(Api api) {
        try (FakeNode node = new FakeNode(api, new NodeId("glanced", 1), null, "glanced")) {
            AppId app = api.submit("tasks: [{count: 2, command: 'true', resources: {glanced: 24}}]")
                    .id();
            List<String> held =
                    node.launches().stream().map(ContainerId::toString).sorted().toList();

            assertThat(api.get("cluster/racks").as(Racks.class).racks())
                    .flatMap(Racks.Rack::nodes)
                    .contains(new Racks.NodeLoad(node.id, Node.State.RUNNING, 0.75));
            assertThat(ids(api, "nodes?search=LANCED&rack=/default-rack&state=running"))
                    .containsExactly("glanced:1");
            assertThat(ids(api, "nodes?search=glanced&rack=/other")).isEmpty();
            assertThat(ids(api, "nodes/glanced:1/containers")).hasSize(2).isEqualTo(held);
            assertThat(ids(api, "nodes/glanced:1/containers?after=" + held.get(0)))
                    .containsExactly(held.get(1));
            assertThat(api.get("nodes/absent:1/containers").problem(404)).contains("no node has the id");
            api.post("apps/" + app + "/kill");
        }
    }

    @Test
    void whatRunsOnADrainingNodeIsToldApartAndItsAgentLearnsOfTheDrain(Api api) {
        try (FakeNode node = new FakeNode(api, new NodeId("leaving", 1), null, "leaving")) {
            AppId app = api.submit("tasks: [{count: 2, command: 'true', resources: {leaving: 24}}]")
                    .id();
            assertThat(node.launches()).hasSize(2);

            api.post("nodes/leaving:1/drain", new DrainRequest(null, "private words"))
                    .as(Node.class);
            assertThat(api.get("cluster").as(Cluster.class).usedOutOfService().amount("leaving"))
                    .isEqualTo(48);
            assertThat(node.beat().diagnostics()).isEqualTo("it is being drained");

            api.post("nodes/leaving:1/resume").as(Node.class);
            assertThat(api.get("cluster").as(Cluster.class).usedOutOfService().amount("leaving"))
                    .isZero();
            assertThat(node.beat().diagnostics()).isNull();
            api.post("apps/" + app + "/kill");
        }
    }

    @Test
    void historyTakesASpanOfUpToADay(Api api) {
        await().until(() ->
                !api.get("cluster/history").as(ClusterHistory.class).samples().isEmpty());

        assertThat(api.get("cluster/history?span=24h").as(ClusterHistory.class).stepMs())
                .isEqualTo(240_000);
        assertThat(api.get("cluster/history?span=25h").problem(400)).contains("from 10s to 24h");
    }

    private static List<String> ids(Api api, String path) {
        return api.get(path)
                .as(JsonNode.class)
                .path("items")
                .valueStream()
                .map(item -> item.path("id").asString())
                .toList();
    }
}
