package dev.heddle.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.heddle.agent.localize.LocalizerOptions;
import dev.heddle.agent.localize.fetch.ProxyRules;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.json.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** An agent with a cache of 5 MiB on two disks, and a web server that counts its downloads. */
abstract class FilesScenario extends AgentScenario {
    /** A third of these does not fit in the cache. */
    static final byte[] LARGE = new byte[2 << 20];

    final Map<String, HttpHandler> pages = new ConcurrentHashMap<>();
    final List<String> downloads = new CopyOnWriteArrayList<>();
    private final ExecutorService webThreads = Executors.newCachedThreadPool();
    private HttpServer web;
    private int containers;

    @BeforeEach
    void startWeb() throws IOException {
        web = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        web.setExecutor(webThreads);
        web.createContext("/", call -> {
            try (call) {
                String name = call.getRequestURI().getPath().substring(1);
                downloads.add(name);
                pages.getOrDefault(name, missing -> missing.sendResponseHeaders(404, -1))
                        .handle(call);
            }
        });
        web.start();
    }

    @AfterEach
    void stopWeb() {
        web.stop(0);
        webThreads.shutdownNow();
    }

    @Override
    AgentOptions.Builder options() {
        Map<String, String> fetchers = Map.of(
                "demo", "sh -c 'echo \"$1\" $(id -un) $(cat \"$HEDDLE_CREDENTIALS_FILE\") > \"$2\"' fetch",
                "copy", "sh -c 'cp \"${1#copy:}\" \"$2\"' fetch",
                "broken", "sh -c 'echo \"no route to $1\" >&2; exit 7' fetch",
                "slow", "sh -c 'echo $$ >&2; exec sleep 600' fetch");
        return super.options()
                .with(set ->
                        set.files = new LocalizerOptions(disks(), 5 << 20, fetchers, fetchTimeout(), ProxyRules.NONE));
    }

    Duration fetchTimeout() {
        return Duration.ofMinutes(1);
    }

    List<Path> disks() {
        return List.of(folder.resolve("disk 1"), folder.resolve("disk 2"));
    }

    String url(String name) {
        return "http://127.0.0.1:" + web.getAddress().getPort() + "/" + name;
    }

    String serve(String name, byte[] content) {
        pages.put(name, call -> send(call, content));
        return url(name);
    }

    static void send(HttpExchange call, byte[] content) throws IOException {
        call.sendResponseHeaders(200, content.length);
        call.getResponseBody().write(content);
    }

    static FileSpec shared(String source, FileSpec.Visibility visibility) {
        return spec(Map.of("source", source, "name", "f", "visibility", visibility, "shared", true));
    }

    static FileSpec spec(Map<String, ?> fields) {
        return Json.read(Json.write(fields), FileSpec.class);
    }

    static FileSpec archive(String source) {
        return FileSpec.of(source, "a", FileSpec.Type.ARCHIVE);
    }

    ContainerId start(int app, String user, String script, FileSpec... files) {
        ContainerId id = new ContainerId(1, new AppId(1_700_000_000_000L, app).attempt(1), ++containers);
        Launch launch = shell(script).withFiles(List.of(files)).withCredentials("dGlja2V0");
        server.launch(List.of(new NodeReply.Start(id, user, Resources.of(64, 1), launch)));
        return id;
    }

    String output(ContainerId id) {
        ContainerStatus end = server.awaitEnd(id);
        assertThat(end.succeeded()).as(end.diagnostics()).isTrue();
        return server.stdout(id).strip();
    }

    String output(String script, FileSpec... files) {
        return output(start(1, "ada", script, files));
    }

    String failure(FileSpec... files) {
        return failure(start(1, "ada", "true", files));
    }

    String failure(ContainerId id) {
        ContainerStatus end = server.awaitEnd(id);
        assertThat(end.exitReason()).isEqualTo(ExitReason.LOCALIZATION_FAILED);
        return end.diagnostics();
    }

    /** What each disk has in its {@code cache} or {@code work}. */
    List<Integer> countsIn(String name) {
        return disks().stream()
                .map(disk -> disk.resolve("heddle-local").resolve(name).toFile().list())
                .map(names -> names == null ? 0 : names.length)
                .toList();
    }

    int cached() {
        return countsIn("cache").stream().mapToInt(count -> count).sum();
    }
}
