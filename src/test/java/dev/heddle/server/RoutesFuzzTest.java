package dev.heddle.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.Headers;
import dev.heddle.api.NodeReply;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Token;
import dev.heddle.fuzz.Fuzz;
import dev.heddle.fuzz.Samples;
import dev.heddle.server.auth.AdminTokenFile;
import dev.heddle.server.auth.AuthSettings;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No input gets a 5xx, neither at once nor for the next caller, as it would if it had made the server drop its state. */
@Tag("full")
class RoutesFuzzTest {
    private static final int CASES = 60;
    private static final String NODE = "{\"nodeId\": \"n1:8042\", \"resources\": {\"memoryMb\": 8192, \"vcores\": 8}}";
    private static final String CONTAINER = "container_e01_1700000000000_0001_01_000001";

    private static HeddleServer server;
    private static Api api;
    private static String[] admin;
    private static String[] node;

    @BeforeAll
    static void start(@TempDir Path dataDir) throws IOException {
        List<String> settings = List.of(AuthSettings.ENABLE, "--heddle.limits.per-caller=false");
        server = HeddleServer.start(new ServerOptions(0, "127.0.0.1", dataDir, false, settings, null));
        api = new Api(server.url());
        admin = bearer(Files.readString(dataDir.resolve(AdminTokenFile.NAME)).strip());
        String anyHost =
                api.post("tokens", "{\"host\": \"*\"}", admin).as(Token.class).secret();
        node = new String[] {"Authorization", "Bearer " + anyHost, Headers.NODE_SECRET, "the same agent"};
        register();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void whatPeopleWrite() throws Exception {
        fuzz(Samples.SPECS, text -> {
            Api.Answer answer = yaml("POST", "apps", text);
            return answer.status() == 201 ? kill(answer.as(Application.class)) : answer;
        });
        fuzz(Samples.QUEUE_FILES, text -> yaml("PUT", "queues/config?dryRun=true", text));
        fuzz(List.of("{user: ada, groups: [eng], ttl: 30d, note: laptop}"), text -> yaml("POST", "tokens", text));
        fuzz(Samples.NODE_CHANGES, text -> yaml("PATCH", "nodes/n1:8042", text));
        fuzz(Samples.HOST_LISTS, text -> yaml("PUT", "hosts", text));
        yaml("PUT", "hosts", "{}");
    }

    @Test
    void whatNodesAndMastersSend() throws Exception {
        fuzz(Samples.REGISTRATIONS, text -> api.post("nodes/register", filled(text, 0), node));
        fuzz(Samples.HEARTBEATS, text -> api.post("nodes/n1:8042/heartbeat", filled(text, register()), node));
        fuzz(Samples.ALLOCATIONS, text -> {
            Application app = yaml("POST", "apps", "unmanaged: true").as(Application.class);
            String attempt = "attempts/" + app.attemptId();
            String[] master = bearer(app.attemptToken());
            long id = api.post(attempt + "/register", "{}", master)
                    .as(RegisterReply.class)
                    .responseId();
            Api.Answer answer = api.post(attempt + "/allocate", filled(text, id), master);
            kill(app);
            return answer;
        });
    }

    @Test
    void pathsQueriesAndTokens() throws Exception {
        Application app = yaml("POST", "apps", "unmanaged: true").as(Application.class);
        String id = app.id().toString();
        List<String> targets = List.of(
                "apps/" + id + "/tasks?limit=10&state=running",
                "apps/" + id + "/containers?task=a&index=3",
                "apps/" + id + "/events?after=1",
                "apps?from=2030-01-31T09:00:00Z&after=" + id,
                "audit?target=17&after=99&to=2030-01-31",
                "nodes/n1:8042");
        fuzz(targets, text -> api.get("/api/v1/" + escaped(text), admin));
        fuzz(
                List.of(admin[1], "Bearer " + app.attemptToken()),
                text -> api.get("whoami", "Authorization", text.replaceAll("[^ -~]", "?")));
    }

    private static void fuzz(List<String> samples, Function<String, Api.Answer> send) throws Exception {
        Fuzz.run(CASES, samples, text -> {
            Api.Answer answer = send.apply(text);
            assertThat(answer.status()).as(answer.body()).isLessThan(500);
            assertThat(api.get("cluster", admin).status()).isEqualTo(200);
            return answer.status() < 300;
        });
    }

    /** Short enough for the request line, beyond which Tomcat hangs up before any of our code has seen it. */
    private static String escaped(String target) {
        String shown = URLEncoder.encode(target.substring(0, Math.min(target.length(), 600)), UTF_8);
        return shown.replace("%2F", "/").replace("%3F", "?").replace("%3D", "=").replace("%26", "&");
    }

    private static String filled(String text, long responseId) {
        return text.replace("RESPONSE", Long.toString(responseId)).replace("CONTAINER", CONTAINER);
    }

    private static long register() {
        return api.post("nodes/register", NODE, node).as(NodeReply.class).responseId();
    }

    private static Api.Answer kill(Application app) {
        return api.post("apps/" + app.id() + "/kill", "{}", admin);
    }

    private static Api.Answer yaml(String method, String path, String text) {
        return api.send(method, path, text, admin[0], admin[1], "Content-Type", "application/yaml");
    }

    private static String[] bearer(String token) {
        return new String[] {"Authorization", "Bearer " + token};
    }
}
