package dev.heddle.cli.terminal;

import java.util.function.Supplier;

/** Makes a refusal say which option or file it is about. */
public final class BadInput {
    private BadInput() {}

    /** Puts {@code where} before the message of an {@link IllegalArgumentException} from the reading. */
    public static <T> T in(String where, Supplier<T> reading) {
        try {
            return reading.get();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(where + ": " + e.getMessage(), e);
        }
    }
}
