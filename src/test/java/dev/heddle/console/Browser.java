package dev.heddle.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import tools.jackson.databind.JsonNode;

/** What a user does in a browser. Elements are named by CSS selectors, and are waited for. */
final class Browser implements AutoCloseable {
    static final String ENTER = "\uE007";
    static final String RIGHT = "\uE014";

    private static final String ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

    /** A return to the tab refreshes at once. Each round waits for its calls, but for a log's, which the server holds. */
    private static final String REFRESH = """
            const [rounds, done] = arguments;
            const real = fetch;
            let open = 0;
            let answered = 0;
            window.fetch = (url, options) => {
              if (url.includes('/logs/')) return real(url, options);
              open++;
              return real(url, options).then((reply) => reply.clone().text().then(() => reply)).finally(() => { open--; answered++; });
            };
            (async () => {
              for (let round = 0; round < rounds; round++) {
                document.dispatchEvent(new Event('visibilitychange'));
                do await new Promise((next) => requestAnimationFrame(() => setTimeout(next, 20))); while (open > 0);
              }
              window.fetch = real;
              done(answered);
            })();""";

    private static final int REFRESHES = 3;
    private static final String EDITOR = "document.querySelector('.CodeMirror').CodeMirror";

    private final ChromeDriver driver;

    Browser(Path folder) throws IOException {
        driver = new ChromeDriver(folder);
    }

    /** Loads the page afresh, even if only the fragment differs. */
    void open(String url) {
        if (url().split("#")[0].equals(url.split("#")[0])) {
            script("history.replaceState(null, '', arguments[0])", url);
            driver.post("refresh", Map.of());
        } else {
            driver.post("url", Map.of("url", url));
        }
    }

    String url() {
        return driver.get("url").asString();
    }

    /** Runs the body of a function, which has {@code arguments}. */
    JsonNode script(String body, Object... arguments) {
        return driver.post("execute/sync", Map.of("script", body, "args", List.of(arguments)));
    }

    /** The text of all that match. */
    String text(String selector) {
        return script("return [...document.querySelectorAll(arguments[0])].map(e => e.innerText).join('\\n')", selector)
                .asString();
    }

    int count(String selector) {
        return script("return document.querySelectorAll(arguments[0]).length", selector)
                .asInt();
    }

    void awaitText(String selector, String... parts) {
        eventually(() -> assertThat(text(selector)).contains(parts));
    }

    void click(String selector) {
        eventually(() -> driver.post(element("css selector", selector) + "/click", Map.of()));
    }

    /** Clicks the last button or link that reads so, which is the dialog's if one is open. */
    void press(String label) {
        String path = "(//button|//a)[normalize-space()='" + label + "'][not(@disabled)]";
        eventually(() -> driver.post(element("xpath", "(" + path + ")[last()]") + "/click", Map.of()));
    }

    void type(String selector, String keys) {
        eventually(() -> driver.post(element("css selector", selector) + "/value", Map.of("text", keys)));
    }

    void clear(String selector) {
        eventually(() -> driver.post(element("css selector", selector) + "/clear", Map.of()));
    }

    /** Replaces the editor's text. */
    void edit(String text) {
        eventually(() -> script(EDITOR + ".setValue(arguments[0])", text));
    }

    /** Types at the end of the editor's text. */
    void typeInEditor(String keys) {
        eventually(() -> script(EDITOR + ".focus(); " + EDITOR + ".execCommand('goDocEnd')"));
        List<Map<String, String>> presses = keys.chars()
                .mapToObj(Character::toString)
                .flatMap(key -> Stream.of("keyDown", "keyUp").map(type -> Map.of("type", type, "value", key)))
                .toList();
        driver.post("actions", Map.of("actions", List.of(Map.of("type", "key", "id", "keys", "actions", presses))));
    }

    String editorText() {
        return script("return " + EDITOR + ".getValue()").asString();
    }

    /** Has the page load and show its data again, several times. */
    void refresh() {
        JsonNode calls = driver.post("execute/async", Map.of("script", REFRESH, "args", List.of(REFRESHES)));
        assertThat(calls.asInt()).as("calls of the API").isGreaterThanOrEqualTo(REFRESHES);
    }

    /** Focuses one element, selects the text of another and scrolls the page. All three must outlast some refreshes. */
    void assertHoldsStill(String focused, String selected) {
        eventually(() -> script("""
                window.focused = document.querySelector(arguments[0]);
                focused.focus();
                getSelection().selectAllChildren(document.querySelector(arguments[1]));
                document.body.style.paddingBottom = '100vh';
                scrollTo(0, 10);""", focused, selected));
        String state = "return `${document.activeElement === focused} ${scrollY} ${getSelection()}`";
        String before = script(state).asString();
        assertThat(before).matches("(?s)true 10 \\s*\\S.*");
        refresh();
        assertThat(script(state).asString()).isEqualTo(before);
    }

    void back() {
        driver.post("back", Map.of());
    }

    /** Runs the check in a window as wide as a phone's. */
    void onAPhone(Runnable check) {
        Map<String, ?> size = Map.of("width", 375, "height", 800, "deviceScaleFactor", 1, "mobile", false);
        driver.post("goog/cdp/execute", Map.of("cmd", "Emulation.setDeviceMetricsOverride", "params", size));
        try {
            check.run();
        } finally {
            driver.post("goog/cdp/execute", Map.of("cmd", "Emulation.clearDeviceMetricsOverride", "params", Map.of()));
        }
    }

    /** What the browser has logged as errors since the last call, apart from calls that were refused or failed. */
    List<String> errors() {
        return driver.post("se/log", Map.of("type", "browser"))
                .valueStream()
                .map(entry -> entry.path("message").asString())
                .filter(message -> !message.matches("\\S+/api/v1/\\S+ - Failed to load resource.*"))
                .toList();
    }

    /** Writes {@code NAME-light.png} and {@code NAME-dark.png}. */
    void screenshots(String name) {
        for (int n = 0; n < 2; n++) {
            script("document.getElementById('theme').click()");
            String theme =
                    script("return document.documentElement.dataset.theme").asString();
            byte[] image = Base64.getDecoder().decode(driver.get("screenshot").asString());
            try {
                Path folder = Files.createDirectories(Path.of("target", "screenshots"));
                Files.write(folder.resolve(name + "-" + theme + ".png"), image);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static void eventually(ThrowingRunnable check) {
        Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .pollInSameThread()
                .untilAsserted(() -> {
                    try {
                        check.run();
                    } catch (IllegalStateException notYet) {
                        throw new AssertionError(notYet.getMessage(), notYet);
                    }
                });
    }

    @Override
    public void close() {
        driver.close();
    }

    private String element(String using, String value) {
        return "element/"
                + driver.post("element", Map.of("using", using, "value", value))
                        .path(ELEMENT)
                        .asString();
    }
}
