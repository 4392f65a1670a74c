package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Headers;
import dev.heddle.api.KillRequest;
import dev.heddle.api.Why;
import dev.heddle.store.StoreConfiguration;
import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeddleServerTest {
    private static final String SPEC = "{\"tasks\": [{\"command\": \"true\"}]}";

    @TempDir
    Path folder;

    @Test
    void aStopAnswersParkedCallsAndTheNextServerAnswersFromHistory() throws IOException {
        ServerOptions options = new ServerOptions(0, "127.0.0.1", folder.resolve("data"), false, List.of(), null);
        Application killed;
        CompletableFuture<Api.Answer> parked;
        try (HeddleServer server = HeddleServer.start(options)) {
            Api api = new Api(server.url());
            parked = api.begin(api.request("apps/" + api.submit(SPEC).id() + "?wait=5m"));
            AppId id = api.post("apps", SPEC, Headers.IDEMPOTENCY_KEY, "once")
                    .as(Application.class)
                    .id();
            killed = api.post("apps/" + id + "/kill", new KillRequest("enough")).as(Application.class);

            assertThat(refusal(options)).contains("in use by another server");
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(options.dataDir())))
                    .isEqualTo("rwx------");
            assertTomcatKeepsTo(options.dataDir(), server.context().getBean(ServletContext.class));
        }
        assertThat(parked).succeedsWithin(Duration.ofSeconds(20));
        assertThat(parked.join().problem(503)).contains("stopping");

        try (HeddleServer server = HeddleServer.start(options)) {
            Api api = new Api(server.url());
            String app = "apps/" + killed.id();

            assertThat(api.get(app + "?wait=5m").as(Application.class).state()).isEqualTo(Application.State.KILLED);
            assertThat(api.post(app + "/kill").as(Application.class).diagnostics())
                    .contains("enough");
            assertThat(api.get(app + "/why").as(Why.class).reasons())
                    .singleElement()
                    .asString()
                    .contains("enough");
            assertThat(api.send("PATCH", app, "{\"priority\": 1}").problem(409)).contains("ended");
            assertThat(api.post("apps", SPEC, Headers.IDEMPOTENCY_KEY, "once")
                            .as(Application.class)
                            .id())
                    .isEqualTo(killed.id());
            assertThat(api.get("apps?state=ACCEPTED").page(Application.class).items())
                    .hasSize(1);
        }
    }

    @Test
    void aBrokenStoreMeans503sAndUnreadinessUntilItIsMended() throws SQLException {
        try (HeddleServer server =
                        HeddleServer.start(new ServerOptions(0, "127.0.0.1", folder, false, List.of(), null));
                Connection database = DriverManager.getConnection(StoreConfiguration.h2Url(folder));
                Statement sql = database.createStatement()) {
            Api api = new Api(server.url());
            AppId acknowledged = api.submit(SPEC).id();
            sql.execute("alter table commit_log rename to mislaid");
            sql.execute("alter table app_listing rename to unlisted");

            Api.Answer refused = api.post("apps", SPEC);
            assertThat(refused.problem(503)).contains("recovering");
            assertThat(refused.header("Retry-After")).isEqualTo("1");
            assertThat(api.get("apps").problem(503)).contains("store");
            assertThat(api.get("/actuator/health/readiness").status()).isEqualTo(503);
            assertThat(api.get("/actuator/health/liveness").status()).isEqualTo(200);

            sql.execute("alter table unlisted rename to app_listing");
            sql.execute("alter table mislaid rename to commit_log");
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> api.get("/actuator/health/readiness").status() == 200);
            assertThat(api.get("apps").page(Application.class).items())
                    .extracting(Application::id)
                    .containsExactly(acknowledged);
        }
    }

    @Test
    void aPortInUseIsNamed() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            int port = taken.getLocalPort();

            assertThat(refusal(new ServerOptions(port, "127.0.0.1", folder, false, List.of(), null)))
                    .startsWith("port " + port + " is in use")
                    .endsWith("--port");
            assertThatThrownBy(() -> BindAddress.check("--bind", "127.0.0.1", "management.server.port", port, false))
                    .hasMessageEndingWith("choose another with management.server.port");
        }
    }

    @Test
    void anAddressBeyondLoopbackNeedsConsent() {
        assertThat(refusal(new ServerOptions(0, "0.0.0.0", folder, false, List.of(), null)))
                .contains("--insecure");
    }

    @Test
    void aDataDirectoryThatIsAFileIsRefused() throws IOException {
        Path file = Files.createFile(folder.resolve("file"));

        assertThat(refusal(new ServerOptions(0, "127.0.0.1", file, false, List.of(), null)))
                .contains(file + " cannot be written");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --heddle.node-expiry=soon   | bad setting heddle.node-expiry: "soon" is not a duration
            --heddle.node-expiry=500ms  | longer than heddle.heartbeat-interval
            --heddle.max-live-apps=0    | heddle.max-live-apps must be more than 0
            --heddle.node-expirey=5s    | no setting heddle.node-expirey
            --server.address=127.0.0.2  | use --port and --bind
            --prot=1                    | "--prot=1" is not an option
            """)
    void aBadSettingIsNamed(String setting, String message) {
        assertThat(refusal(new ServerOptions(0, "127.0.0.1", folder, false, List.of(setting), null)))
                .contains(message);
    }

    @Test
    void anUnusableQueueFileStopsAFirstStart() throws IOException {
        Path queues = Files.writeString(folder.resolve("queues.yaml"), "queus: [a]");

        assertThat(refusal(new ServerOptions(0, "127.0.0.1", folder.resolve("new"), false, List.of(), queues)))
                .isEqualTo("--queues " + queues + ": line 1: unknown field \"queus\"; did you mean \"queues\"?");
    }

    /** A kill then leaves nothing in the temporary folder, and no file of the working directory is served. */
    private static void assertTomcatKeepsTo(Path dataDir, ServletContext tomcat) {
        assertThat(Path.of(tomcat.getAttribute(ServletContext.TEMPDIR).toString()))
                .startsWith(dataDir);
        assertThat(Path.of(tomcat.getRealPath("/"))).startsWith(dataDir).isEmptyDirectory();
    }

    private static String refusal(ServerOptions options) {
        StartupException refusal = catchThrowableOfType(
                StartupException.class, () -> HeddleServer.start(options).close());
        assertThat(refusal).isNotNull();
        assertThat(refusal.getMessage()).hasLineCount(1);
        return refusal.getMessage();
    }
}
