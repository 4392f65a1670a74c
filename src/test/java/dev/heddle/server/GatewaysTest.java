package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.Headers;
import dev.heddle.api.Identity;
import dev.heddle.api.TokenRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** {@code doAs} on a server without a YARN site. */
@ExtendWith({SharedServer.class, AuthServer.Shared.class})
class GatewaysTest {
    private static final String SPEC = "{\"unmanaged\": true}";

    @Test
    void whereNamesAreBelievedTheJobIsTheUsersAndTheAuditLogNamesBoth(Api api) {
        Application app = api.post("apps", SPEC, Headers.USER, "livy", Headers.DO_AS, "dora")
                .as(Application.class);
        api.post("apps/" + app.id() + "/kill", "{}");

        assertThat(app.user()).isEqualTo("dora");
        assertThat(api.get("audit?user=dora").body()).contains(app.id().toString(), "via livy");
        assertThat(api.get("whoami?doAs=node:a").problem(400)).contains("doAs");
        assertThat(api.get("whoami?doAs=").problem(400)).contains("doAs");
    }

    @Test
    void withAuthenticationNoGatewayIsAllowedSoNoJobIsSilentlyItsOwn(AuthServer server) {
        String livy = server.user("livy");
        String viewer = server.token(TokenRequest.forUser(Identity.Role.VIEWER, "vic"));

        assertThat(server.post(livy, "apps?doAs=dora", SPEC).problem(403))
                .contains("livy cannot act for dora", "hadoop.proxyuser");
        assertThat(server.get(viewer, "whoami?doAs=dora").problem(403)).contains("has the role VIEWER");
        assertThat(server.get(livy, "whoami?doAs=livy").as(Identity.class).user())
                .isEqualTo("livy");
    }
}
