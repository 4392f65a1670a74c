package dev.heddle.agent.disk;

import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A user's regular expression for file names. Each answer is empty once matching has taken too many steps in all. */
public final class MeteredPattern {
    private static final long MAX_READS = 50_000_000;

    private final Pattern pattern;
    private long reads;

    public MeteredPattern(String pattern) {
        this.pattern = Pattern.compile(pattern);
    }

    public Optional<Boolean> matches(String name) {
        return test(name, Matcher::matches);
    }

    public Optional<Boolean> finds(String name) {
        return test(name, Matcher::find);
    }

    private Optional<Boolean> test(String name, Predicate<Matcher> question) {
        try {
            return Optional.of(question.test(pattern.matcher(new Metered(name))));
        } catch (IllegalStateException | StackOverflowError e) {
            return Optional.empty();
        }
    }

    private final class Metered implements CharSequence {
        private final String text;

        Metered(String text) {
            this.text = text;
        }

        @Override
        public char charAt(int index) {
            if (++reads > MAX_READS) {
                throw new IllegalStateException("the pattern has used up its reads");
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
