package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Headers;
import dev.heddle.api.HostLists;
import dev.heddle.api.Identity;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnOptions;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.auth.SiteUsers;
import dev.heddle.server.yarnsite.FairFileWatcher;
import dev.heddle.server.yarnsite.SitePlan;
import dev.heddle.server.yarnsite.SiteRefresher;
import dev.heddle.site.SiteFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class YarnSiteServerTest {
    private static final String RM = "yarn.resourcemanager.";
    private static final Caller ADMIN = new Caller("ann", List.of(), true);

    private static final String FAIR_FILE = """
<allocations><queue name="root"><aclSubmitApps>ann</aclSubmitApps><aclAdministerApps>quinn</aclAdministerApps>
<queue name="%s"/></queue></allocations>""";

    @TempDir
    Path folder;

    @Test
    void theServerRefusesWithTheWordsOfTheCheck() {
        SiteFolder site = new SiteFolder(folder).yarn("hadoop.security.authentication=kerberos");
        assertThatThrownBy(this::start)
                .hasMessageContaining(
                        SitePlan.read(folder, true).blockers().get(0).sentence());

        site.yarn(
                "yarn.http.policy=HTTPS_ONLY",
                RM + "ha.enabled=true",
                RM + "ha.rm-ids=a,b",
                RM + "hostname.a=127.0.0.1",
                RM + "hostname.b=198.51.100.1");
        assertThatThrownBy(this::start).hasMessageContainingAll("needs PostgreSQL", "--tls-cert");
    }

    @Test
    @Tag("full")
    void theSitesFilesAreItsSettingsAndAreReadAgain() throws IOException {
        SiteFolder site = new SiteFolder(folder)
                .text("racks.sh", "#!/bin/sh\necho /rack-of-$1\n")
                .text("exclude", "127.0.0.3")
                .yarn(
                        RM + "webapp.address=rm.example:8088",
                        RM + "nodes.exclude-path=exclude",
                        RM + "nodemanagers.heartbeat-interval-ms=700",
                        RM + "max-completed-applications=5",
                        "net.topology.script.file.name=racks.sh");
        assertThat(folder.resolve("racks.sh").toFile().setExecutable(true)).isTrue();
        // Lazy beans leave out the RPC ports, whose libraries are only in the packaged jar.
        try (HeddleServer server = start("--heddle.history.max-apps=7", "--spring.main.lazy-initialization=true")) {
            Api api = new Api(server.url());
            HeddleProperties properties = server.context().getBean(HeddleProperties.class);
            assertThat(properties.heartbeatInterval()).hasMillis(700);
            assertThat(properties.history().maxApps()).isEqualTo(7);
            assertThat(properties.allowedHosts()).contains("rm.example");
            assertThat(api.get("hosts").as(HostLists.class).exclude()).contains("127.0.0.3");

            api.post("nodes/register", NodeRegistration.of(NodeId.parse("127.0.0.2:1"), Resources.of(1024, 1)));
            assertThat(api.get("nodes/127.0.0.2:1").as(Node.class).rack()).isEqualTo("/rack-of-127.0.0.2");

            SiteRefresher refresher = server.context().getBean(SiteRefresher.class);
            site.text("exclude", "other.example")
                    .xml(
                            "capacity-scheduler.xml",
                            "yarn.scheduler.capacity.root.queues=etl",
                            "yarn.scheduler.capacity.root.etl.capacity=100");
            assertThat(refresher.refreshNodes(ADMIN).join().exclude()).containsExactly("other.example");
            refresher.refreshQueues(ADMIN).join();
            assertThat(api.get("queues").http().body()).contains("root.etl");
        }
    }

    @Test
    @Tag("full")
    void whereMemoryAloneIsScheduledEachPendingContainerCountsAsOneVcore() {
        new SiteFolder(folder).yarn();
        try (HeddleServer server = start("--spring.main.lazy-initialization=true")) {
            Api api = new Api(server.url());
            Application app =
                    api.post("apps", AppSpec.builder().unmanaged().build()).as(Application.class);
            String attempt = "attempts/" + app.attemptId();
            String[] token = {"Authorization", "Bearer " + app.attemptToken()};
            RegisterReply registered =
                    api.post(attempt + "/register", "{}", token).as(RegisterReply.class);
            String asks = """
                    {"responseId": %d, "asks": [{"id": "a", "total": 3, "resources": {"memory": "1Gi", "vcores": 0}}]}""";
            api.post(attempt + "/allocate", asks.formatted(registered.responseId()), token)
                    .as(JsonNode.class);

            assertThat(Stream.of("apps", "apps/" + app.id(), "scheduler"))
                    .allSatisfy(path -> assertThat(api.get("/ws/v1/cluster/" + path)
                                    .as(JsonNode.class)
                                    .findValues("pending"))
                            .isNotEmpty()
                            .allMatch(pending -> pending.path("vCores").asInt() == 3));
        }
    }

    @Test
    @Tag("full")
    void theAccessListsHoldForNamesThatAreBelievedAndTheFairFileIsWatched() {
        SiteFolder site = new SiteFolder(folder)
                .text("fair-scheduler.xml", FAIR_FILE.formatted("etl"))
                .yarn(
                        RM
                                + "scheduler.class=org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler",
                        "yarn.scheduler.maximum-allocation-mb=65536",
                        "yarn.acl.enable=true",
                        "yarn.admin.acl=boss ops");
        List<String> arguments = List.of("--heddle.yarn-conf=" + folder, "--spring.main.lazy-initialization=true");
        try (HeddleServer server =
                HeddleServer.start(new ServerOptions(0, "127.0.0.1", folder.resolve("data"), true, arguments, null))) {
            Api api = new Api(server.url());
            server.context()
                    .getBean(SiteUsers.class)
                    .useGroups(user -> user.equals("olga") ? List.of("ops") : List.of());
            assertThat(api.post("/ws/v1/cluster/apps/new-application").body()).contains("\"memory\":65536");
            AppSpec spec = AppSpec.builder()
                    .queue("etl")
                    .unmanaged()
                    .yarn(new YarnOptions(Map.of("VIEW_APP", "vic"), null, null, false))
                    .build();
            assertThat(api.post("apps", spec, Headers.USER, "eve").problem(403)).contains("may not submit");
            String app = "apps/"
                    + api.post("apps", spec, Headers.USER, "ann")
                            .as(Application.class)
                            .id();

            assertThat(Stream.of("ann", "vic", "boss", "olga", "quinn", "eve")
                            .map(user ->
                                    api.get(app + "/why", Headers.USER, user).status()))
                    .containsExactly(200, 200, 200, 200, 200, 403);
            assertThat(Stream.of("vic", "quinn", "eve")
                            .map(user ->
                                    api.get(app + "/events", Headers.USER, user).status()))
                    .containsExactly(200, 403, 403);
            String number = app.substring("apps/application_".length());
            for (String path : List.of(
                    "containers/container_e01_" + number + "_01_000001/logs", "/proxy/application_" + number + "/")) {
                assertThat(Stream.of("vic", "quinn")
                                .map(user -> api.get(path, Headers.USER, user).status() == 403))
                        .as("whether %s is refused", path)
                        .containsExactly(false, true);
            }
            // A master's AmIpFilter, which has no name, must not take the server for dead.
            assertThat(api.get("/proxy/application_" + number, "User-Agent", "Java/11.0.24")
                            .header("Location"))
                    .endsWith("/#/" + app + "/ui?page=");
            assertThat(api.post(app + "/kill", "{}", Headers.USER, "vic").status())
                    .isEqualTo(403);
            assertThat(api.send("PUT", "/ws/v1/cluster/" + app + "/state", "{\"state\":\"KILLED\"}")
                            .status())
                    .isEqualTo(403);

            // The console sends no name, and an agent and a scraper send none either.
            assertThat(api.get("whoami").as(Identity.class))
                    .isEqualTo(new Identity("dr.who", List.of(), Identity.Role.USER));
            assertThat(Stream.of(app, "nodes", "/", "/actuator/prometheus", "hosts")
                            .map(path -> api.get(path).status() / 100))
                    .endsWith(2, 4)
                    .doesNotContain(5)
                    .containsOnlyOnce(4);
            assertThat(api.post(
                                    "nodes/register",
                                    NodeRegistration.of(NodeId.parse("127.0.0.2:1"), Resources.of(1024, 1)))
                            .status())
                    .isEqualTo(200);
            String cookie =
                    api.get("/cluster?user.name=boss").header("Set-Cookie").split(";")[0];
            assertThat(api.post(app + "/kill", "{}", "Cookie", cookie)
                            .as(Application.class)
                            .diagnostics())
                    .isEqualTo("killed by boss");
            for (String path : List.of(app, "apps", "/ws/v1/cluster/" + app, "/ws/v1/cluster/apps")) {
                assertThat(Stream.of("vic", "quinn", "eve")
                                .map(user ->
                                        api.get(path, Headers.USER, user).body().contains("killed by boss")))
                        .as(path)
                        .containsExactly(true, true, false);
            }

            FairFileWatcher watcher = server.context().getBean(FairFileWatcher.class);
            for (String file : List.of(FAIR_FILE.formatted("adhoc"), "<allocations><queue")) {
                site.text("fair-scheduler.xml", file);
                watcher.poll();
                watcher.poll();
                assertThat(api.get("queues").body()).contains("root.adhoc");
            }
        }
    }

    private HeddleServer start(String... settings) {
        List<String> arguments = new ArrayList<>(List.of(settings));
        arguments.add("--heddle.yarn-conf=" + folder);
        return HeddleServer.start(new ServerOptions(0, "127.0.0.1", folder.resolve("data"), false, arguments, null));
    }
}
