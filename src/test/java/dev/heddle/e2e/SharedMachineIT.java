package dev.heddle.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.TokenRequest;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Json;
import dev.heddle.peer.Peer;
import dev.heddle.peer.TrustedAccounts;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** One machine with a server that a person runs under their login account, and agents that are root. */
@Tag("full")
@ExtendWith(RealProcesses.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SharedMachineIT {
    private static final String DEFAULT = "auto";
    private static final String BY_NAME = "submitter";

    private Sandbox sandbox;
    private String url;
    private HeddleClient admin;

    @BeforeAll
    void start(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        PrivateMachine machine = new PrivateMachine(sandbox, sandbox.path("machine"));
        machine.shell("""
                useradd -u 42001 -M -s /bin/sh olga
                useradd -u 42002 -M -s /bin/sh carol
                install -d -o olga -m 700 server
                """);
        // The capability lets it read the build, wherever that lies.
        List<String> server = new ArrayList<>(List.of(
                "setpriv",
                "--reuid=olga",
                "--regid=olga",
                "--clear-groups",
                "--inh-caps=+dac_read_search",
                "--ambient-caps=+dac_read_search"));
        server.addAll(Project.heddle("server", "--auth", "--port=0", "--data-dir=server"));
        url = sandbox.start(machine.inside(server))
                .awaitOutput("serving at (http\\S+)\n")
                .group(1);
        admin = new HeddleClient(Connection.to(url).withToken(Files.readString(sandbox.path("server/admin.token"))));
        sandbox.write(
                "node.token",
                admin.createToken(TokenRequest.forNode("127.0.0.1")).secret());
        for (String runAs : List.of(DEFAULT, BY_NAME)) {
            sandbox.start(machine.inside(Project.heddle(
                    "agent",
                    "--server=" + url,
                    "--port=0",
                    "--token-file=node.token",
                    "--data-dir=" + runAs,
                    "--run-as=" + runAs,
                    "--label=mode=" + runAs,
                    "--env=SITE=north")));
        }
        Patience.await("both nodes").until(() -> admin.nodes().toList().size() == 2);
    }

    @Test
    void aSubmitterNamedLikeTheServersAccountDoesNotGetIt() {
        String script = "id -un | grep ^heddle-olga- && ! cat " + sandbox.path("server/admin.token");

        assertSucceeds(task("olga", DEFAULT, script));
        Application refused = task("olga", BY_NAME, "true");
        assertThat(refused.finalStatus()).isEqualTo(FinalStatus.FAILED);
        assertThat(refused.diagnostics()).contains("it runs the server");
    }

    @Test
    void anotherPersonGetsTheirOwnAccount() {
        assertSucceeds(task("carol", DEFAULT, "test $(id -u) = 42002"));
        assertSucceeds(task("carol", BY_NAME, "test $(id -u) = 42002"));
    }

    @Test
    void aProvidersSubjectGetsAnAccountWithAHome() {
        assertSucceeds(task("auth0|42", DEFAULT, "id -un | grep ^heddle-auth0_42- && touch $HOME/mine"));
    }

    @Test
    void aMasterGetsTheOperatorsVariables() {
        String script = """
                call() {
                  curl -fsS -H "Authorization: Bearer $HEDDLE_ATTEMPT_TOKEN" -H 'Content-Type: application/json' \\
                    -d "$2" "$HEDDLE_SERVER/api/v1/attempts/$HEDDLE_ATTEMPT_ID/$1"
                }
                test "$SITE" = north && call register '{}' && call finish '{"finalStatus": "SUCCEEDED"}'
                """;

        assertSucceeds(run("carol", Map.of("master", Map.of("command", script))));
    }

    @Test
    void aDownloadReachesWhatItsUserCanReachAndNoMore() throws IOException {
        TrustedAccounts rootAndCarol = TrustedAccounts.with(List.of("42002"));
        HttpServer web = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        web.createContext("/", exchange -> {
            try (exchange) {
                Peer caller = rootAndCarol.caller(exchange.getLocalAddress(), exchange.getRemoteAddress());
                exchange.sendResponseHeaders(caller.admitted() ? 200 : 403, 0);
                exchange.getResponseBody().write(("uid " + caller.uid().orElseThrow()).getBytes(UTF_8));
            }
        });
        web.start();
        try {
            String source = "http://127.0.0.1:" + web.getAddress().getPort() + "/f";
            // With a version, a cached copy would be used without asking the web server.
            Map<String, ?> file = Map.of("source", source, "visibility", "public", "version", "1");
            Map<String, ?> spec = Map.of(
                    "tasks",
                    List.of(Map.of(
                            "command",
                            "grep 'uid 42002' f",
                            "files",
                            List.of(file),
                            "labels",
                            Map.of("mode", DEFAULT))));

            assertSucceeds(run("carol", spec));
            assertThat(run("olga", spec).diagnostics()).contains("answered HTTP 403");
        } finally {
            web.stop(0);
        }
    }

    /** The server stays up for the other tests, so the records are changed to name an account that had its port. */
    @Test
    void aTokenGoesOnlyToTheAccountThatFirstHadThePort() throws IOException {
        String port = String.valueOf(URI.create(url).getPort());
        String[] whoami = {"whoami", "--server=" + url, "--token-file=server/admin.token"};
        Path record = sandbox.path(".state/heddle/known-servers/" + port);
        assertThat(sandbox.heddle(whoami).output()).contains("admin");
        assertThat(record).hasContent("42001");
        assertThat(sandbox.path(DEFAULT + "/state/known-servers/" + port)).hasContent("42001");

        Files.writeString(record, "42002\n");
        Program.Result refused = sandbox.heddle(whoami);
        assertThat(refused.exitCode()).isNotZero();
        assertThat(refused.stderr()).contains("no token was sent", "uid 42002", "add the line 42001 to " + record);

        Path agentsRecord = sandbox.write("wary/state/known-servers/" + port, "42002\n");
        Program wary = sandbox.start(Project.heddle(
                "agent",
                "--server=" + url,
                "--port=0",
                "--token-file=node.token",
                "--data-dir=wary",
                "--trust-users",
                "--memory=1Mi"));
        Patience.await("the agent's refusal")
                .until(() -> (wary.stdout() + wary.stderr()).contains("add the line 42001 to " + agentsRecord));
        assertThat(admin.nodes().toList()).hasSize(2);

        Files.writeString(agentsRecord, "42001\n", StandardOpenOption.APPEND);
        Patience.await("its node").until(() -> admin.nodes().toList().size() == 3);
        wary.kill();
    }

    private Application task(String user, String mode, String script) {
        return run(user, Map.of("tasks", List.of(Map.of("command", script, "labels", Map.of("mode", mode)))));
    }

    private Application run(String user, Map<String, ?> spec) {
        String token = admin.createToken(TokenRequest.forUser(Role.USER, user)).secret();
        AppId id = new Http(url)
                .bearing(token)
                .post("/apps", Json.text(spec))
                .as(Application.class)
                .id();
        return admin.awaitEnd(id, Patience.LIMIT);
    }

    private static void assertSucceeds(Application app) {
        assertThat(app.finalStatus()).as("%s", app).isEqualTo(FinalStatus.SUCCEEDED);
    }
}
