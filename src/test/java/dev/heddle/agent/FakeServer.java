package dev.heddle.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.heddle.LoopbackHttp;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Headers;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterKey;
import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.Signal;
import dev.heddle.api.UnregisterRequest;
import dev.heddle.json.Json;
import dev.heddle.token.ServerToken;
import dev.heddle.token.Signer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Plays the server's part of the node protocol on loopback. It sends what the test scripts and records what it hears. */
final class FakeServer implements AutoCloseable {
    static final MasterKey KEY = Signer.newKey(1, new Random(1));
    static final Duration PATIENCE = Duration.ofSeconds(30);

    /** So long that any heartbeat which a test sees was caused by something. */
    static final long INTERVAL_MS = 600_000;

    final List<NodeRegistration> registrations = new CopyOnWriteArrayList<>();
    final List<Heartbeat> heartbeats = new CopyOnWriteArrayList<>();
    final List<UnregisterRequest> farewells = new CopyOnWriteArrayList<>();
    volatile MasterKey key = KEY;
    volatile boolean forgets = true;
    volatile long intervalMs = INTERVAL_MS;

    /** Runs while a heartbeat is in flight, and may throw a {@link ProblemException} to refuse it. */
    volatile Consumer<Heartbeat> onHeartbeat = heartbeat -> {};

    private final Map<ContainerId, ContainerStatus> statuses = new ConcurrentHashMap<>();
    private final Queue<NodeReply> script = new ConcurrentLinkedQueue<>();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final HttpServer server;
    private volatile List<String> withdrawnGpus = List.of();
    private long responseId;
    private long resizes;

    /** The status for a user, or null, who asks for an application's private data. */
    volatile ToIntFunction<String> insiders = user -> 200;

    FakeServer() throws IOException {
        server = LoopbackHttp.create();
        server.createContext("/api/v1/nodes", this::handle);
        server.createContext("/api/v1/apps", exchange -> {
            try (exchange) {
                int status = insiders.applyAsInt(exchange.getRequestHeaders().getFirst(Headers.USER));
                exchange.sendResponseHeaders(status, -1);
            }
        });
        server.start();
    }

    URI url() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    NodeRegistration node() {
        return registrations.get(registrations.size() - 1);
    }

    void launch(ContainerId id, Launch launch) {
        launch(List.of(new NodeReply.Start(id, "ada", Resources.of(64, 1), launch)));
    }

    void launch(List<NodeReply.Start> starts) {
        send(commands(starts, List.of(), List.of()));
    }

    void stop(ContainerId id, ExitReason reason) {
        send(commands(List.of(), List.of(new NodeReply.Stop(id, reason)), List.of()));
    }

    void signal(ContainerId id, Signal signal, boolean force) {
        Map<String, Object> reply =
                Map.of("action", NodeAction.NORMAL, "signal", List.of(new NodeReply.Signalling(id, signal, force)));
        send(Json.read(Json.write(reply), NodeReply.class));
    }

    void withdrawGpus(Resources size, String... ids) {
        withdrawnGpus = List.of(ids);
        send(new NodeReply(
                NodeAction.NORMAL,
                0,
                null,
                0,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                null,
                size,
                null,
                List.of(),
                withdrawnGpus,
                List.of(),
                List.of(),
                List.of()));
    }

    /** Returns the agent's report. */
    Heartbeat.Resized resize(ContainerId container, Resources size) {
        long id = ++resizes;
        List<NodeReply.Resize> command = List.of(new NodeReply.Resize(container, id, size));
        send(new NodeReply(
                NodeAction.NORMAL,
                0,
                null,
                0,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                command,
                List.of(),
                List.of()));
        Supplier<Optional<Heartbeat.Resized>> report = () -> heartbeats.stream()
                .flatMap(heartbeat -> heartbeat.resized().stream())
                .filter(each -> each.id() == id)
                .findFirst();
        eventually(() -> report.get().isPresent());
        return report.get().orElseThrow();
    }

    void finish(AppId app) {
        send(commands(List.of(), List.of(), List.of(app)));
    }

    void send(NodeReply reply) {
        script.add(reply);
        nudge();
    }

    /** Each but the last asks for the next heartbeat at once. */
    void sendEmptyReplies(int count) {
        script.addAll(Collections.nCopies(count, commands(List.of(), List.of(), List.of())));
        nudge();
    }

    void nudge() {
        assertThat(call("POST", "/nudge", null, null).statusCode()).isEqualTo(204);
    }

    /** Returns when the agent has acted on everything that was sent, and has reported since. */
    void settle() {
        eventually(script::isEmpty);
        for (int round = 0; round < 2; round++) {
            int heard = heartbeats.size();
            nudge();
            eventually(() -> heartbeats.size() > heard);
        }
    }

    ContainerStatus status(ContainerId id) {
        return statuses.get(id);
    }

    ContainerStatus awaitState(ContainerId id, ContainerStatus.State state) {
        eventually(() ->
                status(id) != null && (status(id).state() == state || status(id).exitReason() != null));
        assertThat(status(id).state()).as("%s", status(id)).isEqualTo(state);
        return status(id);
    }

    ContainerStatus awaitEnd(ContainerId id) {
        return awaitState(id, ContainerStatus.State.COMPLETED);
    }

    String serverToken() {
        return new ServerToken(1, Long.MAX_VALUE, node().nodeId()).sign(new Signer(key));
    }

    HttpResponse<String> log(ContainerId id, String nameAndQuery) {
        return call("GET", "/containers/" + id + "/logs" + nameAndQuery, serverToken(), null);
    }

    String stdout(ContainerId id) {
        return log(id, "/stdout").body();
    }

    /** The first line of output, once there is one. */
    String awaitLine(ContainerId id) {
        eventually(() -> log(id, "/stdout").statusCode() == 200 && stdout(id).contains("\n"));
        return stdout(id).lines().findFirst().orElseThrow();
    }

    HttpResponse<String> call(String method, String path, String token, Object body) {
        return callAsync(request(method, path, token, body)).join();
    }

    HttpRequest.Builder request(String method, String path, String token, Object body) {
        byte[] bytes = body == null ? new byte[0] : body instanceof byte[] raw ? raw : Json.write(body);
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(node().url() + "/api/v1" + path))
                .timeout(PATIENCE)
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofByteArray(bytes));
        return token == null ? request : request.header("Authorization", "Bearer " + token);
    }

    CompletableFuture<HttpResponse<String>> callAsync(HttpRequest.Builder request) {
        return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString(StandardCharsets.UTF_8));
    }

    static void eventually(BooleanSupplier condition) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(PATIENCE)
                .until(condition::getAsBoolean);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private static NodeReply commands(List<NodeReply.Start> launch, List<NodeReply.Stop> stop, List<AppId> finished) {
        return new NodeReply(
                NodeAction.NORMAL,
                0,
                null,
                0,
                launch,
                stop,
                List.of(),
                finished,
                List.of(),
                null,
                null,
                null,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }

    private void handle(HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readAllBytes();
        String path = exchange.getRequestURI().getPath();
        int status = 200;
        Object answer;
        try {
            answer = switch (path.substring(path.lastIndexOf('/') + 1)) {
                case "logs", "parts" -> throw ProblemException.unavailable("logs stay on the node");
                case "capabilities" -> throw ProblemException.notFound("no such route");
                case "register" -> register(Json.read(body, NodeRegistration.class));
                case "heartbeat" -> heartbeat(Json.read(body, Heartbeat.class));
                default -> unregister(Json.read(body, UnregisterRequest.class));
            };
        } catch (ProblemException e) {
            status = e.status();
            answer = e.problem();
        }
        byte[] bytes = Json.write(answer);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        try (exchange) {
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }

    private NodeReply register(NodeRegistration registration) {
        hear(registration.containers());
        registrations.add(registration);
        return reply(commands(List.of(), List.of(), List.of()), List.of());
    }

    private NodeReply heartbeat(Heartbeat heartbeat) {
        heartbeats.add(heartbeat);
        onHeartbeat.accept(heartbeat);
        List<ContainerId> ended = hear(heartbeat.containers());
        NodeReply next = Objects.requireNonNullElse(script.poll(), commands(List.of(), List.of(), List.of()));
        return next.action() == NodeAction.NORMAL ? reply(next, forgets ? ended : List.of()) : next;
    }

    private Object unregister(UnregisterRequest farewell) {
        hear(farewell.containers());
        farewells.add(farewell);
        return Map.of();
    }

    private List<ContainerId> hear(List<ContainerStatus> reported) {
        reported.forEach(status -> statuses.put(status.containerId(), status));
        return reported.stream()
                .filter(status -> status.state() == ContainerStatus.State.COMPLETED)
                .map(ContainerStatus::containerId)
                .toList();
    }

    private NodeReply reply(NodeReply commands, List<ContainerId> forget) {
        long nextMs = script.isEmpty() ? intervalMs : 0;
        return new NodeReply(
                NodeAction.NORMAL,
                ++responseId,
                1,
                nextMs,
                commands.launch(),
                commands.stop(),
                forget,
                commands.finishedApps(),
                commands.currentAttempts(),
                key,
                commands.resources(),
                null,
                commands.logLeases(),
                withdrawnGpus,
                commands.resize(),
                commands.signal(),
                commands.systemCredentials());
    }
}
