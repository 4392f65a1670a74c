package dev.heddle.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.heddle.LoopbackHttp;
import dev.heddle.api.Headers;
import dev.heddle.api.Problem;
import dev.heddle.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** A server on loopback that gives the answers it was handed, in order, and remembers what it was asked. */
public final class ScriptedServer implements AutoCloseable {
    public record Call(String method, URI uri, Map<String, List<String>> headers, String body) {
        public String header(String name) {
            return headers.getOrDefault(name, List.of("")).get(0);
        }

        public String parameter(String name) {
            return Arrays.stream(Objects.toString(uri.getQuery(), "").split("&"))
                    .filter(pair -> pair.startsWith(name + "="))
                    .map(pair -> pair.substring(name.length() + 1))
                    .findFirst()
                    .orElse(null);
        }

        public <T> T as(Class<T> type) {
            return Json.read(body.getBytes(UTF_8), type);
        }
    }

    public record Answer(int status, Map<String, String> headers, String body) {
        /** Closes the connection without a word, as a server does that dies after taking the request. */
        public static final Answer HANG_UP = new Answer(0, Map.of(), "");

        public static Answer json(Object document) {
            return new Answer(200, Map.of("Content-Type", "application/json"), Json.text(document));
        }

        public static Answer problem(int status, String code, String detail) {
            return new Answer(
                    status,
                    Map.of("Content-Type", "application/problem+json"),
                    Json.text(Problem.of(status, code, detail)));
        }

        public static Answer redirectTo(ScriptedServer other) {
            return new Answer(307, Map.of("Location", other.url() + "/api/v1/apps"), "");
        }

        public static Answer log(String text, long offset, boolean complete) {
            return new Answer(200, Map.of(Headers.LOG_OFFSET, "" + offset, Headers.LOG_COMPLETE, "" + complete), text);
        }
    }

    private final HttpServer http;
    private volatile ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<Answer> script = new ConcurrentLinkedQueue<>();
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    private volatile Function<Call, Answer> otherwise =
            call -> Answer.problem(418, "unscripted", call.uri().toString());

    public ScriptedServer() {
        try {
            http = LoopbackHttp.create();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        http.createContext("/", this::handle);
        http.setExecutor(task -> threads.execute(task));
        http.start();
    }

    public URI url() {
        return URI.create("http://127.0.0.1:" + http.getAddress().getPort());
    }

    public Connection connection() {
        return Connection.to(List.of(url()));
    }

    public void answer(Answer... answers) {
        script.addAll(List.of(answers));
    }

    /** Answers the calls that come after the script's end. */
    public void otherwise(Function<Call, Answer> handler) {
        otherwise = handler;
    }

    /** Makes it handle calls one after the other. Call this before the first. */
    public void useOneThread() {
        threads = Executors.newSingleThreadExecutor();
    }

    public List<Call> calls() {
        return List.copyOf(calls);
    }

    public Call lastCall() {
        return calls().get(calls.size() - 1);
    }

    @Override
    public void close() {
        http.stop(0);
        threads.shutdownNow();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            Call call =
                    new Call(exchange.getRequestMethod(), exchange.getRequestURI(), exchange.getRequestHeaders(), body);
            calls.add(call);
            Answer answer = Objects.requireNonNullElseGet(script.poll(), () -> otherwise.apply(call));
            if (!answer.equals(Answer.HANG_UP)) {
                byte[] bytes = answer.body().getBytes(UTF_8);
                answer.headers().forEach(exchange.getResponseHeaders()::add);
                exchange.sendResponseHeaders(answer.status(), bytes.length == 0 ? -1 : bytes.length);
                exchange.getResponseBody().write(bytes);
            }
        }
    }
}
