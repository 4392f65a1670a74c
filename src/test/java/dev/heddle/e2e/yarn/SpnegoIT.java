package dev.heddle.e2e.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.AuditEntry;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** Kerberos and proxy users on the web port of a secured site's server, which has no nodes. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class SpnegoIT {
    private static final String SERVER = "http://localhost:8088";
    private static final String REST = "/ws/v1/cluster";
    private static final String BROWSER = "User-Agent: Mozilla/5.0";
    private static final String NOBODY = "";

    private static Sandbox sandbox;
    private static YarnCluster cluster;

    private record Answer(int status, String text) {
        JsonNode json() {
            assertThat(status).as(text).isBetween(200, 202);
            return Json.mapper().readTree(text.substring(text.indexOf("\r\n\r\n{")));
        }

        void isRefused(int expected, String words) {
            assertThat(text).contains(words);
            assertThat(status).as(text).isEqualTo(expected);
        }
    }

    @BeforeAll
    static void startServer(Sandbox shared) {
        sandbox = shared;
        String http = "hadoop.http.authentication.";
        cluster = YarnCluster.secured(sandbox)
                .set("core-site.xml", http + "type", "kerberos")
                .withLogin("core-site.xml", http + "kerberos.principal", http + "kerberos.keytab", "HTTP")
                .set("core-site.xml", "hadoop.proxyuser.gateway.hosts", "127.0.0.1")
                .set("core-site.xml", "hadoop.proxyuser.gateway.groups", "analysts");
        cluster.startServer();
    }

    @Test
    void everyPartOfTheWebPortTakesATicketAndNoName() {
        for (String path : List.of(REST + "/apps?user.name=alice", "/api/v1/whoami", "/jmx", "/conf")) {
            curl(NOBODY, path).isRefused(401, "WWW-Authenticate: Negotiate\r\n");
            assertThat(curl("alice", path).status()).as(path).isEqualTo(200);
        }
        assertThat(curl("alice", "/api/v1/whoami").json())
                .hasToString("{\"user\":\"alice\",\"groups\":[\"analysts\"],\"role\":\"USER\"}");
        curl("rm/localhost", "/api/v1/whoami").isRefused(403, "is a server's principal");
        curl("nm/localhost", "/api/v1/apps").isRefused(403, "node:localhost");
        curl("gateway", "/api/v1/whoami?doAs=alice@ELSEWHERE.TEST").isRefused(403, "auth_to_local gives no user");
        for (String bad : List.of("AAAA", "!", "TlRMTVNTUAABAAAAB4IIogAAAAAAAAAAAAAAAAAAAAAGAbEdAAAADw==")) {
            curl(NOBODY, "/jmx", "-H", "Authorization: Negotiate " + bad).isRefused(401, "the Kerberos ticket is");
        }
    }

    @Test
    void aTicketCannotBeUsedTwiceAndOnlyProgramsGetASession() {
        Program.Result first =
                run("alice", List.of("curl", "-q", "-sv", "--negotiate", "-u:", SERVER + "/jmx?qry=a:b=c"));
        curl(NOBODY, "/jmx", "-H", header(first.stderr(), "> Authorization: Negotiate ", "Authorization: Negotiate "))
                .isRefused(401, "replay");

        String cookie = header(first.stderr(), "< Set-Cookie: ", "Cookie: ").split(";", -1)[0];
        assertThat(curl(NOBODY, "/api/v1/whoami", "-H", cookie).text()).contains("\"alice\"");
        curl(NOBODY, "/jmx", "-H", cookie.replace("alice", "bob")).isRefused(401, "kinit");
        curl(NOBODY, "/jmx", "-H", cookie, "-H", BROWSER).isRefused(401, "kinit");
        assertThat(curl("alice", "/api/v1/whoami", "-H", BROWSER).text())
                .contains("\"alice\"")
                .doesNotContain("Set-Cookie");
    }

    @Test
    void anotherSitesPageCannotUseABrowsersTicket() {
        String id = submit("alice", "");
        curl("alice", "/api/v1/apps/" + id + "/kill", "-d{}", "-H", "Origin: http://elsewhere.test")
                .isRefused(403, "only this server's own pages");
        curl("alice", "/jmx", "-H", "Sec-Fetch-Site: same-site", "-H", "Sec-Fetch-Dest: script")
                .isRefused(403, "only this server's own pages");
        assertThat(curl("alice", "/jmx", "-H", "Sec-Fetch-Site: cross-site", "-H", "Sec-Fetch-Dest: document")
                        .status())
                .isEqualTo(200);

        // A master's page can kill a job on a GET, so a browser's goes through the console.
        String page = "/proxy/" + id + "/jobs/job/kill/";
        curl("alice", page, "-H", BROWSER).isRefused(302, "/#/");
        curl("bob", page).isRefused(403, "is not its owner");
        assertThat(curl("alice", page).status()).isEqualTo(302);
        // With Kerberos a master's AmIpFilter accepts the challenge, which any other Java program needs.
        curl(NOBODY, "/proxy/" + id, "-H", "User-Agent: Java/17").isRefused(401, "kinit");
    }

    @Test
    void theConsoleSignsInByItself() {
        List<String> browser = List.of(
                "chromium",
                "--headless",
                "--no-sandbox",
                "--no-proxy-server",
                "--disable-background-networking",
                "--user-data-dir=" + sandbox.path("chromium"),
                "--auth-server-allowlist=localhost",
                "--virtual-time-budget=2000",
                "--dump-dom",
                SERVER + "/");

        assertThat(run("alice", browser).output()).contains("alice · user");
    }

    @Test
    void theCommandLineNeedsOnlyKinitAndItsUserIsTheTokensUser() throws IOException {
        String id = submit("alice", "");
        assertThat(heddle("bob", "kill", id).stderr()).contains("belongs to alice");
        assertThat(heddle(NOBODY, "whoami").stderr()).contains("run kinit");

        String token =
                cluster.heddle("token", "create", "--user=alice").output().strip();
        assertThat(post(NOBODY, "/api/v1/apps/" + id + "/kill", "{}", "-H", "Authorization: Bearer " + token)
                        .json()
                        .path("state")
                        .asString())
                .isEqualTo("KILLED");
        assertThat(Files.readString(sandbox.path("classes-bob")))
                .contains("org.ietf.jgss", "dev.heddle.client.KerberosLogin")
                .doesNotContain("org.apache.hadoop");
    }

    @Test
    void aGatewaysJobIsItsUsersAndTheAuditLogNamesBoth() {
        String id = submit("gateway", "?doAs=alice");
        assertThat(cluster.apps())
                .filteredOn(app -> app.id().toString().equals(id))
                .extracting(Application::user)
                .containsExactly("alice");
        post("gateway", REST + "/apps?doAs=bob", "{}").isRefused(403, "gateway is not allowed to impersonate bob");
        curl("bob", "/jmx?doas=alice").isRefused(403, "bob is not allowed to impersonate alice");
        curl("gateway", "/jmx?doAs=alice&doAs=bob").isRefused(400, "more than one user");
        curl("gateway", "/jmx?doAs=alice", "--interface", "127.0.0.2", "-4").isRefused(403, "from IP");

        JsonNode entries = Json.mapper().readTree(cluster.get("/audit")).path("items");
        assertThat(entries.valueStream().map(entry -> Json.mapper().treeToValue(entry, AuditEntry.class)))
                .anyMatch(entry -> id.equals(entry.target())
                        && entry.user().equals("alice")
                        && entry.detail().startsWith("via gateway"))
                .anyMatch(entry -> entry.refused() && entry.user().equals("gateway"));
    }

    @Test
    void hadoopsWebClientTheAdapterAndTheJavaClientActForUsers() {
        String classPath = cluster.conf() + ":" + Frameworks.adapter() + ":" + Frameworks.HADOOP.stockClassPath();
        assertThat(run("gateway", Project.java("-cp", classPath, StockGateway.class.getName(), SERVER))
                        .output())
                .contains("\"requestedUser\":\"alice\"} in a session: true", "for alice: owned by alice")
                .containsPattern("for bob: .*gateway is not allowed to impersonate bob");

        String own = System.getProperty("java.class.path");
        assertThat(run("gateway", Project.java("-cp", own, TicketUploader.class.getName(), SERVER))
                        .output())
                .contains("uploaded " + (32 << 20), "acting as alice");
    }

    @Test
    void aDelegationTokenIsGotRenewedUsedAndCancelledOverRest() {
        String route = REST + "/delegation-token";
        JsonNode issued = post("alice", route, "{\"renewer\":\"bob\"}").json();
        assertThat(issued.path("owner").asString()).isEqualTo("alice");
        String token = issued.path("token").asString();
        String named = "Hadoop-YARN-RM-Delegation-Token: " + token;
        String held = "X-Hadoop-Delegation-Token: " + token;

        assertThat(curl(NOBODY, REST + "/userinfo", "-H", held).text()).contains("\"requestedUser\":\"alice\"");
        curl(NOBODY, REST + "/userinfo?doAs=bob", "-H", held).isRefused(403, "cannot act for bob");
        post(NOBODY, route, "{}", "-H", held).isRefused(403, "only a caller with Kerberos");
        post(NOBODY, "/api/v1/tokens/hadoop", "{}", "-H", held).isRefused(401, "only for YARN's routes");
        curl(NOBODY, "/jmx", "-H", "X-Hadoop-Delegation-Token: jH____8").isRefused(401, "damaged");

        post("alice", route + "/expiration", "{}", "-H", named).isRefused(403, "only bob may renew");
        assertThat(post("bob", route + "/expiration", "{}", "-H", named)
                        .json()
                        .path("expiration-time")
                        .asLong())
                .isGreaterThan(issued.path("expiration-time").asLong());
        assertThat(curl("alice", route, "-XDELETE", "-H", named).status()).isEqualTo(200);
        curl(NOBODY, "/jmx", "-H", held).isRefused(401, "was cancelled");
        curl("alice", route, "-XDELETE", "-H", named).isRefused(400, "was cancelled");
    }

    private static String submit(String principal, String query) {
        String id = post(principal, REST + "/apps/new-application" + query, "{}")
                .json()
                .path("application-id")
                .asString();
        String body = "{\"application-id\":\"" + id + "\",\"unmanaged-AM\":true}";
        assertThat(post(principal, REST + "/apps" + query, body).status()).isEqualTo(202);
        return id;
    }

    private static Answer post(String principal, String path, String body, String... options) {
        List<String> all = new ArrayList<>(List.of("-H", "Content-Type: application/json", "-d", body));
        all.addAll(List.of(options));
        return curl(principal, path, all.toArray(String[]::new));
    }

    private static Answer curl(String principal, String path, String... options) {
        List<String> command = new ArrayList<>(List.of("curl", "-q", "-sSi", "-w%{stderr}%{http_code}", SERVER + path));
        command.addAll(principal.equals(NOBODY) ? List.of() : List.of("--negotiate", "-u:"));
        command.addAll(List.of(options));
        Program.Result result = run(principal, command);
        return new Answer(Integer.parseInt(result.stderr()), result.output());
    }

    /** With only the variables of MIT's tools. */
    private static Program.Result heddle(String principal, String... words) {
        Map<String, String> env = new HashMap<>(envOf(principal));
        env.put("JAVA_TOOL_OPTIONS", "");
        env.put("_JAVA_OPTIONS", "-Xlog:class+load:file=" + sandbox.path("classes-" + principal));
        env.put("HEDDLE_SERVER", SERVER);
        return cluster.start(Project.heddle(words), env).awaitExit();
    }

    private static Program.Result run(String principal, List<String> command) {
        return cluster.start(command, envOf(principal)).awaitExit();
    }

    private static Map<String, String> envOf(String principal) {
        return principal.equals(NOBODY) ? cluster.kdc().env() : cluster.as(principal);
    }

    private static String header(String trace, String prefix, String name) {
        return trace.lines()
                .filter(line -> line.startsWith(prefix))
                .map(line -> name + line.substring(prefix.length()).strip())
                .findFirst()
                .orElseThrow();
    }
}
