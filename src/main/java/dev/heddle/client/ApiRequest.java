package dev.heddle.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.Headers;
import dev.heddle.json.Json;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One call, which can be sent any number of times.
 *
 * @param target the path below {@code /api/v1}, with the query
 * @param held how long the server may keep the answer back on purpose
 * @param maxReplyBytes where reading the answer stops
 * @param content a body that is streamed, in place of {@code body}
 * @param streamsReply whether the body of a 200 is left for the caller to read
 */
record ApiRequest(
        String method,
        String target,
        Map<String, String> headers,
        @Nullable String body,
        Duration held,
        int maxReplyBytes,
        @Nullable Content content,
        boolean streamsReply) {
    private static final int MAX_JSON_BYTES = 256 << 20;
    /** A server answers a streamed body only once it is durable, and a disk may take this long to sync gigabytes. */
    private static final Duration STORING = Duration.ofMinutes(3);

    private static final String JSON = "application/json";

    static ApiRequest get(Object... segments) {
        return of("GET", null, segments);
    }

    static ApiRequest post(Object document, Object... segments) {
        return of("POST", Json.text(document), segments).header("Content-Type", JSON);
    }

    static ApiRequest patch(Object document, Object... segments) {
        return of("PATCH", Json.text(document), segments).header("Content-Type", JSON);
    }

    static ApiRequest put(String text, String contentType, Object... segments) {
        return of("PUT", text, segments).header("Content-Type", contentType);
    }

    static ApiRequest withoutBody(String method, Object... segments) {
        return of(method, null, segments);
    }

    static ApiRequest sending(String method, Content content, String contentType, Object... segments) {
        ApiRequest bare = of(method, null, segments).header("Content-Type", contentType);
        return new ApiRequest(method, bare.target, bare.headers, null, STORING, bare.maxReplyBytes, content, false);
    }

    private static ApiRequest of(String method, @Nullable String body, Object... segments) {
        String path = Arrays.stream(segments).map(ApiRequest::encode).collect(Collectors.joining("/", "/", ""));
        Map<String, String> headers = Map.of("Accept", JSON + ", application/problem+json, */*;q=0.5");
        return new ApiRequest(method, path, headers, body, Duration.ZERO, MAX_JSON_BYTES, null, false);
    }

    /** Adds a parameter, unless its value is null. */
    ApiRequest query(String name, @Nullable Object value) {
        if (value == null) {
            return this;
        }
        String longer = target + (target.contains("?") ? '&' : '?') + name + '=' + encode(value);
        return new ApiRequest(method, longer, headers, body, held, maxReplyBytes, content, streamsReply);
    }

    ApiRequest header(String name, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(name, value);
        return new ApiRequest(method, target, more, body, held, maxReplyBytes, content, streamsReply);
    }

    /** The server applies only the first of this request's copies that arrives. */
    ApiRequest once() {
        return header(Headers.IDEMPOTENCY_KEY, UUID.randomUUID().toString());
    }

    ApiRequest heldFor(Duration held) {
        return new ApiRequest(method, target, headers, body, held, maxReplyBytes, content, streamsReply);
    }

    ApiRequest readingAtMost(int maxReplyBytes) {
        return new ApiRequest(method, target, headers, body, held, maxReplyBytes, content, streamsReply);
    }

    ApiRequest streamed() {
        return new ApiRequest(method, target, headers, body, held, maxReplyBytes, content, true)
                .header("Accept", "*/*");
    }

    /** Asks that the connection become a {@link ContainerStream}. */
    ApiRequest upgrading() {
        return header("Connection", "Upgrade").header("Upgrade", Headers.STREAM_PROTOCOL);
    }

    boolean upgrades() {
        return headers.containsKey("Upgrade");
    }

    private static String encode(Object value) {
        return URLEncoder.encode(value.toString(), UTF_8).replace("+", "%20").replace("%3A", ":");
    }

    /** Leaves out the token and the body. */
    @Override
    public String toString() {
        return method + " " + target;
    }
}
