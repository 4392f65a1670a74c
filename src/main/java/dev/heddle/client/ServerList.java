package dev.heddle.client;

import dev.heddle.api.Redaction;
import dev.heddle.tls.HandshakeErrors;
import java.io.IOException;
import java.net.ConnectException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Predicate;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The URLs of one cluster, and which of them answered last. Connections made from one another share it. */
final class ServerList {
    static final String API = "/api/v1";
    private static final long MAX_RETRY_AFTER_SECONDS = 60;
    private static final String LEADER_HEALTH = "/actuator/health/leader";
    private static final Duration PROBE_EVERY = Duration.ofSeconds(1);

    /** Longer for a long poll, where silence is normal, because thousands of masters may each have one open. */
    private static final Duration PROBE_EVERY_WHILE_HELD = Duration.ofSeconds(3);

    sealed interface Outcome {}

    /** A server gave a final answer, which may be a refusal. */
    record Answered(HttpReply reply) implements Outcome {}

    /** No server gave a final answer, but a later try may get one. */
    record Failed(RuntimeException error, Duration retryAfter) implements Outcome {}

    /** An exchange was given up, since another server leads. */
    private static final class Superseded extends IOException {
        private static final long serialVersionUID = 1;

        private final URI leader;

        Superseded(URI leader) {
            super("it is silent, and " + leader + " leads");
            this.leader = leader;
        }
    }

    private final List<URI> urls;
    /** Null for the default, so that the CA file which the environment names is read only if no other is given. */
    private final @Nullable Http http;

    private final Negotiation negotiation;
    private volatile URI preferred;
    private volatile boolean heardFrom;

    ServerList(List<URI> urls) {
        this(urls, null, new Negotiation(() -> null));
    }

    private ServerList(List<URI> urls, @Nullable Http http, Negotiation negotiation) {
        this.negotiation = negotiation;
        this.http = http;
        if (urls.isEmpty()) {
            throw new IllegalArgumentException("no server is named; give a URL like " + Connection.DEFAULT_URL);
        }
        this.urls = urls.stream().map(ServerList::checked).distinct().toList();
        this.preferred = this.urls.get(0);
    }

    ServerList over(Http newHttp) {
        return new ServerList(urls, newHttp, negotiation);
    }

    ServerList negotiating(Negotiation other) {
        return new ServerList(urls, http, other);
    }

    /** Another listener, reached with the same trust. */
    ServerList other(URI url) {
        return new ServerList(List.of(url), http, negotiation);
    }

    static URI parse(String text) {
        try {
            return new URI(text.contains("://") ? text : "http://" + text);
        } catch (URISyntaxException e) {
            throw notAUrl(text);
        }
    }

    URI preferred() {
        return preferred;
    }

    List<URI> urls() {
        return urls;
    }

    boolean heardFrom() {
        return heardFrom;
    }

    /** Sends the request to each URL at most once, and to at most one more that a standby names. */
    Outcome tryEach(ApiRequest request, Duration timeout) {
        Deque<URI> untried = new ArrayDeque<>(urls);
        URI first = preferred;
        if (urls.contains(first) || mayLeaveTheList(request)) {
            untried.remove(first);
            untried.addFirst(first);
        }
        boolean mayDetour = mayLeaveTheList(request);
        StringJoiner failures = new StringJoiner("; ", "cannot reach ", "");
        IOException cause = null;
        HttpReply busy = null;
        while (!untried.isEmpty()) {
            URI url = untried.remove();
            try {
                HttpReply reply = negotiation.exchange(url, request, each -> exchange(url, each, timeout));
                if (reply.asksForTls()) {
                    throw new SSLException("it speaks TLS; write https://");
                }
                heardFrom = true;
                if (reply.status() / 100 == 3) {
                    String target = reply.header("Location").split(API, 2)[0];
                    moveToFront(untried, other -> target.equals(other.toString()));
                    URI unlisted = unlistedLeader(url, reply.status(), target);
                    if (unlisted != null && mayDetour && !unlisted.equals(first)) {
                        untried.addLast(unlisted);
                        mayDetour = false;
                    }
                    boolean withheld = unlisted != null && !mayLeaveTheList(request);
                    failures.add(url + ": it redirects to " + target
                            + (withheld ? " (add that to the list of servers; the token goes to no other)" : ""));
                } else if (reply.status() == 429 || (reply.status() == 503 && reply.isProblem())) {
                    busy = reply;
                } else if (reply.status() >= 502 && reply.status() <= 504 && !reply.isProblem()) {
                    failures.add(url + ": HTTP " + reply.status());
                } else {
                    preferred = url;
                    return new Answered(reply);
                }
            } catch (IOException e) {
                if (e instanceof Superseded superseded) {
                    moveToFront(untried, superseded.leader::equals);
                }
                cause = e;
                failures.add(url + ": " + HandshakeErrors.explain(e).orElseGet(() -> describe(e) + hint(url, e)));
            }
        }
        if (busy == null) {
            return new Failed(new UnreachableException(failures.toString(), cause), Duration.ZERO);
        }
        long seconds = Math.min(busy.number("Retry-After", 0), MAX_RETRY_AFTER_SECONDS);
        return new Failed(busy.refusal(), Duration.ofSeconds(seconds));
    }

    private Http http() {
        return http == null ? Http.fromEnvironment() : http;
    }

    private HttpReply exchange(URI url, ApiRequest request, Duration timeout) throws IOException {
        URI target = URI.create(url + API + request.target());
        if (urls.equals(List.of(url))) {
            return http().exchange(target, request, timeout);
        }
        Duration every = request.held().isZero() || !heardFrom ? PROBE_EVERY : PROBE_EVERY_WHILE_HELD;
        try (FailoverWatchdog watchdog = new FailoverWatchdog(every, () -> leaderOtherThan(url))) {
            try {
                return http().exchange(target, request, timeout, watchdog::abortWith);
            } catch (IOException | RuntimeException e) {
                URI leader = watchdog.leader();
                if (leader == null) {
                    throw e;
                }
                throw new Superseded(leader);
            }
        }
    }

    private @Nullable URI leaderOtherThan(URI silent) {
        return urls.stream()
                .filter(url -> !url.equals(silent) && leads(url))
                .findFirst()
                // One server may be listed under two names, or behind a balancer as well.
                .filter(url -> !leads(silent))
                .orElse(null);
    }

    private boolean leads(URI url) {
        try {
            return http().exchange(
                                    URI.create(url + LEADER_HEALTH),
                                    ApiRequest.get().readingAtMost(4096),
                                    PROBE_EVERY.dividedBy(2))
                            .status()
                    == 200;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean mayLeaveTheList(ApiRequest request) {
        return !request.headers().containsKey("Authorization");
    }

    /** Null unless the redirect is a standby's, to a server that is not listed, and gives up no encryption. */
    private @Nullable URI unlistedLeader(URI from, int status, String target) {
        try {
            URI leader = checked(URI.create(target));
            boolean downgrade =
                    from.getScheme().equals("https") && !leader.getScheme().equals("https");
            return status != 307 || downgrade || urls.contains(leader) ? null : leader;
        } catch (IllegalArgumentException notAServer) {
            return null;
        }
    }

    private static void moveToFront(Deque<URI> urls, Predicate<URI> wanted) {
        urls.stream().filter(wanted).findFirst().ifPresent(url -> {
            urls.remove(url);
            urls.addFirst(url);
        });
    }

    /** An agent that speaks TLS hangs up on plain HTTP, or answers in bytes that are not HTTP. */
    private String hint(URI url, IOException e) {
        boolean hungUp = String.valueOf(e.getMessage()).matches("(?i).*(failed to respond|reset|speak HTTP).*");
        return hungUp && !heardFrom && url.getScheme().equals("http") ? " (if it speaks TLS, write https://)" : "";
    }

    private static String describe(IOException e) {
        if (e instanceof UnknownHostException) {
            return "unknown host";
        }
        String message = e.getMessage();
        if (message == null || message.isBlank()) {
            return e instanceof ConnectException
                    ? "connection refused"
                    : e.getClass().getSimpleName();
        }
        return message.matches("[A-Z][a-z]+ .*")
                ? Character.toLowerCase(message.charAt(0)) + message.substring(1)
                : message;
    }

    private static URI checked(URI url) {
        boolean http = "http".equals(url.getScheme()) || "https".equals(url.getScheme());
        if (!http || url.getQuery() != null || url.getFragment() != null) {
            throw notAUrl(url.toString());
        }
        try {
            // To a URI, a name with an underscore is no host.
            URL parts = url.toURL();
            if (parts.getHost().isEmpty() || parts.getPort() > 65_535) {
                throw notAUrl(url.toString());
            }
            if (parts.getUserInfo() != null) {
                throw new IllegalArgumentException(
                        "the URL of " + parts.getHost() + " has a user in it; use a token instead");
            }
        } catch (MalformedURLException e) {
            throw notAUrl(url.toString());
        }
        return URI.create(url.toString().replaceFirst("(" + API + ")?/*$", ""));
    }

    private static IllegalArgumentException notAUrl(String text) {
        return new IllegalArgumentException(
                '"' + Redaction.ofUrls(text) + "\" is not a server's URL; write it like http://host:8088");
    }
}
