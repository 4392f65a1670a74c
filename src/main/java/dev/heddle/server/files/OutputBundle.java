package dev.heddle.server.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FileLimits;
import dev.heddle.api.Output;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import dev.heddle.store.blob.BlobStore;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Enumeration;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;

/**
 * Converts a tar archive into the single blob that holds a container's outputs: the files' bytes, then a JSON index,
 * then the index's length in four bytes. As one blob, the files appear atomically and need only one fsync.
 */
final class OutputBundle extends InputStream {
    private static final int OWNER_MAY_RUN = 0x40;
    private static final String INDEX_START = "{\"entries\":";
    private static final int FOLDERS_PER_FILE = 4;

    /** About what an entry takes on the heap, apart from its path. */
    private static final int ENTRY_BYTES = 270;

    /**
     * @param modifiedMs the time of the file, if its archive gave one
     * @param failed whether the try that left it did not succeed
     */
    record Entry(
            Output output,
            long offset,
            @Nullable Long modifiedMs,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean failed) {
        static final Comparator<Entry> BY_PATH =
                Comparator.comparing(entry -> entry.output().path());

        /** A key for a binary search of an index. */
        static Entry probe(ContainerId container, String path) {
            return new Entry(new Output(container, null, null, null, path, 0, "", false), 0, null, false);
        }

        int heapBytes() {
            return ENTRY_BYTES + output.path().getBytes(UTF_8).length;
        }
    }

    private final Container container;
    private final boolean failed;
    private final FileLimits limits;
    private final IntConsumer memory;
    private final TarArchiveInputStream tar;
    private final MessageDigest digest = DigestUtils.getSha256Digest();
    private final NavigableMap<String, Entry> entries = new TreeMap<>();
    private @Nullable TarArchiveEntry current;
    private @Nullable InputStream trailer;
    private long position;
    private long folders;

    /** Reads up to the first file. Reports the heap size of each index entry to {@code memory}, which may throw. */
    OutputBundle(Container container, boolean failed, InputStream archive, FileLimits limits, IntConsumer memory) {
        this.container = container;
        this.failed = failed;
        this.limits = limits;
        this.memory = memory;
        this.tar = new TarArchiveInputStream(archive, "UTF-8");
        try {
            advance();
        } catch (IOException e) {
            throw notAnArchive(e);
        }
    }

    boolean isEmpty() {
        return current == null && entries.isEmpty();
    }

    /** The index, sorted by path. Entries are parsed one at a time and share equal fields, to save memory. */
    static List<Entry> indexOf(BlobStore blobs, BlobStore.Blob blob) throws IOException {
        return indexOf(blob.size(), offset -> open(blobs, blob, offset));
    }

    static List<Entry> indexOf(long size, IOFunction<Long, InputStream> openAt) throws IOException {
        long end = size - Integer.BYTES;
        int length;
        try (DataInputStream in = new DataInputStream(openAt.apply(end))) {
            length = in.readInt();
        }
        List<Entry> index = new ArrayList<>();
        try (InputStream in = openAt.apply(end - length)) {
            in.skipNBytes(INDEX_START.length());
            ObjectReader reader =
                    Json.mapper().readerFor(Entry.class).without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
            try (JsonParser json = reader.createParser(in)) {
                json.nextToken();
                while (json.nextToken() == JsonToken.START_OBJECT) {
                    Entry entry = reader.readValue(json);
                    index.add(index.isEmpty() ? entry : sharing(index.get(0).output(), entry));
                }
            }
        }
        return index;
    }

    private static Entry sharing(Output first, Entry entry) {
        Output own = entry.output();
        return new Entry(
                new Output(
                        first.containerId(),
                        first.task(),
                        first.index(),
                        first.tryNumber(),
                        own.path(),
                        own.size(),
                        own.sha256(),
                        own.executable()),
                entry.offset(),
                entry.modifiedMs(),
                entry.failed());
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
            throw notAnArchive(e);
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
                    container.tryNumber(),
                    pathOf(current),
                    size,
                    HexFormat.of().formatHex(digest.digest()),
                    executable);
            long modifiedMs = current.getLastModifiedTime().toMillis();
            Entry entry = new Entry(output, position - size, modifiedMs == 0 ? null : modifiedMs, failed);
            memory.accept(entry.heapBytes());
            entries.put(output.path(), entry);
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
        trailer = new SequenceInputStream(new Trailer());
    }

    /** The index and its length, generated piece by piece as they are read. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
    private final class Trailer implements Enumeration<InputStream> {
        private final Iterator<Entry> rest = entries.values().iterator();
        private int length;
        private boolean ended;

        @Override
        public boolean hasMoreElements() {
            return !ended;
        }

        @Override
        public InputStream nextElement() {
            String opening = length == 0 ? INDEX_START + "[" : rest.hasNext() ? "," : "";
            ended = !rest.hasNext();
            byte[] json = (opening + (ended ? "]}" : Json.text(rest.next()))).getBytes(UTF_8);
            length = Math.addExact(length, json.length);
            return new ByteArrayInputStream(
                    ended
                            ? ByteBuffer.allocate(json.length + Integer.BYTES)
                                    .put(json)
                                    .putInt(length)
                                    .array()
                            : json);
        }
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
            throw ProblemException.tooLarge(
                    "the outputs are more than " + limits.maxOutputFiles() + " files or " + limits.maxOutputBytes()
                            + " bytes; send fewer, or raise heddle.files.max-output-files or max-output-size");
        }
    }

    /** {@code tar -c .} starts each name with {@code ./}. */
    private static String pathOf(TarArchiveEntry entry) {
        return entry.getName().startsWith("./") ? entry.getName().substring(2) : entry.getName();
    }

    private static ProblemException notAnArchive(IOException cause) {
        return ProblemException.invalid("the body is not a whole tar archive: " + cause.getMessage());
    }

    static InputStream open(BlobStore blobs, BlobStore.Blob blob, long offset) throws IOException {
        return blobs.open(blob.key(), offset).orElseThrow(() -> new NoSuchFileException(blob.key()));
    }
}
