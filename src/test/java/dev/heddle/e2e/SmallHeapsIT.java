package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Headers;
import dev.heddle.api.Node;
import dev.heddle.client.Connection;
import dev.heddle.client.Content;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Json;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** What one user can do to a server with a heap of 256 MiB, and to an agent with its usual 64 MiB and 500 slots. */
@Tag("full")
@Tag("long")
@ExtendWith(RealProcesses.class)
class SmallHeapsIT {
    private static final Duration LONG = Duration.ofMinutes(3);
    private static final Map<String, Object> SLOT = Map.of("memoryMb", 64, "vcores", 1);
    private static final String NOWHERE = "\"labels\": {\"no\": \"node\"}";

    private static Sandbox sandbox;
    private static Program server;
    private static Program agent;
    private static String url;
    private static HeddleClient client;

    @BeforeAll
    static void start(Sandbox shared) {
        sandbox = shared;
        startServer(0);
        client = new HeddleClient(Connection.to(url));
        startAgent(0);
        await("the node").until(() -> client.nodes().stream().findAny().isPresent());
    }

    @AfterEach
    void bothHaveSurvived() {
        assertThat(server.isAlive()).as("the server is alive").isTrue();
        assertThat(agent.isAlive()).as("the agent is alive").isTrue();
        AppFilter live = AppFilter.ALL.inStates(Application.State.ACCEPTED, Application.State.RUNNING);
        client.apps(live).toList().forEach(app -> client.kill(app.id(), "its test is over"));
    }

    @Test
    void aLaunchThatCouldNotRunIsRefusedWithTheCause() {
        Http.Answer variable = submit("ana", job(32, "true", Map.of("BIG", "x".repeat(1 << 20))));
        Http.Answer script = submit("ana", job(256, "#" + "x".repeat(7_900_000), Map.of()));

        assertThat(variable.refusal()).isEqualTo("400 invalid");
        assertThat(variable.detail()).contains("tasks[0]: env.BIG", "128 KiB");
        assertThat(script.refusal()).isEqualTo("400 invalid");
        assertThat(script.detail()).contains("above the limit of 2048 KiB");
    }

    @Test
    void theLargestLaunchesRunOnManySlotsAtOnceAndThroughARestartOfTheAgent() throws IOException {
        Map<String, String> env =
                IntStream.range(0, 12).boxed().collect(Collectors.toMap(i -> "V" + i, i -> "x".repeat(128_000)));
        Path gate = gate("large");
        String command = ": < " + gate + "; [ ${#V11} = 128000 ] && [ -f input ] #" + "x".repeat(500_000);
        Map<String, Object> group = Map.of(
                "count", 100,
                "resources", SLOT,
                "command", command,
                "env", env,
                "files", List.of("file://" + sandbox.write("input", "text")));
        AppId id = submit("ana", Json.text(Map.of("tasks", group)))
                .as(Application.class)
                .id();

        awaitRunning(id, 10);
        agent.kill();
        startAgent(node().id().port());
        awaitRunning(id, 100);

        try (RandomAccessFile open = new RandomAccessFile(gate.toFile(), "rw")) {
            assertThat(client.awaitEnd(id, LONG).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        }
    }

    @Test
    void oneUsersWaitingJobsLeaveRoomForOthersAndForARestart() {
        String spec = "{\"tasks\": [{" + NOWHERE + ", \"command\": \"#" + "x".repeat(2_090_000) + "\"}]}";
        List<AppId> accepted = new ArrayList<>();
        for (int user = 0; user < 3; user++) {
            String name = "hoarder" + user;
            Http.Answer answer = submit(name, spec);
            for (; answer.status() == 201; answer = submit(name, spec)) {
                accepted.add(answer.as(Application.class).id());
            }
            assertThat(answer.refusal()).isEqualTo("429 too_many_requests");
            assertThat(answer.detail()).contains("of the server's memory", name);
        }
        assertThat(accepted).hasSizeGreaterThan(10);

        restartServer();

        AppId small =
                submit("ben", job(1, "true", Map.of())).as(Application.class).id();
        assertThat(client.awaitEnd(small, LONG).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(submit("hoarder0", spec).status()).isEqualTo(429);
        accepted.forEach(id -> client.kill(id, null));
        assertThat(submit("hoarder0", spec).status()).isEqualTo(201);
    }

    @Test
    void everyExitOfAnOutageIsReportedHoweverLongItsDiagnostics() throws IOException {
        Path gate = gate("outage");
        Path ended = Files.createDirectory(sandbox.path("ended"));
        String command =
                ": < " + gate + "; printf '\\1%.0s' {1..4096} >&2; : > " + ended + "/$HEDDLE_TASK_INDEX; exit 7";
        AppId id =
                submit("ana", job(500, command, Map.of())).as(Application.class).id();
        awaitRunning(id, 500);

        server.kill();
        try (RandomAccessFile open = new RandomAccessFile(gate.toFile(), "rw")) {
            await("the tasks' ends").atMost(LONG).until(() -> ended.toFile().list().length == 500);
        }
        restartServer();

        assertThat(client.awaitEnd(id, LONG).tasks().failed()).isEqualTo(500);
        assertThat(client.containers(id).toList()).hasSize(500).allSatisfy(container -> {
            assertThat(container.exitReason()).isEqualTo(ExitReason.EXITED);
            assertThat(container.exitCode()).isEqualTo(7);
            assertThat(container.diagnostics().chars().filter(each -> each == 1))
                    .hasSize(4096);
        });
    }

    @Test
    void anAgentThatSendsItsWholeBacklogAtOnceCanRegister() {
        List<Map<String, Object>> ends = IntStream.rangeClosed(1, 500)
                .mapToObj(i -> Map.<String, Object>of(
                        "containerId", "container_e01_1_0001_01_%06d".formatted(i),
                        "state", "COMPLETED",
                        "diagnostics", "\1".repeat(4096)))
                .toList();
        Http http = new Http(url);
        Map<String, Object> registration =
                Map.of("nodeId", "old:1", "resources", Map.of("memoryMb", 1, "vcores", 1), "containers", ends);

        JsonNode welcome = http.post("/nodes/register", Json.text(registration)).json();
        JsonNode reply = http.post(
                        "/nodes/old:1/heartbeat",
                        Json.text(Map.of("responseId", welcome.get("responseId"), "containers", ends)))
                .json();

        assertThat(reply.get("forget")).hasSize(500);
    }

    @Test
    void manyBodiesOfTinyValuesAtOnceAreAnswered() {
        String values =
                IntStream.range(0, 450_000).mapToObj(i -> "\"v" + i + "\":\"\"").collect(Collectors.joining(","));
        String spec = "{\"tasks\": [{\"command\": \"true\", \"env\": {" + values + "}}]}";

        assertThat(atOnce(12, i -> submit("user" + i, spec).status()))
                .contains(400)
                .isSubsetOf(400, 503);
    }

    @Test
    void manyReadsAndRerunsOfTheLargestSpecAtOnceAreAnswered() {
        // One letter outside Latin-1 doubles a text's size in memory.
        String command = "#\u0416" + "x".repeat(1_000_000);
        List<Map<String, Object>> groups = IntStream.range(0, 8)
                .mapToObj(i ->
                        Map.<String, Object>of("name", "g" + i, "labels", Map.of("no", "node"), "command", command))
                .toList();
        Http http = new Http(url).with(Headers.USER, "reader");
        Http keyed = http.with(Headers.IDEMPOTENCY_KEY, "large");
        AppId id = keyed.post("/apps", Json.text(Map.of("tasks", groups)))
                .as(Application.class)
                .id();
        client.kill(id, null);

        List<Integer> statuses = atOnce(48, i -> switch (i % 6) {
            case 0 -> http.get("/apps/" + id + "/groups").status();
            case 1 -> http.get("/apps/" + id + "/tasks").status();
            case 2 -> keyed.post("/apps", job(1, "true", Map.of())).status();
            default -> http.post("/apps/" + id + "/rerun", "{}").status();
        });

        assertThat(statuses).contains(200, 201, 409).isSubsetOf(200, 201, 409, 429);
    }

    @Test
    void aContainerWhoseFilesDoNotFitInTheAgentsMemoryFailsWithTheCause() {
        String hold = ": < " + gate("files");
        String local = "file://" + sandbox.write("tiny", "");
        String upload = new HeddleClient(Connection.to(url).withUser("ana"))
                .upload(Content.of(new byte[1]))
                .source();
        for (String source : List.of(local, upload, upload)) {
            awaitRunning(submitCopies("ana", hold, source, 4500), 1);
        }

        Application refused = client.awaitEnd(submitCopies("ana", hold, upload, 4500), LONG);

        assertThat(refused.diagnostics()).contains("too many files for its agent's memory");
        assertThat(client.awaitEnd(submitCopies("ben", "true", local, 10), LONG).finalStatus())
                .isEqualTo(FinalStatus.SUCCEEDED);
    }

    @Test
    void mastersThatStartLargeLaunchesAtOnceAreAnswered() {
        Application app = submit("ana", "{\"unmanaged\": true}").as(Application.class);
        Http master = new Http(url).bearing(app.attemptToken());
        String attempt = "/attempts/" + app.attemptId();
        JsonNode welcome = master.post(attempt + "/register", "{}").json();
        Map<String, Object> ask = Map.of("id", "a", "total", 24, "resources", SLOT);
        JsonNode reply = master.post(
                        attempt + "/allocate",
                        Json.text(Map.of(
                                "responseId", welcome.get("responseId"), "waitMs", 20_000, "asks", List.of(ask))))
                .json();
        Http node = new Http(node().url())
                .bearing(reply.get("nodeTokens").get(node().id().toString()).asString());

        List<JsonNode> answers = atOnce(24, i -> {
            Map<String, Object> start = Map.of(
                    "token", reply.get("allocated").get(i).get("token"),
                    "launch", Map.of("command", "#" + "x".repeat(i % 2 == 0 ? 2_000_000 : 8_000_000)));
            return node.post("/containers", Json.text(Map.of("containers", List.of(start))))
                    .json();
        });

        for (int i = 0; i < 24; i += 2) {
            assertThat(answers.get(i).get("succeeded")).hasSize(1);
            assertThat(answers.get(i + 1).at("/failed/0/detail").asString()).contains("above the limit of 2048 KiB");
        }
        await("the ends")
                .atMost(LONG)
                .until(() -> client.containers(app.id()).stream()
                                .filter(container -> Integer.valueOf(0).equals(container.exitCode()))
                                .count()
                        == 12);
    }

    @Test
    void applicationsWithTheLongestDiagnosticsAreListedInShortPages() {
        for (int i = 0; i < 100; i++) {
            AppId id = submit("wordy", "{\"unmanaged\": true}")
                    .as(Application.class)
                    .id();
            client.kill(id, "\1".repeat(60_000));
        }

        List<Integer> listed = atOnce(4, reader -> {
            int count = 0;
            for (String after = ""; after != null; ) {
                JsonNode page =
                        new Http(url).get("/apps?user=wordy&limit=1000" + after).json();
                count += page.get("items").size();
                after = page.get("next").isNull()
                        ? null
                        : "&after=" + page.get("next").asString();
            }
            return count;
        });

        assertThat(listed).containsOnly(100);
    }

    private static <T> List<T> atOnce(int count, IntFunction<T> call) {
        ExecutorService threads = Executors.newFixedThreadPool(count);
        try {
            List<CompletableFuture<T>> calls = IntStream.range(0, count)
                    .mapToObj(i -> CompletableFuture.supplyAsync(() -> call.apply(i), threads))
                    .toList();
            return calls.stream().map(CompletableFuture::join).toList();
        } finally {
            threads.shutdown();
        }
    }

    /** A named pipe. Tasks that open it wait, at no cost, until the test opens it too. */
    private static Path gate(String name) {
        sandbox.start(List.of("mkfifo", "-m", "666", name)).awaitExit();
        return sandbox.path(name);
    }

    private static void awaitRunning(AppId id, int count) {
        await(count + " running tasks")
                .atMost(LONG)
                .pollInterval(Duration.ofMillis(500))
                .failFast("a process has exited", () -> !agent.isAlive() || !server.isAlive())
                .until(() -> client.containers(id).stream()
                                .filter(container -> container.state() == Container.State.RUNNING)
                                .count()
                        >= count);
    }

    /** Each version of the source is a copy of its own in the node's cache. */
    private static AppId submitCopies(String user, String command, String source, int count) {
        List<Map<String, Object>> files = IntStream.range(0, count)
                .mapToObj(i -> Map.<String, Object>of("source", source, "name", "f" + i, "version", "" + i))
                .toList();
        String spec = Json.text(Map.of("tasks", Map.of("resources", SLOT, "command", command, "files", files)));
        return submit(user, spec).as(Application.class).id();
    }

    private static String job(int count, String command, Map<String, String> env) {
        return Json.text(Map.of("tasks", Map.of("count", count, "resources", SLOT, "command", command, "env", env)));
    }

    private static Http.Answer submit(String user, String spec) {
        return new Http(url).with(Headers.USER, user).post("/apps", spec);
    }

    private static Node node() {
        return client.nodes().stream()
                .filter(node -> node.url() != null)
                .findAny()
                .orElseThrow();
    }

    private static void restartServer() {
        server.kill();
        startServer(URI.create(url).getPort());
    }

    private static void startServer(int port) {
        server = start("256m", "server", "--port=" + port, "--data-dir=server");
        url = server.awaitOutput("serving at (http\\S+)\n").group(1);
    }

    private static void startAgent(int port) {
        agent = start(
                "64m",
                "agent",
                "--server=" + url,
                "--port=" + port,
                "--data-dir=agent",
                "--memory=64Gi",
                "--vcores=500");
    }

    private static Program start(String heap, String... words) {
        List<String> command = Project.heddle(words);
        command.removeIf(option -> option.startsWith("-Xmx"));
        command.addAll(1, List.of("-Xmx" + heap, "-XX:+ExitOnOutOfMemoryError"));
        return sandbox.start(command);
    }
}
