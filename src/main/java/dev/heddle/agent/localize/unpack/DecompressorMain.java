package dev.heddle.agent.localize.unpack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.heddle.agent.disk.MeteredPattern;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URLDecoder;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.tukaani.xz.BasicArrayCache;
import org.tukaani.xz.MemoryLimitException;
import org.tukaani.xz.XZInputStream;

/** The process that {@link Decompressor} starts. Its stdin is the archive's file, and its stdout a plain tar. */
public final class DecompressorMain {
    /** 128 MiB, which covers every preset of xz and zstd, and is the most that zstd itself accepts by default. */
    static final int WINDOW_LOG = 27;

    static final String ZIP = "ZIP";

    static final int CORRUPT = 65;
    static final int WINDOW_TOO_LARGE = 66;
    static final int REFUSED = 67;

    /** The window, and a little for the decoder's own state. */
    private static final int XZ_LIMIT_KIB = (1 << (WINDOW_LOG - 10)) + 1024;

    private DecompressorMain() {}

    /** The arguments are the name of a {@link Compression}, or {@link #ZIP} and perhaps a URL-encoded pattern. */
    public static void main(String[] args) {
        PrintStream err = new PrintStream(System.err, true, UTF_8);
        // Unlike System.out, this stream fails once the agent is gone, which ends the process.
        try (OutputStream out =
                        new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), Archives.BUFFER_BYTES);
                FileInputStream in = new FileInputStream(FileDescriptor.in)) {
            if (args[0].equals(ZIP)) {
                MeteredPattern wanted = args.length > 1 ? new MeteredPattern(URLDecoder.decode(args[1], UTF_8)) : null;
                ZipToTar.convert(in.getChannel(), wanted, Long.MAX_VALUE, out);
            } else {
                open(Compression.valueOf(args[0]), new BufferedInputStream(in)).transferTo(out);
            }
        } catch (RefusedEntryException e) {
            err.println(e.getMessage());
            System.exit(REFUSED);
        } catch (IOException | RuntimeException e) {
            err.println(e.getMessage() == null ? "it ends too early" : e.getMessage());
            boolean tooLarge = e instanceof MemoryLimitException
                    || (e instanceof ZstdIOException zstd
                            && zstd.getErrorCode() == Zstd.errFrameParameterWindowTooLarge());
            System.exit(tooLarge ? WINDOW_TOO_LARGE : CORRUPT);
        }
    }

    private static InputStream open(Compression compression, InputStream in) throws IOException {
        return switch (compression) {
            case BZIP2 -> new BZip2CompressorInputStream(in, true);
            case XZ -> new XZInputStream(in, XZ_LIMIT_KIB, BasicArrayCache.getInstance());
            case ZSTD -> new ZstdInputStreamNoFinalizer(in).setLongMax(WINDOW_LOG);
        };
    }
}
