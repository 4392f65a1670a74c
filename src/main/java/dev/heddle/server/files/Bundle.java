package dev.heddle.server.files;

import dev.heddle.api.Container;
import dev.heddle.api.FileLimits;
import dev.heddle.api.Output;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import dev.heddle.store.BlobStore;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.security.MessageDigest;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a tar archive into the one blob that holds a container's outputs: the files' bytes end to end, a JSON index of
 * them, and the index's length in four bytes. One blob makes them appear together, for one sync of the disk.
 */
final class Bundle extends InputStream {
    private static final int OWNER_MAY_RUN = 0x40;
    private static final int FOLDERS_PER_FILE = 4;

    record Entry(Output output, long offset) {}

    /** The entries are in the order of their paths. */
    record Index(List<Entry> entries) {}

    private final Container container;
    private final FileLimits limits;
    private final TarArchiveInputStream tar;
    private final MessageDigest digest = Digests.start();
    private final NavigableMap<String, Entry> entries = new TreeMap<>();
    private @Nullable TarArchiveEntry current;
    private @Nullable ByteArrayInputStream trailer;
    private long position;
    private long folders;

    Bundle(Container container, InputStream archive, FileLimits limits) {
        this.container = container;
        this.limits = limits;
        this.tar = new TarArchiveInputStream(archive, "UTF-8");
    }

    static Index indexOf(BlobStore blobs, BlobStore.Blob blob) throws IOException {
        long end = blob.size() - Integer.BYTES;
        int length = ByteBuffer.wrap(slice(blobs, blob, end, Integer.BYTES)).getInt();
        return Json.mapper().readValue(slice(blobs, blob, end - length, length), Index.class);
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
        try {
            while (trailer == null) {
                int read = current == null ? -1 : tar.read(buffer, offset, length);
                if (read >= 0) {
                    digest.update(buffer, offset, read);
                    position += read;
                    return read;
                }
                advance();
            }
            return trailer.read(buffer, offset, length);
        } catch (IOException e) {
            throw ProblemException.invalid("the body is not a whole tar archive: " + e.getMessage());
        }
    }

    private void advance() throws IOException {
        if (current != null) {
            long size = current.getRealSize();
            boolean executable = (current.getMode() & OWNER_MAY_RUN) != 0;
            Output output = new Output(
                    container.id(),
                    container.task(),
                    container.index(),
                    pathOf(current),
                    size,
                    Digests.finish(digest),
                    executable);
            entries.put(output.path(), new Entry(output, position - size));
        }
        do {
            current = tar.getNextEntry();
        } while (current != null
                && current.isDirectory()
                && ++folders <= (long) FOLDERS_PER_FILE * limits.maxOutputFiles());
        if (current != null) {
            check(current);
            return;
        }
        byte[] index = Json.write(new Index(List.copyOf(entries.values())));
        trailer = new ByteArrayInputStream(ByteBuffer.allocate(index.length + Integer.BYTES)
                .put(index)
                .putInt(index.length)
                .array());
    }

    private void check(TarArchiveEntry entry) {
        String path = pathOf(entry);
        boolean special = entry.isLink()
                || entry.isSymbolicLink()
                || entry.isFIFO()
                || entry.isCharacterDevice()
                || entry.isBlockDevice();
        if (special || !Output.isPath(path) || entries.containsKey(path)) {
            throw ProblemException.invalid("the archive has \"" + path + "\"; send only plain files, each once, under"
                    + " relative paths of up to " + Output.MAX_PATH_BYTES + " bytes without . or ..");
        }
        if (entries.size() >= limits.maxOutputFiles() || entry.getRealSize() > limits.maxOutputBytes() - position) {
            throw new ProblemException(
                    413,
                    Problem.TOO_LARGE,
                    "the outputs are more than " + limits.maxOutputFiles() + " files or " + limits.maxOutputBytes()
                            + " bytes; send fewer, or raise heddle.files.max-output-files or max-output-size");
        }
    }

    /** {@code tar -c .} starts each name with {@code ./}. */
    private static String pathOf(TarArchiveEntry entry) {
        return entry.getName().startsWith("./") ? entry.getName().substring(2) : entry.getName();
    }

    private static byte[] slice(BlobStore blobs, BlobStore.Blob blob, long offset, int length) throws IOException {
        try (InputStream in = blobs.open(blob.key(), offset).orElseThrow(() -> new NoSuchFileException(blob.key()))) {
            byte[] bytes = new byte[length];
            new DataInputStream(in).readFully(bytes);
            return bytes;
        }
    }
}
