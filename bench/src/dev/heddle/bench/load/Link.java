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
import java.util.Arrays;
import tools.jackson.core.JsonParser;

/** A {@link Caller}'s own connection, which never blocks. It connects when first used, and again after a failure. */
final class Link implements Reply {
    private static final int ADDRESSES_A_SUBNET = 250;

    private static final byte[] BLANK_LINE = "\r\n\r\n".getBytes(ISO_8859_1);
    private static final byte[] LINE_END = "\r\n".getBytes(ISO_8859_1);
    private static final byte[] LAST_CHUNK = "\r\n0\r\n\r\n".getBytes(ISO_8859_1);

    final Caller caller;

    private final Selector selector;
    private final int port;
    private final String token;
    private final int number;
    private SocketChannel channel;
    private SelectionKey key;
    private ByteBuffer request;

    /** What has arrived of the reply. Once that is whole, its body lies between the two offsets below. */
    private byte[] received = new byte[512];

    private int length;
    private int bodyStart;
    private int bodyEnd;

    /** @param number its place among the links to one port, from 0 */
    Link(Selector selector, int port, String token, Caller caller, int number) {
        this.selector = selector;
        this.port = port;
        this.token = token;
        this.caller = caller;
        this.number = number;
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
            // Real nodes each have an address, and the server limits how many calls one address may have open.
            channel.bind(new InetSocketAddress(
                    "127.1." + number / ADDRESSES_A_SUBNET + "." + (1 + number % ADDRESSES_A_SUBNET), 0));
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
            int count = scratch.flip().remaining();
            if (length + count > received.length) {
                received = Arrays.copyOf(received, Math.max(length + count, 2 * received.length));
            }
            scratch.get(received, length, count);
            length += count;
            deliverIfWhole();
        }
    }

    private void write() throws IOException {
        channel.write(request);
        key.interestOps(request.hasRemaining() ? SelectionKey.OP_WRITE : SelectionKey.OP_READ);
    }

    private void deliverIfWhole() {
        bodyStart = endOf(BLANK_LINE, 0);
        if (bodyStart < 0) {
            return;
        }
        String head = new String(received, 0, bodyStart, ISO_8859_1);
        if (head.contains("Transfer-Encoding: chunked")) {
            if (endOf(LAST_CHUNK, length - LAST_CHUNK.length) < 0) {
                return;
            }
            joinChunks();
        } else {
            bodyEnd = bodyStart + number(head, "Content-Length: ");
            if (length < bodyEnd) {
                return;
            }
        }
        length = 0;
        request = null;
        if (head.contains("Connection: close")) {
            hangUp();
        }
        caller.answered(Integer.parseInt(head, 9, 12, 10), number(head, "Retry-After: "), this);
    }

    /** The offset after the first occurrence of these bytes, or -1. */
    private int endOf(byte[] bytes, int from) {
        for (int at = from; at + bytes.length <= length; at++) {
            if (received[at] == bytes[0] && Arrays.equals(received, at, at + bytes.length, bytes, 0, bytes.length)) {
                return at + bytes.length;
            }
        }
        return -1;
    }

    private void joinChunks() {
        bodyEnd = bodyStart;
        for (int at = bodyStart; at < length; ) {
            int data = endOf(LINE_END, at);
            int size = Integer.parseInt(new String(received, at, data - at - LINE_END.length, ISO_8859_1), 16);
            System.arraycopy(received, data, received, bodyEnd, size);
            bodyEnd += size;
            at = data + size + LINE_END.length;
        }
    }

    private static int number(String head, String name) {
        int at = head.indexOf(name);
        return at < 0 ? 0 : Integer.parseInt(head, at + name.length(), head.indexOf('\r', at), 10);
    }

    @Override
    public JsonParser json() {
        return Wire.parser(received, bodyStart, bodyEnd - bodyStart);
    }

    @Override
    public String text() {
        return new String(received, bodyStart, bodyEnd - bodyStart, UTF_8);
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
        length = 0;
    }
}
