package dev.heddle.queuefile;

import dev.heddle.api.ProblemException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Collects the errors and warnings about one queue file. */
final class ValidationFindings {
    private static final int MAX_WARNINGS = 1_000;

    private final Format format;
    private final Supplier<Map<String, Integer>> lines;
    private final Set<String> warnings;
    private final String prefix;

    /** @param lines as {@link PlaceLines} gives them; asked for only at a mistake */
    ValidationFindings(Format format, Supplier<Map<String, Integer>> lines) {
        this(format, lines, new LinkedHashSet<>(), "");
    }

    private ValidationFindings(
            Format format, Supplier<Map<String, Integer>> lines, Set<String> warnings, String prefix) {
        this.format = format;
        this.lines = lines;
        this.warnings = warnings;
        this.prefix = prefix;
    }

    /** Adds to the same findings, and says in each that it is about this partition. */
    ValidationFindings in(String partition) {
        return new ValidationFindings(format, lines, warnings, "in the partition " + partition + ", ");
    }

    /**
     * An error in Heddle's own format. YARN accepts such a mistake, so in Hadoop's XML it is only a warning.
     *
     * @param place one of {@link PlaceLines}, whose line the error names
     */
    void mistake(String place, String message) {
        if (format != Format.XML) {
            int line = lines.get().getOrDefault(place, 0);
            throw ProblemException.invalid((line > 0 ? "line " + line + ": " : "") + prefix + message);
        }
        warn(message);
    }

    void warn(String message) {
        warnings.add(
                warnings.size() < MAX_WARNINGS ? prefix + message : "there are more warnings; fix these to see them");
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }
}
