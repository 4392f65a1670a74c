package dev.heddle.server.logs;

import dev.heddle.api.ContainerId;
import dev.heddle.api.LogGap;
import dev.heddle.api.LogPart;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.logview.LogCompression;
import dev.heddle.logview.LogView;
import dev.heddle.store.blob.BlobStore;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.TreeSet;

/**
 * The pieces of a log that its node sent while the container ran. Each blob is the piece's size in four bytes, and then
 * the piece, which is compressed unless it has that size.
 */
final class RunningCopy implements LogView.Source {
    /** 128 MiB, as a node keeps by default. */
    static final int KEPT_PIECES = 512;

    private final BlobStore blobs;
    private final ContainerId id;
    private final int log;
    private byte[] piece = new byte[0];
    private long pieceNumber = -1;

    private RunningCopy(BlobStore blobs, ContainerId id, int log) {
        this.blobs = blobs;
        this.id = id;
        this.log = log;
    }

    static byte[] pack(int size, byte[] stored) {
        return ByteBuffer.allocate(Integer.BYTES + stored.length)
                .putInt(size)
                .put(stored)
                .array();
    }

    /** The newest pieces that follow each other, with a gap for all before them. Empty if there is no piece. */
    static Optional<LogView> open(BlobStore blobs, ContainerId id, int log) throws IOException {
        String folder = LogKeys.running(id, log);
        TreeSet<Long> numbers = new TreeSet<>();
        blobs.forEach(folder, blob -> numbers.add(Long.valueOf(blob.key().substring(folder.length()))));
        if (numbers.isEmpty()) {
            return Optional.empty();
        }
        RunningCopy copy = new RunningCopy(blobs, id, log);
        long first = numbers.last();
        while (numbers.contains(first - 1)) {
            first--;
        }
        if (first < numbers.last() && copy.load(first).length < LogPart.RUNNING_BYTES) {
            // The node's cap took the rest of it before it was sent.
            first++;
        }
        long size = numbers.last() * LogPart.RUNNING_BYTES + copy.load(numbers.last()).length;
        return Optional.of(new LogView(size, first == 0 ? null : new LogGap(0, first * LogPart.RUNNING_BYTES), copy));
    }

    @Override
    public int read(long position, byte[] into, int at, int length) throws IOException {
        byte[] bytes = load(position / LogPart.RUNNING_BYTES);
        int from = (int) (position % LogPart.RUNNING_BYTES);
        int count = Math.min(length, bytes.length - from);
        if (count <= 0) {
            throw gone();
        }
        System.arraycopy(bytes, from, into, at, count);
        return count;
    }

    private byte[] load(long number) throws IOException {
        if (number != pieceNumber) {
            try (InputStream blob =
                    blobs.open(LogKeys.runningPiece(id, log, number), 0).orElseThrow(this::gone)) {
                int size = new DataInputStream(blob).readInt();
                byte[] stored = blob.readAllBytes();
                piece = stored.length == size ? stored : LogCompression.inflate(stored, size);
                pieceNumber = number;
            }
        }
        return piece;
    }

    private ProblemException gone() {
        return new ProblemException(410, Problem.LOGS_EXPIRED, "a part of the logs of " + id + " is gone");
    }
}
