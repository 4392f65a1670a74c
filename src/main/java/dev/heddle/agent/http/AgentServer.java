package dev.heddle.agent.http;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.peer.Peer;
import dev.heddle.peer.TrustedAccounts;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The agent's HTTP server, which sends each request to the handler of its route. */
public final class AgentServer implements AutoCloseable {
    public static final String API = "/api/v1";

    private record Route(String method, List<String> segments, RouteHandler handler) {
        Optional<Map<String, String>> match(List<String> path) {
            if (path.size() != segments.size()) {
                return Optional.empty();
            }
            Map<String, String> values = new HashMap<>();
            for (int i = 0; i < path.size(); i++) {
                String segment = segments.get(i);
                if (segment.startsWith("{")) {
                    values.put(segment.substring(1, segment.length() - 1), path.get(i));
                } else if (!segment.equals(path.get(i))) {
                    return Optional.empty();
                }
            }
            return Optional.of(values);
        }
    }

    private static final Duration TIMEOUT_WITHOUT_TOKEN = Duration.ofSeconds(10);
    private static final int BACKLOG = 256;

    static {
        // The JDK's server is configured only by properties. Without nodelay, a small reply waits 40 ms.
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "60");
        // Idle connections must not use up the descriptors that containers and logs need.
        System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", "4096");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqHeaderSize", "65536");
    }

    private final HttpServer server;
    private final RequestThreads threads = new RequestThreads(TIMEOUT_WITHOUT_TOKEN);
    private final List<Route> routes = new ArrayList<>();
    private final NamedUsers names = new NamedUsers();
    private @Nullable TrustedAccounts trusted;
    private @Nullable SpnegoLogin login;
    private boolean started;

    /** With {@code tls}, it serves https. */
    public AgentServer(@Nullable SSLContext tls) throws IOException {
        server = tls == null ? HttpServer.create() : secure(tls);
    }

    /** Returns the port. Connections wait until {@link #start}. */
    public int bind(InetSocketAddress address) throws IOException {
        server.bind(address, BACKLOG);
        return port();
    }

    private static HttpServer secure(SSLContext tls) throws IOException {
        HttpsServer secure = HttpsServer.create();
        secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        return secure;
    }

    public String scheme() {
        return server instanceof HttpsServer ? "https" : "http";
    }

    /** Each like {@code GET /health}. */
    public List<String> routes() {
        return routes.stream()
                .map(route -> route.method() + " " + String.join("/", route.segments()))
                .toList();
    }

    public NamedUsers names() {
        return names;
    }

    public int port() {
        return server.getAddress().getPort();
    }

    /** Limits each {@link #route} to these local accounts; null allows all. Call it before {@link #start}. */
    public void admitOnly(@Nullable TrustedAccounts accounts) {
        trusted = accounts;
    }

    /** Limits each {@link #route} to callers with a ticket. Call it before {@link #start}. */
    public void require(SpnegoLogin spnego) {
        login = spnego;
    }

    /** Before {@link #start}. In {@code path}, a segment such as {@code {id}} matches anything. */
    public void route(String method, String path, RouteHandler handler) {
        routeForAnyAccount(method, path, call -> {
            checkAccount(call);
            if (login != null) {
                call.logIn(login);
            }
            handler.handle(call);
        });
    }

    /** Adds a route that {@link #admitOnly} does not limit, since it needs a token or reveals nothing. */
    public void routeForAnyAccount(String method, String path, RouteHandler handler) {
        routes.add(new Route(method, segments(path), handler));
    }

    /** {@code host} is the name under which the node is known. */
    public void start(String host) {
        AgentBrowserGuard guard =
                new AgentBrowserGuard(host, server.getAddress().getAddress().isLoopbackAddress());
        server.createContext(
                "/",
                exchange -> new HttpCall(exchange, Map.of()).serve(call -> {
                    guard.check(
                            exchange.getRequestHeaders().getFirst("Host"),
                            exchange.getRequestHeaders().getFirst("Origin"));
                    dispatch(exchange);
                }));
        server.setExecutor(threads);
        server.start();
        started = true;
    }

    /** Continues a long poll that was waiting. */
    void resume(HttpCall call, RouteHandler handler) {
        threads.resume(() -> call.serve(handler));
    }

    @Override
    public void close() {
        if (threads.isClosed()) {
            return;
        }
        // The JDK's server releases its socket only if it was started.
        if (!started && server.getAddress() != null) {
            server.start();
        }
        server.stop(0);
        threads.close();
    }

    /** For each request, since the JDK's server does not tell a connection from a later one with the same ports. */
    private void checkAccount(HttpCall call) throws IOException {
        if (trusted != null) {
            Peer peer = call.peer(trusted);
            if (!peer.admitted()) {
                throw ProblemException.forbidden(peer.refusal("agent"));
            }
        }
    }

    private void dispatch(HttpExchange exchange) {
        String path = exchange.getRequestURI().getPath();
        // YARN's server ignores a trailing slash, and its clients rely on that.
        List<String> segments =
                segments(path.startsWith("/ws/") || path.startsWith("/node/") ? path.replaceFirst("/$", "") : path);
        // Hadoop 3.5's `yarn logs` asks for the head of each URL first.
        String method = path.startsWith("/ws/") && exchange.getRequestMethod().equals("HEAD")
                ? "GET"
                : exchange.getRequestMethod();
        List<String> allowed = new ArrayList<>();
        for (Route route : routes) {
            Optional<Map<String, String>> values = route.match(segments);
            if (values.isPresent() && route.method().equals(method)) {
                new HttpCall(exchange, values.get()).serve(route.handler());
                return;
            }
            values.ifPresent(unused -> allowed.add(route.method()));
        }
        if (allowed.isEmpty()) {
            throw ProblemException.notFound("an agent has no route " + path);
        }
        exchange.getResponseHeaders().set("Allow", String.join(", ", allowed));
        if (path.startsWith("/ws/") && method.equals("OPTIONS")) {
            // Hadoop's clients ask this to learn whether they must log in, and take only 200 for a no.
            new HttpCall(exchange, Map.of()).serve(call -> {
                if (login == null) {
                    names.announce(call);
                } else {
                    login.remember(call, server instanceof HttpsServer);
                }
                call.reply(200, "text/plain", new byte[0]);
            });
            return;
        }
        throw new ProblemException(405, Problem.METHOD_NOT_ALLOWED, path + " takes " + String.join(" or ", allowed));
    }

    private static List<String> segments(String path) {
        return List.of(path.split("/", -1));
    }
}
