package dev.heddle.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.json.Json;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.assertj.core.api.MapAssert;
import org.junit.jupiter.api.Test;

class NodeManagerRestTest extends AgentScenario {
    private static final String CONTAINER = "/containers/" + FIRST;

    @Test
    void aContainerIsListedWhileItLivesEvenByTheNextAgent() throws IOException {
        assertThat(get("/containers/").body()).isEqualTo("{\"containers\":{}}");
        assertThat(get("/apps").body()).isEqualTo("{\"apps\":{}}");
        assertRoot("/info", "nodeInfo")
                .containsEntry("id", agent.id().toString())
                .containsEntry("totalPmemAllocatedContainersMB", 1024)
                .containsEntry("totalVCoresAllocatedContainers", 2)
                .containsEntry("nodeHealthy", true);
        launch();
        restartAgent();

        assertRoot(CONTAINER, "container")
                .containsEntry("state", "RUNNING")
                .containsEntry("exitCode", -1000)
                .containsEntry("user", "ada")
                .containsEntry("totalMemoryNeededMB", 64)
                .containsEntry("containerLogFiles", List.of("stderr", "stdout"));
        Map<String, Object> app = Map.of(
                "id", APP.toString(), "state", "RUNNING", "user", "ada", "containerids", List.of(FIRST.toString()));
        assertRoot("/apps?user=ada&state=RUNNING", "apps").containsEntry("app", List.of(app));
        assertRoot("/apps?user=bob", "apps").isEmpty();
        assertRoot("/apps?state=FINISHED", "apps").isEmpty();
        assertThat(get("/apps/" + APP, "application/xml").body())
                .endsWith("<user>ada</user><containerids>" + FIRST + "</containerids></app>");

        open("end");
        server.awaitEnd(FIRST);
        assertRoot("/containers", "containers").isEmpty();
        assertRoot("/apps/" + APP, "app").containsOnlyKeys("id", "state", "user");
    }

    @Test
    void aLogIsFramedAndCutBySizeAndMistakesAreNamed() {
        launch();

        assertThat(get(CONTAINER + "/logs").body()).contains("\"fileName\":\"stdout\"", "\"fileSize\":\"6\"");
        assertThat(get(CONTAINER + "/logs/stdout").body())
                .startsWith("Container: " + FIRST + " on " + agent.id() + "\n")
                .contains("LogLength:6\nLogContents:\nhello\nEnd of LogType:stdout.This log file belongs to a running")
                .endsWith("\n" + "*".repeat(71) + "\n\n");
        assertThat(get(CONTAINER + "/logs/stdout?size=-3").body()).contains("LogContents:\nlo\nEnd");
        assertThat(get("/containerlogs/" + FIRST + "/stdout?size=2").body()).contains("LogContents:\nheEnd");

        assertThat(get(CONTAINER + "/logs/nope").statusCode()).isEqualTo(404);
        for (String path :
                List.of("/containers/nope", "/apps/nope", "/apps?state=up", CONTAINER + "/logs/stdout?size=x")) {
            assertThat(get(path).statusCode()).as(path).isEqualTo(400);
            assertRoot(path, "RemoteException").containsEntry("exception", "BadRequestException");
        }
        for (String path : List.of(
                "/containers/" + SECOND,
                "/containers/" + SECOND + "/logs",
                "/containers/container_1_0001_01_000099",
                "/apps/application_1_0009")) {
            assertThat(get(path).statusCode()).as(path).isEqualTo(404);
            assertRoot(path, "RemoteException").containsEntry("exception", "NotFoundException");
        }
    }

    @Test
    void aLogsPageShowsARangeAsTextAndLeadsToTheServerForALogThatIsNotHere() {
        server.launch(FIRST, shell("printf '%5000s<b>&é\\n' x; " + gate("end")));
        server.awaitLine(FIRST);
        String logs = FIRST + "/ada";

        assertThat(page(logs).body()).contains("stdout : Total file length is 5007 bytes", "/stderr?start=-4096");
        assertThat(page(logs + "/stdout").body()).contains("Showing 4096 of 5007 bytes", "x&lt;b&gt;&amp;é\n</pre>");
        assertThat(page(logs + "/stdout/?start=0").body())
                .doesNotContain("Showing")
                .contains(" ".repeat(4999) + "x");
        assertThat(page(logs + "/stdout?start=4999&end=-4").body()).contains("<pre>x&lt;b&gt;</pre>");
        assertThat(page(logs + "/stdout?start=9&end=3").statusCode()).isEqualTo(400);
        assertThat(page(logs + "/stdout?start=x").statusCode()).isEqualTo(400);
        assertThat(page(logs + "/nope").statusCode()).isEqualTo(404);
        assertThat(page(SECOND + "/ada/stderr?start=-4096")
                        .headers()
                        .firstValue("Location")
                        .orElseThrow())
                .endsWith("/api/v1/containers/" + SECOND + "/logs/stderr");
    }

    @Test
    void logsAreShownOnlyToThoseWhomTheServerAdmits() {
        launch();
        server.insiders = user -> "ada".equals(user) ? 200 : 403;

        for (String path :
                List.of(CONTAINER + "/logs", CONTAINER + "/logs/stdout", "/containerlogs/" + FIRST + "/stdout")) {
            assertThat(Stream.of("", "?user.name=eve", "?user.name=ada")
                            .map(query -> get(path + query).statusCode()))
                    .as(path)
                    .containsExactly(403, 403, 200);
        }
        for (String path : List.of(FIRST + "/ada", FIRST + "/ada/stdout")) {
            assertThat(page(path).statusCode()).isEqualTo(302);
            assertThat(page(path + "?user.name=ada").statusCode()).isEqualTo(200);
        }
        for (String path : List.of("/containers", CONTAINER)) {
            assertThat(get(path).body()).contains(FIRST.toString()).doesNotContain("stdout");
            assertThat(get(path + "?user.name=ada").body()).contains("stdout");
        }

        server.insiders = user -> 503;
        assertThat(get(CONTAINER + "/logs/stdout?user.name=ada").statusCode()).isEqualTo(503);
    }

    @Test
    void theNameThatHadoopsClientAnnouncesHoldsForItsNextRequestOnly() throws Exception {
        launch();
        server.insiders = user -> System.getProperty("user.name").equals(user) ? 200 : 403;
        URI log = URI.create("http://" + agent.id() + "/ws/v1/node" + CONTAINER + "/logs/stdout");

        HttpURLConnection connection = new AuthenticatedURL().openConnection(log.toURL(), new AuthenticatedURL.Token());

        assertThat(connection.getResponseCode()).isEqualTo(200);
        connection.disconnect();
        assertThat(get(CONTAINER + "/logs/stdout").statusCode()).isEqualTo(403);
    }

    private HttpResponse<String> page(String path) {
        URI uri = URI.create("http://" + agent.id() + "/node/containerlogs/" + path);
        return server.callAsync(HttpRequest.newBuilder(uri)).join();
    }

    private void launch() {
        server.launch(FIRST, shell("echo hello; " + gate("end")));
        server.awaitLine(FIRST);
    }

    private MapAssert<Object, Object> assertRoot(String path, String root) {
        Map<?, ?> body = Json.read(get(path).body().getBytes(UTF_8), Map.class);
        return assertThat(body.get(root)).asInstanceOf(InstanceOfAssertFactories.MAP);
    }

    private HttpResponse<String> get(String path) {
        return get(path, "*/*");
    }

    private HttpResponse<String> get(String path, String accept) {
        URI uri = URI.create("http://" + agent.id() + "/ws/v1/node" + path);
        return server.callAsync(HttpRequest.newBuilder(uri).header("Accept", accept))
                .join();
    }
}
