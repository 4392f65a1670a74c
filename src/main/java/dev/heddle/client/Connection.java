package dev.heddle.client;

import dev.heddle.api.Env;
import dev.heddle.api.Headers;
import dev.heddle.api.Internal;
import dev.heddle.api.LogLease;
import dev.heddle.tls.Trust;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * Where a server is, who is calling, and how long to keep trying. Immutable and safe to share between threads; it holds
 * nothing that needs closing.
 *
 * <p>A call goes first to the URL that answered last, and then to the others. A call with a token follows a redirect
 * only to one of these URLs, so the token goes nowhere else. A server that stays silent is left once another says
 * that it leads.
 *
 * <p>While none answers, or they answer 429 or 503, it tries again after growing,
 * random pauses, with the identical request.
 */
public final class Connection {
    public static final String DEFAULT_URL = "http://127.0.0.1:8088";

    private static final Duration DEFAULT_RETRY_FOR = Duration.ofSeconds(30);
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    private static final Pattern HEADER_VALUE = Pattern.compile("[\\x20-\\x7e]+");

    private final ServerList servers;
    private final Map<String, Supplier<String>> headers;
    private final Duration retryFor;
    private final Duration timeout;
    private final @Nullable Duration firstContact;
    private final @Nullable BiConsumer<Object, byte[]> listener;

    private Connection(
            ServerList servers,
            Map<String, Supplier<String>> headers,
            Duration retryFor,
            Duration timeout,
            @Nullable Duration firstContact,
            @Nullable BiConsumer<Object, byte[]> listener) {
        this.servers = servers;
        this.headers = headers;
        this.retryFor = retryFor;
        this.timeout = timeout;
        this.firstContact = firstContact;
        this.listener = listener;
    }

    /** To the servers of one cluster, each like {@code http://host:8088}. */
    public static Connection to(List<URI> urls) {
        return new Connection(new ServerList(urls), Map.of(), DEFAULT_RETRY_FOR, DEFAULT_TIMEOUT, null, null);
    }

    /** To URLs that are separated by commas; {@code http://} may be left out. */
    public static Connection to(String urls) {
        return to(Arrays.stream(urls.split(","))
                .map(String::strip)
                .filter(url -> !url.isEmpty())
                .map(ServerList::parse)
                .toList());
    }

    /** To {@code HEDDLE_SERVER}, or else {@value #DEFAULT_URL}, with {@code HEDDLE_TOKEN} if that is set. */
    public static Connection fromEnvironment() {
        String urls = System.getenv().getOrDefault(Env.SERVER, "");
        return to(urls.isBlank() ? DEFAULT_URL : urls).withToken(System.getenv(Env.TOKEN));
    }

    /** Sends this bearer token; none if it is null or blank. */
    public Connection withToken(@Nullable String token) {
        return withHeader(
                "Authorization", token == null || token.isBlank() ? null : "Bearer " + token.strip(), "token");
    }

    /** Asks for the token at each call, so that it can be replaced; sends none if {@code source} is null. */
    @Internal
    public Connection withTokenFrom(@Nullable Supplier<String> source) {
        return withHeader("Authorization", source == null ? null : () -> "Bearer " + source.get());
    }

    /**
     * Makes its submissions and its reads of logs those of an attached reader, for which containers wait instead of
     * dropping output. {@code reader} is a new random id; see {@link HeddleClient#attachLogReader}.
     */
    public Connection withLogReader(String reader) {
        LogLease.checkReader(reader);
        return withHeader(Headers.LOG_READER, () -> reader);
    }

    /** Sends {@link Headers#NODE_SECRET}. */
    @Internal
    public Connection withNodeSecret(String secret) {
        return withHeader(Headers.NODE_SECRET, secret, "node's secret");
    }

    /**
     * Accepts only certificates from the authorities in this PEM file. The default, and the meaning of null, is the
     * file that {@code HEDDLE_CA_FILE} names, or else the JVM's authorities.
     */
    public Connection withCaFile(@Nullable Path caFile) {
        return withTrust(Trust.of(caFile));
    }

    @Internal
    public Connection withTrust(Trust trust) {
        return over(new Http(trust, null));
    }

    /** Logs in as a node on each new connection, and sends nothing else until the server has proved itself too. */
    @Internal
    public Connection withNodeTickets(NodeTickets tickets, Trust trust) {
        return over(new Http(trust, null, tickets));
    }

    Connection over(Http http) {
        return new Connection(servers.over(http), headers, retryFor, timeout, firstContact, listener);
    }

    /** To an agent of the same cluster, with this connection's trust and none of its credentials. */
    Connection toAgent(String url) {
        return new Connection(
                servers.other(ServerList.parse(url)), Map.of(), DEFAULT_RETRY_FOR, DEFAULT_TIMEOUT, null, null);
    }

    /** Calls under this name, which a server believes only while its authentication is off. */
    public Connection withUser(@Nullable String user) {
        return withHeader(Headers.USER, user == null ? null : Headers.escapeName(user), "user name");
    }

    /**
     * Calls for this user, as one of Hadoop's proxy users; for nobody if it is null. The site's {@code hadoop.proxyuser.*}
     * must allow it.
     */
    public Connection withDoAs(@Nullable String user) {
        return withHeader(Headers.DO_AS, user == null ? null : Headers.escapeName(user), "user name");
    }

    /**
     * Answers a server that asks for Kerberos with the tickets of this subject, such as one that has logged in from a
     * keytab. It is asked for at each new session. By default the ticket is the one that {@code kinit} left.
     */
    public Connection withKerberos(Supplier<Subject> subject) {
        return new Connection(
                servers.negotiating(new Negotiation(subject)), headers, retryFor, timeout, firstContact, listener);
    }

    /** Calls as a member of these groups, the primary one first; believed only as {@link #withUser} is. */
    public Connection withGroups(List<String> groups) {
        String names = groups.stream().map(Headers::escapeName).collect(Collectors.joining(","));
        return withHeader(Headers.GROUPS, groups.isEmpty() ? null : names, "list of groups");
    }

    /** Keeps trying for this long after a call's first failure; 30 s by default. Zero tries each URL once. */
    public Connection withRetryFor(Duration retryFor) {
        if (retryFor.isNegative()) {
            throw new IllegalArgumentException("retryFor is " + retryFor + "; it must be zero or more");
        }
        return new Connection(servers, headers, retryFor, timeout, firstContact, listener);
    }

    /** Gives up a try after this much silence, beyond any wait that the call asked for; 30 s by default. */
    public Connection withTimeout(Duration timeout) {
        if (timeout.toMillis() <= 0) {
            throw new IllegalArgumentException("timeout is " + timeout + "; it must be 1 ms or more");
        }
        return new Connection(servers, headers, retryFor, timeout, firstContact, listener);
    }

    /**
     * Until some server has been heard from, starts no new try once a call is this old. A mistyped URL then fails at
     * once, while a server that goes away later is still waited for.
     */
    public Connection withFirstContactWithin(Duration firstContact) {
        return new Connection(servers, headers, retryFor, timeout, firstContact, listener);
    }

    /** Calls the listener with each value that is read from an answer, and the answer's body. */
    @Internal
    public Connection withListener(BiConsumer<Object, byte[]> listener) {
        return new Connection(servers, headers, retryFor, timeout, firstContact, listener);
    }

    public List<URI> urls() {
        return servers.urls();
    }

    /** The server that answered last, or else the first. */
    @Internal
    public URI currentUrl() {
        return servers.preferred();
    }

    boolean hasToken() {
        return headers.containsKey("Authorization");
    }

    Duration retryFor() {
        return retryFor;
    }

    private Connection withHeader(String name, @Nullable String value, String meaning) {
        if (value != null && !HEADER_VALUE.matcher(value).matches()) {
            throw new IllegalArgumentException("the " + meaning + " must be one line of printable ASCII");
        }
        return withHeader(name, value == null ? null : () -> value);
    }

    private Connection withHeader(String name, @Nullable Supplier<String> value) {
        Map<String, Supplier<String>> changed = new HashMap<>(headers);
        if (value == null) {
            changed.remove(name);
        } else {
            changed.put(name, value);
        }
        return new Connection(servers, Map.copyOf(changed), retryFor, timeout, firstContact, listener);
    }

    <T> T call(ApiRequest request, Class<T> type) {
        return send(request).as(type);
    }

    <T> Listing<T> list(ApiRequest request, Class<T> type) {
        return new Listing<>(this, request, type, null);
    }

    /** Returns an answer with a status of 2xx or 101, or throws. */
    HttpReply send(ApiRequest request) {
        for (Map.Entry<String, Supplier<String>> header : headers.entrySet()) {
            request = request.header(header.getKey(), header.getValue().get());
        }
        long beganNanos = System.nanoTime();
        Backoff backoff = new Backoff(retryFor);
        while (true) {
            ServerList.Outcome outcome = servers.tryEach(request, timeout.plus(request.held()));
            if (outcome instanceof ServerList.Answered answered) {
                if (answered.reply().status() / 100 > 2) {
                    throw answered.reply().refusal();
                }
                return answered.reply().readFor(listener);
            }
            if (outcome instanceof ServerList.Failed failed
                    && (missedFirstContact(beganNanos) || !backoff.pause(failed.retryAfter()))) {
                throw failed.error();
            }
        }
    }

    private boolean missedFirstContact(long beganNanos) {
        return firstContact != null
                && !servers.heardFrom()
                && Duration.ofNanos(System.nanoTime() - beganNanos).compareTo(firstContact) >= 0;
    }

    @Override
    public String toString() {
        return urls().stream().map(URI::toString).collect(Collectors.joining(","));
    }
}
