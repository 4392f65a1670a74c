package dev.heddle.client;

import dev.heddle.api.ProblemException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/**
 * A file on its way from the server. When the connection breaks, it goes on from where it was, on any server of the
 * cluster; a read fails only once that has been tried for the connection's {@link Connection#withRetryFor}.
 */
public final class Download extends InputStream {
    private final Connection connection;
    private final ApiRequest request;
    private final long size;
    private InputStream body;
    private long position;
    private boolean closed;

    Download(Connection connection, ApiRequest request) {
        this.connection = connection;
        this.request = request.streamed();
        HttpReply reply = connection.send(this.request);
        this.body = reply.stream();
        this.size = reply.number("Content-Length", -1);
    }

    /** In bytes, or -1 if a proxy has hidden it. */
    public long size() {
        return size;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        Backoff backoff = new Backoff(connection.retryFor());
        while (true) {
            try {
                int read = body.read(buffer, offset, length);
                if (read < 0 && position < size) {
                    throw new EOFException("the download broke off after " + position + " of " + size + " bytes");
                }
                position += Math.max(read, 0);
                return read;
            } catch (IOException e) {
                if (closed || !backoff.pause(Duration.ZERO)) {
                    throw e;
                }
                resume();
            }
        }
    }

    @Override
    public void close() throws IOException {
        closed = true;
        body.close();
    }

    private void resume() throws IOException {
        body.close();
        try {
            body = connection.send(request.query("offset", position)).stream();
        } catch (UnreachableException | ProblemException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
