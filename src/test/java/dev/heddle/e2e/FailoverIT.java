package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Reason;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.api.Upload;
import dev.heddle.client.Connection;
import dev.heddle.client.Content;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Json;
import dev.heddle.store.TestPostgres;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.jdbc.core.JdbcTemplate;

/** Two servers on one PostgreSQL. The tests run in order, since each fault leaves the pair that the next one needs. */
@Tag("full")
@ExtendWith(RealProcesses.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FailoverIT {
    private static Sandbox sandbox;
    private static String database;
    private static JdbcTemplate sql;
    private static Probe probe;
    private static Server leader;
    private static Server standby;
    private static String urls;
    private static HeddleClient client;

    private static final class Server {
        private final int port;
        private Program program;

        Server() throws IOException {
            try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                port = free.getLocalPort();
            }
        }

        String url() {
            return "http://127.0.0.1:" + port;
        }

        void start(String queue) {
            program = sandbox.start(Project.heddle(
                    "server",
                    "--port=" + port,
                    "--data-dir=server-" + port,
                    "--queues=" + sandbox.write(queue + ".yaml", "queues: [{name: default}, {name: " + queue + "}]"),
                    "--spring.datasource.url=" + database,
                    "--heddle.heartbeat-interval=250ms"));
        }

        void awaitStart() {
            program.awaitOutput("serving at");
        }

        HttpURLConnection get(String path) throws IOException {
            HttpURLConnection http =
                    (HttpURLConnection) URI.create(url() + path).toURL().openConnection();
            http.setInstanceFollowRedirects(false);
            return http;
        }

        int status(String path) throws IOException {
            return get(path).getResponseCode();
        }

        String metrics() throws IOException {
            return text(get("/actuator/prometheus").getInputStream());
        }
    }

    @BeforeAll
    static void startTwoServersAtOnce(Sandbox shared) throws IOException {
        sandbox = shared;
        database = TestPostgres.shared().newDatabase();
        sql = TestPostgres.sql(database);
        probe = new Probe(sandbox);
        leader = new Server();
        standby = new Server();
        urls = leader.url() + "," + standby.url();
        client = new HeddleClient(Connection.to(urls).withRetryFor(Patience.LIMIT));
        List.of(leader, standby).forEach(server -> server.start("first"));
        List.of(leader, standby).forEach(Server::awaitStart);
        if (client.cluster().leader().equals(standby.url())) {
            awaitTakeover();
        }
        sandbox.start(
                Project.heddle(
                        "agent", "--server=" + urls, "--port=0", "--data-dir=agent", "--memory=16Gi", "--vcores=16"),
                probe.environment());
        await("the agent").until(() -> !client.nodes().toList().isEmpty());
    }

    @Test
    @Order(1)
    void aStandbyRedirectsCallsButAnswersForItsOwnHealth() throws IOException {
        HttpURLConnection redirect = standby.get("/api/v1/apps?name=a%20b");
        redirect.setRequestProperty("Authorization", "Bearer not-a-token");
        assertThat(redirect.getResponseCode()).isEqualTo(307);
        assertThat(redirect.getHeaderField("Location")).isEqualTo(leader.url() + "/api/v1/apps?name=a%20b");
        assertThat(new HeddleClient(Connection.to(standby.url())).cluster().leader())
                .isEqualTo(leader.url());

        for (String path : List.of("", "/liveness", "/readiness")) {
            assertThat(standby.status("/actuator/health" + path)).as(path).isEqualTo(200);
        }
        assertThat(standby.status("/cluster")).isEqualTo(307);
        assertThat(standby.status("/ws/v1/cluster/apps")).isEqualTo(307);
        assertThat(text(standby.get("/ws/v1/cluster/info").getInputStream())).contains("\"haState\":\"STANDBY\"");
        assertThat(standby.status("/v3/api-docs")).isEqualTo(200);
        assertThat(standby.status("/actuator/health/leader")).isEqualTo(503);
        assertThat(leader.status("/actuator/health/leader")).isEqualTo(200);
        assertThat(standby.metrics()).contains("heddle_leader 0.0").doesNotContain("heddle_cluster_", "heddle_queue_");
        assertThat(leader.metrics()).contains("heddle_leader 1.0");
    }

    @Test
    @Order(2)
    void whileNobodyCanRenewEveryServerAnswersStandby() throws SQLException {
        try (java.sql.Connection blocker = DriverManager.getConnection(database);
                Statement statement = blocker.createStatement()) {
            blocker.setAutoCommit(false);
            statement.execute("lock table lease");
            for (Server server : List.of(leader, standby)) {
                await("the refusal")
                        .until(() -> new Http(server.url()).get("/cluster").refusal(), "503 standby"::equals);
            }
        }
        if (client.cluster().leader().equals(standby.url())) {
            awaitTakeover();
        }
    }

    @Test
    @Order(3)
    void aLeaderPausedPastItsLeaseCommitsNothingOnWakingAndStandsBy() throws IOException {
        int epoch = client.cluster().epoch();
        Server paused = leader;
        String spec = "{\"name\": \"stale\", \"tasks\": [{\"command\": \"true\"}]}";
        try (Socket waiting = new Socket(InetAddress.getLoopbackAddress(), paused.port)) {
            paused.program.signal("STOP");
            waiting.getOutputStream()
                    .write(("POST /api/v1/apps HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: "
                                    + spec.length() + "\r\n\r\n" + spec)
                            .getBytes(UTF_8));
            sandbox.heddle("run", "--server=" + paused.url() + "," + standby.url(), "--", "true")
                    .output();
            awaitTakeover();
            paused.program.signal("CONT");

            assertThat(text(waiting.getInputStream())).containsPattern("^HTTP/1.1 (307|503)");
        }
        await("the redirect").until(() -> paused.status("/api/v1/cluster") == 307);
        await("the end of its gauges").until(() -> !paused.metrics().contains("heddle_cluster_memory_capacity_bytes"));
        assertThat(client.apps(AppFilter.ALL).toList()).noneMatch(app -> "stale".equals(app.name()));
        assertThat(sql.queryForObject("select epoch from store", Integer.class)).isEqualTo(epoch + 1);
    }

    @Test
    @Order(4)
    void killingTheLeaderUnderLoadLosesNothingAndRunsNothingTwice() throws IOException {
        Upload upload = client.upload(Content.of("uploaded".getBytes(UTF_8)));
        AppId ended = succeed(
                submit("{\"tasks\": [{\"command\": \"echo logged; echo kept > out\", \"outputs\": [\"out\"]}]}"));
        AppId running = submit("{\"tasks\": [{\"command\": \"echo before; note $HEDDLE_SERVER; hold; echo after\"}]}");
        AppId master =
                submit(Json.text(Map.of("master", Map.of("command", ExampleMasters.python(2, "note ran; hold")))));
        assertThat(probe.awaitNotes(running, 1)).containsExactly(urls);
        probe.awaitNotes(master, 2);
        AppId service = submit(
                "{\"tasks\": [{\"service\": true, \"resources\": {\"memory\": 64, \"vcores\": 0.1}, \"command\": \"note $HEDDLE_TASK_TRY; hold\"}]}");
        probe.awaitNotes(service, 1);
        AppId pipeline = submit("""
                {"tasks": [{"name": "make", "count": 2, "retries": 1, "checkpoint": ["n"], "outputs": ["n"],
                            "command": "[ -e n ] || { echo $HEDDLE_TASK_INDEX > n; exit 1; }; note resumed; hold"},
                           {"name": "copy", "count": 2, "inputs": [{"group": "make", "sameIndex": true}],
                            "outputs": ["n"], "command": "cat inputs/make/*/n > n"},
                           {"name": "sum", "inputs": ["copy"], "command": "note $(cat inputs/copy/*/n | tr -d '\\\\n')"}]}""");
        probe.awaitNotes(pipeline, 2);
        String taker = "{\"tasks\": [{\"inputs\": [{\"app\": \"" + pipeline
                + "\"}], \"command\": \"note $(cat inputs/copy/1/n)\"}]}";
        AppId held = submit(taker);
        sandbox.heddle("hold", "--server=" + urls, held.toString()).output();
        Program follower = sandbox.start(Project.heddle("logs", "--server=" + urls, "-f", running.toString()));
        follower.awaitOutput("before");
        List<String> piped = new ArrayList<>(
                List.of("sh", "-c", "{ echo 1; until [ -e more ]; do sleep 0.1; done; seq 2 3; } | \"$@\"", "sh"));
        piped.addAll(Project.heddle("run", "--server=" + standby.url() + "," + leader.url(), "--", "cat"));
        Program fed = sandbox.start(piped);
        fed.awaitOutput("1");
        List<AppId> acknowledged = new CopyOnWriteArrayList<>();
        AtomicBoolean enough = new AtomicBoolean();
        CompletableFuture<Void> load = CompletableFuture.runAsync(() -> {
            while (!enough.get() && acknowledged.size() < 200) {
                acknowledged.add(submit("{\"tasks\": [{\"command\": \"note ran\"}]}"));
            }
        });
        await("load").until(() -> acknowledged.size() >= 10);
        // The zone's offset makes this second a whole minute, so that the tick is due while nobody leads.
        Instant tick = Instant.now().plusSeconds(2);
        ZoneOffset zone = ZoneOffset.ofTotalSeconds((int) -(tick.getEpochSecond() % 60));
        String cron = tick.atOffset(zone).getMinute() + " * * * *";
        client.schedules()
                .create(new ScheduleSpec(
                        "hourly", cron, zone.getId(), true, Json.read(taker.getBytes(UTF_8), AppSpec.class)));

        leader.program.kill();
        enough.set(true);
        sandbox.write("more", "");
        awaitTakeover();

        load.join();
        assertThat(acknowledged)
                .doesNotHaveDuplicates()
                .allSatisfy(job -> assertThat(probe.notes(succeed(job))).containsExactly("ran"));
        assertThat(probe.notes(service)).containsExactly("1");
        List.of(running, master, service, pipeline).forEach(probe::letGo);
        assertThat(probe.notes(succeed(pipeline))).containsExactly("resumed", "resumed", "01");
        assertThat(client.why(held).reasons()).extracting(Reason::code).containsExactly("HELD");
        sandbox.heddle("release", "--server=" + urls, held.toString()).output();
        assertThat(probe.notes(succeed(held))).containsExactly("1");
        assertThat(probe.awaitNotes(service, 2)).startsWith("1", "2");
        client.kill(service, null);
        assertThat(fed.awaitExit().output()).isEqualTo("1\n2\n3\n");
        assertThat(follower.awaitExit().output()).isEqualTo("before\nafter\n");
        assertThat(client.attempts(succeed(master)).toList()).hasSize(1);
        assertThat(text(client.openUpload(upload.sha256()))).isEqualTo("uploaded");
        assertThat(text(client.openOutput(
                        client.outputs(ended, null, null).toList().get(0))))
                .isEqualTo("kept\n");
        ContainerId container =
                client.containers(ended).stream().map(Container::id).findFirst().orElseThrow();
        assertThat(client.logTail(container, "stdout", 1).text()).isEqualTo("logged\n");
    }

    @Test
    @Order(5)
    void aCleanStopReleasesTheLeaseAndTheSuccessorThenAppliesItsQueueFile() {
        standby.start("second");
        standby.awaitStart();
        assertThat(client.queueFile().text()).contains("first");
        sql.execute("create table releases (url varchar)");
        sql.execute("""
                create function note_release() returns trigger language plpgsql
                as $$ begin insert into releases values (old.url); return new; end $$;
                create trigger released after update on lease
                for each row when (new.holder is null) execute function note_release()""");

        leader.program.signal("TERM");
        leader.program.awaitExit();

        assertThat(sql.queryForList("select url from releases", String.class)).containsExactly(leader.url());
        awaitTakeover();
        assertThat(client.queueFile().text()).contains("second");
    }

    @Test
    @Order(6)
    void aServerRestartedAfterACrashDoesNotWaitForItsOwnLease() {
        leader.program.kill();
        sql.execute("update lease set expires_at = 'infinity'");

        leader.start("second");
        leader.awaitStart();

        succeed(submit("{\"tasks\": [{\"command\": \"true\"}]}"));
    }

    @Test
    @Order(7)
    void theTickThatWasDueInTheFailoverHasSubmittedOnce() {
        assertThat(client.apps(AppFilter.ALL).stream().filter(app -> app.name().equals("hourly")))
                .singleElement()
                .satisfies(app -> assertThat(probe.notes(succeed(app.id()))).containsExactly("1"));
    }

    private static void awaitTakeover() {
        Server former = leader;
        leader = standby;
        standby = former;
        await("the takeover").until(() -> leader.status("/actuator/health/leader") == 200);
    }

    private static AppId submit(String json) {
        return client.submit(Json.read(json.getBytes(UTF_8), AppSpec.class)).id();
    }

    private static AppId succeed(AppId id) {
        assertThat(client.awaitEnd(id, Patience.LIMIT).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        return id;
    }

    private static String text(InputStream stream) {
        try (stream) {
            return new String(stream.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
