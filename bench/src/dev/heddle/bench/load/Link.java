package dev.heddle.bench.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import tools.jackson.core.JsonParser;

/** A {@link Caller}'s own connection, which never blocks. It connects when first used, and again after a failure. */
final class Link implements Reply {
    final Caller caller;

    private final Selector selector;
    private final int port;
    private final String token;
    private SocketChannel channel;
    private SelectionKey key;
    private ByteBuffer request;

    /** What has arrived of the reply, a character a byte. */
    private String received = "";

    private byte[] body;

    Link(Selector selector, int port, String token, Caller caller) {
        this.selector = selector;
        this.port = port;
        this.token = token;
        this.caller = caller;
    }

    boolean isCalling() {
        return request != null;
    }

    void call() throws IOException {
        Caller.Post post = caller.next();
        request = Wire.request(port, "POST", post.path(), token, post.json());
        if (channel == null) {
            channel = SocketChannel.open();
            channel.configureBlocking(false);
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            key = channel.register(selector, SelectionKey.OP_CONNECT, this);
            if (!channel.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))) {
                return;
            }
        }
        write();
    }

    /** Does what the connection is ready for, and tells the caller once the reply is whole. */
    void proceed(ByteBuffer scratch) throws IOException {
        if (key.isConnectable() ? channel.finishConnect() : key.isWritable()) {
            write();
        } else if (key.isReadable()) {
            if (channel.read(scratch.clear()) < 0) {
                throw new EOFException("the server closed the connection");
            }
            byte[] bytes = new byte[scratch.flip().remaining()];
            scratch.get(bytes);
            received += new String(bytes, ISO_8859_1);
            deliverIfWhole();
        }
    }

    private void write() throws IOException {
        channel.write(request);
        key.interestOps(request.hasRemaining() ? SelectionKey.OP_WRITE : SelectionKey.OP_READ);
    }

    private void deliverIfWhole() {
        int start = received.indexOf("\r\n\r\n") + 4;
        if (start < 4) {
            return;
        }
        String head = received.substring(0, start);
        body = head.contains("Transfer-Encoding: chunked")
                ? chunks(start)
                : bytes(start, number(head, "Content-Length: "));
        if (body != null) {
            received = "";
            request = null;
            if (head.contains("Connection: close")) {
                hangUp();
            }
            caller.answered(Integer.parseInt(head, 9, 12, 10), number(head, "Retry-After: "), this);
        }
    }

    private byte[] bytes(int start, int length) {
        return received.length() < start + length
                ? null
                : received.substring(start, start + length).getBytes(ISO_8859_1);
    }

    private byte[] chunks(int start) {
        if (!received.endsWith("\r\n0\r\n\r\n")) {
            return null;
        }
        StringBuilder all = new StringBuilder();
        for (int at = start; at < received.length(); ) {
            int data = received.indexOf('\n', at) + 1;
            int length = Integer.parseInt(received, at, data - 2, 16);
            all.append(received, data, data + length);
            at = data + length + 2;
        }
        return all.toString().getBytes(ISO_8859_1);
    }

    private static int number(String head, String name) {
        int at = head.indexOf(name);
        return at < 0 ? 0 : Integer.parseInt(head, at + name.length(), head.indexOf('\r', at), 10);
    }

    @Override
    public JsonParser json() {
        return Wire.parser(body, body.length);
    }

    @Override
    public String text() {
        return new String(body, UTF_8);
    }

    void hangUp() {
        try {
            if (channel != null) {
                channel.close();
            }
        } catch (IOException e) {
            // The channel counts as closed whatever happens.
        }
        channel = null;
        request = null;
        received = "";
    }
}
