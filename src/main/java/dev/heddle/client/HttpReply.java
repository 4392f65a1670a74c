package dev.heddle.client;

import dev.heddle.api.Page;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/** An HTTP answer of any status. */
final class HttpReply {
    static final int UPGRADED = 101;

    private final URI url;

    private final HttpResponse head;
    private final byte[] body;
    private final boolean cut;
    private InputStream stream = InputStream.nullInputStream();
    private @Nullable BiConsumer<Object, byte[]> listener;
    private @Nullable ContainerStream upgraded;

    /** With {@code cut}, the server had more to send than {@code body}. */
    HttpReply(URI url, HttpResponse head, byte[] body, boolean cut) {
        this.url = url;

        this.head = head;
        this.body = body;
        this.cut = cut;
    }

    /** An answer whose body the caller reads from {@link #stream}, and closes. */
    static HttpReply streaming(URI url, HttpResponse head, InputStream body) {
        HttpReply reply = new HttpReply(url, head, new byte[0], false);
        reply.stream = body;
        return reply;
    }

    static HttpReply upgraded(URI url, HttpResponse head, ContainerStream connection) {
        HttpReply reply = new HttpReply(url, head, new byte[0], false);
        reply.upgraded = connection;
        return reply;
    }

    ContainerStream asContainerStream() {
        if (upgraded == null) {
            throw new UnreachableException(url + " did not switch protocols; does a proxy drop Upgrade?", null);
        }
        return upgraded;
    }

    HttpReply readFor(@Nullable BiConsumer<Object, byte[]> listener) {
        this.listener = listener;
        return this;
    }

    InputStream stream() {
        return stream;
    }

    int status() {
        return head.getCode();
    }

    byte[] body() {
        return body;
    }

    boolean cut() {
        return cut;
    }

    String header(String name) {
        Header header = head.getFirstHeader(name);
        return header == null ? "" : header.getValue();
    }

    Stream<String> headers(String name) {
        return Stream.of(head.getHeaders(name)).map(Header::getValue);
    }

    long number(String header, long otherwise) {
        String text = header(header);
        return text.matches("\\d{1,18}") ? Long.parseLong(text) : otherwise;
    }

    <T> T as(Class<T> type) {
        return parsed(() -> Json.read(body, type));
    }

    <T> Page<T> asPageOf(Class<T> type) {
        return parsed(() -> Json.readPage(body, type));
    }

    /** Whether the body is meant as a problem document, which a proxy's own errors are not. */
    boolean isProblem() {
        return header("Content-Type").contains("json");
    }

    /** What a server that speaks TLS answers to plain HTTP. */
    boolean asksForTls() {
        return status() == 400 && !isProblem() && new String(body, StandardCharsets.UTF_8).contains("requires TLS");
    }

    ProblemException refusal() {
        int status = status();
        Problem problem = problem();
        if (problem != null && problem.code() != null && problem.detail() != null) {
            return new ProblemException(status, problem.code(), problem.detail());
        }
        return new ProblemException(
                status, "http_" + status, url + " answered HTTP " + status + " without saying why; is it Heddle?");
    }

    private @Nullable Problem problem() {
        try {
            return isProblem() ? Json.read(body, Problem.class) : null;
        } catch (ProblemException notAProblemDocument) {
            return null;
        }
    }

    /** An answer that cannot be read is not the caller's mistake, so it must not look like a refusal. */
    private <T> T parsed(Supplier<T> parser) {
        try {
            T value = parser.get();
            if (listener != null) {
                listener.accept(value, body);
            }
            return value;
        } catch (ProblemException e) {
            throw new UnreachableException("cannot read the answer of " + url + "; is it Heddle? " + e.getMessage(), e);
        }
    }
}
