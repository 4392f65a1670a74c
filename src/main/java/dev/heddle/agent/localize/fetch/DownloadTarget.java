package dev.heddle.agent.localize.fetch;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.localize.unpack.ArchiveLimits;
import dev.heddle.agent.localize.unpack.Archives;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Writes a download to a file, and checks its size limit and its SHA-256. */
public record DownloadTarget(
        Path file,
        ArchiveLimits limits,
        FetchCancellation cancellation,
        @Nullable String sha256) {
    private static final int BUFFER_BYTES = 32 * 1024;

    /**
     * Replaces what an earlier try wrote. A failure to read is worth another try, and a failure to write is not.
     *
     * @param length as announced, or -1
     */
    void save(InputStream in, long length) throws IOException {
        limits.checkBytes(length);
        MessageDigest digest = DigestUtils.getSha256Digest();
        byte[] buffer = new byte[BUFFER_BYTES];
        long total = 0;
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int count = fill(in, buffer); count >= 0; count = fill(in, buffer)) {
                cancellation.check();
                total += count;
                limits.checkBytes(total);
                out.write(buffer, 0, count);
                if (sha256 != null) {
                    digest.update(buffer, 0, count);
                }
            }
        }
        if (total < length) {
            throw new FetchCancellation.RetryableException(
                    "the download broke off after " + total + " of " + length + " bytes");
        }
        String actual = HexFormat.of().formatHex(digest.digest());
        if (sha256 != null && !sha256.equals(actual)) {
            throw new IOException("its sha256 checksum is " + actual + ", and not " + sha256);
        }
    }

    void markExecutable() throws IOException {
        SafeFiles.setMode(file, "rwx------");
    }

    /** For a source that turns out to be a folder, sent as a tar. */
    void saveFolder(InputStream tar) throws IOException {
        requireNoChecksum();
        Archives.untar(tar, file, limits, cancellation);
    }

    void requireNoChecksum() throws IOException {
        if (sha256 != null) {
            throw new IOException("it is a folder, which has no checksum; leave out sha256");
        }
    }

    private static int fill(InputStream in, byte[] buffer) throws FetchCancellation.RetryableException {
        try {
            return in.read(buffer);
        } catch (IOException e) {
            throw new FetchCancellation.RetryableException("the download broke off: " + SafeFiles.describe(e));
        }
    }
}
