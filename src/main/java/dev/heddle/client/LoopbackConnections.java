package dev.heddle.client;

import dev.heddle.api.Internal;
import dev.heddle.peer.KnownServers;
import dev.heddle.peer.Peer;
import dev.heddle.peer.TrustedAccounts;
import dev.heddle.tls.Trust;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Makes connections that send nothing to a server on loopback without TLS until the kernel has said that a trusted
 * account accepted them. Any account can take the server's port while the server is down.
 */
@Internal
public final class LoopbackConnections {
    private LoopbackConnections() {}

    public static Connection to(List<URI> urls, Trust trust, TrustedAccounts trusted) {
        return Connection.to(urls).over(new Http(trust, (socket, timeout) -> {
            Peer peer = acceptor(socket, timeout, trusted);
            if (!peer.admitted()) {
                throw new IOException(peer.refusal("agent"));
            }
        }));
    }

    /**
     * For a connection with a token. It trusts root, the caller's own account, and those that the {@link KnownServers}
     * in {@code folder} allow. On a system that does not tell who owns a socket, it trusts everyone.
     */
    public static Connection guardingToken(Connection connection, Trust trust, Path folder) {
        if (!connection.hasToken()) {
            return connection.withTrust(trust);
        }
        TrustedAccounts trusted;
        try {
            trusted = TrustedAccounts.with(List.of());
        } catch (IllegalArgumentException cannotTell) {
            return connection.withTrust(trust);
        }
        KnownServers known = new KnownServers(folder);
        return connection.over(new Http(
                trust, (socket, timeout) -> known.check(socket.getPort(), acceptor(socket, timeout, trusted))));
    }

    private static Peer acceptor(Socket socket, Duration timeout, TrustedAccounts trusted) throws IOException {
        // A connection to a free port can end up with itself at the other end.
        if (socket.getLocalSocketAddress().equals(socket.getRemoteSocketAddress())) {
            throw new ConnectException();
        }
        return trusted.acceptor(socket, timeout);
    }
}
