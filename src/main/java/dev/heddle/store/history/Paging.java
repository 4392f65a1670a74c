package dev.heddle.store.history;

import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import java.util.function.Function;

/** The size of a page and its cursor. A bad one is a 400 {@link ProblemException}. */
final class Paging {
    /** Diagnostics can be long, so their rows are read a few at a time, and a page ends once it reaches this size. */
    static final int MAX_BYTES = 2 << 20;

    private Paging() {}

    /** One more than a page holds, to learn whether another follows. */
    static int rows(int limit) {
        checkLimit(limit);
        return limit + 1;
    }

    static void checkLimit(int limit) {
        if (limit < 1 || limit > Page.MAX_LIMIT) {
            throw ProblemException.invalid("limit is " + limit + "; it must be from 1 to " + Page.MAX_LIMIT);
        }
    }

    static <T> T cursor(String after, Function<String, T> parse) {
        try {
            return parse.apply(after);
        } catch (IllegalArgumentException e) {
            throw badCursor(after);
        }
    }

    static ProblemException badCursor(String after) {
        String shown = after.substring(0, Math.min(after.length(), 80));
        return ProblemException.invalid(
                "after is \"" + shown + "\"; pass the value of next from this list's previous page");
    }
}
