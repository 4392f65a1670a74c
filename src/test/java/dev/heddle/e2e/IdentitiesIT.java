package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jwt.JWTClaimsSet;
import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Identity;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.client.Connection;
import dev.heddle.client.Content;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Json;
import dev.heddle.server.MockProvider;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.net.URLConnection;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The names, groups and tokens that real providers and operators bring, on a cluster with authentication. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class IdentitiesIT {
    static final List<String> SUBJECTS = List.of(
            "auth0|42",
            "auth0_42",
            "google-oauth2|1",
            "pat+x.o'neil@example.org",
            "CORP\\pat",
            "urn:example:user:7",
            "https://id.example.org/../u?a=1&b=%41#x",
            "-Zk9_aQ",
            "Jos\u00e9 \u5c71\u7530",
            "Jose\u0301 \u5c71\u7530",
            "=$(touch x); \"<b>",
            "x".repeat(255));

    private static final String GROUP = "/Data Science/EU";

    private static MockProvider provider;
    private static Sandbox sandbox;
    private static String url;
    private static String adminToken;
    private static HeddleClient admin;
    private static Token nodeToken;

    @BeforeAll
    static void start(Sandbox own) throws IOException {
        sandbox = own;
        provider = new MockProvider();
        provider.setUp(true);
        List<String> submit =
                Stream.concat(SUBJECTS.stream(), Stream.of("@" + GROUP)).toList();
        sandbox.write(
                "queues.json",
                Json.text(Map.of(
                        "queues", List.of(Map.of("name", "default"), Map.of("name", "listed", "submit", submit)))));
        Program server = sandbox.start(Project.heddle(
                "server",
                "--auth",
                "--port=0",
                "--data-dir=server",
                "--queues=queues.json",
                "--heddle.auth.oidc.issuer=" + provider.issuer(),
                "--heddle.auth.oidc.audience=heddle"));
        url = server.awaitOutput("serving at (http\\S+)\n").group(1);
        adminToken = Files.readString(sandbox.path("server/admin.token")).strip();
        admin = client(adminToken);
        nodeToken = admin.createToken(TokenRequest.forNode("127.0.0.1"));
        sandbox.write("node.token", nodeToken.secret());
        sandbox.start(Project.heddle(
                "agent",
                "--server=" + url,
                "--port=0",
                "--data-dir=agent",
                "--token-file=node.token",
                "--trust-users"));
    }

    @AfterAll
    static void stop() {
        provider.close();
    }

    @Test
    void aUserWhoseBodiesStallHoldsOnlyTheirShareOfTheThreads() throws IOException {
        String slow = provider.sign(provider.claims("slow"));
        URI server = URI.create(url);
        String head = "POST /api/v1/apps HTTP/1.1\r\nHost: " + server.getAuthority() + "\r\nAuthorization: Bearer "
                + slow + "\r\nContent-Type: application/json\r\nContent-Length: 100\r\n\r\n{";
        List<Socket> stalled = new ArrayList<>();
        try {
            await("the refusal").pollInterval(Duration.ofMillis(10)).until(() -> {
                for (int i = 0; i < 10 && stalled.size() < 200; i++) {
                    Socket socket = new Socket(server.getHost(), server.getPort());
                    stalled.add(socket);
                    socket.getOutputStream().write(head.getBytes(UTF_8));
                }
                Http.Answer answer = http(slow).get("/whoami");
                return answer.status() == 429 && answer.detail().contains("keeps 100 of the server's threads busy");
            });

            String other = provider.sign(provider.claims("other"));
            AppId id = submit(other, "tasks: [{command: 'true'}]");
            assertThat(client(other).awaitEnd(id, Patience.LIMIT).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
        await("the threads' return").until(() -> http(slow).get("/whoami").status() == 200);
    }

    @ParameterizedTest
    @FieldSource("SUBJECTS")
    void aSubjectIsOneUserFromSubmissionToAudit(String subject) throws IOException {
        String jwt = provider.sign(provider.claims(subject));
        HeddleClient user = client(jwt);
        String sha256 = user.upload(Content.of(subject.getBytes(UTF_8))).sha256();
        AppId id = submit(jwt, """
                {queue: listed, tasks: [{command: cat in | tee out, outputs: [out],
                                         files: [{source: "heddle:%s", name: in}]}]}""".formatted(sha256));

        Application app = user.awaitEnd(id, Patience.LIMIT);
        assertThat(app.finalStatus()).as("%s", app).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(app.user()).isEqualTo(subject);
        String log = "/containers/" + user.containers(id).toList().get(0).id() + "/logs/stdout";
        assertThat(http(jwt).get(log).body()).isEqualTo(subject);
        try (InputStream output =
                user.openOutput(user.outputs(id, null, null).toList().get(0))) {
            assertThat(new String(output.readAllBytes(), UTF_8)).isEqualTo(subject);
        }
        assertThat(admin.apps(AppFilter.ALL.ofUser(subject)).toList())
                .extracting(Application::id)
                .containsExactly(id);
        String filter = "user=" + URLEncoder.encode(subject, UTF_8);
        assertThat(http(adminToken).get("/audit?" + filter).json().findValuesAsString("user"))
                .containsExactly(subject);
        await("the charge")
                .untilAsserted(() -> assertThat(http(jwt)
                                .get("/usage?groupBy=user&" + filter)
                                .json()
                                .findValuesAsString("user"))
                        .contains(subject));

        String issued = admin.createToken(TokenRequest.forUser(Role.USER, subject, GROUP))
                .secret();
        assertThat(http(issued).get(log).body()).isEqualTo(subject);
        for (String other :
                SUBJECTS.stream().filter(each -> !each.equals(subject)).toList()) {
            String token = provider.sign(provider.claims(other));
            assertThat(http(token).get(log).status()).isEqualTo(403);
            assertThat(client(token).findUpload(sha256)).isEmpty();
        }
    }

    @Test
    void theCommandLineTakesSuchNamesAndAJwtWithTwiceEntrasGroups() {
        String token = heddle(adminToken, "token", "create", "--user", "-Zk9|a", "--groups", GROUP);
        assertThat(heddle(token, "whoami")).contains("-Zk9|a (role USER, groups " + GROUP + ")");

        List<String> groups = new ArrayList<>(groupIds(400));
        groups.add(GROUP);
        String jwt = provider.sign(provider.claims("=entra").claim("groups", groups));
        assertThat(client(jwt).whoami().groups()).isEqualTo(groups);
        assertThat(heddle(jwt, "run", "--queue=listed", "--", "echo admitted")).contains("admitted");
        assertThat(heddle(jwt, "usage", "--group-by=user", "--user", "=entra", "--csv"))
                .contains("\"'=entra\"");
        assertThat(http(provider.sign(provider.claims("=entra")))
                        .yaml()
                        .post("/apps", "{queue: listed, tasks: [{command: x}]}")
                        .status())
                .isEqualTo(403);
    }

    @Test
    void aJwtWithTooManyGroupsOrNoneInTheirPlaceIsToldWhatToDo() {
        assertThat(whoami(provider.claims("pat").claim("groups", groupIds(600))).detail())
                .contains("server.max-http-request-header-size");
        for (JWTClaimsSet.Builder overage : List.of(
                provider.claims("pat").claim("_claim_names", Map.of("groups", "src1")),
                provider.claims("pat").claim("hasgroups", true))) {
            Http.Answer answer = whoami(overage);
            assertThat(answer.status()).isEqualTo(401);
            assertThat(answer.detail()).contains("leaves out its user's groups", "groups-claim=roles");
        }
    }

    @Test
    void aProvidersUserIsNoBuiltInIdentity() {
        AppId admins = submit(adminToken, "{unmanaged: true}");

        for (String subject : List.of("admin", "viewer", "node:127.0.0.1", "(server)", "@ops", "*", "oidc:admin")) {
            assertThat(whoami(provider.claims(subject)).as(Identity.class))
                    .isEqualTo(new Identity("oidc:" + subject, List.of(), Role.USER));
        }
        assertThat(http(provider.sign(provider.claims("admin")))
                        .post("/apps/" + admins + "/kill", "{}")
                        .status())
                .isEqualTo(403);
        admin.kill(admins, null);
    }

    @Test
    void aFollowedLogBreaksOffOnceItsTokenIsRevoked() throws IOException {
        Token token = admin.createToken(TokenRequest.forUser(Role.USER, "leaver"));
        String script = "echo before; until [ -e " + sandbox.path("go") + " ]; do sleep 0.1; done; echo after";
        AppId id = submit(token.secret(), Json.text(Map.of("tasks", List.of(Map.of("command", script)))));
        Container container = await("a container")
                .until(() -> admin.containers(id).toList(), all -> !all.isEmpty())
                .get(0);
        URLConnection follow = URI.create(url + "/api/v1/containers/" + container.id() + "/logs/stdout?follow=true")
                .toURL()
                .openConnection();
        follow.setRequestProperty("Authorization", "Bearer " + token.secret());
        follow.setReadTimeout((int) Patience.LIMIT.toMillis());

        try (BufferedReader lines = new BufferedReader(new InputStreamReader(follow.getInputStream(), UTF_8))) {
            assertThat(lines.readLine()).isEqualTo("before");
            admin.revokeToken(token.id());
            sandbox.write("go", "");

            assertThatThrownBy(lines::readLine).isInstanceOf(IOException.class);
        }
    }

    @Test
    void anAgentTakesANewTokenFromItsFile() {
        await("the node").until(() -> !admin.nodes().toList().isEmpty());
        sandbox.write(
                "node.token",
                admin.createToken(TokenRequest.forNode("127.0.0.1")).secret());
        admin.revokeToken(nodeToken.id());

        AppId id = submit(adminToken, "{tasks: [{command: 'true'}]}");
        assertThat(admin.awaitEnd(id, Patience.LIMIT).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
    }

    private static List<String> groupIds(int count) {
        return Stream.generate(() -> UUID.randomUUID().toString()).limit(count).toList();
    }

    private static Http.Answer whoami(JWTClaimsSet.Builder claims) {
        return http(provider.sign(claims)).get("/whoami");
    }

    private static AppId submit(String token, String yaml) {
        return http(token).yaml().post("/apps", yaml).as(Application.class).id();
    }

    private static String heddle(String token, String... words) {
        return sandbox.start(Project.heddle(words), Map.of("HEDDLE_SERVER", url, "HEDDLE_TOKEN", token))
                .awaitExit()
                .output();
    }

    private static Http http(String token) {
        return new Http(url).bearing(token);
    }

    private static HeddleClient client(String token) {
        return new HeddleClient(Connection.to(url).withToken(token));
    }
}
