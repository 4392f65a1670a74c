package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AppEvent;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Ask;
import dev.heddle.api.Attempt;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Cluster;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.FinishRequest;
import dev.heddle.api.Grant;
import dev.heddle.api.Headers;
import dev.heddle.api.IssuedId;
import dev.heddle.api.KillRequest;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Page;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Reason;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Resources;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.TaskGroup;
import dev.heddle.api.Why;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AppRoutesTest extends RoutesTestBase {
    private static final String WAITING_JOB = "{\"tasks\": [{\"command\": \"true\", \"resources\": {\"absent\": 1}}]}";

    @Test
    void aSubmissionIsCreatedAtItsLocationAndAlsoFoundByItsNumber() {
        Api.Answer answer = api.post("apps", WAITING_JOB, Headers.USER, "analyst");
        Application app = answer.as(Application.class);

        assertThat(answer.status()).isEqualTo(201);
        assertThat(app.user()).isEqualTo("analyst");
        assertThat(api.get(answer.header("Location")).as(Application.class).id())
                .isEqualTo(app.id());
        assertThat(api.get("apps/" + app.id().number()).as(Application.class).id())
                .isEqualTo(app.id());
    }

    @Test
    void aKeyGivesTheSameApplicationForTheSameSpecHoweverItIsWritten() {
        String spec = "{\"tasks\": [{\"command\": \"true\", \"resources\": {\"absent\": 1}, \"env\": {%s}}]}";
        String key = Headers.IDEMPOTENCY_KEY;
        AppId first = api.post("apps", spec.formatted("\"A\": \"1\", \"B\": \"2\""), key, "k")
                .as(Application.class)
                .id();
        String reordered = spec.formatted("\"B\":\"2\",\"A\":\"1\"");

        assertThat(api.post("apps", reordered, key, "k").as(Application.class).id())
                .isEqualTo(first);
        assertThat(api.post("apps", WAITING_JOB, key, "k").problem(409)).contains(first.toString());
        assertThat(api.post("apps", reordered, key, "k", Headers.USER, "other")
                        .as(Application.class)
                        .id())
                .isNotEqualTo(first);
    }

    @Test
    void anIdCanBeTakenBeforehand() {
        AppId id = api.post("apps/ids").as(IssuedId.class).id();

        assertThat(api.submit("{id: " + id + ", unmanaged: true}").id()).isEqualTo(id);
    }

    @Test
    void aWaitReturnsWhenTheApplicationIsKilledAndAnEndedOneCannotBeChanged() {
        String app = "apps/" + api.submit(WAITING_JOB).id();
        CompletableFuture<Api.Answer> waiting = api.begin(api.request(app + "?wait=50s"));
        assertThat(api.get(app + "?wait=10ms").as(Application.class).state().ended())
                .isFalse();
        assertThat(api.send("PATCH", app, "{\"priority\": 7}")
                        .as(Application.class)
                        .priority())
                .isEqualTo(7);

        api.post(app + "/kill", new KillRequest("wrong input")).as(Application.class);

        assertThat(waiting.join().as(Application.class).diagnostics()).contains("wrong input");
        assertThat(api.post(app + "/kill").as(Application.class).state()).isEqualTo(Application.State.KILLED);
        assertThat(api.send("PATCH", app, "{\"priority\": 1}").problem(409)).contains("ended");
    }

    @Test
    void listsAreFilteredAndPaged() {
        String spec = "{name: listed-%d, tags: [listed], unmanaged: true}";
        List<AppId> ids = List.of(
                api.submit(spec.formatted(0)).id(),
                api.submit(spec.formatted(1)).id(),
                api.submit(spec.formatted(2)).id());
        api.post("apps/" + ids.get(0) + "/kill").as(Application.class);

        Page<Application> first = api.get("apps?tag=listed&limit=2").page(Application.class);
        assertThat(first.items()).extracting(Application::id).containsExactly(ids.get(2), ids.get(1));
        assertThat(list("tag=listed&after=" + first.next())).containsExactly(ids.get(0));
        assertThat(list("tag=listed&state=killed,failed")).containsExactly(ids.get(0));
        assertThat(list("name=listed-1&queue=default&from=2001-01-01&state=&user="))
                .containsExactly(ids.get(1));
        assertThat(list("tag=listed&to=2001-01-01T00:00:00Z")).isEmpty();
        assertThat(list("tag=listed&user=no-such-user")).isEmpty();
    }

    @Test
    void aFinalStatusFindsAMasterThatFinishedWithIt() {
        List<AppId> ids = new ArrayList<>();
        for (String status : List.of("FAILED", "FAILED", "SUCCEEDED", "SUCCEEDED", "SUCCEEDED", "KILLED")) {
            Application app = api.submit("{tags: [ended], unmanaged: true}");
            String[] token = {"Authorization", "Bearer " + app.attemptToken()};
            api.post("attempts/" + app.attemptId() + "/register", "", token).as(RegisterReply.class);
            api.post("attempts/" + app.attemptId() + "/finish", "{\"finalStatus\": \"" + status + "\"}", token);
            ids.add(app.id());
        }
        AppId killed = api.submit("{tags: [ended], unmanaged: true}").id();
        api.post("apps/" + killed + "/kill").as(Application.class);

        Page<Application> first =
                api.get("apps?tag=ended&finalStatus=failed&limit=1").page(Application.class);
        assertThat(first.items()).extracting(Application::id).containsExactly(ids.get(1));
        assertThat(list("tag=ended&finalStatus=FAILED&after=" + first.next())).containsExactly(ids.get(0));
        assertThat(list("tag=ended&finalStatus=SUCCEEDED")).containsExactly(ids.get(4), ids.get(3), ids.get(2));
        assertThat(list("name=&finalStatus=KILLED"))
                .contains(killed, ids.get(5))
                .doesNotContain(ids.get(0));
        assertThat(list("tag=ended&finalStatus=KILLED&state=FINISHED")).containsExactly(ids.get(5));
    }

    @Test
    void groupsCountTheirTasksWhileTheJobIsLiveAndAfterwards() {
        try (FakeNode node = new FakeNode(api, new NodeId("counted", 1), null, "counted")) {
            String app = "apps/" + api.submit("""
                    tasks:
                      - {name: map, count: 5, command: "true", resources: {counted: 32}}
                      - {name: reduce, after: [map], command: "true"}
                    """).id();
            node.beat(new ContainerStatus(
                    node.launches().get(0), ContainerStatus.State.COMPLETED, 0, ExitReason.EXITED, null, null));
            assertThat(api.get(app + "/groups?counts=true")
                            .page(TaskGroup.class)
                            .items())
                    .extracting(TaskGroup::tasks)
                    .containsExactly(new TaskCounts(5, 2, 2, 1, 0, 0, 0), new TaskCounts(1, 1, 0, 0, 0, 0, 0));

            api.post(app + "/kill").as(Application.class);
            assertThat(api.get(app + "/groups?counts=true")
                            .page(TaskGroup.class)
                            .items())
                    .extracting(TaskGroup::tasks)
                    .containsExactly(new TaskCounts(5, 0, 0, 1, 0, 2, 2), new TaskCounts(1, 0, 0, 0, 0, 0, 1));
        }
    }

    @Test
    void aLateCopyOfAKillLeavesAServicesNextTryAlone() {
        Map<String, String> labels = Capabilities.withAgentV2(Map.of());
        try (FakeNode node = new FakeNode(api, new NodeId("served", 1), null, "served", labels)) {
            AppId id = api.submit("tasks: [{command: serve, service: true, resources: {served: 1}}]")
                    .id();
            String kill = "apps/" + id + "/tasks/kill";
            String task = "{\"indexes\": \"0\"}";
            ContainerId first = node.launches().get(0);
            api.post(kill, task, Headers.IDEMPOTENCY_KEY, "restart").as(Application.class);
            assertThat(node.beat().stop()).hasSize(1);
            assertThat(node.beat(ContainerStatus.exited(first, 143)).launch()).hasSize(1);

            api.post(kill, task, Headers.IDEMPOTENCY_KEY, "restart").as(Application.class);
            assertThat(node.beat().stop()).isEmpty();

            api.post(kill, task, Headers.IDEMPOTENCY_KEY, "restart again").as(Application.class);
            assertThat(node.beat().stop()).hasSize(1);
            api.post("apps/" + id + "/kill").as(Application.class);
        }
    }

    @Test
    void aSpecComesAsYamlThatCanBeSubmittedAndNamesItsSecrets() {
        String app = "apps/"
                + api.submit("{name: größe, tasks: [{command: x, labels: {a: b}, secrets: {KEY: hush}}]}")
                        .id();

        String yaml = api.get(app + "/spec", "Accept", "application/yaml").body();

        assertThat(yaml).startsWith("# Left out as secret: KEY\n").doesNotContain("hush");
        Application again = api.submit(yaml);
        assertThat(again.name()).isEqualTo("größe");
        assertThat(api.get(app + "/spec", "Accept", "*/*").body()).startsWith("{");
        api.post(app + "/kill");
        api.post("apps/" + again.id() + "/kill");
    }

    @Test
    void aJobShowsItsPartsAndItsFailedTasksRunAgain() {
        try (FakeNode node = new FakeNode(api, new NodeId("parts", 1), null, "parts")) {
            String app = "apps/" + api.submit("""
                    tasks:
                      - {name: map, count: 2, command: "true", resources: {parts: 1}}
                      - {name: reduce, after: [map], command: "true", resources: {parts: 1}}
                    """).id();
            List<ContainerId> maps = node.launches();
            assertThat(api.get(app + "/why").as(Why.class).reasons())
                    .extracting(Reason::code)
                    .contains("DEPENDENCY");
            assertThat(api.post(app + "/rerun").problem(409)).contains("still");
            node.beat(ContainerStatus.exited(maps.get(0), 0), ContainerStatus.exited(maps.get(1), 3));

            assertThat(api.get(app + "?wait=50s").as(Application.class).exitCode())
                    .isEqualTo(3);
            assertThat(api.get(app + "/tasks").page(Task.class).items())
                    .extracting(Task::name, Task::state)
                    .containsExactly(
                            tuple("map", Task.State.SUCCEEDED),
                            tuple("map", Task.State.FAILED),
                            tuple("reduce", Task.State.SKIPPED));
            assertThat(api.get(app + "/tasks?name=map&state=FAILED")
                            .page(Task.class)
                            .items())
                    .extracting(Task::index)
                    .containsExactly(1);
            assertThat(api.get(app + "/containers?task=map&index=1")
                            .page(Container.class)
                            .items())
                    .extracting(Container::id)
                    .containsExactly(maps.get(1));
            assertThat(api.get("containers/" + maps.get(1)).as(Container.class).exitCode())
                    .isEqualTo(3);
            assertThat(api.get(app + "/attempts").page(Attempt.class).items()).hasSize(1);
            assertThat(api.get(app + "/groups").page(TaskGroup.class).items())
                    .extracting(TaskGroup::name)
                    .contains("map");
            assertThat(api.get(app + "/groups").body()).doesNotContain("command");
            assertThat(api.get(app + "/events?limit=1&after=1")
                            .page(AppEvent.class)
                            .items())
                    .extracting(AppEvent::number)
                    .containsExactly(2);
            assertThat(api.get(app + "/why").as(Why.class).reasons()).isNotEmpty();

            Application again = api.post(app + "/rerun", "{\"failed\": true}", Headers.IDEMPOTENCY_KEY, "again")
                    .as(Application.class);
            assertThat(again.tasks().total()).isEqualTo(2);
            assertThat(api.post(app + "/rerun?failed=true", "", Headers.IDEMPOTENCY_KEY, "again")
                            .as(Application.class)
                            .id())
                    .isEqualTo(again.id());
            assertThat(api.post(app + "/rerun").as(Application.class).tasks().total())
                    .isEqualTo(3);
        }
    }

    @Test
    void aMasterNeedsItsTokenAndIsGrantedContainersOnANodeThatTheClusterShows() {
        try (FakeNode node = new FakeNode(api, new NodeId("mastered", 1), null, "mastered")) {
            Application app = api.submit("unmanaged: true");
            String attempt = "attempts/" + app.attemptId();
            String[] token = {"Authorization", "Bearer " + app.attemptToken()};
            assertThat(api.post(attempt + "/register").problem(401)).contains("Bearer");

            long responseId = api.post(attempt + "/register", "", token)
                    .as(RegisterReply.class)
                    .responseId();
            Ask ask = Ask.of("work", 2, Resources.of(64, 1).with("mastered", 1));
            AllocateReply reply = api.post(attempt + "/allocate", AllocateRequest.of(responseId, ask), token)
                    .as(AllocateReply.class);

            assertThat(reply.allocated()).extracting(Grant::nodeId).containsExactly(node.id, node.id);
            assertThat(api.get("nodes/" + node.id).as(Node.class).containers()).isEqualTo(2);
            assertThat(api.get("nodes?state=RUNNING").page(Node.class).items())
                    .extracting(Node::id)
                    .contains(node.id);
            assertThat(api.get("cluster").as(Cluster.class).used().amount("mastered"))
                    .isEqualTo(2);
            assertThat(api.get("queues").page(QueueInfo.class).items())
                    .extracting(QueueInfo::path)
                    .contains(app.queue());
            assertThat(api.post(attempt + "/finish", new FinishRequest(FinalStatus.SUCCEEDED, ""), token)
                            .body())
                    .isEqualTo("{}");
        }
    }

    private List<AppId> list(String query) {
        return api.get("apps?" + query).page(Application.class).items().stream()
                .map(Application::id)
                .toList();
    }
}
