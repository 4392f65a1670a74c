package dev.heddle.agent.localize.unpack;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.disk.MeteredPattern;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a zip as a tar. For all but small ones it runs in {@link DecompressorMain}, because Commons Compress keeps a
 * zip's whole directory in memory, and that can be larger than the agent's heap.
 */
final class ZipToTar {
    /** The signatures of the records that end a directory, in a plain zip and in zip64. */
    private static final Set<Integer> DIRECTORY_ENDS = Set.of(0x504b0506, 0x504b0606);

    private static final Set<Integer> METHODS = Set.of(ZipArchiveEntry.STORED, ZipArchiveEntry.DEFLATED);
    private static final int MAX_LINK_BYTES = 4096;

    private static final int DIRECTORY_RECORD = 0x504b0102;
    private static final long SMALL_DIRECTORY_BYTES = 256 << 10;
    private static final long SMALL_BYTES = 16 << 20;

    private ZipToTar() {}

    /**
     * Converts a zip that takes little memory and time, one at a time. False for any other, and after any failure,
     * which {@link DecompressorMain} then explains.
     */
    static synchronized boolean convertIfSmall(Path archive, @Nullable MeteredPattern wanted, Path tar) {
        try (FileChannel file = FileChannel.open(archive)) {
            if (file.size() > SMALL_BYTES || !hasSmallDirectory(file)) {
                return false;
            }
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(tar), Archives.BUFFER_BYTES)) {
                convert(file, wanted, SMALL_BYTES, out);
            }
            return true;
        } catch (IOException | RuntimeException e) {
            return false;
        }
    }

    /** Whether every directory record is near the end. The size that a zip states for its directory can be false. */
    private static boolean hasSmallDirectory(FileChannel file) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(Archives.BUFFER_BYTES).flip();
        int lastFour = 0;
        for (long left = file.size() - SMALL_DIRECTORY_BYTES; left > 0 && lastFour != DIRECTORY_RECORD; left--) {
            if (!bytes.hasRemaining()) {
                file.read(bytes.clear());
                bytes.flip();
            }
            lastFour = (lastFour << Byte.SIZE) | Byte.toUnsignedInt(bytes.get());
        }
        return lastFour != DIRECTORY_RECORD;
    }

    /** After a failure the tar has no end marker, so its reader cannot take a part for the whole. */
    static void convert(FileChannel file, @Nullable MeteredPattern wanted, long maxBytes, OutputStream out)
            throws IOException {
        TarArchiveOutputStream tar = new TarArchiveOutputStream(out, UTF_8.name());
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
        long bytesLeft = maxBytes;
        try (ZipFile zip = open(file)) {
            for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
                String name = nameOf(entry);
                if (wanted == null || matches(wanted, name)) {
                    // Entries can overlap, so their packed sizes can add up to more than the file's.
                    bytesLeft -= Math.max(entry.getSize(), entry.getCompressedSize());
                    if (bytesLeft < 0) {
                        throw new RefusedEntryException(name, "is too large");
                    }
                    copy(zip, entry, name, tar);
                }
            }
        }
        tar.finish();
    }

    private static boolean matches(MeteredPattern wanted, String name) throws RefusedEntryException {
        return wanted.matches(name)
                .orElseThrow(() -> new RefusedEntryException(
                        name, "takes too long to match against the pattern; write a simpler one"));
    }

    private static ZipFile open(FileChannel file) throws IOException {
        ZipFile zip;
        try {
            zip = ZipFile.builder()
                    .setSeekableByteChannel(file)
                    .setIgnoreLocalFileHeader(true)
                    .get();
        } catch (IOException e) {
            throw new IOException(
                    "it is cut short, or not in a format that its type allows (zip or jar; for type archive also tar,"
                            + " tar.gz, tar.bz2, tar.xz or tar.zst)",
                    e);
        }
        // The library takes a damaged record for the end of the directory, which would lose the entries after it.
        ByteBuffer lastRead = ByteBuffer.allocate(Integer.BYTES);
        file.read(lastRead, file.position() - Integer.BYTES);
        if (!DIRECTORY_ENDS.contains(lastRead.getInt(0))) {
            throw new IOException("a record of its directory is damaged");
        }
        return zip;
    }

    private static void copy(ZipFile zip, ZipArchiveEntry entry, String name, TarArchiveOutputStream tar)
            throws IOException {
        if (entry.getGeneralPurposeBit().usesEncryption() || !METHODS.contains(entry.getMethod())) {
            throw new RefusedEntryException(name, "is encrypted, or packed with something other than deflate");
        }
        int mode = (int) (entry.getExternalAttributes() >> 16);
        try (CheckedInputStream content = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            if (name.endsWith("/")) {
                tar.putArchiveEntry(header(name, TarConstants.LF_DIR, ""));
            } else if ((mode & UnixStat.FILE_TYPE_FLAG) == UnixStat.LINK_FLAG) {
                tar.putArchiveEntry(header(name, TarConstants.LF_SYMLINK, decode(content.readNBytes(MAX_LINK_BYTES))));
            } else {
                TarArchiveEntry header = header(name, TarConstants.LF_NORMAL, "");
                header.setMode(mode & UnixStat.PERM_MASK);
                header.setModTime(entry.getTime());
                header.setSize(entry.getSize());
                tar.putArchiveEntry(header);
                content.transferTo(tar);
            }
            if (!name.endsWith("/") && content.getChecksum().getValue() != entry.getCrc()) {
                throw new IOException(RefusedEntryException.quote(name) + " has the wrong checksum");
            }
            tar.closeArchiveEntry();
        }
    }

    private static TarArchiveEntry header(String name, byte type, String linkTarget) throws IOException {
        // In a tar, a NUL would end the name.
        if (name.contains("\0") || linkTarget.contains("\0")) {
            throw new RefusedEntryException(name, "has a NUL in its name or in its link's target");
        }
        TarArchiveEntry header = new TarArchiveEntry(name, type, /* preserveAbsolutePath= */ true);
        header.setLinkName(linkTarget);
        header.setModTime(0);
        return header;
    }

    /** Some tools on Windows, such as PowerShell 5, separate folders by backslashes. */
    private static String nameOf(ZipArchiveEntry entry) {
        String name = decode(entry.getRawName());
        return entry.getPlatform() == ZipArchiveEntry.PLATFORM_FAT && !name.contains("/")
                ? name.replace('\\', '/')
                : name;
    }

    /** Windows writes names in the format's original code page, and Unix tools write UTF-8 without saying so. */
    private static String decode(byte[] name) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(name)).toString();
        } catch (CharacterCodingException e) {
            return new String(name, Charset.forName("IBM437"));
        }
    }
}
