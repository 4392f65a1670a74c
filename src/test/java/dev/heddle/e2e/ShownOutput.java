package dev.heddle.e2e;

import static java.util.stream.Collectors.joining;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A command's output as a page of the manual shows it. */
final class ShownOutput {
    private ShownOutput() {}

    /** The lines that are shown must come in their order, whole but for {@code ...}; columns may have any width. */
    static String patternOf(String shown) {
        return shown.lines()
                .filter(line -> !line.isBlank() && !line.equals("..."))
                .map(line -> Stream.of(line.strip().split("\\.\\.\\.", -1))
                        .map(ShownOutput::withAnySpacing)
                        .collect(joining(".*", "^ *", " *$")))
                .collect(joining("(?s:.*?)", "(?m)", ""));
    }

    private static String withAnySpacing(String text) {
        return Stream.of(text.split(" +", -1)).map(Pattern::quote).collect(joining(" +"));
    }
}
