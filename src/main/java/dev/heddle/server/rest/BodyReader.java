package dev.heddle.server.rest;

import dev.heddle.api.ProblemException;
import dev.heddle.json.Documents;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Checks the type of a request's body, and reads it within a limit. */
public final class BodyReader {
    private static final int TRUSTED_LENGTH = 128 << 10;

    private BodyReader() {}

    /** The media type in a Content-Type, in lower case and without its parameters. */
    public static String typeOf(@Nullable String header) {
        return header == null ? "missing" : header.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    }

    /** Throws a 415. Every allowed type must need a CORS preflight, so that no page of another site can send it. */
    public static void requireType(@Nullable String header, Set<String> allowed, String advised) {
        if (!allowed.contains(typeOf(header))) {
            throw ProblemMapper.refusal(415, "Content-Type is " + typeOf(header) + "; send " + advised);
        }
    }

    static void requireType(@Nullable String header, String type) {
        requireType(header, Set.of(type), type);
    }

    public static byte[] read(InputStream in) throws IOException {
        return read(in, -1, Documents.MAX_BYTES);
    }

    /** @param length -1 if it is not known */
    static byte[] read(InputStream in, long length, int maxBytes) throws IOException {
        // A larger body gets memory only as it arrives, since its sender may stall.
        byte[] body =
                length >= 0 && length <= TRUSTED_LENGTH ? IOUtils.toByteArray(in, length) : in.readNBytes(maxBytes + 1);
        if (body.length > maxBytes) {
            throw ProblemException.tooLarge(
                    "the body is larger than 8 MiB; put bulky data in files, and name them instead");
        }
        return body;
    }
}
