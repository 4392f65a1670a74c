package dev.heddle.bench.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/**
 * One persistent HTTP/1.1 connection to a port on loopback, for one thread. It connects when first used, and again after
 * a failure. It keeps the last reply until the next call.
 */
public final class Wire implements Reply, AutoCloseable {
    private static final JsonFactory JSON = new JsonFactory();

    private final int port;
    private final ByteBuffer input = ByteBuffer.allocateDirect(32 * 1024);
    private final StringBuilder line = new StringBuilder();
    private volatile SocketChannel channel;
    private byte[] body = new byte[1024];
    private int bodyLength;

    public Wire(int port) {
        this.port = port;
    }

    /**
     * @param token the bearer, or empty for none
     * @return the status
     */
    public int post(String path, String token, String json) throws IOException {
        return call("POST", path, token, json);
    }

    public int get(String path, String token) throws IOException {
        return call("GET", path, token, "");
    }

    @Override
    public JsonParser json() {
        return parser(body, 0, bodyLength);
    }

    static JsonParser parser(byte[] bytes, int offset, int length) {
        JsonParser parser = JSON.createParser(ObjectReadContext.empty(), bytes, offset, length);
        parser.nextToken();
        return parser;
    }

    @Override
    public String text() {
        return new String(body, 0, bodyLength, UTF_8);
    }

    static ByteBuffer request(int port, String method, String path, String token, String json) {
        byte[] content = json.getBytes(UTF_8);
        byte[] head = (method + " " + path + " HTTP/1.1\r\nHost: 127.0.0.1:" + port
                        + (token.isEmpty() ? "" : "\r\nAuthorization: Bearer ") + token
                        + "\r\nAccept: " + (method.equals("GET") ? "*/*" : "application/json")
                        + "\r\nContent-Type: application/json\r\nContent-Length: "
                        + content.length + "\r\n\r\n")
                .getBytes(ISO_8859_1);
        ByteBuffer request = ByteBuffer.allocate(head.length + content.length);
        return request.put(head).put(content).flip();
    }

    private int call(String method, String path, String token, String json) throws IOException {
        ByteBuffer request = request(port, method, path, token, json);
        try {
            if (channel == null || !channel.isOpen()) {
                channel = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
                channel.socket().setTcpNoDelay(true);
                input.limit(0);
            }
            while (request.hasRemaining()) {
                channel.write(request);
            }
            return readReply();
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    private int readReply() throws IOException {
        int status = Integer.parseInt(readLine(), 9, 12, 10);
        int length = 0;
        boolean chunked = false;
        boolean last = false;
        for (String header = readLine(); !header.isEmpty(); header = readLine()) {
            if (startsWith(header, "Content-Length: ")) {
                length = Integer.parseInt(header, header.indexOf(' ') + 1, header.length(), 10);
            }
            chunked |= startsWith(header, "Transfer-Encoding: chunked");
            last |= startsWith(header, "Connection: close");
        }
        bodyLength = 0;
        if (chunked) {
            do {
                length = Integer.parseInt(readLine(), 16);
                readBody(length);
                readLine();
            } while (length > 0);
        } else {
            readBody(length);
        }
        if (last) {
            close();
        }
        return status;
    }

    private static boolean startsWith(String header, String start) {
        return header.regionMatches(true, 0, start, 0, start.length());
    }

    private String readLine() throws IOException {
        line.setLength(0);
        while (true) {
            fill();
            char next = (char) input.get();
            if (next == '\n') {
                return line.substring(0, line.length() - 1);
            }
            line.append(next);
        }
    }

    private void readBody(int length) throws IOException {
        int end = bodyLength + length;
        if (end > body.length) {
            body = Arrays.copyOf(body, 2 * end);
        }
        while (bodyLength < end) {
            fill();
            int part = Math.min(end - bodyLength, input.remaining());
            input.get(body, bodyLength, part);
            bodyLength += part;
        }
    }

    private void fill() throws IOException {
        if (!input.hasRemaining()) {
            if (channel.read(input.clear()) < 0) {
                throw new EOFException("the server closed the connection");
            }
            input.flip();
        }
    }

    @Override
    public void close() {
        try {
            if (channel != null) {
                channel.close();
            }
        } catch (IOException e) {
            // The channel counts as closed whatever happens.
        }
    }
}
