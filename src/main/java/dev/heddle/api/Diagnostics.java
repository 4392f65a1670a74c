package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/** Limits the length of the free text that masters, nodes and users send to the server. */
@Internal
public final class Diagnostics {
    private static final int KEPT_AT_EACH_END = 32 * 1024;
    private static final int ROOM_FOR_MARK = 64;
    private static final int KEPT_WHEN_SHORT = 80;

    private Diagnostics() {}

    /** Keeps the first and last 32 Ki characters, and drops NUL, which PostgreSQL cannot store. Idempotent. */
    public static String bound(@Nullable String text) {
        String clean = text == null ? "" : text.replace("\0", "");
        if (clean.length() <= 2 * KEPT_AT_EACH_END + ROOM_FOR_MARK) {
            return clean;
        }
        int headEnd = outsideSurrogatePair(clean, KEPT_AT_EACH_END);
        int tailStart = outsideSurrogatePair(clean, clean.length() - KEPT_AT_EACH_END);
        return clean.substring(0, headEnd) + "\n[" + (tailStart - headEnd) + " characters cut]\n"
                + clean.substring(tailStart);
    }

    /** Keeps only that outputs are lost or missing, which decides how {@code fetch} exits, or else the beginning. */
    public static String cutShort(String text) {
        return OutputNote.in(text)
                        .flatMap(OutputNote::shortened)
                        .map(OutputNote::line)
                        .orElseGet(() -> beginning(text))
                + "\n[cut short: the job's room for diagnostics is used up; read the log]";
    }

    /** Without control characters, which take six bytes each when stored. */
    static String beginning(String text) {
        int end = text.length() > KEPT_WHEN_SHORT ? outsideSurrogatePair(text, KEPT_WHEN_SHORT) : text.length();
        return text.substring(0, end).replaceAll("\\p{Cntrl}", " ");
    }

    private static int outsideSurrogatePair(String text, int at) {
        return Character.isLowSurrogate(text.charAt(at)) ? at + 1 : at;
    }
}
