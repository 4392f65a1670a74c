package dev.heddle.cli.terminal;

import java.util.Collection;
import java.util.function.Supplier;

/** Reads options' values, with refusals that name the option. */
public final class BadInput {
    private BadInput() {}

    /** The choice that the word names, in any case. */
    public static <E extends Enum<E>> E oneOf(String word, Collection<E> choices, String refusal) {
        return choices.stream()
                .filter(choice -> choice.name().equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(refusal));
    }

    /** Puts {@code where} before the message of an {@link IllegalArgumentException} from the reading. */
    public static <T> T in(String where, Supplier<T> reading) {
        try {
            return reading.get();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(where + ": " + e.getMessage(), e);
        }
    }
}
