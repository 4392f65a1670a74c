package dev.heddle.client;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Consumer;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/**
 * An open connection to a server, direct or through the proxy that the JVM's properties name. The process keeps a
 * limited number of idle ones for later requests.
 */
final class HttpSocket {
    private static final int CONNECT_TIMEOUT_MS = 2_000;
    private static final int MAX_IDLE = 64;
    /** A firewall may forget a connection that is idle for longer, and then a request on it would get no answer. */
    private static final long MAX_IDLE_NANOS = Duration.ofSeconds(30).toNanos();

    private static final Http1Config HEADER_LIMITS = Http1Config.custom()
            .setMaxLineLength(64 << 10)
            .setMaxHeaderCount(256)
            .build();

    /** The most recently used comes first. */
    private static final Deque<HttpSocket> IDLE = new ArrayDeque<>();

    /** Throws if nothing may be sent on a new connection to loopback without TLS. */
    interface Check {
        void check(Socket socket, Duration timeout) throws IOException;
    }

    /** Requests with equal routes may use the same connection. */
    record Route(
            String authority,
            @Nullable SSLSocketFactory tls,
            @Nullable Check loopbackCheck,
            @Nullable NodeTickets tickets) {}

    final SocketLogin login = new SocketLogin();

    private final Route route;
    private final Socket socket;
    private final boolean forwarded;
    private final DefaultBHttpClientConnection http = new DefaultBHttpClientConnection(HEADER_LIMITS);
    private final OutputStream output;
    private long idleSinceNanos;

    /** Connects, and gives {@code watcher} an action that aborts the attempt. */
    HttpSocket(Route route, URI url, Duration timeout, Consumer<Runnable> watcher) throws IOException {
        this.route = route;
        // Unlike a URI, a URL accepts a host with an underscore in its name.
        URL parts = url.toURL();
        String host = parts.getHost().replace("[", "").replace("]", "");
        int port = parts.getPort() < 0 ? parts.getDefaultPort() : parts.getPort();
        boolean checked = route.tls() == null && route.loopbackCheck() != null;
        ProxySelector proxies = ProxySelector.getDefault();
        Proxy proxy = proxies == null ? Proxy.NO_PROXY : proxies.select(url).get(0);
        if (checked && isLoopback(new InetSocketAddress(host, port).getAddress())) {
            proxy = Proxy.NO_PROXY;
        }
        // An HTTP proxy forwards plain requests. For TLS, and for SOCKS, the socket makes a tunnel.
        forwarded = proxy.type() == Proxy.Type.HTTP && route.tls() == null;
        InetSocketAddress next =
                forwarded ? (InetSocketAddress) proxy.address() : InetSocketAddress.createUnresolved(host, port);
        boolean tunnelled = !forwarded && proxy.type() != Proxy.Type.DIRECT;
        socket = new Socket(tunnelled ? proxy : Proxy.NO_PROXY);
        watcher.accept(this::close);
        try {
            socket.setTcpNoDelay(true);
            socket.connect(
                    tunnelled ? next : new InetSocketAddress(next.getHostString(), next.getPort()), CONNECT_TIMEOUT_MS);
            setTimeout(timeout);
            if (checked && proxy.type() == Proxy.Type.DIRECT && isLoopback(socket.getInetAddress())) {
                Objects.requireNonNull(route.loopbackCheck()).check(socket, timeout);
            }
            Socket outer = route.tls() == null ? socket : handshake(route.tls(), host, port);
            http.bind(outer);
            output = outer.getOutputStream();
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    @Nullable
    NodeTickets tickets() {
        return route.tickets();
    }

    static @Nullable HttpSocket takeIdle(Route route) {
        synchronized (IDLE) {
            long now = System.nanoTime();
            while (!IDLE.isEmpty() && now - IDLE.getLast().idleSinceNanos > MAX_IDLE_NANOS) {
                IDLE.removeLast().close();
            }
            for (HttpSocket idle : IDLE) {
                if (idle.route.equals(route)) {
                    IDLE.remove(idle);
                    return idle;
                }
            }
            return null;
        }
    }

    void keepIdle() {
        synchronized (IDLE) {
            idleSinceNanos = System.nanoTime();
            IDLE.addFirst(this);
            if (IDLE.size() > MAX_IDLE) {
                IDLE.removeLast().close();
            }
        }
    }

    DefaultBHttpClientConnection http() {
        return http;
    }

    /** For a connection that no longer speaks HTTP. */
    OutputStream output() {
        return output;
    }

    /** The URL as the first line of a request must give it: whole for a proxy, and otherwise from its path on. */
    String target(URI url) {
        String query = url.getRawQuery();
        return forwarded ? url.toString() : url.getRawPath() + (query == null ? "" : "?" + query);
    }

    void setTimeout(Duration timeout) throws IOException {
        socket.setSoTimeout((int) Math.min(timeout.toMillis(), Integer.MAX_VALUE));
    }

    /** Any thread may call this. It closes the socket beneath TLS, which never waits for a blocked reader or writer. */
    void close() {
        Closer.closeQuietly(socket);
    }

    private Socket handshake(SSLSocketFactory tls, String host, int port) throws IOException {
        SSLSocket secure = (SSLSocket) tls.createSocket(socket, host, port, true);
        SSLParameters parameters = secure.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        secure.setSSLParameters(parameters);
        secure.startHandshake();
        return secure;
    }

    private static boolean isLoopback(@Nullable InetAddress address) {
        return address != null && (address.isLoopbackAddress() || address.isAnyLocalAddress());
    }
}
