package dev.heddle.api;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The line of a container's diagnostics that names the outputs which matched nothing or were not kept. Agents write it,
 * and the server and the command line read it, so its phrases are part of the protocol.
 */
@Internal
public record OutputNote(String line) {
    /** Opens the end of a container's stderr, which closes its diagnostics and may hold any text. */
    public static final String STDERR = "stderr ends with:";

    private static final String START = "outputs: ";
    private static final String NOT_KEPT = " was not kept: ";
    private static final String NONE_KEPT = "none could be kept: ";
    private static final String SOME_NOT_KEPT = "some were not kept";
    private static final String SEARCH_STOPPED = "the search stopped after ";
    private static final String MISSING = " is missing";
    private static final int MAX_UNMATCHED = 10;
    private static final int MAX_NAME_LENGTH = 200;
    private static final Pattern MISSING_NAME = Pattern.compile("\"([^\"]{0,1024})\"" + MISSING);
    private static final Pattern ANY_LINK = Pattern.compile('"' + NOT_KEPT + "it is a link(?=, |$)");
    private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"");

    public static OutputNote of(List<String> phrases) {
        return new OutputNote(START + String.join(", ", phrases).replaceAll("\\p{Cntrl}", "?"));
    }

    public static Optional<OutputNote> in(@Nullable String diagnostics) {
        if (diagnostics == null || !diagnostics.contains(START)) {
            return Optional.empty();
        }
        int stderr = diagnostics.indexOf("; " + STDERR + "\n");
        return (stderr < 0 ? diagnostics : diagnostics.substring(0, stderr))
                .lines()
                .takeWhile(line -> !line.equals(STDERR))
                .filter(line -> line.startsWith(START))
                .findFirst()
                .map(OutputNote::new);
    }

    public static String missing(String pattern) {
        return quote(pattern) + MISSING;
    }

    public static String notKept(String path, String why) {
        return quote(path) + NOT_KEPT + why;
    }

    /** For a path that cannot hold a result, so that skipping it loses nothing. */
    public static String skipped(String path, String why) {
        return quote(path) + " was skipped: " + why;
    }

    public static String noneKept(String why) {
        return NONE_KEPT + why;
    }

    public static String searchStopped(int entries) {
        return SEARCH_STOPPED + entries + " files and folders";
    }

    /** Whether the container wrote outputs that the server does not have. */
    public boolean reportsLoss() {
        String words = QUOTED.matcher(line).replaceAll("");
        return line.contains('"' + NOT_KEPT)
                || words.contains(NONE_KEPT)
                || words.contains(SOME_NOT_KEPT)
                || words.contains(SEARCH_STOPPED);
    }

    /** An agent of 0.1.0 reports every link as not kept, also those that tools leave beside their results. */
    public boolean reportsLossOtherThanLinks() {
        boolean someAreUnnamed = line.contains(" more were not kept");
        return someAreUnnamed
                ? reportsLoss()
                : new OutputNote(ANY_LINK.matcher(line).replaceAll("\"")).reportsLoss();
    }

    /** The first entries of {@code outputs} that matched nothing. */
    public List<String> unmatched() {
        return MISSING_NAME
                .matcher(line)
                .results()
                .map(name -> name.group(1))
                .distinct()
                .limit(MAX_UNMATCHED)
                .toList();
    }

    /** A short note that still tells of a loss, or else of an entry that matched nothing. Empty if there is neither. */
    Optional<OutputNote> shortened() {
        Optional<String> phrase = reportsLoss()
                ? Optional.of(SOME_NOT_KEPT)
                : unmatched().stream().findFirst().map(name -> missing(Diagnostics.beginning(name)));
        return phrase.map(only -> of(List.of(only)));
    }

    private static String quote(String name) {
        String shown = name.codePointCount(0, name.length()) > MAX_NAME_LENGTH
                ? name.substring(0, name.offsetByCodePoints(0, MAX_NAME_LENGTH)) + "..."
                : name;
        return '"' + shown.replace('"', '\'') + '"';
    }
}
