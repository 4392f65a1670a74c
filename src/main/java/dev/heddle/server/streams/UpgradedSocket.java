package dev.heddle.server.streams;

import jakarta.servlet.http.WebConnection;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.coyote.http11.upgrade.InternalHttpUpgradeHandler;
import org.apache.tomcat.util.net.AbstractEndpoint.Handler.SocketState;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.SSLSupport;
import org.apache.tomcat.util.net.SocketEvent;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;

/**
 * A connection that Tomcat has handed over, for blocking reads and writes. It uses Tomcat's own interface, since under
 * the servlet's Tomcat spins on a connection whose bytes are left unread, which is how a slow reader slows the writer.
 */
public final class UpgradedSocket implements InternalHttpUpgradeHandler {
    static final int BUFFER_BYTES = 64 << 10;

    /** Each end of a stream sends a ping every five seconds. */
    private static final long SILENCE_MS = 30_000;

    private final CompletableFuture<UpgradedSocket> ready = new CompletableFuture<>();
    private volatile @Nullable SocketWrapperBase<?> socket;
    private volatile @Nullable SocketChannel channel;

    /** Completes when the 101 has been sent. */
    CompletableFuture<UpgradedSocket> ready() {
        return ready;
    }

    int read(byte[] buffer) throws IOException {
        return socket().read(true, buffer, 0, buffer.length);
    }

    void write(byte[] buffer, int count) throws IOException {
        socket().write(true, buffer, 0, count);
        socket().flush(true);
    }

    /** Makes waiting reads and writes fail. Unlike {@link #close}, it may be called while they wait. */
    void shutDown() {
        SocketChannel open = Objects.requireNonNull(channel);
        try {
            open.shutdownInput();
            open.shutdownOutput();
        } catch (IOException e) {
            // It is closed or broken already.
        }
    }

    /** Tomcat gives the buffers to another connection, so no thread may still use this one. */
    void close() {
        socket().close();
    }

    private SocketWrapperBase<?> socket() {
        return Objects.requireNonNull(socket);
    }

    @Override
    public void setSocketWrapper(SocketWrapperBase<?> wrapper) {
        socket = wrapper;
        channel = ((NioChannel) wrapper.getSocket()).getIOChannel();
    }

    @Override
    public void init(WebConnection connection) {
        socket().getSocketBufferHandler().expand(BUFFER_BYTES);
        socket().setReadTimeout(SILENCE_MS);
        ready.complete(this);
    }

    @Override
    public SocketState upgradeDispatch(SocketEvent event) {
        if (event != SocketEvent.OPEN_READ && event != SocketEvent.OPEN_WRITE) {
            shutDown();
        }
        return SocketState.SUSPENDED;
    }

    @Override
    public void destroy() {
        shutDown();
    }

    @Override
    public void timeoutAsync(long now) {}

    @Override
    public void setSslSupport(SSLSupport support) {}

    @Override
    public void pause() {}
}
