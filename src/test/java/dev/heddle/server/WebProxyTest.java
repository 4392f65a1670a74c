package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Identity.Role;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.api.UiLink;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith({AuthServer.Shared.class, SharedServer.class})
class WebProxyTest {
    private AuthServer server;
    private String alice;
    private MasterWithPages master;

    @BeforeEach
    void startAlicesMaster(AuthServer shared) throws IOException {
        server = shared;
        alice = server.user("alice");
        master = new MasterWithPages(server.api.url(), alice, AuthServer.OPERATORS_NODE_TOKEN);
        master.serve("/", "text/html", "front page");
    }

    @AfterEach
    void stopIt() {
        master.close();
    }

    @Test
    void onlyTheOwnerAndAdminsGetThePagesThatReportsLinkTo() {
        assertThat(server.get(alice, "/ws/v1/cluster/apps/" + master.app).body())
                .contains("\"trackingUrl\":\"" + server.api.url() + master.folder() + "\"");
        Api.Answer page = server.get(alice, master.folder());
        assertThat(page.body()).isEqualTo("front page");
        assertThat(page.header("Content-Security-Policy")).isEqualTo("sandbox; default-src 'none'");
        assertThat(server.get(server.admin, "/proxy/" + master.app).body()).isEqualTo("front page");

        server.api.get(master.folder()).problem(401);
        server.get(server.user("mallory"), master.folder()).problem(403);
        server.get(server.token(TokenRequest.forUser(Role.VIEWER, "alice")), master.folder())
                .problem(403);
        server.post(alice, master.folder(), "{}").problem(403);
        server.get(alice, "/proxy/application_1_999999/").problem(404);
        server.get(alice, master.folder() + "%2e%2e/x").problem(400);
    }

    @Test
    void theFilterOfAMasterFindsTheServerAliveAndSeesOnlyWhatAnyoneMay(Api withoutAuthentication) throws IOException {
        URI bare = server.api.url().resolve("/proxy/" + master.app);
        try (InputStream page = asTheFilter(bare).getInputStream()) {
            assertThat(page).hasContent(server.api.get("/").body());
        }
        assertThat(asTheFilter(bare.resolve(master.folder())).getResponseCode()).isEqualTo(401);
        server.api.get(bare.getPath()).problem(401);

        try (MasterWithPages open = new MasterWithPages(withoutAuthentication.url(), null, null)) {
            open.serve("/", "text/html", "front page");
            URI proxy = withoutAuthentication.url().resolve("/proxy/");
            try (InputStream page =
                    asTheFilter(proxy.resolve(open.app.toString())).getInputStream()) {
                assertThat(page).hasContent("front page");
            }
            assertThat(asTheFilter(proxy.resolve("application_1_999999")).getResponseCode())
                    .isEqualTo(404);
        }
    }

    @Test
    void noCredentialReachesTheMasterAndNoCookieComesBack() {
        master.serve("/echo", exchange -> {
            byte[] seen = (exchange.getRequestURI() + " " + new TreeMap<>(exchange.getRequestHeaders()))
                    .getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set("Set-Cookie", "hadoop.auth=mine; Path=/");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(seen);
        });

        Api.Answer echo = server.api.get(
                master.folder() + "echo/a%20b?x=1%262", "Authorization", "Bearer " + alice, "Cookie", "c=private");

        assertThat(echo.body())
                .startsWith("/echo/a%20b?x=1%262 ")
                .contains("Cookie=[proxy-user=alice]")
                .doesNotContain(alice, "private");
        assertThat(echo.header("Set-Cookie")).isNull();
    }

    @Test
    void redirectsStayAmongTheApplicationsPages() {
        master.redirect("/absolute", master.origin + "/jobs/?id=1");
        master.redirect("/a/relative", "../jobs/");
        master.redirect("/prefixed", "http://127.0.0.1:1" + master.folder() + "jobs/");
        master.redirect("/away", server.api.url() + "/api/v1/tokens");
        master.redirect("/up", master.folder() + "%2e%2e/application_1_0001/");
        master.redirect("/filtered", server.api.url() + "/proxy/redirect/" + master.app + "/");

        assertThat(location("absolute")).isEqualTo(master.folder() + "jobs/?id=1");
        assertThat(location("a/relative")).isEqualTo(master.folder() + "jobs/");
        assertThat(location("prefixed")).isEqualTo(master.folder() + "jobs/");
        assertThat(server.get(alice, master.folder() + "away").problem(502)).contains("not among its own pages");
        assertThat(server.get(alice, master.folder() + "up").problem(502)).contains("ambiguous");
        assertThat(server.get(alice, master.folder() + "filtered").problem(502)).contains("webapp.address");
        assertThat(server.api
                        .get("/proxy/redirect/" + master.app + "/jobs/?id=1")
                        .header("Location"))
                .endsWith(master.folder() + "jobs/?id=1");
    }

    @Test
    void aMasterCannotMakeTheServerCallItself(Api withoutAuthentication) throws IOException {
        try (MasterWithPages other = new MasterWithPages(withoutAuthentication.url(), null, null)) {
            other.track(withoutAuthentication.url() + "/api/v1");

            assertThat(withoutAuthentication.get(other.folder() + "whoami").problem(403))
                    .contains("Origin");
        }
    }

    @Test
    void anEndedApplicationLeadsToItsHistoryOrElseToItsPage() throws IOException {
        master.track("history.invalid:18080/history/7");
        master.finish();
        assertThat(location("")).isEqualTo("http://history.invalid:18080/history/7");
        assertThat(location("jobs/?id=1")).isEqualTo("http://history.invalid:18080/history/7/jobs/?id=1");

        try (MasterWithPages other = new MasterWithPages(server.api.url(), alice, AuthServer.OPERATORS_NODE_TOKEN)) {
            other.kill();
            assertThat(server.get(alice, other.folder()).header("Location")).endsWith("/#/apps/" + other.app);
        }
    }

    @Test
    void aPageThatBreaksOffIsNotPassedOnAsWhole() {
        master.serve("/cut", exchange -> {
            exchange.sendResponseHeaders(200, 1000);
            exchange.getResponseBody().write(new byte[10]);
            exchange.getResponseBody().flush();
        });

        assertThatThrownBy(() -> server.get(alice, master.folder() + "cut")).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void aUrlThatIsNotOfTheWebIsNoLink() {
        master.track("javascript://%0Aalert(1)");

        assertThat(link(alice).toString()).isEqualTo("/#/apps/" + master.app);
    }

    @Test
    void aBrowsersSessionIsForOneApplicationAndEndsWithItsToken() {
        assertThat(server.api
                        .get(master.folder() + "jobs/?id=1", "Upgrade-Insecure-Requests", "1")
                        .header("Location"))
                .endsWith("/#/apps/" + master.app + "/ui?page=jobs%2F%3Fid%3D1");
        Token token = server.post(server.admin, "tokens", TokenRequest.forUser(Role.USER, "alice"))
                .as(Token.class);
        URI link = link(token.secret());
        Api pages = new Api(link);
        assertThat(link.getPort()).isNotEqualTo(server.api.url().getPort());

        String given = pages.get(link.getPath()).header("Set-Cookie");
        assertThat(given).contains("Path=" + master.folder(), "HttpOnly", "SameSite=Strict");
        String cookie = given.split(";")[0];
        pages.get(link.getPath()).problem(403);
        assertThat(pages.get(master.folder(), "Cookie", cookie, "Referer", link.toString())
                        .body())
                .isEqualTo("front page");
        assertThat(pages.get(master.folder(), "Cookie", cookie, "Sec-Fetch-Site", "same-site")
                        .status())
                .isEqualTo(403);
        assertThat(pages.get(master.folder(), "Authorization", "Bearer " + alice)
                        .status())
                .isEqualTo(403);
        assertThat(pages.get("/proxy/application_1_0001/", "Cookie", cookie, "Sec-Fetch-Site", "none")
                        .status())
                .isEqualTo(403);
        pages.get("/api/v1/whoami", "Authorization", "Bearer " + alice).problem(404);
        server.api.get(master.folder(), "Cookie", cookie).problem(401);

        server.post(server.admin, "tokens/" + token.id() + "/revoke", "{}");
        pages.get(master.folder(), "Cookie", cookie, "Sec-Fetch-Site", "none").problem(401);
    }

    @Test
    void anotherOwnersPageCannotUseAViewersSession() throws IOException {
        try (MasterWithPages other =
                new MasterWithPages(server.api.url(), server.user("bob"), AuthServer.OPERATORS_NODE_TOKEN)) {
            URI alices = link(server.admin);
            URI bobs = link(server.admin, other);
            Api pages = new Api(alices);
            String cookie = pages.get(alices.getPath()).header("Set-Cookie").split(";")[0];
            String page = master.folder();

            assertThat(bobs.getPort()).isNotEqualTo(alices.getPort());
            assertThat(link(alice).getPort()).isEqualTo(alices.getPort());
            assertThat(pages.get(page, "Cookie", cookie, "Referer", alices.toString())
                            .status())
                    .isEqualTo(200);
            assertThat(List.of(
                            new Api(bobs).get(page, "Cookie", cookie, "Sec-Fetch-Site", "same-origin"),
                            pages.get(
                                    page,
                                    "Cookie",
                                    cookie,
                                    "Referer",
                                    bobs.resolve(page).toString()),
                            pages.get(page, "Cookie", cookie)))
                    .extracting(Api.Answer::status)
                    .containsOnly(403);
        }
    }

    private static HttpURLConnection asTheFilter(URI url) throws IOException {
        return (HttpURLConnection) url.toURL().openConnection();
    }

    private URI link(String token) {
        return link(token, master);
    }

    private URI link(String token, MasterWithPages to) {
        return URI.create(server.post(token, "apps/" + to.app + "/ui-link", "{}")
                .as(UiLink.class)
                .url());
    }

    private String location(String page) {
        return server.get(alice, master.folder() + page).header("Location");
    }
}
