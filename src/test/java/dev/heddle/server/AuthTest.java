package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jwt.PlainJWT;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.Headers;
import dev.heddle.api.Identity;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.IssuedId;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.Token;
import dev.heddle.server.auth.AdminTokenFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(AuthServer.Shared.class)
class AuthTest {
    private final AuthServer server;

    AuthTest(AuthServer server) {
        this.server = server;
    }

    @Test
    void theTokenAloneSaysWhoCallsUntilItIsRevoked() {
        Token token = server.post(server.admin, "tokens", "{\"user\": \"bo\", \"groups\": [\"eng\"]}")
                .as(Token.class);
        String[] headers = {"Authorization", "Bearer " + token.secret(), Headers.USER, "root", Headers.GROUPS, "ops"};

        assertThat(server.api.get("whoami", headers).as(Identity.class))
                .isEqualTo(new Identity("bo", List.of("eng"), Role.USER));
        assertThat(server.get(server.admin, "tokens?limit=1000").body())
                .contains(token.id())
                .doesNotContain("hdl_");
        server.get(token.secret() + "0", "whoami").problem(401);

        server.post(server.admin, "tokens/" + token.id() + "/revoke", "").as(Token.class);
        assertThat(server.get(token.secret(), "whoami").problem(401)).contains("was revoked", "heddle token create");
    }

    @Test
    void theFirstAdminTokenIsForTheServersUserAlone() throws IOException {
        assertThat(Files.getPosixFilePermissions(server.dataDir.resolve(AdminTokenFile.NAME)))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aCallerCannotChooseItsAddress() {
        String token = "Bearer " + server.user("forwarder");
        server.api
                .post("keys/roll", "", "Authorization", token, "X-Forwarded-For", "192.0.2.1")
                .problem(403);

        assertThat(Awaitility.await()
                        .atMost(Duration.ofMinutes(1))
                        .until(
                                () -> server.get(server.admin, "audit?user=forwarder")
                                        .body(),
                                entries -> entries.contains("key.roll")))
                .contains("from 127.0.0.1");
    }

    @Test
    void whatIsNoTokenGetsA401() {
        assertThat(List.of("x", "hdl_", "a.b", "a.b.c", "..", ".", "a b", "é", "a.b.c.d.e", "e30.e30.e30"))
                .allSatisfy(text -> server.get(text, "whoami").problem(401));
    }

    @Test
    void specsAndSchedulesAreForTheirOwnersAndNeverShowASecret() {
        String owner = server.user("sue");
        String stranger = server.user("sam");
        String spec =
                "{\"tasks\": [{\"command\": \"private\", \"labels\": {\"no\": \"node\"}, \"secrets\": {\"KEY\": \"hunter2\"}}]}";
        String app =
                "apps/" + server.post(owner, "apps", spec).as(Application.class).id();
        String schedule = "{\"name\": \"mine\", \"cron\": \"0 0 29 2 *\", \"spec\": " + spec + "}";

        assertThat(server.post(owner, "schedules", schedule).body())
                .contains("nextAt")
                .doesNotContain("hunter2");
        assertThat(server.get(owner, app + "/spec").body())
                .contains("private", "KEY")
                .doesNotContain("hunter2");
        server.get(stranger, app + "/spec").problem(403);
        server.post(stranger, app + "/tasks/kill", "{\"indexes\": \"0\"}").problem(403);
        server.send(stranger, "PATCH", app, "{\"held\": true}").problem(403);
        assertThat(server.get(stranger, "schedules").body()).doesNotContain("mine");
        server.get(stranger, "schedules?user=sue").problem(403);
        server.post(stranger, "schedules/mine/pause", "").problem(404);
        server.post(stranger, "schedules/mine/pause?user=sue", "").problem(403);
        server.send(stranger, "DELETE", "schedules/mine?user=sue", "").problem(403);
        String foreign =
                "{\"name\": \"x\", \"cron\": \"@daily\", \"spec\": {\"tasks\": [{\"command\": \"x\", \"files\": [{\"name\": \"f\", \"source\": \"heddle:"
                        + server.upload(owner, "sue's own").replace("heddle:", "") + "\"}]}]}}";
        assertThat(server.post(stranger, "schedules", foreign).problem(400)).contains("no such upload");

        assertThat(server.send(server.admin, "DELETE", "schedules/mine?user=sue", "")
                        .http()
                        .statusCode())
                .isEqualTo(200);
        server.post(owner, app + "/kill", "").as(Application.class);
        assertThat(server.get(server.admin, "audit?target=mine").body()).contains("schedule.create", "schedule.delete");
    }

    @Test
    void diagnosticsAreForTheOwnerAndAdmins() {
        String owner = server.user("cy");
        Container container = server.runOn("private", owner);
        String app = "apps/" + container.id().app();
        server.post(owner, app + "/kill", "{\"reason\": \"the password is wrong\"}")
                .as(Application.class);
        String stranger = server.user("dee");

        assertThat(List.of(app, "apps?user=cy")).allSatisfy(path -> {
            assertThat(server.get(owner, path).body()).contains("password");
            assertThat(server.get(server.admin, path).body()).contains("password");
            assertThat(server.get(stranger, path).body()).contains("shown to the owner");
        });
        assertThat(List.of(app, "apps", app + "/attempts", app + "/containers", "containers/" + container.id()))
                .allSatisfy(path -> assertThat(server.get(stranger, path).body())
                        .contains("\"id\"")
                        .doesNotContain("password"));
        assertThat(server.post(stranger, app + "/kill", "{}").body()).doesNotContain("password");
        assertThat(server.get(owner, app + "/events").status()).isEqualTo(200);
    }

    @Test
    void aSpecCanNameNeitherAnothersUploadNorAnothersId() {
        String owner = server.user("eve");
        String stranger = server.user("fay");
        String withFile =
                "{\"tasks\": [{\"command\": \"true\", \"labels\": {\"is\": \"none\"}, \"files\": [{\"name\": \"f\", \"source\": \"heddle:"
                        + server.upload(owner, "eve's") + "\"}]}]}";
        String withId = "{\"unmanaged\": true, \"id\": \""
                + server.post(owner, "apps/ids", "").as(IssuedId.class).id() + "\"}";

        assertThat(server.post(stranger, "apps", withFile).problem(400)).contains("no such upload");
        assertThat(server.post(stranger, "apps", withId).problem(403)).contains("POST /apps/ids");
        server.post(owner, "apps", withFile).as(Application.class);
        server.post(owner, "apps", withId).as(Application.class);
        server.post(stranger, "apps", withId).problem(409);
    }

    @Test
    void aNodeGetsNoUploadThatNoneOfItsContainersNames() {
        String file = "files/" + server.upload(server.user("ida"), "ida's");

        assertThat(server.get(AuthServer.OPERATORS_NODE_TOKEN, file + "?user=ida")
                        .problem(403))
                .contains("no container of ida");
        server.get(AuthServer.OPERATORS_NODE_TOKEN, file + "?user=jon").problem(403);
        assertThat(server.get(AuthServer.OPERATORS_NODE_TOKEN, file).problem(400))
                .contains("?user=");
        server.get(server.user("jon"), file + "?user=ida").problem(404);
    }

    @Test
    void aMasterReadsItsOwnApplicationButCannotActAsItsUser() {
        Application app =
                server.post(server.user("gil"), "apps", "{\"unmanaged\": true}").as(Application.class);
        String master = app.attemptToken();

        server.post(master, "attempts/" + app.attemptId() + "/register", "{}").as(RegisterReply.class);
        assertThat(server.get(master, "apps/" + app.id() + "/why").status()).isEqualTo(200);
        server.post(master, "apps/" + app.id() + "/kill", "{}").problem(403);
        server.post(master, "apps/" + app.id() + "/rerun", "{}").problem(403);
    }

    @Test
    void aProvidersTokensCountOnceItIsUpAndThroughItsNextOutage() {
        MockProvider provider = server.provider;
        String jwt = provider.sign(provider.claims("hal").claim("realm", Map.of("roles", List.of("eng"))));
        assertThat(server.get(jwt, "whoami").problem(503)).contains(provider.issuer());
        assertThat(server.get(server.admin, "whoami").status()).isEqualTo(200);

        provider.setUp(true);
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> server.get(jwt, "whoami").status() == 200);
        provider.setUp(false);

        assertThat(server.get(jwt, "whoami").as(Identity.class))
                .isEqualTo(new Identity("hal", List.of("eng"), Role.USER));
        String operator = provider.sign(provider.claims("ida").claim("realm", Map.of("roles", "ops")));
        assertThat(server.get(operator, "whoami").as(Identity.class).role()).isEqualTo(Role.ADMIN);
        assertThat(server.post(operator, "nodes/n:1/heartbeat", "{}").problem(401))
                .contains("no JWT");
        assertThat(List.of(
                        provider.sign(provider.claims("hal").audience("another")),
                        provider.sign(provider.claims("hal").audience(List.of())),
                        provider.sign(provider.claims("hal").issuer(provider.issuer() + "/another")),
                        provider.sign(provider.claims("hal").claim("exp", 1_000)),
                        provider.sign(provider.claims("hal").claim("exp", null)),
                        provider.sign(provider.claims("two\nlines")),
                        MockProvider.sign(provider.claims("hal"), MockProvider.newKey()),
                        new PlainJWT(provider.claims("hal").build()).serialize()))
                .allSatisfy(bad -> server.get(bad, "whoami").problem(401));
    }
}
