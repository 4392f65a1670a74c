package dev.heddle.agent.localize.unpack;

import static dev.heddle.agent.localize.unpack.DecompressorMain.ZIP;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.disk.MeteredPattern;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** Unpacks zip, jar, and plain or compressed tar. The content decides the format, since an upload has no name. */
public final class Archives {
    static final int BUFFER_BYTES = 32 * 1024;

    /** MapReduce's default. Another pattern could take any time to match, so it runs where it can be killed. */
    private static final String JOB_JAR_PATTERN = "(?:classes/|lib/).*";

    /** Called between pieces of work. It throws to cancel the unpacking. */
    @FunctionalInterface
    public interface Checkpoint {
        void check() throws IOException;

        /** Names a process to kill on cancellation, because {@link #check} is not called while waiting for it. */
        default void watch(Process process) {}

        /** Starts a process that does part of the work. */
        default Process start(ProcessBuilder builder) throws IOException {
            return builder.start();
        }
    }

    private Archives() {}

    /** Makes {@code folder}, and may leave scratch files beside the archive. After a failure, the caller deletes both. */
    public static void unpack(Path archive, Path folder, ArchiveLimits limits, Checkpoint checkpoint)
            throws IOException {
        TreeWriter tree = new TreeWriter(folder, limits, checkpoint);
        try (InputStream in = new BufferedInputStream(Files.newInputStream(archive), BUFFER_BYTES)) {
            in.mark(TarReader.BLOCK);
            byte[] head = in.readNBytes(TarReader.BLOCK);
            in.reset();
            Compression compression = Compression.of(head);
            if (TarReader.isTar(head)) {
                TarReader.read(in, tree);
            } else if (head.length > 2 && head[0] == 0x1f && head[1] == (byte) 0x8b) {
                try (InputStream plain = gunzip(in)) {
                    TarReader.read(plain, tree);
                }
            } else if (compression != null) {
                Decompressor.untar(archive, List.of(compression.name()), tree, checkpoint);
            } else {
                unzip(archive, null, tree, checkpoint);
            }
        }
    }

    /** As {@link #unpack}, for the entries of a jar that match {@code pattern}. The jar joins them as {@code name}. */
    public static void unpackBeside(
            Path jar, String name, @Nullable String pattern, Path folder, ArchiveLimits limits, Checkpoint checkpoint)
            throws IOException {
        TreeWriter tree = new TreeWriter(folder, limits, checkpoint);
        unzip(jar, pattern, tree, checkpoint);
        try (InputStream whole = Files.newInputStream(jar)) {
            tree.file(name, 0, Files.getLastModifiedTime(jar), whole);
        }
    }

    /** As {@link #unpack}, for a plain tar that is still being written. */
    public static void untar(InputStream in, Path folder, ArchiveLimits limits, Checkpoint checkpoint)
            throws IOException {
        TarReader.read(in, new TreeWriter(folder, limits, checkpoint));
    }

    private static void unzip(Path zip, @Nullable String pattern, TreeWriter tree, Checkpoint checkpoint)
            throws IOException {
        Path tar = zip.resolveSibling("unzipped.tar");
        if ((pattern == null || pattern.equals(JOB_JAR_PATTERN))
                && ZipToTar.convertIfSmall(zip, pattern == null ? null : new MeteredPattern(pattern), tar)) {
            try (InputStream in = new BufferedInputStream(Files.newInputStream(tar), BUFFER_BYTES)) {
                TarReader.read(in, tree);
            }
            return;
        }
        // The encoding gets any character past the locale, which may be plain ASCII.
        List<String> arguments = pattern == null ? List.of(ZIP) : List.of(ZIP, URLEncoder.encode(pattern, UTF_8));
        Decompressor.untar(zip, arguments, tree, checkpoint);
    }

    private static InputStream gunzip(InputStream in) throws CorruptArchiveException {
        try {
            return new GZIPInputStream(in, BUFFER_BYTES);
        } catch (IOException e) {
            throw CorruptArchiveException.of(e);
        }
    }
}
