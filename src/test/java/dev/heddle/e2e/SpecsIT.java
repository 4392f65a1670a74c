package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.Headers;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(RealProcesses.class)
class SpecsIT {
    private static final String YAML = "application/yaml";
    private static final String JSON = "application/json";

    static Stream<Arguments> badSpecs() {
        return Stream.of(
                argumentSet("cut-off JSON", JSON, "{\"tasks\": [{\"command\": ", 400, "line 1"),
                argumentSet("YAML with a tab", YAML, "tasks:\n\t- command: x", 400, "line 2"),
                argumentSet(
                        "a misspelt field", YAML, "tasks: [{comand: x}]", 400, "\"comand\"; did you mean \"command\""),
                argumentSet(
                        "a word for a number",
                        JSON,
                        "{\"tasks\": [{\"command\": \"x\", \"count\": \"many\"}]}",
                        400,
                        "tasks[0].count"),
                argumentSet(
                        "a list for a duration", YAML, "tasks: [{command: x, timeout: [1s]}]", 400, "tasks[0].timeout"),
                argumentSet("a bad size", YAML, "tasks: [{command: x, resources: {memory: lots}}]", 400, "memory"),
                argumentSet("too many tasks", YAML, "tasks: [{command: x, count: 1000001}]", 400, "count"),
                argumentSet("too deep", JSON, "{\"tags\": " + "[".repeat(100) + "]".repeat(100) + "}", 400, "64"),
                argumentSet("too large", YAML, "name: " + "x".repeat(9 << 20), 413, "8 MiB"),
                argumentSet(
                        "a cycle",
                        YAML,
                        "tasks: [{name: a, after: [b], command: x}, {name: b, after: [a], command: x}]",
                        400,
                        "after"),
                argumentSet("an unknown group", YAML, "tasks: [{after: [ghost], command: x}]", 400, "ghost"),
                argumentSet("an unknown queue", YAML, "{queue: nowhere, tasks: [{command: x}]}", 400, "nowhere"),
                argumentSet(
                        "a form", "application/x-www-form-urlencoded", "tasks: [{command: x}]", 415, "Content-Type"));
    }

    @ParameterizedTest(name = "{argumentSetName}")
    @MethodSource("badSpecs")
    void aBadSpecIsRefusedByNameAndStoresNothing(
            String type, String spec, int status, String named, TestCluster cluster) {
        List<AppId> before = storedApps(cluster);

        Http.Answer answer = cluster.http().with("Content-Type", type).post("/apps", spec);

        assertThat(answer.status()).as(answer.body()).isEqualTo(status);
        assertThat(answer.detail()).contains(named);
        assertThat(storedApps(cluster)).isEqualTo(before);
    }

    @Test
    void aSpecWorksAsPeopleSaveIt(TestCluster cluster, Sandbox sandbox) {
        String spec = "\uFEFF" + """
                tasks:
                  - name: big
                    resources: {memory: 2GB}
                    env: {PORT: 8080, VERSION: 1.10, MODE: 0755, DEBUG: yes}
                    command: |
                      note $PORT $VERSION
                      note $MODE $DEBUG
                  - name: small
                    resources: {memory: 1.5 GiB}
                    command: true
                """.replace("\n", "\r\n");

        AppId posted = cluster.submit(spec);
        String printed = cluster.heddle(
                        "submit", sandbox.write("job.yaml", spec).toString())
                .output();

        for (AppId job : List.of(posted, AppId.parse(printed.strip()))) {
            cluster.awaitSuccess(job);
            assertThat(cluster.probe().notes(job)).containsExactly("8080 1.10", "0755 yes");
            assertThat(cluster.containers(job))
                    .extracting(
                            Container::task, container -> container.resources().memoryMb())
                    .containsExactlyInAnyOrder(tuple("big", 2048L), tuple("small", 1536L));
        }
    }

    @Test
    void theSameKeyGivesTheSameApplicationAndRefusesAnotherSpec(TestCluster cluster) {
        Http keyed = cluster.http().yaml().with(Headers.IDEMPOTENCY_KEY, "nightly");
        String spec = "tasks: [{command: note ran}]";
        int before = storedApps(cluster).size();

        List<AppId> answers = IntStream.range(0, 8)
                .parallel()
                .mapToObj(unused ->
                        keyed.post("/apps", spec).as(Application.class).id())
                .toList();

        AppId job = answers.get(0);
        assertThat(answers).containsOnly(job);
        cluster.awaitSuccess(job);
        assertThat(keyed.post("/apps", spec).as(Application.class).id())
                .as("after its end")
                .isEqualTo(job);
        assertThat(keyed.post("/apps", "tasks: [{command: note other}]").refusal())
                .isEqualTo("409 conflict");
        assertThat(storedApps(cluster)).hasSize(before + 1);
        assertThat(cluster.probe().notes(job)).containsExactly("ran");
    }

    private static List<AppId> storedApps(TestCluster cluster) {
        return cluster.client().apps(AppFilter.ALL).stream()
                .map(Application::id)
                .toList();
    }
}
