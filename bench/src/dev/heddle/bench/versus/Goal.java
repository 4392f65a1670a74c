package dev.heddle.bench.versus;

import java.util.function.DoublePredicate;

/** What is wanted of Heddle's figure divided by YARN's. A ratio that is not a number meets none. */
record Goal(String text, DoublePredicate isMet) {
    /** For a figure that is only shown. */
    static final Goal NONE = new Goal("", ratio -> true);

    static Goal atLeast(double bound) {
        return new Goal(">= " + bound, ratio -> ratio >= bound);
    }

    static Goal atMost(double bound) {
        return new Goal("<= " + bound, ratio -> ratio <= bound);
    }

    static Goal under(double bound) {
        return new Goal("< " + bound, ratio -> ratio < bound);
    }
}
