package dev.heddle.client;

import dev.heddle.api.Internal;
import dev.heddle.api.StreamEnd;
import dev.heddle.api.TerminalSize;
import dev.heddle.json.Json;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A two-way stream between a caller and a running container, through the server. One thread receives while others send.
 * A send blocks for as long as the other end does not take what was sent before. An {@link IOException} means that the
 * stream is lost, and only {@link #close} is left to do.
 */
public final class ContainerStream implements Closeable {
    /** The most that one frame carries. */
    public static final int MAX_FRAME_BYTES = 64 << 10;

    /** Each end sends a ping every five seconds, so this much silence means that it is gone. */
    static final Duration SILENCE = Duration.ofSeconds(30);

    private static final long PING_SECONDS = 5;
    private static final int HEADER_BYTES = 5;

    // The types of frame.
    private static final int START = 0;
    private static final int DATA = 1;
    private static final int ERRORS = 2;
    private static final int END_OF_DATA = 3;
    private static final int RESIZE = 4;
    private static final int PROGRESS = 5;
    private static final int END = 6;
    private static final int PING = 7;

    private static final ScheduledExecutorService TIMER =
            Executors.newSingleThreadScheduledExecutor(ContainerStream::daemon);

    /** A ping can block like any frame, and must not hold up those of other streams. */
    private static final ExecutorService PINGERS = Executors.newCachedThreadPool(ContainerStream::daemon);

    /** Takes what arrives. An array is valid only during the call. */
    public interface Receiver {
        /** Standard output, a terminal's output, or what a port sent. */
        void data(byte[] bytes, int count) throws IOException;

        /** The standard error of a command without a terminal. */
        default void errors(byte[] bytes, int count) throws IOException {}

        /** No more data will come from the other end, which may still take some. */
        default void endOfData() throws IOException {}

        /**
         * For input. The first call says from which position to send.
         *
         * @param received how many bytes the container's pipe has been given, by this stream and earlier ones
         * @param reading whether the command has read any of them
         */
        default void progress(long received, boolean reading) throws IOException {}

        @Internal
        default void resize(TerminalSize size) throws IOException {}
    }

    private final DataInputStream in;
    private final OutputStream out;
    private final Runnable disconnect;
    private final AtomicBoolean pinging = new AtomicBoolean();
    private final Future<?> pings;
    private byte[] outgoing = new byte[0];
    private byte[] incoming = new byte[0];
    private volatile boolean open = true;

    ContainerStream(InputStream in, OutputStream out, Runnable disconnect) {
        this.in = new DataInputStream(in);
        this.out = out;
        this.disconnect = disconnect;
        pings = TIMER.scheduleWithFixedDelay(this::ping, PING_SECONDS, PING_SECONDS, TimeUnit.SECONDS);
    }

    public void send(byte[] bytes, int offset, int count) throws IOException {
        for (int sent = 0; sent < count; sent += MAX_FRAME_BYTES) {
            write(DATA, bytes, offset + sent, Math.min(count - sent, MAX_FRAME_BYTES));
        }
    }

    /** Sends all of {@code source} as it comes, and then {@link #endData}. If reading fails, the data is not ended. */
    public void sendAll(InputStream source) throws IOException {
        copy(source, DATA);
        endData();
    }

    /** Says that everything has been sent. Only this ends a command's input; a stream that is lost does not. */
    public void endData() throws IOException {
        write(END_OF_DATA, new byte[0]);
    }

    public void resize(TerminalSize size) throws IOException {
        write(
                RESIZE,
                ByteBuffer.allocate(4)
                        .putChar((char) size.rows())
                        .putChar((char) size.columns())
                        .array());
    }

    /** Hands frames to the receiver until the node ends the stream. */
    public StreamEnd receive(Receiver receiver) throws IOException {
        try {
            while (true) {
                int type = in.readUnsignedByte();
                int count = readPayload();
                ByteBuffer fields = ByteBuffer.wrap(incoming, 0, count);
                switch (type) {
                    case DATA -> receiver.data(incoming, count);
                    case ERRORS -> receiver.errors(incoming, count);
                    case END_OF_DATA -> receiver.endOfData();
                    case RESIZE -> receiver.resize(sizeIn(fields));
                    case PROGRESS -> receiver.progress(fields.getLong(), fields.get() != 0);
                    case END -> {
                        return Json.read(Arrays.copyOf(incoming, count), StreamEnd.class);
                    }
                    default -> {} // A ping, or a frame of a later release.
                }
            }
        } catch (EOFException e) {
            throw new IOException("the connection was closed", e);
        } catch (SocketTimeoutException e) {
            throw new IOException("nothing has arrived for " + SILENCE.toSeconds() + " s", e);
        } catch (BufferUnderflowException e) {
            throw new IOException("a frame is too short", e);
        }
    }

    /** False once it has been closed, or a ping could not be sent. */
    public boolean isOpen() {
        return open;
    }

    /** Any thread may call it. Threads that wait to send or receive then fail. */
    @Override
    public void close() {
        open = false;
        pings.cancel(false);
        disconnect.run();
    }

    /** For the node: returns when the caller has connected. */
    @Internal
    public void awaitCaller() throws IOException {
        if (in.readUnsignedByte() != START) {
            throw new IOException("the first frame is not a start");
        }
        readPayload();
    }

    @Internal
    public void sendErrors(InputStream source) throws IOException {
        copy(source, ERRORS);
    }

    @Internal
    public void sendProgress(long received, boolean reading) throws IOException {
        write(
                PROGRESS,
                ByteBuffer.allocate(9)
                        .putLong(received)
                        .put((byte) (reading ? 1 : 0))
                        .array());
    }

    @Internal
    public void sendEnd(StreamEnd end) throws IOException {
        write(END, Json.write(end));
    }

    ContainerStream start() throws IOException {
        write(START, new byte[0]);
        return this;
    }

    /** Reads straight into a frame, behind the room for its header. */
    private void copy(InputStream source, int type) throws IOException {
        byte[] frame = new byte[HEADER_BYTES + MAX_FRAME_BYTES];
        int count;
        while ((count = source.read(frame, HEADER_BYTES, MAX_FRAME_BYTES)) >= 0) {
            writeFrame(type, frame, count);
        }
    }

    private int readPayload() throws IOException {
        int count = in.readInt();
        if (count < 0 || count > MAX_FRAME_BYTES) {
            throw new IOException("a frame has " + Integer.toUnsignedString(count) + " bytes, more than 64 KiB");
        }
        incoming = incoming.length < count ? new byte[count] : incoming;
        in.readFully(incoming, 0, count);
        return count;
    }

    private static TerminalSize sizeIn(ByteBuffer fields) {
        return new TerminalSize(Math.max(1, fields.getChar()), Math.max(1, fields.getChar()));
    }

    private void write(int type, byte[] payload) throws IOException {
        write(type, payload, 0, payload.length);
    }

    private synchronized void write(int type, byte[] bytes, int offset, int count) throws IOException {
        outgoing = outgoing.length < HEADER_BYTES + count ? new byte[HEADER_BYTES + count] : outgoing;
        System.arraycopy(bytes, offset, outgoing, HEADER_BYTES, count);
        writeFrame(type, outgoing, count);
    }

    /** In one piece, so that a key makes one packet. */
    private synchronized void writeFrame(int type, byte[] frame, int count) throws IOException {
        ByteBuffer.wrap(frame).put((byte) type).putInt(count);
        out.write(frame, 0, HEADER_BYTES + count);
    }

    private void ping() {
        if (open && pinging.compareAndSet(false, true)) {
            PINGERS.execute(() -> {
                try {
                    write(PING, new byte[0]);
                    pinging.set(false);
                } catch (IOException lost) {
                    open = false;
                }
            });
        }
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "heddle-stream-pings");
        thread.setDaemon(true);
        return thread;
    }
}
