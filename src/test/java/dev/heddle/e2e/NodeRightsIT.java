package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Ask;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Command;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.FileSpec;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Grant;
import dev.heddle.api.Headers;
import dev.heddle.api.Launch;
import dev.heddle.api.Node;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Placement;
import dev.heddle.api.Resources;
import dev.heddle.api.Upload;
import dev.heddle.client.AgentClient;
import dev.heddle.client.ApplicationMaster;
import dev.heddle.client.Connection;
import dev.heddle.client.Content;
import dev.heddle.client.NodeClient;
import dev.heddle.json.Json;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** What a node's token reaches, and whom an agent obeys. The test plays the masters, and all nodes but one. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class NodeRightsIT {
    private static final String ADMIN = "admin-" + "a".repeat(32);
    private static final String ANY_NODE = "node-" + "n".repeat(32);
    private static final String LOG_PART = "{\"containerId\": \"%s\", \"log\": 0, \"number\": 0, \"data\": \"eA==\"}";

    private static Sandbox sandbox;
    private static TestCluster cluster;
    private static Http http;
    private static Program agent;

    @BeforeAll
    static void startCluster(Sandbox own) {
        sandbox = own;
        cluster = new TestCluster(
                sandbox,
                "--auth",
                "--heddle.auth.admin-token-file=" + sandbox.write("admin", ADMIN),
                "--heddle.auth.node-token-file=" + sandbox.write("node", ANY_NODE));
        http = cluster.http();
        startAgent();
    }

    /** Fetches as an agent of 0.1.0 does. */
    @Test
    void aNodeReachesOnlyWhatRunsOnIt() {
        Http ann = bearing("{\"user\": \"ann\"}");
        Http here = bearing("{\"host\": \"here\"}");
        Http there = bearing("{\"host\": \"there\"}");
        Http anyNode = http.bearing(ANY_NODE);
        Upload named = upload(ann, "named");
        Upload other = upload(ann, "other");
        assertThat(fetch(here, named, "").refusal()).isEqualTo("403 forbidden");

        JsonNode welcome = register(here, "here");
        AppId app = ann.yaml()
                .post(
                        "/apps",
                        "tasks: [{command: x, labels: {name: here}, files: [{source: '" + named.source()
                                + "', name: a}]}]")
                .as(Application.class)
                .id();
        await("its container").until(() -> !containers(ann, app).isEmpty());
        String container = containers(ann, app).at("/0/id").asString();

        for (String query : List.of("", "&container=" + container)) {
            assertThat(fetch(here, named, query).body()).isEqualTo("named");
            assertThat(fetch(anyNode, named, query).body()).isEqualTo("named");
            assertThat(List.of(fetch(there, named, query), fetch(here, other, query), fetch(anyNode, other, query)))
                    .extracting(Http.Answer::refusal)
                    .containsOnly("403 forbidden");
        }

        String logs = "{\"containers\": [{\"containerId\": \"" + container + "\", \"logs\": []}]}";
        assertThat(there.post("/nodes/here:1/logs", logs).refusal()).isEqualTo("403 forbidden");
        for (Http node : List.of(there, anyNode)) {
            assertThat(node.post("/nodes/there:1/logs", logs)
                            .json()
                            .at("/refused/0")
                            .asString())
                    .isEqualTo(container);
        }
        NodeClient stranger = new NodeClient(Connection.to(cluster.url()).withToken(token("{\"host\": \"there\"}")));
        assertThatThrownBy(() -> stranger.putOutputs(ContainerId.parse(container), Content.of(new byte[1024])))
                .hasMessageContaining("the token is for the host there");

        ann.post("/apps/" + app + "/kill", "{}").json();
        here.post("/nodes/here:1/unregister", "{\"responseId\": " + welcome.get("responseId") + "}")
                .json();
        await("the end of its right").until(() -> fetch(here, named, "").status() == 403);
    }

    @Test
    void inputsCheckpointsAndParametersAreForTheirOwnerAndTheirOwnNode() {
        Http ann = bearing("{\"user\": \"ann\"}");
        Http bob = bearing("{\"user\": \"bob\"}");
        Http near = bearing("{\"host\": \"near\"}");
        Http far = bearing("{\"host\": \"far\"}");
        AppId made = submit(
                ann,
                "tasks: [{command: echo $WORD > out, outputs: out, params: {WORD: private}, labels: {name: real}}]");
        assertThat(ann.get("/apps/" + made + "?wait=1m").as(Application.class).state())
                .isEqualTo(Application.State.FINISHED);
        assertThat(ann.get("/apps/" + made + "/tasks").body()).contains("private");
        assertThat(bob.get("/apps/" + made + "/tasks").body())
                .contains("SUCCEEDED")
                .doesNotContain("private");

        String taker = "tasks: [{command: x, inputs: {app: " + made + "}, checkpoint: c, labels: {name: near}}]";
        assertThat(bob.yaml().post("/apps", taker).refusal()).isEqualTo("403 forbidden");
        near.post("/nodes/register", """
                {"nodeId": "near:1", "resources": {"memoryMb": 4096, "vcores": 4},
                 "labels": {"name": "near", "heddle/agent-v2": "true"}}
                """).json();
        AppId app = submit(ann, taker);
        await("its container").until(() -> !containers(ann, app).isEmpty());
        String container = "/containers/" + containers(ann, app).at("/0/id").asString();

        assertThat(near.get(container + "/inputs").body()).contains("inputs/main/0/out", "private");
        assertThat(List.of(far.get(container + "/inputs"), bob.get(container + "/inputs")))
                .extracting(Http.Answer::refusal)
                .containsOnly("403 forbidden");
        NodeClient stranger = new NodeClient(Connection.to(cluster.url()).withToken(token("{\"host\": \"far\"}")));
        ContainerId id = ContainerId.parse(containers(ann, app).at("/0/id").asString());
        assertThatThrownBy(() -> stranger.putCheckpoint(id, Content.of(new byte[1024])))
                .hasMessageContaining("the token is for the host far");

        ann.post("/apps/" + app + "/kill", "{}").json();
        assertThat(near.get(container + "/inputs").refusal()).isEqualTo("409 conflict");
    }

    @Test
    void aNodeFetchesForAMastersContainerWhatTheSpecNamesOrTheMasterDeclaresForIt() {
        Http ann = bearing("{\"user\": \"ann\"}");
        Upload inFiles = upload(ann, "in files");
        Upload inEnv = upload(ann, "in env");
        Upload inCommand = upload(ann, "in command");
        Upload declared = upload(ann, "declared");
        Upload bobs = upload(bearing("{\"user\": \"bob\"}"), "bob's");
        Http one = bearing("{\"host\": \"one\"}");
        Http two = bearing("{\"host\": \"two\"}");
        register(one, "one");
        register(two, "two");
        AppId app = submit(ann, """
                master: {labels: {name: real}, command: 'note $HEDDLE_ATTEMPT_TOKEN; hold %s',
                         env: {DATA: '%s'}, files: [{source: '%s', name: f}]}
                """.formatted(inCommand.sha256(), inEnv.source(), inFiles.source()));
        String token = cluster.probe().awaitNotes(app, 1).get(0);
        ApplicationMaster master = playMaster(app.attempt(1), token);
        assertThat(fetch(one, inFiles, "").refusal()).isEqualTo("403 forbidden");
        assertThat(declare(token, app.attempt(1), "one:1", declared).refusal()).isEqualTo("404 not_found");
        grant(master, "one");
        grant(master, "two");

        assertThat(List.of(fetch(one, inFiles, ""), fetch(one, inEnv, ""), fetch(one, inCommand, "")))
                .extracting(Http.Answer::body)
                .containsExactly("in files", "in env", "in command");
        assertThat(fetch(one, declared, "").refusal()).isEqualTo("403 forbidden");
        assertThat(declare(token, app.attempt(1), "one:1", bobs).refusal()).isEqualTo("404 not_found");
        assertThat(declare(token, app.attempt(1), "one:1", declared).as(Upload.class))
                .isEqualTo(declared);
        assertThat(fetch(one, declared, "").body()).isEqualTo("declared");
        assertThat(fetch(two, declared, "").refusal()).isEqualTo("403 forbidden");

        master.finish(FinalStatus.SUCCEEDED, "");
        cluster.probe().letGo(app);
        assertThat(fetch(one, declared, "").refusal()).isEqualTo("403 forbidden");
    }

    @Test
    void theLibraryDeclaresUploadsAndATokenForAnyHostNeedsTheNodesSecret() {
        Http ann = bearing("{\"user\": \"ann\"}");
        Application app = ann.post("/apps", "{\"unmanaged\": true}").as(Application.class);
        ApplicationMaster master = playMaster(app.attemptId(), app.attemptToken());
        Upload upload = upload(ann, "late");
        Grant grant = grant(master, "real");
        master.start(grant, noting(upload.source()));
        assertThat(cluster.probe().awaitNotes(app.id(), 1)).containsExactly("late");

        Http anyNode = http.bearing(ANY_NODE);
        Http another = anyNode.with(Headers.NODE_SECRET, "another's");
        register(another, "another");
        for (String query : List.of("", "&container=" + grant.containerId())) {
            assertThat(List.of(fetch(anyNode, upload, query), fetch(another, upload, query)))
                    .extracting(Http.Answer::refusal)
                    .containsOnly("403 forbidden");
        }

        master.start(grant(master, "real"), noting(Upload.SCHEME + "0".repeat(64)));
        assertThat(await("its end")
                        .until(() -> master.allocate(Duration.ofSeconds(1)).completed(), ends -> !ends.isEmpty()))
                .singleElement()
                .satisfies(end -> assertThat(end.diagnostics()).contains("ann must have uploaded the file"));
        master.finish(FinalStatus.SUCCEEDED, "");
    }

    @Test
    void aTokenForAnyHostTakesANodesPlaceOnlyOnceItIsGone() {
        Http anyNode = http.bearing(ANY_NODE);
        Http first = anyNode.with(Headers.NODE_SECRET, "first");
        Http wiped = anyNode.with(Headers.NODE_SECRET, "wiped");
        register(first, "kept");
        register(anyNode, "old");

        assertThat(List.of(replace(wiped, "kept"), replace(anyNode, "kept"), replace(wiped, "old")))
                .extracting(Http.Answer::refusal)
                .containsOnly("409 conflict");

        register(anyNode, "old");
        assertThat(replace(bearing("{\"host\": \"old\"}"), "old").status()).isEqualTo(200);
        first.post(
                        "/nodes/kept:1/unregister",
                        "{\"responseId\": " + register(first, "kept").get("responseId") + "}")
                .json();
        assertThat(replace(wiped, "kept").status()).isEqualTo(200);
        assertThat(replace(wiped, "kept").status()).as("after a lost reply").isEqualTo(200);
    }

    @Test
    void aSupersededMasterCannotStopAKeptContainerAndRestartsChangeNoRight() {
        Http ann = bearing("{\"user\": \"ann\"}");
        AppId app = submit(ann, """
                keepContainers: true
                master: {labels: {name: real}, command: 'note $HEDDLE_ATTEMPT_TOKEN $$; hold'}
                """);
        String[] first = cluster.probe().awaitNotes(app, 1).get(0).split(" ", -1);
        ApplicationMaster old = playMaster(app.attempt(1), first[0]);
        Grant kept = grant(old, "real");
        old.start(kept, Launch.of(Command.shell("hold")));
        await("its start")
                .until(() -> ann.get("/containers/" + kept.containerId())
                                .as(Container.class)
                                .state()
                        == Container.State.RUNNING);
        AgentClient asOld = old.agent(kept);

        // The second master never calls the agent. Its launch follows the news of its attempt.
        ProcessHandle.of(Long.parseLong(first[1])).orElseThrow().destroyForcibly();
        String secondToken = cluster.probe().awaitNotes(app, 2).get(1).split(" ", -1)[0];
        assertThatThrownBy(() -> asOld.stop(kept.containerId())).hasMessageContaining("superseded");

        Upload upload = upload(ann, "across a restart");
        Http played = http.bearing(ANY_NODE).with(Headers.NODE_SECRET, "played's");
        register(played, "played");
        ApplicationMaster second = playMaster(app.attempt(2), secondToken);
        grant(second, "played");
        declare(secondToken, app.attempt(2), "played:1", upload).json();

        cluster.killServer();
        agent.kill();
        startAgent();
        try {
            await("the agent's refusal, without a server")
                    .untilAsserted(() -> assertThatThrownBy(() -> asOld.stop(kept.containerId()))
                            .hasMessageContaining("superseded"));
        } finally {
            cluster.restartServer();
        }
        await("the server").until(() -> ann.get("/cluster").status() == 200);
        assertThat(fetch(http.bearing(ANY_NODE), upload, "").refusal()).isEqualTo("403 forbidden");
        assertThat(replace(http.bearing(ANY_NODE), "played").refusal()).isEqualTo("409 conflict");
        assertThat(fetch(played, upload, "").body()).isEqualTo("across a restart");
        JsonNode welcome = register(played, "played", app);
        NodeReply reply = played.post(
                        "/nodes/played:1/heartbeat", "{\"responseId\": " + welcome.get("responseId") + "}")
                .as(NodeReply.class);
        assertThat(reply.currentAttempts()).containsExactly(app.attempt(2));
        await("the agent's return")
                .until(() -> ann.get("/nodes/" + kept.nodeId()).as(Node.class).state() == Node.State.RUNNING);
        assertThat(second.agent(kept).status(kept.containerId()).state()).isEqualTo(ContainerStatus.State.RUNNING);
        second.finish(FinalStatus.SUCCEEDED, "");
        cluster.probe().letGo(app);
    }

    @Test
    void aTokenForAnyHostSpeaksForANodeOnlyWithTheSecretOfTheAgentThatRanTheContainer() {
        Http ann = bearing("{\"user\": \"ann\"}");
        Http anyNode = http.bearing(ANY_NODE);
        Http owner = anyNode.with(Headers.NODE_SECRET, "owner's");
        Http other = anyNode.with(Headers.NODE_SECRET, "other's");
        register(other, "neighbour");
        String beat = "{\"responseId\": " + register(owner, "owned").get("responseId") + "}";
        String container = runOn(owner, "owned", beat, ann);

        for (Http stranger : List.of(anyNode, other)) {
            assertThat(List.of(
                            stranger.post("/nodes/owned:1/heartbeat", beat),
                            stranger.post("/nodes/owned:1/unregister", beat),
                            stranger.post("/nodes/owned:1/logs/parts", LOG_PART.formatted(container)),
                            sendLog(stranger, "owned", container),
                            sendOutputs(stranger, container)))
                    .extracting(Http.Answer::refusal)
                    .containsOnly("403 forbidden");
        }
        assertThat(sendLog(other, "neighbour", container).body()).contains(container);

        owner.post("/nodes/owned:1/unregister", beat).json();
        replace(other, "owned").json();
        assertThat(sendLog(other, "owned", container).body()).contains(container);
        assertThat(sendOutputs(other, container).refusal()).isEqualTo("403 forbidden");

        assertThat(sendLog(owner, "owned", container).json().path("refused")).isEmpty();
        assertThat(sendOutputs(owner, container).status()).isEqualTo(200);
        assertThat(ann.get("/containers/" + container + "/logs/stdout").body()).isEqualTo("hello\n");
        ann.post("/apps/" + ContainerId.parse(container).app() + "/kill", "{}").json();
    }

    /** An agent of 0.1.0 sends no secret, and gives up on outputs that are refused. */
    @Test
    void pendingResultsArriveAfterARestartOfServerAndAgentWithOrWithoutASecret() {
        Http ann = bearing("{\"user\": \"ann\"}");
        Http old = http.bearing(ANY_NODE);
        String beat = "{\"responseId\": " + register(old, "plain").get("responseId") + "}";
        String onOld = runOn(old, "plain", beat, ann);
        AppId app = submit(ann, """
                tasks: [{labels: {name: real}, outputs: [r], command: 'echo said; echo kept > r; note $$; hold'}]
                """);
        List<String> pids = cluster.probe().awaitNotes(app, 1);

        cluster.killServer();
        try {
            agent.kill();
            cluster.probe().letGo(app);
            Probe.awaitDeath(pids);
            startAgent();
        } finally {
            cluster.restartServer();
        }
        await("the server").until(() -> ann.get("/cluster").status() == 200);

        assertThat(sendOutputs(old, onOld).status()).isEqualTo(200);
        assertThat(sendLog(old, "plain", onOld).json().path("refused")).isEmpty();
        ann.post("/apps/" + ContainerId.parse(onOld).app() + "/kill", "{}").json();
        assertThat(ann.get("/apps/" + app + "?wait=2m").as(Application.class).finalStatus())
                .isEqualTo(FinalStatus.SUCCEEDED);
        String container = containers(ann, app).at("/0/id").asString();
        assertThat(ann.get("/containers/" + container + "/outputs?path=r").body())
                .isEqualTo("kept\n");
        await("the agent's deletion of the logs that it has handed in")
                .until(() -> !Files.exists(sandbox.path("agent/logs/" + app + "/" + container)));
        assertThat(ann.get("/containers/" + container + "/logs/stdout").body()).isEqualTo("said\n");
    }

    /** Submits a task for a node that the test plays, and returns the container that its heartbeat brings. */
    private static String runOn(Http node, String name, String beat, Http user) {
        submit(user, "tasks: [{command: x, labels: {name: " + name + "}}]");
        return node.post("/nodes/" + name + ":1/heartbeat", beat)
                .json()
                .required("launch")
                .required(0)
                .required("containerId")
                .asString();
    }

    private static Http.Answer sendLog(Http node, String name, String container) {
        return node.post("/nodes/" + name + ":1/logs", """
                {"containers": [{"containerId": "%s", "logs": [{"name": "stdout", "size": 6, "data": "aGVsbG8K"}]}]}
                """.formatted(container));
    }

    private static Http.Answer sendOutputs(Http node, String container) {
        String emptyArchive = "\0".repeat(1024);
        return node.with("Content-Type", "application/x-tar")
                .send("PUT", "/containers/" + container + "/outputs", emptyArchive);
    }

    /** On the port and the data of the last one. */
    private static void startAgent() {
        agent = sandbox.start(
                Project.heddle(
                        "agent",
                        "--server=" + cluster.url(),
                        "--token-file=node",
                        "--trust-users",
                        "--port=0",
                        "--data-dir=agent",
                        "--memory=8Gi",
                        "--vcores=8",
                        "--label=name=real"),
                cluster.probe().environment());
    }

    private static JsonNode register(Http node, String name, AppId... apps) {
        return node.post("/nodes/register", """
                        {"nodeId": "%s:1", "resources": {"memoryMb": 4096, "vcores": 4}, "labels": {"name": "%s"},
                         "instanceId": "%s's disk", "apps": %s}
                        """.formatted(name, name, name, Json.text(apps)))
                .json();
    }

    private static Http.Answer replace(Http node, String name) {
        return node.post("/nodes/register", """
                {"nodeId": "%s:1", "resources": {"memoryMb": 1, "vcores": 1}, "instanceId": "a new disk"}
                """.formatted(name));
    }

    private static AppId submit(Http user, String yaml) {
        return user.yaml().post("/apps", yaml).as(Application.class).id();
    }

    private static ApplicationMaster playMaster(AttemptId attempt, String token) {
        ApplicationMaster master = new ApplicationMaster(Connection.to(cluster.url()), attempt, token);
        master.register();
        return master;
    }

    private static Grant grant(ApplicationMaster master, String node) {
        master.ask(Ask.of(node, master.granted(node) + 1, Resources.of(256, 1))
                .withPlacement(Placement.ANYWHERE.withLabels(Map.of("name", node))));
        return await("a grant on " + node)
                .until(() -> master.allocate(Duration.ofSeconds(1)).allocated(), grants -> !grants.isEmpty())
                .get(0);
    }

    private static Launch noting(String source) {
        return Launch.of(Command.shell("note $(cat f); hold"))
                .withFiles(List.of(FileSpec.of(source, "f", FileSpec.Type.FILE)));
    }

    private static Http.Answer declare(String token, AttemptId attempt, String node, Upload upload) {
        return http.bearing(token).post("/attempts/" + attempt + "/nodes/" + node + "/uploads/" + upload.sha256(), "");
    }

    private String token(String request) {
        return http.bearing(ADMIN)
                .post("/tokens", request)
                .json()
                .path("secret")
                .asString();
    }

    private Http bearing(String request) {
        return http.bearing(token(request));
    }

    private static Upload upload(Http user, String content) {
        return user.with("Content-Type", "application/octet-stream")
                .post("/files", content)
                .as(Upload.class);
    }

    private static Http.Answer fetch(Http node, Upload upload, String query) {
        return node.get("/files/" + upload.sha256() + "?user=ann" + query);
    }

    private static JsonNode containers(Http user, AppId app) {
        return user.get("/apps/" + app + "/containers").json().path("items");
    }
}
