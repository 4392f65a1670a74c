package dev.heddle.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.Application;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeReply;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Token;
import dev.heddle.server.auth.AdminTokenFile;
import dev.heddle.server.auth.AuthSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each flood is larger than the server's pool of threads, and stays open while the others are served. */
@Tag("full")
class FloodTest {
    private static final int THREADS = 32;
    private static final int FLOOD = 2 * THREADS;
    private static final String UNMANAGED = "{\"unmanaged\": true}";

    private static HeddleServer server;
    private static Api api;
    private static String admin;
    private static String node;
    private static long responseId;

    private final List<Socket> sockets = new ArrayList<>();

    @BeforeAll
    static void start(@TempDir Path dataDir) throws IOException {
        List<String> settings = List.of(
                AuthSettings.ENABLE,
                "--server.tomcat.threads.max=" + THREADS,
                "--server.tomcat.connection-timeout=10m",
                "--heddle.node-expiry=1h",
                "--heddle.limits.user-rate=5",
                "--heddle.limits.address-rate=2",
                "--heddle.limits.user-waits=8",
                "--heddle.limits.master-calls=4",
                "--heddle.limits.user-live-apps=3");
        server = HeddleServer.start(new ServerOptions(0, "127.0.0.1", dataDir, false, settings, null));
        api = new Api(server.url());
        admin = Files.readString(dataDir.resolve(AdminTokenFile.NAME)).strip();
        node = token("{\"host\": \"n1\"}").secret();
        String registration = "{\"nodeId\": \"n1:1\", \"resources\": {\"memoryMb\": 1024, \"vcores\": 1}}";
        responseId = api.post("nodes/register", registration, bearer(node))
                .as(NodeReply.class)
                .responseId();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @AfterEach
    void endFlood() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Test
    void bodiesThatNeverEndHoldUpNobodyElse() throws IOException {
        for (String token : List.of(user("slow"), "no-token-of-this-cluster")) {
            for (int i = 0; i < FLOOD; i++) {
                send("POST /api/v1/apps", token, "Content-Length: 1000\r\n\r\n{");
            }
        }
        String reader = user("reader");
        for (int i = 0; i < FLOOD; i++) {
            send("GET /api/v1/whoami", reader, "Content-Length: 1000\r\n\r\n{");
        }

        assertOthersAreServed();
    }

    @Test
    void repliesThatAreNeverReadHoldUpNobodyElse() throws IOException {
        String deaf = token("{\"user\": \"deaf\", \"role\": \"ADMIN\"}").secret();
        String queues = IntStream.range(0, 3000)
                .mapToObj(i -> "- name: q" + i + " # " + "x".repeat(2000) + "\n")
                .reduce(new StringBuilder("queues:\n- name: default\n"), StringBuilder::append, StringBuilder::append)
                .toString();
        assertThat(api.send("PUT", "queues/config", queues, bearer(admin)).status())
                .isEqualTo(200);
        for (int i = 0; i < FLOOD; i++) {
            send("GET /api/v1/queues/config", deaf, "Accept: text/plain\r\n\r\n");
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            for (Socket socket : sockets) {
                if (socket.getInputStream().available() == 0) {
                    return false;
                }
            }
            return true;
        });

        assertThat(api.get("whoami", bearer(deaf)).problem(429)).contains("threads");
        assertOthersAreServed();
    }

    @Test
    void aUserWhoCallsTooOftenIsToldToWait() {
        String[] eager = bearer(user("eager"));

        Api.Answer refused = firstRefusal(api.request("cluster", eager));

        assertThat(refused.problem(429)).contains("5 requests a second");
        assertThat(refused.header("Retry-After")).isEqualTo("1");
        assertOthersAreServed();
    }

    @Test
    void strangersAreSlowedByAddressWhichSparesTokensFromTheSameAddress() {
        HttpRequest.Builder kill =
                api.request("apps/1/kill", bearer("wrong")).POST(HttpRequest.BodyPublishers.noBody());

        assertThat(firstRefusal(kill).problem(429)).contains("without a valid token");

        assertOthersAreServed();
        assertThat(api.get("/actuator/health").status()).isEqualTo(200);
        assertThat(audit("user=" + AuditEntry.STRANGER)).isNotEmpty().allMatch(AuditEntry::refused);
    }

    @Test
    void aUsersWaitsAndLiveApplicationsAreBoundedAndComeBack() {
        String[] patient = bearer(user("patient"));
        List<Application> apps = IntStream.range(0, 3)
                .mapToObj(i -> api.post("apps", UNMANAGED, patient).as(Application.class))
                .toList();
        String app = "apps/" + apps.get(0).id();
        assertThat(api.post("apps", UNMANAGED, patient).problem(429)).contains("user-live-apps");

        List<CompletableFuture<Api.Answer>> waits = flood(api.request(app + "?wait=50s", patient), 8);
        assertOthersAreServed();
        api.post(app + "/kill", "{}", patient).as(Application.class);

        waits.forEach(wait -> wait.join());
        api.post("apps", UNMANAGED, patient).as(Application.class);
        api.get(app + "?wait=1s", patient).as(Application.class);
    }

    @Test
    void aMastersFloodOfAllocateCallsHoldsUpNobodyElse() {
        Application app = api.post("apps", UNMANAGED, bearer(user("leader"))).as(Application.class);
        String attempt = "attempts/" + app.attemptId();
        String[] master = bearer(app.attemptToken());
        long id = api.post(attempt + "/register", "{}", master)
                .as(RegisterReply.class)
                .responseId();

        flood(
                api.request(attempt + "/allocate", master)
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString("{\"responseId\": " + id + ", \"waitMs\": 30000}")),
                4);

        assertOthersAreServed();
    }

    @Test
    void aBodyThatIsTooLargeStillHearsWhy() {
        assertThat(api.post("apps", " ".repeat(20 << 20), bearer(user("bulky"))).problem(413))
                .contains("8 MiB");
    }

    @Test
    void tokensAreAuditedWithoutTheirSecretsAndOnlyAdminsReadTheLog() {
        Token token = token("{\"user\": \"brief\"}");
        api.get("audit", bearer(token.secret())).problem(403);
        api.post("tokens/" + token.id() + "/revoke", "", bearer(admin)).as(Token.class);

        assertThat(audit("target=" + token.id()))
                .extracting(AuditEntry::action)
                .containsExactly("token.revoke", "token.create");
        assertThat(audit("action=token").toString()).contains("brief").doesNotContain(token.secret());
    }

    private static void assertOthersAreServed() {
        for (int i = 0; i < 5; i++) {
            NodeReply reply = api.post("nodes/n1:1/heartbeat", Heartbeat.of(responseId, List.of()), bearer(node))
                    .as(NodeReply.class);
            assertThat(reply.action()).isEqualTo(NodeAction.NORMAL);
            responseId = reply.responseId();
        }
        String[] other = bearer(user("other" + responseId));
        Application app = api.post("apps", UNMANAGED, other).as(Application.class);
        api.post("apps/" + app.id() + "/kill", "{}", other).as(Application.class);
    }

    /** Returns once all but at most {@code open} have been refused. */
    private static List<CompletableFuture<Api.Answer>> flood(HttpRequest.Builder request, int open) {
        List<CompletableFuture<Api.Answer>> calls =
                IntStream.range(0, FLOOD).mapToObj(i -> api.begin(request)).toList();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> calls.stream()
                                .filter(call -> call.isDone()
                                        && (call.isCompletedExceptionally()
                                                || call.join().status() == 429))
                                .count()
                        >= FLOOD - open);
        return calls;
    }

    private static Api.Answer firstRefusal(HttpRequest.Builder request) {
        return IntStream.range(0, 2000)
                .mapToObj(i -> api.begin(request).join())
                .filter(answer -> answer.status() == 429)
                .findFirst()
                .orElseThrow();
    }

    private void send(String line, String token, String rest) throws IOException {
        Socket socket = new Socket();
        sockets.add(socket);
        socket.setReceiveBufferSize(1024);
        socket.connect(new InetSocketAddress(api.url().getHost(), api.url().getPort()));
        String head = line + " HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n";
        socket.getOutputStream().write((head + "Authorization: Bearer " + token + "\r\n" + rest).getBytes(UTF_8));
    }

    private static List<AuditEntry> audit(String query) {
        return api.get("audit?" + query, bearer(admin)).page(AuditEntry.class).items();
    }

    private static String user(String name) {
        return token("{\"user\": \"%s\"}".formatted(name)).secret();
    }

    private static Token token(String request) {
        return api.post("tokens", request, bearer(admin)).as(Token.class);
    }

    private static String[] bearer(String token) {
        return new String[] {"Authorization", "Bearer " + token};
    }
}
