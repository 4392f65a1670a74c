package dev.heddle.agent.http;

import com.sun.net.httpserver.HttpExchange;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import dev.heddle.peer.Peer;
import dev.heddle.peer.TrustedAccounts;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One HTTP request to the agent, and the methods that send its response. */
public final class HttpCall {
    private static final Logger LOG = LoggerFactory.getLogger(HttpCall.class);
    private static final String BEARER = "Bearer ";
    static final long UNKNOWN_LENGTH = -1;

    private static final int NO_BODY = -1;
    private static final Duration LONGEST_STALL = Duration.ofMinutes(1);

    private final HttpExchange exchange;
    private final Map<String, String> pathValues;
    private @Nullable String principal;

    HttpCall(HttpExchange exchange, Map<String, String> pathValues) {
        this.exchange = exchange;
        this.pathValues = pathValues;
    }

    /** The value of the path parameter {@code {name}}. */
    public String path(String name) {
        return Objects.requireNonNull(pathValues.get(name), name);
    }

    String path() {
        return exchange.getRequestURI().getPath();
    }

    InetAddress address() {
        return exchange.getRemoteAddress().getAddress();
    }

    /** The route's {@code {id}}. */
    public ContainerId containerId() {
        return ProblemException.checked(() -> ContainerId.parse(path("id")));
    }

    public Optional<String> query(String name) {
        String query = Objects.requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
        return Arrays.stream(query.split("&"))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), StandardCharsets.UTF_8))
                .findFirst();
    }

    public Optional<String> header(String name) {
        return Optional.ofNullable(exchange.getRequestHeaders().getFirst(name));
    }

    public Optional<Long> count(String name) {
        return query(name).map(text -> {
            if (!text.matches("\\d{1,18}")) {
                throw ProblemException.invalid(name + " is \"" + text + "\"; it must be a whole number, 0 or more");
            }
            return Long.valueOf(text);
        });
    }

    /** {@code kind} names the token that the route needs. */
    public String bearer(String kind) {
        String header = exchange.getRequestHeaders().getFirst("Authorization");
        if (header == null || !header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            throw ProblemException.unauthenticated(
                    "this route needs the header Authorization: Bearer <" + kind + " token>");
        }
        return header.substring(BEARER.length()).strip();
    }

    /** Of a caller who has shown a Kerberos ticket. */
    public Optional<String> principal() {
        return Optional.ofNullable(principal);
    }

    void logIn(SpnegoLogin login) {
        principal = login.require(this).principal();
    }

    Peer peer(TrustedAccounts trusted) throws IOException {
        return trusted.caller(exchange.getLocalAddress(), exchange.getRemoteAddress());
    }

    public boolean isFromThisMachine() {
        InetAddress caller = address();
        return caller.equals(exchange.getLocalAddress().getAddress())
                || caller.equals(InetAddress.getLoopbackAddress());
    }

    /** Parses the JSON body and applies {@code use} to it. Whatever {@code use} keeps must be bounded by the caller. */
    public <T, R> R withBody(Class<T> type, Function<T, R> use) throws IOException {
        String contentType =
                Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Content-Type"), "");
        if (!contentType.split(";", 2)[0].strip().equalsIgnoreCase("application/json")) {
            throw new ProblemException(
                    415,
                    Problem.UNSUPPORTED_MEDIA_TYPE,
                    "Content-Type is \"" + contentType + "\"; send application/json");
        }
        return RequestBodies.read(exchange.getRequestBody(), type, use);
    }

    public void setHeader(String name, Object value) {
        exchange.getResponseHeaders().set(name, value.toString());
    }

    public void replyNoContent() throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(204, NO_BODY);
        }
    }

    public void replyJson(Object value) throws IOException {
        reply(200, "application/json", Json.write(value));
    }

    public void reply(int status, String contentType, byte[] body) throws IOException {
        reply(status, contentType, body.length, out -> out.write(body));
    }

    public void reply(int status, String contentType, long length, IOConsumer<OutputStream> body) throws IOException {
        setHeader("Content-Type", contentType);
        setHeader("X-Content-Type-Options", "nosniff");
        boolean empty = length == 0 || exchange.getRequestMethod().equals("HEAD");
        try (exchange) {
            exchange.sendResponseHeaders(status, empty ? NO_BODY : Math.max(0, length));
            if (!empty) {
                body.accept(exchange.getResponseBody());
            }
        }
    }

    /** A reply that may take any time, for a caller without a token. It is cut off only if the caller stops reading. */
    public void replyWhileRead(String contentType, IOConsumer<OutputStream> body) throws IOException {
        reply(
                200,
                contentType,
                UNKNOWN_LENGTH,
                out -> body.accept(new ProxyOutputStream(out) {
                    @Override
                    protected void beforeWrite(int bytes) {
                        RequestThreads.extendDeadline(LONGEST_STALL);
                    }
                }));
    }

    /** Runs the handler, and sends an error response if it throws. */
    void serve(RouteHandler handler) {
        try {
            handler.handle(this);
        } catch (ProblemException e) {
            refuse(e.problem());
        } catch (IOException e) {
            refuse(Problem.of(500, Problem.INTERNAL, SafeFiles.describe(e)));
        } catch (RuntimeException e) {
            LOG.error(
                    "{} {} failed",
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().getRawPath(),
                    e);
            refuse(Problem.of(500, Problem.INTERNAL, "the agent failed; its log has the cause"));
        }
    }

    private void refuse(Problem problem) {
        if (problem.status() == 401 && !exchange.getResponseHeaders().containsKey("WWW-Authenticate")) {
            setHeader("WWW-Authenticate", "Bearer");
        }
        try {
            reply(problem.status(), "application/problem+json", Json.write(problem));
        } catch (IOException e) {
            LOG.debug("The caller has gone, or already has part of an answer: {}", problem.detail());
        }
    }
}
