package dev.heddle.api;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells a node that a reader is attached to an application's output, so that nothing is dropped before it is read.
 *
 * @param reader the id that the reader has chosen
 * @param allLogs whether it reads every container's {@code stdout} and {@code stderr}, and not only those it asks for
 * @param ttlMs how long the lease lasts unless it is renewed; zero ends it
 */
@Internal
public record LogLease(AppId appId, String reader, boolean allLogs, long ttlMs) {
    /** How long a reader may be silent. */
    public static final long TTL_MS = 120_000;

    /** The most readers of one application. */
    public static final int MAX_READERS = 64;

    private static final Pattern READER = Pattern.compile("[\\w-]{1,64}");

    public LogLease {
        Checks.required("appId", appId);
        checkReader(Checks.required("reader", reader));
    }

    public static void checkReader(@Nullable String reader) {
        if (reader != null && !READER.matcher(reader).matches()) {
            throw ProblemException.invalid(
                    "the reader's id is " + Checks.quote(reader) + "; use 1 to 64 letters, digits, _ and -");
        }
    }
}
