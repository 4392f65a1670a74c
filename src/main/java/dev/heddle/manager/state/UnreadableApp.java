package dev.heddle.manager.state;

import dev.heddle.api.AppId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import java.util.Objects;

/**
 * A live application that a recovery has set aside, because its rows cannot be read or do not fit together.
 *
 * @param record its own row or, if that is the damaged one, a stand-in
 */
public record UnreadableApp(AppRecord record, String cause) {
    private static final int MAX_CAUSE_CHARS = 300;

    public AppId id() {
        return record.app().id();
    }

    /** One short line, without the parser's note of its source. */
    public static String describe(Throwable failure) {
        String text = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        String line = text.lines().findFirst().orElse("").replaceFirst(" \\([^(]*\\[Source: .*", "");
        return line.substring(0, Math.min(line.length(), MAX_CAUSE_CHARS));
    }

    public static String message(AppId id, String cause) {
        return id + " cannot be read from the store: " + cause;
    }

    public static ProblemException problem(AppId id, String cause) {
        return new ProblemException(500, Problem.UNREADABLE, message(id, cause));
    }
}
