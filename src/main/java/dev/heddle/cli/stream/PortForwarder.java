package dev.heddle.cli.stream;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.StreamEnd;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.ContainerStream;
import dev.heddle.client.UnreachableException;
import dev.heddle.peer.TrustedAccounts;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Listens on loopback, and carries each connection of this account to a container's port on a stream of its own. */
final class PortForwarder implements Closeable {
    /** Further connections wait to be accepted. A node takes 96 streams for one user. */
    private static final int MAX_CONNECTIONS = 64;

    private final ServerSocket listener;
    private final Terminal terminal;
    private final Supplier<ContainerId> finder;
    private final Function<ContainerId, ContainerStream> opener;
    private final @Nullable TrustedAccounts trusted;
    private final Semaphore room = new Semaphore(MAX_CONNECTIONS);
    private final AtomicReference<String> lastNote = new AtomicReference<>("");
    private volatile ContainerId container;

    /** {@code finder} gives the container that has taken the place of one that has ended. */
    PortForwarder(
            int port,
            Terminal terminal,
            ContainerId first,
            Supplier<ContainerId> finder,
            Function<ContainerId, ContainerStream> opener)
            throws IOException {
        this.terminal = terminal;
        this.container = first;
        this.finder = finder;
        this.opener = opener;
        trusted = ownAccount(terminal);
        listener = new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
        Background.start("accept", this::acceptAll);
    }

    String address() {
        return listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private static @Nullable TrustedAccounts ownAccount(Terminal terminal) {
        try {
            return TrustedAccounts.with(List.of());
        } catch (IllegalArgumentException cannotTell) {
            terminal.note("this system does not tell whose a connection is, so every account on it can use the port");
            return null;
        }
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            room.acquireUninterruptibly();
            try {
                Socket socket = listener.accept();
                Background.start("forward", () -> serve(socket));
            } catch (IOException e) {
                room.release();
                Background.pause(100);
            }
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            // Until the stream has ended well, closing resets the connection, so that a part never passes for the
            // whole.
            socket.setSoLinger(true, 0);
            socket.setTcpNoDelay(true);
            checkAccount(socket);
            try (ContainerStream stream = open()) {
                relay(socket, stream);
            }
        } catch (IOException e) {
            // One of the two ends has gone, as happens with any connection.
        } catch (CommandException | ProblemException | UnreachableException e) {
            if (!lastNote.getAndSet(String.valueOf(e.getMessage())).equals(e.getMessage())) {
                terminal.note("a connection failed: " + e.getMessage());
            }
        } finally {
            room.release();
        }
    }

    private void checkAccount(Socket socket) throws IOException {
        if (trusted != null
                && !trusted.caller((InetSocketAddress) socket.getLocalSocketAddress(), (InetSocketAddress)
                                socket.getRemoteSocketAddress())
                        .admitted()) {
            throw new CommandException("it is not known to be from your account");
        }
    }

    private ContainerStream open() {
        try {
            return opener.apply(container);
        } catch (ProblemException ended) {
            container = finder.get();
            return opener.apply(container);
        }
    }

    private void relay(Socket socket, ContainerStream stream) throws IOException {
        InputStream in = socket.getInputStream();
        OutputStream out = socket.getOutputStream();
        Background.start("forward-send", () -> {
            try {
                stream.sendAll(in);
            } catch (IOException e) {
                stream.close();
            }
        });
        StreamEnd end = stream.receive(new ContainerStream.Receiver() {
            @Override
            public void data(byte[] bytes, int count) throws IOException {
                out.write(bytes, 0, count);
            }

            @Override
            public void endOfData() throws IOException {
                socket.setSoLinger(false, 0);
                socket.shutdownOutput();
            }
        });
        if (end.error() != null) {
            throw new CommandException(end.error());
        }
        lastNote.set("");
    }
}
