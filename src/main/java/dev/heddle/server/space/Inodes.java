package dev.heddle.server.space;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Finds how many files and folders a file system can hold. Java has no call for that. */
final class Inodes {
    /** The default of ext4. */
    static final long USUAL_BYTES_EACH = 16 << 10;

    private static final long BLOCK_BYTES = 4096;
    private static final Pattern TOTAL_AND_FREE = Pattern.compile("(\\d{1,18}) (\\d{1,18})\n");

    private Inodes() {}

    /** Returns 0 if the file system reports no limit. */
    static long of(File folder) {
        ProcessBuilder stat = new ProcessBuilder("stat", "-f", "-c", "%c %d", folder.getAbsolutePath())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        try (InputStream output = stat.start().getInputStream()) {
            return parse(new String(output.readAllBytes(), US_ASCII), folder.getTotalSpace(), folder.getUsableSpace());
        } catch (IOException e) {
            LoggerFactory.getLogger(Inodes.class).warn("Cannot count the inodes of {}: {}", folder, e.toString());
            return 0;
        }
    }

    static long parse(String output, long totalBytes, long freeBytes) {
        Matcher counts = TOTAL_AND_FREE.matcher(output);
        long total = counts.matches() ? Long.parseLong(counts.group(1)) : 0;
        // XFS and ZFS make inodes out of free space, so they report too few while they are nearly full.
        boolean shortOfBytes = total > 0 && Long.parseLong(counts.group(2)) >= freeBytes / BLOCK_BYTES;
        return shortOfBytes ? Math.max(total, totalBytes / USUAL_BYTES_EACH) : total;
    }
}
