package dev.heddle.console;

import static dev.heddle.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Node;
import dev.heddle.api.TokenRequest;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.e2e.Project;
import dev.heddle.json.Documents;
import dev.heddle.json.Json;
import dev.heddle.server.HeddleServer;
import dev.heddle.server.ServerOptions;
import dev.heddle.server.auth.AdminTokenFile;
import dev.heddle.server.auth.AuthSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Logs and outputs from a real agent. */
@Tag("full")
class LiveLogsIT {
    private static final String LOG = "const log = document.querySelector('.log'); ";
    private static final String SPEC = """
            name: talker
            timeout: 5m
            tasks:
              - outputs: [sum.txt]
                command: |
                  seq 1500; echo '<b>first</b>'; printf 'careful\\r\\n' >&2; printf '1 done\\r2 done'
                  for i in $(seq 1500); do [ -e '%s' ] && break; sleep 0.2; done
                  printf '\\r3 done\\n'; echo second; echo 42 > sum.txt
            """;

    @Test
    void aSubmittedJobsLogIsFollowedToItsEndAndItsOutputIsSaved(@TempDir Path folder) throws Exception {
        Path data = folder.resolve("server");
        ServerOptions options = new ServerOptions(0, "127.0.0.1", data, false, List.of(AuthSettings.ENABLE), null);
        try (HeddleServer server = HeddleServer.start(options);
                Browser browser = new Browser(folder)) {
            String url = server.url().toString();
            String token = Files.readString(data.resolve(AdminTokenFile.NAME)).strip();
            HeddleClient admin = new HeddleClient(Connection.to(url).withToken(token));
            Process agent = startAgent(url, admin, folder);
            try {
                browser.open(url + "/#/apps");
                browser.type("input[name=token]", token + Browser.ENTER);
                browser.awaitText("main", "No applications yet");
                eventually(() -> assertThat(admin.nodes().toList()).isNotEmpty());
                followLog(browser, folder.resolve("go"));
                saveOutput(browser);
                runTheExampleOfTheApi(browser, admin);
                assertThat(browser.errors()).isEmpty();
                drain(browser, admin);
            } finally {
                agent.descendants().forEach(ProcessHandle::destroyForcibly);
                agent.destroyForcibly().waitFor();
            }
        }
    }

    private static void followLog(Browser browser, Path go) throws IOException {
        browser.press("Submit a spec");
        browser.edit(SPEC.formatted(go));
        browser.press("Submit");
        browser.press("Logs");
        browser.awaitText(".log", "1500\n<b>first</b>\n2 done");
        browser.awaitText("main", "Following");
        assertThat(browser.text(".log")).doesNotContain("second");
        browser.screenshots("app-logs");

        browser.refresh();
        assertThat(browser.script(LOG
                                + "return log.scrollTop > 0 && log.scrollHeight - log.scrollTop - log.clientHeight < 2")
                        .asBoolean())
                .as("the end is in view")
                .isTrue();
        browser.script(LOG + "log.scrollTop = 500");
        browser.assertHoldsStill(".log", ".log");
        browser.script(LOG + "getSelection().setBaseAndExtent(log.firstChild, 0, log.firstChild, 3)");

        Files.createFile(go);
        browser.awaitText("main", "Complete");
        assertThat(browser.script(LOG + "return `${log.scrollTop} ${getSelection()}`")
                        .asString())
                .matches("500 \\d{3}");
        assertThat(browser.text(".log")).containsOnlyOnce("first").endsWith("</b>\n3 done\nsecond\n");
        browser.press("stderr");
        browser.awaitText(".log", "careful\n");
    }

    private static void saveOutput(Browser browser) {
        browser.press("Outputs");
        browser.awaitText("tbody", "sum.txt");
        browser.script("""
                URL.createObjectURL = (blob) => { blob.text().then((text) => { window.saved += text; }); return '#'; };
                HTMLAnchorElement.prototype.click = function () { window.saved = this.download + ': '; };""");
        browser.press("Download");
        eventually(
                () -> assertThat(browser.script("return String(window.saved)").asString())
                        .isEqualTo("sum.txt: 42\n"));
    }

    private static void runTheExampleOfTheApi(Browser browser, HeddleClient admin) {
        JsonNode example = browser.script("""
                return fetch('v3/api-docs').then((reply) => reply.json())
                  .then((api) => api.paths['/api/v1/apps'].post.requestBody.content['application/json'].example)""");
        AppId id =
                admin.submit(Documents.read(Json.write(example), AppSpec.class)).id();
        assertThat(admin.awaitEnd(id).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
    }

    private static void drain(Browser browser, HeddleClient admin) {
        Node node = admin.drain(admin.nodes().toList().get(0).id(), new DrainRequest(null, null));
        eventually(() -> {
            browser.open(node.url());
            assertThat(browser.text("body")).contains("Out of service: it is drained");
        });
    }

    private static Process startAgent(String url, HeddleClient admin, Path folder) throws IOException {
        String secret =
                admin.createToken(TokenRequest.forNode(TokenRequest.ANY_HOST)).secret();
        Path token = Files.writeString(folder.resolve("node.token"), String.valueOf(secret));
        return new ProcessBuilder(Project.heddle(
                        "agent",
                        "--server=" + url,
                        "--port=0",
                        "--data-dir=" + folder.resolve("agent"),
                        "--token-file=" + token,
                        "--trust-users",
                        "--memory=2Gi",
                        "--vcores=2"))
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("agent.log").toFile())
                .start();
    }
}
