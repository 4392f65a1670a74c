package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.state.JpaStateStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class UnreadableAppsTest {
    private static final String SPEC = "{\"tasks\": [{\"command\": \"true\"}]}";
    private static final NodeId NODE = new NodeId("n1", 1);

    @TempDir
    Path dataDir;

    @Test
    void damagedApplicationsAreSetAsideUntilTheyAreKilledOrRepairedAndTheRestRuns() {
        List<AppId> ids = new ArrayList<>();
        List<ContainerStatus> running = new ArrayList<>();
        try (HeddleServer server = start()) {
            Api api = new Api(server.url());
            register(api, List.of());
            for (int i = 0; i < 4; i++) {
                ids.add(api.submit(SPEC).id());
                running.add(ContainerStatus.of(container(api, ids.get(i)).id(), ContainerStatus.State.RUNNING));
            }
            server.context().getBean(JpaStateStore.class).log().checkpoint();
        }
        JdbcTemplate sql = new JdbcTemplate(new DriverManagerDataSource(StoreConfiguration.h2Url(dataDir)));
        sql.execute("update apps set body = '{' where app_number = 1;"
                + "update submissions set body = 'x' || body where app_number = 2;"
                + "delete from attempts where app_number = 3;"
                + "update nodes set body = '[]'");

        try (HeddleServer server = start()) {
            Api api = new Api(server.url());
            assertThat(api.get("apps/" + ids.get(0)).problem(500))
                    .contains(ids.get(0).toString(), "the app row is damaged");
            assertThat(api.get("apps/" + ids.get(1) + "/why").body()).contains("UNREADABLE", "the submission row");
            assertThat(api.get("apps/" + ids.get(2)).problem(500)).contains("its recovery failed");
            assertThat(api.get("apps").page(Application.class).items())
                    .extracting(app -> app.state().name())
                    .containsExactly("RUNNING", "UNKNOWN", "UNKNOWN", "UNKNOWN");
            assertThat(api.get("/ws/v1/cluster/apps").body())
                    .contains(ids.get(0).toString(), "\"state\":\"ACCEPTED\"")
                    .doesNotContain("\"state\":\"UNKNOWN\"");
            assertThat(api.get("/actuator/prometheus").body())
                    .contains("heddle_unreadable_apps{app=\"" + ids.get(0) + "\"} 1");

            NodeReply registered = register(api, running);
            NodeReply orders = api.post("nodes/" + NODE + "/heartbeat", Map.of("responseId", registered.responseId()))
                    .as(NodeReply.class);
            assertThat(orders.stop())
                    .extracting(stop -> stop.containerId().app())
                    .containsExactlyInAnyOrderElementsOf(ids.subList(0, 3));
            assertThat(container(api, ids.get(3)).state()).isEqualTo(Container.State.RUNNING);
            assertThat(api.get("nodes/" + NODE).as(Node.class).resources()).isEqualTo(Resources.of(65_536, 64));

            assertThat(api.post("apps/" + ids.get(0) + "/kill").status()).isEqualTo(200);
            assertThat(container(api, ids.get(0)).state()).isEqualTo(Container.State.COMPLETED);
            assertThat(api.get("/actuator/prometheus").body())
                    .doesNotContain(ids.get(0).toString());
            server.context().getBean(JpaStateStore.class).log().checkpoint();
        }
        // The node of its container has left meanwhile.
        assertThat(sql.update("update nodes set body = replace(body, 'RUNNING', 'LOST') where body like '%RUNNING%'"))
                .isOne();
        sql.execute("update submissions set body = substring(body, 2) where app_number = 2");

        try (HeddleServer server = start()) {
            Api api = new Api(server.url());
            assertThat(api.get("apps").page(Application.class).items())
                    .extracting(app -> app.state().name())
                    .containsExactly("RUNNING", "UNKNOWN", "RUNNING", "KILLED");
        }
    }

    @Test
    void aJobWhoseTasksAndContainersDisagreeIsSetAside() {
        AppId id;
        try (HeddleServer server = start()) {
            Api api = new Api(server.url());
            register(api, List.of());
            id = api.submit(SPEC).id();
            server.context().getBean(JpaStateStore.class).log().checkpoint();
        }
        JdbcTemplate sql = new JdbcTemplate(new DriverManagerDataSource(StoreConfiguration.h2Url(dataDir)));
        assertThat(sql.update("delete from blocks where kind = 0")).isOne();

        try (HeddleServer server = start()) {
            Api api = new Api(server.url());
            assertThat(api.get("apps/" + id).problem(500)).contains("a running task has no container");
            assertThat(api.post("apps/" + id + "/kill").as(Application.class).tasks())
                    .isEqualTo(new TaskCounts(1, 0, 0, 0, 0, 1, 0));
            assertThat(api.get("apps/" + id + "/tasks").page(Task.class).items())
                    .extracting(Task::state)
                    .containsExactly(Task.State.KILLED);
        }
    }

    private static Container container(Api api, AppId app) {
        return api.get("apps/" + app + "/containers")
                .page(Container.class)
                .items()
                .get(0);
    }

    private static NodeReply register(Api api, List<ContainerStatus> containers) {
        return api.post(
                        "nodes/register",
                        new NodeRegistration(
                                NODE,
                                null,
                                "/r1",
                                Resources.of(65_536, 64),
                                Map.of(),
                                "one",
                                null,
                                containers,
                                List.of()))
                .as(NodeReply.class);
    }

    private HeddleServer start() {
        return HeddleServer.start(new ServerOptions(0, "127.0.0.1", dataDir, false, List.of(), null));
    }
}
