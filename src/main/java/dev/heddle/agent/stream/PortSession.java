package dev.heddle.agent.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.account.Account;
import dev.heddle.api.Durations;
import dev.heddle.api.StreamEnd;
import dev.heddle.client.ContainerStream;
import dev.heddle.peer.SocketTable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Carries one TCP connection to a container's named port. */
record PortSession(RunningContainer container, Account account, String host, int port) implements StreamSession {
    private static final int CONNECT_TIMEOUT_MS = 3_000;
    private static final Pattern STATUS_LINE = Pattern.compile("HTTP/1\\.\\d (\\d{3})");
    private static final int STATUS_BYTES = "HTTP/1.1 200".length();
    private static final int DRAIN_TIMEOUT_MS = 200;
    private static final int MAX_DRAINED_BYTES = 64 << 10;

    @Override
    public StreamEnd serve(NodeStream stream) throws IOException {
        try (Socket socket = connect()) {
            checkListener();
            CompletableFuture<Boolean> written = new CompletableFuture<>();
            OutputStream out = socket.getOutputStream();
            stream.listen(new ContainerStream.Receiver() {
                @Override
                public void data(byte[] bytes, int count) {
                    try {
                        out.write(bytes, 0, count);
                    } catch (IOException e) {
                        written.completeExceptionally(e);
                    }
                }

                @Override
                public void endOfData() {
                    try {
                        socket.shutdownOutput();
                    } catch (IOException e) {
                        // The container has closed the connection already.
                    }
                    written.complete(true);
                }
            });
            stream.await(stream.inBackground(() -> stream.frames().sendAll(socket.getInputStream())));
            stream.await(written);
            return StreamEnd.DONE;
        }
    }

    /** Throws unless the port takes a connection and, with a path, answers a GET with 2xx or 3xx. */
    void check(@Nullable String path, Duration timeout) throws IOException {
        try (Socket socket = connect()) {
            checkListener();
            if (path != null) {
                socket.setSoTimeout((int) Math.min(timeout.toMillis(), Integer.MAX_VALUE));
                String request = "GET " + path + " HTTP/1.1\r\nHost: localhost:" + port
                        + "\r\nUser-Agent: heddle\r\nConnection: close\r\n\r\n";
                socket.getOutputStream().write(request.getBytes(UTF_8));
                Matcher status =
                        STATUS_LINE.matcher(new String(socket.getInputStream().readNBytes(STATUS_BYTES), UTF_8));
                if (!status.matches() || !status.group(1).matches("[23]..")) {
                    throw new IOException("GET " + path
                            + (status.matches() ? " was answered with " + status.group(1) : " got no HTTP answer"));
                }
                drain(socket);
            }
        } catch (SocketTimeoutException e) {
            throw new IOException("GET " + path + " got no answer within " + Durations.format(timeout), e);
        }
    }

    /** Closing with bytes unread would reset the connection, which servers log as an error. */
    private static void drain(Socket socket) {
        try {
            socket.setSoTimeout(DRAIN_TIMEOUT_MS);
            socket.getInputStream().readNBytes(MAX_DRAINED_BYTES);
        } catch (IOException e) {
            // The status has been read, and decides alone.
        }
    }

    /** A program may listen on loopback, in either family, or only on its node's address. */
    private Socket connect() throws IOException {
        for (String address : List.of("127.0.0.1", "::1", host)) {
            Socket socket = new Socket(Proxy.NO_PROXY);
            try {
                socket.setTcpNoDelay(true);
                socket.connect(new InetSocketAddress(address, port), CONNECT_TIMEOUT_MS);
                return socket;
            } catch (IOException e) {
                socket.close();
            }
        }
        throw new IOException("nothing listens on port " + port + " of " + host + " yet");
    }

    /** Another account's program may have taken the port before the container's did. Only Linux tells. */
    private void checkListener() throws IOException {
        if (!container.isRunning()) {
            throw new IOException("the container has ended");
        }
        if (Files.exists(Path.of("/proc/self/net/tcp"))
                && !Set.of(account.uid()).containsAll(SocketTable.listenersOn(port))) {
            throw new IOException("a program of another account listens on port " + port + " of " + host);
        }
    }
}
