package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Headers;
import dev.heddle.api.HostLists;
import dev.heddle.api.NodeChange;
import dev.heddle.api.Token;
import dev.heddle.api.Upload;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Json;
import dev.heddle.store.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Gives a new cluster the {@link PinnedWork}, kills it, and packs what it leaves on the disk. */
final class DataRecorder {
    private static final String QUEUES = """
            queues:
              - {name: default}
              - {name: reports, weight: 3}
              - {name: single, maxRunningApps: 1}
            """;
    private static final String FINISHED = """
            name: report
            queue: reports
            tags: [pinned]
            tasks:
              - command: cat in.txt; tr a-z A-Z < in.txt > out.txt
                files: [{source: "%s", name: in.txt, visibility: public}]
                outputs: [out.txt]
            """;
    private static final String RUNNING = """
            queue: single
            tasks:
              - {name: first, count: 2, command: "note $HEDDLE_TASK_INDEX; [ $HEDDLE_TASK_INDEX = 0 ] || hold"}
              - {name: second, after: [first], command: note second}
            """;
    private static final String WAITING = """
            queue: single
            tasks:
              - command: note $(cat in.txt) $WORD
                files: [{source: "%s", name: in.txt}]
                secrets: {WORD: sesame}
                labels: {disk: ssd}
            """;
    private static final String ENDS_UNSEEN = """
            tasks: [{command: "note ran; hold; echo unseen; echo late > out.txt", outputs: [out.txt]}]
            """;
    private static final String ASK = """
            {"responseId": %d, "waitMs": 1000, "asks": [{"id": "own", "total": 1,
              "resources": {"memory": "128Mi", "vcores": 1}, "launch": {"command": "note ran; hold"}}]}""";

    private final Sandbox sandbox;
    private final PinnedCluster cluster;
    private final HeddleClient admin;
    private final Token token;
    private final Http user;

    private DataRecorder(Sandbox sandbox, @Nullable String postgresUrl) throws IOException {
        this.sandbox = sandbox;
        cluster = new PinnedCluster(sandbox, postgresUrl);
        admin = cluster.admin();
        token = admin.createToken(PinnedCluster.usersToken().lasting(Duration.ofDays(3650)));
        user = cluster.http().bearing(token.secret());
    }

    static void record(Path tarball, boolean onPostgres) throws IOException {
        String url = onPostgres ? TestPostgres.shared().newDatabase() : null;
        try (Sandbox sandbox = new Sandbox()) {
            DataRecorder recorder = new DataRecorder(sandbox, url);
            recorder.administer();
            PinnedWork work = recorder.startWork();
            recorder.crash(work.endedUnseen());
            sandbox.write(PinnedWork.FILE, Json.text(work));
            if (url != null) {
                // The seat names this machine's boot, and the lease must have passed on any date.
                TestPostgres.sql(url).update("update lease set seat = null, expires_at = '-infinity'");
                TestPostgres.shared().dump(url, sandbox.path(PinnedCluster.DUMP));
            }
            recorder.detachFromThisMachine();
            Tarball.pack(sandbox.path(PinnedCluster.DATA), tarball);
        }
    }

    private void administer() {
        await("the node").until(() -> !admin.nodes().toList().isEmpty());
        admin.applyQueueFile(QUEUES);
        admin.setHostLists(new HostLists(List.of(), List.of("retired.invalid")));
        admin.change(
                PinnedCluster.NODE, Json.mapper().readValue("{\"labels\": {\"disk\": \"ssd\"}}", NodeChange.class));
        admin.rollKeys();
        await("the node's new key").until(() -> admin.keys().nodesBehind() == 0);
    }

    private PinnedWork startWork() throws IOException {
        String finishedSpec = FINISHED.formatted(upload("warp\n"));
        AppId finished = submit(user.with(Headers.IDEMPOTENCY_KEY, PinnedWork.IDEMPOTENCY_KEY), finishedSpec);
        assertThat(cluster.awaitEnd(finished).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);

        AppId running = submit(user, RUNNING);
        AppId waiting = submit(user, WAITING.formatted(upload("weft\n")));
        AppId endsUnseen = submit(user, ENDS_UNSEEN);
        // The master travels in its spec, so later releases also serve this release's master.
        String program = Files.readString(Path.of(Project.example("master.py")));
        AppId master = submit(
                user, "master: {command: " + Json.text(List.of("python3", "-c", program, "2", "note ran; hold")) + "}");
        Application unmanaged = user.yaml().post("/apps", "unmanaged: true").as(Application.class);
        ContainerId grant = runOne(unmanaged);
        PinnedPipeline pipeline = PinnedPipeline.start(cluster, user, finished);

        Map.of(running, 2, endsUnseen, 1, master, 2, grant.app(), 1).forEach(cluster.probe()::awaitNotes);
        await("the first task's end").until(() -> admin.app(running).tasks().succeeded() == 1);
        await("the collection of the finished job's logs")
                .until(() -> Files.notExists(agentFile("logs/" + finished + "/" + containerOf(finished))));
        return new PinnedWork(
                finished,
                running,
                waiting,
                containerOf(endsUnseen),
                master,
                unmanaged,
                grant,
                pipeline,
                token,
                admin.keys().keyId(),
                finishedSpec,
                answers(finished));
    }

    private String upload(String text) {
        return user.with("Content-Type", "application/octet-stream")
                .post("/files", text)
                .as(Upload.class)
                .source();
    }

    static AppId submit(Http http, String yaml) {
        return http.yaml().post("/apps", yaml).as(Application.class).id();
    }

    private ContainerId runOne(Application unmanaged) {
        Http master = user.bearing(unmanaged.attemptToken());
        String attempt = "/attempts/" + unmanaged.attemptId();
        JsonNode reply = master.post(attempt + "/register", "{}").json();
        master.post(
                        attempt + "/allocate",
                        ASK.formatted(reply.path("responseId").asLong()))
                .json();
        cluster.probe().awaitNotes(unmanaged.id(), 1);
        return containerOf(unmanaged.id());
    }

    private ContainerId containerOf(AppId app) {
        List<Container> containers = admin.containers(app).toList();
        assertThat(containers).hasSize(1);
        return containers.get(0).id();
    }

    private Map<String, JsonNode> answers(AppId finished) {
        Instant today = Instant.now().truncatedTo(ChronoUnit.DAYS);
        String usage = "/usage?queue=root.reports&from=%s&to=%s"
                .formatted(today.minus(Duration.ofDays(1)), today.plus(Duration.ofDays(1)));
        Stream<String> ofTheJob = Stream.of("", "/attempts", "/groups", "/tasks", "/containers", "/events", "/outputs")
                .map(part -> "/apps/" + finished + part);
        Map<String, JsonNode> answers = new TreeMap<>();
        Stream.concat(ofTheJob, Stream.of("/hosts", "/audit", usage))
                .forEach(route -> answers.put(route, cluster.http().get(route).json()));
        return answers;
    }

    private void crash(ContainerId endsUnseen) {
        cluster.crash();
        cluster.probe().letGo(endsUnseen.app());
        await("the unseen end").until(() -> {
            for (Path file : Tarball.contentsOf(agentFile("wrappers"))) {
                if (file.endsWith("record")
                        && Files.readString(file).matches("(?s).*began " + endsUnseen + ".*closed\n")) {
                    return Files.notExists(file.resolveSibling("stdout"));
                }
            }
            return false;
        });
    }

    private void detachFromThisMachine() throws IOException {
        for (Path file : Tarball.contentsOf(sandbox.path(PinnedCluster.DATA))) {
            if (file.endsWith("pid")) {
                Files.writeString(file, Files.readString(file).replaceFirst("^\\d+", PinnedWork.NO_PID));
            }
            if (file.endsWith("state/journal")) {
                String boot = "\"boot\":\"";
                Files.writeString(file, Files.readString(file).replaceAll(boot + "[^\"]+", boot + new UUID(0, 0)));
            }
            if (Files.isRegularFile(file)) {
                String content = Files.readString(file, ISO_8859_1);
                assertThat(List.of(sandbox.path(""), Project.ROOT))
                        .as("the paths of this machine in %s", file)
                        .noneMatch(path -> content.contains(path.toString()));
            }
        }
    }

    private Path agentFile(String name) {
        return sandbox.path(PinnedCluster.DATA + "/agent/" + name);
    }
}
