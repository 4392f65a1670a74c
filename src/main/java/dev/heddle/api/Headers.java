package dev.heddle.api;

import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** The HTTP headers that are Heddle's own. */
public final class Headers {
    /** Names the caller while authentication is off. */
    public static final String USER = "X-Heddle-User";
    /** The caller's groups, with commas and the primary one first, while authentication is off. */
    public static final String GROUPS = "X-Heddle-Groups";

    /** Names the user for whom the caller, a gateway, acts. The parameter {@code doAs} does the same. */
    public static final String DO_AS = "X-Heddle-Do-As";

    /** A random text that an agent registers with, and by which its downloads prove which node they are from. */
    public static final String NODE_SECRET = "X-Heddle-Node-Secret";

    public static final String IDEMPOTENCY_KEY = "Idempotency-Key";
    /** On a log: {@code true} if the container has ended and the body reaches the log's end. */
    public static final String LOG_COMPLETE = "X-Heddle-Log-Complete";
    /** On a log: the position of the body's first byte. */
    public static final String LOG_OFFSET = "X-Heddle-Log-Offset";
    /** On a log: {@code true} if the read met bytes that were dropped. */
    public static final String LOG_GAP = "X-Heddle-Log-Gap";

    /** On a submission or a read of a log: the id of a reader that must miss no output. */
    public static final String LOG_READER = "X-Heddle-Log-Reader";

    /** The value of {@code Upgrade} with which a connection becomes a stream into a container. */
    public static final String STREAM_PROTOCOL = "heddle-stream";

    private Headers() {}

    /** A name as {@link #USER} and {@link #GROUPS} carry it: in UTF-8, with percent escapes where need be. */
    @Internal
    public static String escapeName(String name) {
        StringBuilder escaped = new StringBuilder();
        for (byte each : name.getBytes(StandardCharsets.UTF_8)) {
            if (each < ' ' || each > '~' || each == '%' || each == ',') {
                escaped.append('%').append(HexFormat.of().toHexDigits(each));
            } else {
                escaped.append((char) each);
            }
        }
        return escaped.toString();
    }

    /** Undoes {@link #escapeName}. {@code text} has a character for each byte, so unescaped UTF-8 is read too. */
    @Internal
    public static String unescapeName(String header, String text) {
        try {
            String bytes = URLDecoder.decode(text.replace("+", "%2b"), StandardCharsets.ISO_8859_1);
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes.getBytes(StandardCharsets.ISO_8859_1)))
                    .toString();
        } catch (CharacterCodingException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    header + " has " + Checks.quote(text) + "; write a name in UTF-8, and a percent sign as %25", e);
        }
    }
}
