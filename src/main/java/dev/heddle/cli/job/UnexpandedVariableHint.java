package dev.heddle.cli.job;

import dev.heddle.api.TaskSpec;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Detects an argument like {@code '$LR'} in a command of several words, which no shell will expand. */
final class UnexpandedVariableHint {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{?(\\w+)");

    /** The option of a shell, or the like, that is followed by a script. */
    private static final Pattern SCRIPT_OPTION = Pattern.compile("-[a-z]*c");

    private UnexpandedVariableHint() {}

    /** Only a parameter or one of Heddle's variables counts, since the caller's own shell cannot have expanded those. */
    static Optional<String> in(TaskSpec group) {
        List<String> parameters =
                group.params() == null ? List.of() : group.params().names();
        return group.command().script() != null
                ? Optional.empty()
                : group.command().argv().stream()
                        .takeWhile(SCRIPT_OPTION.asMatchPredicate().negate())
                        .flatMap(word -> VARIABLE.matcher(word).results())
                        .map(found -> found.group(1))
                        .filter(name -> name.startsWith("HEDDLE_") || parameters.contains(name))
                        .findFirst()
                        .map(name -> "several words after -- run without a shell, so the program gets $" + name
                                + " as it is written; for its value, put the whole command in single quotes");
    }
}
