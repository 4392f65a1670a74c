package dev.heddle.agent.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.disk.SafeFolder;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/**
 * One reducer's share of one map's output. A container wrote the files and can still change them, so they are opened
 * through {@link SafeFolder} and nothing in them is trusted.
 *
 * @param rawLength its length once the reducer has uncompressed it
 */
record MapOutputPartition(ShuffleJob job, String map, int reduce, long offset, long rawLength, long length) {
    private static final String DATA = "file.out";

    /** Three longs for each partition. The checksum after them is not read: each partition has one of its own. */
    private static final String INDEX = "file.out.index";

    private static final int ENTRY_BYTES = 3 * Long.BYTES;

    /** Holds no file open, so a fetch of many maps needs no more descriptors than a fetch of one. */
    static MapOutputPartition find(ShuffleJob job, String map, int reduce) throws IOException {
        ByteBuffer entry = ByteBuffer.allocate(ENTRY_BYTES);
        try (FileChannel index = open(job, map, INDEX)) {
            if (reduce >= index.size() / ENTRY_BYTES) {
                throw new IOException("the index of " + map + " has no partition " + reduce);
            }
            fill(entry, index, (long) reduce * ENTRY_BYTES);
        }
        long offset = entry.getLong(0);
        long rawLength = entry.getLong(Long.BYTES);
        long length = entry.getLong(2 * Long.BYTES);
        try (FileChannel data = open(job, map, DATA)) {
            if (offset < 0 || rawLength < 0 || length < 0 || length > data.size() - offset) {
                throw new IOException("the index of " + map + " puts partition " + reduce + " outside its output");
            }
        }
        return new MapOutputPartition(job, map, reduce, offset, rawLength, length);
    }

    /** How much {@link #send} writes. */
    long bytesOnWire() {
        return header().length + length;
    }

    /** Runs {@code progress} before each write. */
    void send(OutputStream out, byte[] bytes, Runnable progress) throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        try (FileChannel data = open(job, map, DATA)) {
            progress.run();
            out.write(header());
            for (long sent = 0; sent < length; sent += buffer.limit()) {
                buffer.clear().limit((int) Math.min(buffer.capacity(), length - sent));
                fill(buffer, data, offset + sent);
                progress.run();
                out.write(bytes, 0, buffer.limit());
            }
        }
    }

    private byte[] header() {
        byte[] id = map.getBytes(UTF_8);
        ByteBuffer header = ByteBuffer.allocate(id.length + 4 * Varints.LONGEST);
        Varints.put(header, id.length);
        header.put(id);
        Varints.put(header, length);
        Varints.put(header, rawLength);
        Varints.put(header, reduce);
        return Arrays.copyOf(header.array(), header.position());
    }

    private static FileChannel open(ShuffleJob job, String map, String name) throws IOException {
        Path file = Path.of("output", map, name);
        IOException failure = null;
        for (Path folder : job.folders().get()) {
            try {
                Optional<FileChannel> found = SafeFolder.readBelow(folder, file);
                if (found.isPresent()) {
                    return found.get();
                }
            } catch (IOException e) {
                // A broken disk must not hide what the others hold.
                failure = e;
            }
        }
        throw failure != null
                ? failure
                : new IOException(file + " is missing on this node, or is not a plain file of the job's");
    }

    private static void fill(ByteBuffer buffer, FileChannel file, long position) throws IOException {
        while (buffer.hasRemaining()) {
            if (file.read(buffer, position + buffer.position()) < 0) {
                throw new EOFException("a map's output was cut short while it was being read");
            }
        }
    }
}
