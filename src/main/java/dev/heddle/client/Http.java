package dev.heddle.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.tls.Trust;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.EofSensorInputStream;
import org.apache.hc.core5.http.io.EofSensorWatcher;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.http.protocol.RequestContent;
import org.jspecify.annotations.Nullable;

/**
 * Sends one request to one URL, with HttpCore.
 *
 * <p>When a kept connection turns out to be closed, it sends the request again on a new one. That is safe because every
 * call of the protocol may be repeated with the same body, which at worst leaves a new token that nobody has seen.
 */
record Http(
        Trust trust,
        HttpSocket.@Nullable Check loopbackCheck,
        @Nullable NodeTickets tickets) {
    private static final HttpRequestExecutor EXECUTOR = new HttpRequestExecutor();

    private static @Nullable Http fromEnvironment;

    Http(Trust trust, HttpSocket.@Nullable Check loopbackCheck) {
        this(trust, loopbackCheck, null);
    }

    /** Trusts the authorities that the environment names. */
    static synchronized Http fromEnvironment() {
        if (fromEnvironment == null) {
            fromEnvironment = new Http(Trust.fromEnvironment(), null);
        }
        return fromEnvironment;
    }

    HttpReply exchange(URI url, ApiRequest request, Duration timeout) throws IOException {
        return exchange(url, request, timeout, abort -> {});
    }

    /** Gives {@code watcher} an action with which another thread can abort the exchange. */
    HttpReply exchange(URI url, ApiRequest request, Duration timeout, Consumer<Runnable> watcher) throws IOException {
        HttpSocket.Route route = new HttpSocket.Route(
                url.getRawAuthority(),
                url.getScheme().equals("https") ? trust.sockets() : null,
                loopbackCheck,
                tickets);
        HttpSocket kept = HttpSocket.takeIdle(route);
        if (kept != null) {
            Exchange exchange = new Exchange(kept);
            try {
                return exchange.run(url, request, timeout, watcher);
            } catch (NoHttpResponseException | SocketException | SSLException closed) {
                if (exchange.aborted) {
                    throw closed;
                }
            }
        }
        return new Exchange(new HttpSocket(route, url, timeout, watcher)).run(url, request, timeout, watcher);
    }

    /** One request on one connection, which is kept once the answer has been read to its end, and otherwise closed. */
    private static final class Exchange implements EofSensorWatcher {
        private final HttpSocket socket;
        private final AtomicBoolean over = new AtomicBoolean();
        private boolean reusable;
        volatile boolean aborted;

        Exchange(HttpSocket socket) {
            this.socket = socket;
        }

        HttpReply run(URI url, ApiRequest request, Duration timeout, Consumer<Runnable> watcher) throws IOException {
            watcher.accept(this::abort);
            try {
                socket.setTimeout(timeout);
                HttpCoreContext context = HttpCoreContext.create();
                ClassicHttpRequest message = message(url, request, timeout.minus(request.held()));
                NodeTickets tickets = socket.tickets();
                int api = url.toString().indexOf(ServerList.API);
                if (tickets != null && api >= 0) {
                    URI root = URI.create(url.toString().substring(0, api) + ServerList.API);
                    message.setHeader("Authorization", socket.login.authorization(tickets, socket, root));
                }
                RequestContent.INSTANCE.process(message, message.getEntity(), context);
                if (request.upgrades()) {
                    return upgrade(url, request, message);
                }
                ClassicHttpResponse response = EXECUTOR.execute(message, socket.http(), context);
                reusable = EXECUTOR.keepAlive(message, response, socket.http(), context);
                return read(url, request, response);
            } catch (IOException | RuntimeException e) {
                end(false);
                throw e;
            } catch (HttpException e) {
                end(false);
                throw new IOException("it does not speak HTTP", e);
            }
        }

        /** Without the executor, which would take a 101 for an interim answer and wait for another. */
        private HttpReply upgrade(URI url, ApiRequest request, ClassicHttpRequest message)
                throws IOException, HttpException {
            DefaultBHttpClientConnection http = socket.http();
            http.sendRequestHeader(message);
            http.flush();
            ClassicHttpResponse response = http.receiveResponseHeader();
            if (response == null) {
                throw new NoHttpResponseException("it failed to respond");
            }
            // A 101 states no length, so its entity is all that follows, with what has been buffered already.
            http.receiveResponseEntity(response);
            if (response.getCode() != HttpReply.UPGRADED) {
                return read(url, request, response);
            }
            socket.setTimeout(ContainerStream.SILENCE);
            return HttpReply.upgraded(
                    url,
                    response,
                    new ContainerStream(response.getEntity().getContent(), socket.output(), socket::close));
        }

        private ClassicHttpRequest message(URI url, ApiRequest request, Duration writeTimeout) {
            ClassicHttpRequest message = new BasicClassicHttpRequest(request.method(), null, null, socket.target(url));
            message.setHeader("Host", url.getRawAuthority());
            message.setHeader("User-Agent", "heddle");
            request.headers().forEach(message::setHeader);
            Content content = request.content();
            if (content != null) {
                message.setEntity(new EntityTemplate(
                        -1, null, null, out -> BodyStreamer.send(content, out, this::abort, writeTimeout)));
            } else if (request.body() != null) {
                message.setEntity(new ByteArrayEntity(request.body().getBytes(UTF_8), null));
            }
            return message;
        }

        private HttpReply read(URI url, ApiRequest request, ClassicHttpResponse response) throws IOException {
            HttpEntity entity = response.getEntity();
            InputStream in = new EofSensorInputStream(
                    entity == null ? InputStream.nullInputStream() : entity.getContent(), this);
            if (request.streamsReply() && response.getCode() == 200) {
                return HttpReply.streaming(url, response, in);
            }
            try (in) {
                byte[] body = in.readNBytes(request.maxReplyBytes());
                return new HttpReply(url, response, body, in.read() >= 0);
            }
        }

        private void abort() {
            aborted = true;
            end(false);
        }

        private void end(boolean keep) {
            if (over.compareAndSet(false, true)) {
                if (keep) {
                    socket.keepIdle();
                } else {
                    socket.close();
                }
            }
        }

        @Override
        public boolean eofDetected(InputStream body) {
            end(reusable);
            return false;
        }

        @Override
        public boolean streamClosed(InputStream body) {
            return streamAbort(body);
        }

        @Override
        public boolean streamAbort(InputStream body) {
            end(false);
            return false;
        }
    }
}
