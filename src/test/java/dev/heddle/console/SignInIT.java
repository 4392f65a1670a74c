package dev.heddle.console;

import static dev.heddle.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import dev.heddle.e2e.yarn.Frameworks;
import dev.heddle.json.Json;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Signing in at NAV's mock-oauth2-server, which checks the verifier of PKCE. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class SignInIT {
    private static final String BUTTON = "Sign in at 127.0.0.1";

    private static String url;
    private static Browser browser;

    @BeforeAll
    static void start(Sandbox sandbox) throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        // The provider's own page would load fonts from the internet.
        String page = sandbox.write("login.html", "<form method=post><input name=username></form>")
                .toString();
        Program provider = sandbox.start(
                Project.java(
                        "-cp",
                        Frameworks.OIDC_PROVIDER.folder().resolve("*").toString(),
                        "no.nav.security.mock.oauth2.StandaloneMockOAuth2ServerKt"),
                Map.of(
                        "SERVER_HOSTNAME",
                        "127.0.0.1",
                        "SERVER_PORT",
                        "" + port,
                        "JSON_CONFIG",
                        Json.text(Map.of("interactiveLogin", true, "loginPagePath", page))));
        Program server = sandbox.start(
                Project.heddle(
                        "server",
                        "--port=0",
                        "--auth",
                        "--data-dir=server",
                        "--heddle.auth.oidc.issuer=http://127.0.0.1:" + port + "/default",
                        "--heddle.auth.oidc.audience=console",
                        "--heddle.auth.oidc.client-id=console"),
                Map.of("HEDDLE_AUTH_OIDC_CLIENTSECRET", "a secret: with & signs"));
        browser = new Browser(Files.createDirectory(sandbox.path("browser")));
        url = server.awaitOutput("serving at (http\\S+)\n").group(1);
        await("the provider")
                .failFast("it has exited", () -> !provider.isAlive())
                .ignoreException(ConnectException.class)
                .untilAsserted(() -> new Socket("127.0.0.1", port).close());
    }

    @AfterAll
    static void closeBrowser() {
        browser.close();
    }

    @BeforeEach
    void signOut() {
        browser.open(url + "/");
        browser.script("sessionStorage.clear()");
    }

    @Test
    void theProvidersPageLeadsBackToTheViewAndTheJwtIsRenewed() {
        browser.open(url + "/#/queues");
        browser.press(BUTTON);
        browser.type("input[name=username]", "ada" + Browser.ENTER);

        browser.awaitText("#session", "ada");
        browser.awaitText("h1", "Queues");
        assertThat(browser.url()).isEqualTo(url + "/#/queues");

        String first = token();
        browser.script(
                "const key = 'heddle.renewal';"
                        + " sessionStorage.setItem(key, JSON.stringify({...JSON.parse(sessionStorage.getItem(key)), atMs: 0}))");
        eventually(() -> assertThat(token()).isNotEqualTo(first).contains("."));
        browser.open(url + "/");
        browser.awaitText("#session", "ada");

        browser.press("Sign out");
        browser.awaitText("h1", "Sign in");
        assertThat(browser.script("return sessionStorage.length").asInt()).isZero();
    }

    @Test
    void aCodeThatThisTabDidNotAskForSignsNobodyIn() {
        browser.open(url + "/?code=planted&state=planted");

        browser.awaitText("[role=alert]", "was not begun in this tab");
        assertThat(browser.url()).doesNotContain("planted");
    }

    @Test
    void aWrongVerifierIsRefused() {
        browser.open(url + "/");
        // The page stores the verifier as it leaves.
        browser.script("addEventListener('pagehide', () => { const key = 'heddle.signIn'; sessionStorage.setItem(key,"
                + " JSON.stringify({...JSON.parse(sessionStorage.getItem(key)), verifier: 'x'.repeat(43)})) })");
        browser.press(BUTTON);
        browser.type("input[name=username]", "ada" + Browser.ENTER);

        browser.awaitText("[role=alert]", "refused the sign-in", "code_verifier");
    }

    private static String token() {
        return browser.script("return sessionStorage.getItem('heddle.token')").asString();
    }
}
