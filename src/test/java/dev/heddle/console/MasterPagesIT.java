package dev.heddle.console;

import static dev.heddle.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.server.HeddleServer;
import dev.heddle.server.MasterWithPages;
import dev.heddle.server.ServerOptions;
import dev.heddle.server.auth.AdminTokenFile;
import dev.heddle.server.auth.AuthSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a master's page can and cannot do in the browser of an admin, who has also opened another application's. */
@Tag("full")
class MasterPagesIT {
    private static final String PAGE = """
            <!doctype html><link rel="stylesheet" href="%1$sstyle.css"><pre></pre>
            <script type="module">
            const read = (url, options) => fetch(url, options).then((reply) => reply.text());
            const framed = (url) => new Promise((resolve) => {
              const frame = Object.assign(document.createElement('iframe'), { src: url, onload: () => resolve(frame) });
              document.body.append(frame);
            }).then((frame) => frame.contentDocument.body.innerText);
            const tries = {
              json: () => read('%1$sdata.json'),
              style: () => getComputedStyle(document.body).color,
              storage: () => { localStorage.setItem('sort', 'up'); return localStorage.getItem('sort'); },
              secrets: () => `[${sessionStorage.getItem('heddle.token') ?? ''}${document.cookie}${document.referrer.replace(location.origin + '/', '')}]`,
              api: () => read('%2$s/api/v1/whoami'),
              kill: () => read('%2$s/api/v1/apps/%4$s/kill', { method: 'POST', mode: 'no-cors' }),
              apiHere: () => read('/api/v1/whoami'),
              other: () => read('%3$s'),
              redirected: () => fetch('%1$sto-other').then((reply) => reply.status),
              frame: () => framed('%3$s'),
              popup: () => open('%3$s').name,
              worker: () => navigator.serviceWorker.register('%1$sworker.js'),
            };
            for (const [name, attempt] of Object.entries(tries)) {
              document.querySelector('pre').append(`${name}: ${await Promise.resolve().then(attempt).catch(() => 'refused')}\\n`);
            }
            </script>""";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPageReachesItsOwnMasterAndNothingElse(boolean auth, @TempDir Path folder) throws IOException {
        Path data = folder.resolve("server");
        List<String> settings = auth ? List.of(AuthSettings.ENABLE) : List.of();
        try (HeddleServer server = HeddleServer.start(new ServerOptions(0, "127.0.0.1", data, false, settings, null));
                Browser browser = new Browser(folder)) {
            String token =
                    auth ? Files.readString(data.resolve(AdminTokenFile.NAME)).strip() : null;
            try (MasterWithPages other = new MasterWithPages(server.url(), token, server.newNodeToken());
                    MasterWithPages own = new MasterWithPages(server.url(), token, server.newNodeToken())) {
                other.serve("/", "text/html", "<p>the other's page");
                browser.open(server.url() + other.folder());
                if (auth) {
                    browser.type("input[name=token]", token + Browser.ENTER);
                }
                browser.awaitText("p", "the other's page");
                String others = browser.url();
                assertThat(URI.create(others).getPort())
                        .isNotEqualTo(server.url().getPort());

                own.serve("/", "text/html", PAGE.formatted(own.folder(), server.url(), others, other.app));
                own.serve("/style.css", "text/css", "body { color: rgb(1, 2, 3) }");
                own.serve("/data.json", "application/json", "[42]");
                own.serve("/worker.js", "text/javascript", "");
                own.redirect("/to-other", others);
                browser.open(server.url() + "/cluster/app/" + own.app);
                browser.press("Open");
                browser.awaitText("pre", "worker:");

                assertThat(browser.text("pre").lines())
                        .containsExactly(
                                "json: [42]",
                                "style: rgb(1, 2, 3)",
                                "storage: up",
                                "secrets: []",
                                "api: refused",
                                "kill: refused",
                                "apiHere: refused",
                                "other: refused",
                                "redirected: 502",
                                "frame: refused",
                                "popup: refused",
                                "worker: refused");

                browser.open(server.url() + "/proxy/redirect/" + own.app + "/data.json");
                browser.press("Open");
                browser.awaitText("pre", "[42]");
                own.kill();
                browser.open(browser.url());
                eventually(() -> assertThat(browser.url()).isEqualTo(server.url() + "/#/apps/" + own.app));
            }
        }
    }
}
