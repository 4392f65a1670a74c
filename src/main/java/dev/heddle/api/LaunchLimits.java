package dev.heddle.api;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How large a launch may be, so that every node can hold it and Linux can start it. These are checked where a launch
 * comes in, and not by {@link Launch}, since stored ones must be read whatever their size.
 */
@Internal
public final class LaunchLimits {
    public static final int MAX_BYTES = 2 << 20;

    /** For the variables that the server adds, of which a gang's list of hosts is the longest. */
    private static final int ADDED_BYTES = 160 << 10;

    public static final int MAX_SENT_BYTES = MAX_BYTES + ADDED_BYTES;

    /** Linux takes 2 MiB of variables and arguments, and the node adds some. */
    private static final int MAX_PROCESS_BYTES = 1536 << 10;

    /** Linux's limit on an argument or a {@code NAME=value}, which counts the closing NUL. */
    private static final int MAX_WORD_BYTES = 128 << 10;

    /** A node keeps these for as long as the container lives. */
    private static final int MAX_OUTPUTS_BYTES = 64 << 10;

    private static final String ADVICE = "; put bulky data in files, and name them instead";
    private static final int CANNOT_EXECUTE = 126;

    private LaunchLimits() {}

    /** Throws a 400 for the first launch of the spec that is too large, or whose image or warning is unusable. */
    public static void check(AppSpec spec) {
        for (int i = 0; i < spec.tasks().size(); i++) {
            check("tasks[" + i + "]", spec.tasks().get(i).launch());
            checkWarning("tasks[" + i + "]", spec.tasks().get(i));
        }
        if (spec.master() != null) {
            check("master", spec.master().launch());
        }
    }

    /** Not checked by {@link TaskSpec}, since a live job's timeout may be lowered to anything. */
    private static void checkWarning(String field, TaskSpec group) {
        SignalBefore warning = group.signalBefore();
        if (warning != null && group.timeout() != null && warning.time().compareTo(group.timeout()) >= 0) {
            throw ProblemException.invalid(field + ": signalBefore.time is " + Durations.format(warning.time())
                    + "; it must be shorter than the timeout of " + Durations.format(group.timeout()));
        }
    }

    /** Throws a 400 that names {@code field}. */
    public static void check(String field, Launch launch) {
        violation(launch, Footprint.of(launch), 0).ifPresent(why -> {
            throw ProblemException.invalid(field + ": " + why);
        });
        try {
            var unused = Image.of(launch);
        } catch (IllegalArgumentException malformed) {
            throw ProblemException.invalid(field + ": " + malformed.getMessage());
        }
    }

    /** Why this launch, with the server's variables added, is too large for a node; empty if it is not. */
    public static Optional<String> objectionToSent(Launch launch, long footprint) {
        return violation(launch, footprint, ADDED_BYTES);
    }

    /** A replacement for a launch that cannot run. It prints the reason and fails like any command, on any agent. */
    public static Launch failing(String why) {
        String script = "printf 'heddle: %s\\n' \"$1\" >&2; exit " + CANNOT_EXECUTE;
        return Launch.of(Command.exec("/bin/sh", "-c", script, "sh", why));
    }

    public static String tooLarge(long bytes) {
        return over("the launch takes", bytes, MAX_BYTES) + ADVICE;
    }

    private static Optional<String> violation(Launch launch, long bytes, int slack) {
        if (bytes <= MAX_OUTPUTS_BYTES) {
            return Optional.empty();
        }
        if (bytes > MAX_BYTES + slack) {
            return Optional.of(tooLarge(bytes));
        }
        long outputs = Footprint.of(launch.outputs());
        if (outputs > MAX_OUTPUTS_BYTES) {
            return Optional.of(over("outputs take", outputs, MAX_OUTPUTS_BYTES) + "; name a folder or a pattern");
        }
        List<String> argv = launch.command().argv();
        long process = Footprint.of(argv) + Footprint.of(launch.env()) + Footprint.of(launch.secrets());
        if (process > MAX_PROCESS_BYTES + slack) {
            return Optional.of(over("env, secrets and arguments take", process, MAX_PROCESS_BYTES) + ADVICE);
        }
        return argv.stream()
                .flatMap(word -> longWord("an argument of command", word).stream())
                .findFirst()
                .or(() -> longVariable("env", launch.env()))
                .or(() -> longVariable("secrets", launch.secrets()));
    }

    private static Optional<String> longVariable(String field, Map<String, String> variables) {
        return variables.entrySet().stream()
                .flatMap(each -> longWord(field + "." + each.getKey(), each.getKey() + "=" + each.getValue()).stream())
                .findFirst();
    }

    private static Optional<String> longWord(String what, String word) {
        int bytes = word.getBytes(StandardCharsets.UTF_8).length;
        if (bytes < MAX_WORD_BYTES) {
            return Optional.empty();
        }
        return Optional.of(what + " has " + bytes + " bytes, and Linux takes less than 128 KiB for one"
                + (word.startsWith(Env.PEERS + "=") ? "; use a gang of fewer tasks" : ADVICE));
    }

    private static String over(String subject, long bytes, int limit) {
        return subject + " " + ((bytes + 1023) >> 10) + " KiB, above the limit of " + (limit >> 10) + " KiB";
    }
}
