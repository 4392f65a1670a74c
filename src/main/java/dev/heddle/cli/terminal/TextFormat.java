package dev.heddle.cli.terminal;

import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.UnmatchedOutputs;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Values as people read them. */
public final class TextFormat {
    /** Control characters, which start escape sequences, and the marks that reorder text. */
    private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\u2028-\\u202e\\u2066-\\u2069]");

    /** The main blocks of Chinese, Japanese and Korean, full-width forms, and emoji. */
    private static final Pattern WIDE = Pattern.compile("[\\u1100-\\u115f\\u2e80-\\ua4cf\\uac00-\\ud7a3\\uf900-\\ufaff"
            + "\\uff01-\\uff60\\x{1f300}-\\x{1f6ff}\\x{1f900}-\\x{1faff}\\x{20000}-\\x{3ffff}]");

    private static final int LABEL_WIDTH = 13;

    private TextFormat() {}

    /** Someone's text as one line that cannot steer a terminal. */
    public static String line(String text) {
        return UNSAFE.matcher(text.replaceAll("[\\r\\n\\t]+", " ")).replaceAll("?");
    }

    /** A {@link #line} of at most so many columns. */
    public static String cut(String text, int length) {
        String line = line(text).strip();
        if (width(line) <= length) {
            return line;
        }
        int end = 0;
        for (int room = length - 3; room >= width(line.codePointAt(end)); end = line.offsetByCodePoints(end, 1)) {
            room -= width(line.codePointAt(end));
        }
        return line.substring(0, end) + "...";
    }

    /** Formats one "label value" line. Further lines are indented, so that they cannot be mistaken for fields. */
    public static String field(String label, @Nullable Object value) {
        String text = Objects.toString(value, "")
                .lines()
                .map(TextFormat::line)
                .collect(Collectors.joining("\n" + " ".repeat(LABEL_WIDTH)));
        return text.isBlank() ? "" : label + " ".repeat(LABEL_WIDTH - label.length()) + text;
    }

    /** The {@link #field}s that have a value, one below the other. */
    public static String fields(String... fields) {
        return Stream.of(fields).filter(field -> !field.isEmpty()).collect(Collectors.joining("\n"));
    }

    /** The columns that a terminal gives it. */
    static int width(String line) {
        return line.codePoints().map(TextFormat::width).sum();
    }

    private static int width(int codePoint) {
        if (Character.getType(codePoint) == Character.NON_SPACING_MARK) {
            return 0;
        }
        return codePoint >= 0x1100
                        && WIDE.matcher(Character.toString(codePoint)).matches()
                ? 2
                : 1;
    }

    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** To two figures or so: {@code 0.4s}, {@code 12s}, {@code 3m05s}, {@code 2h10m}, {@code 4d07h}. */
    public static String span(Instant from, Instant to) {
        Duration span = from.isAfter(to) ? Duration.ZERO : Duration.between(from, to);
        if (span.toSeconds() < 10) {
            return span.toSeconds() + "." + span.toMillisPart() / 100 + "s";
        }
        if (span.toMinutes() < 1) {
            return span.toSeconds() + "s";
        }
        if (span.toHours() < 1) {
            return "%dm%02ds".formatted(span.toMinutes(), span.toSecondsPart());
        }
        return span.toDays() < 1
                ? "%dh%02dm".formatted(span.toHours(), span.toMinutesPart())
                : "%dd%02dh".formatted(span.toDays(), span.toHoursPart());
    }

    /** How long something ran, or has been running; null if it never began. */
    public static @Nullable String ran(@Nullable Instant began, @Nullable Instant ended) {
        return began == null ? null : span(began, ended == null ? Instant.now() : ended);
    }

    public static String time(Instant time) {
        return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT)
                .format(time.atZone(ZoneId.systemDefault()));
    }

    /** One word: how it turned out if it has ended, or else its state. */
    public static String outcome(Application app) {
        return app.state() == Application.State.FINISHED
                ? app.finalStatus().name()
                : app.state().name();
    }

    /** The {@link #outcome}, with a mark if the job is held. */
    public static String status(Application app) {
        return outcome(app) + (app.heldBy() == null ? "" : " (held)");
    }

    /** Like {@code 12 of 20 tasks succeeded, 1 failed, 7 running}. */
    public static String tasks(TaskCounts tasks) {
        return tasks.succeeded() + " of " + count(tasks.total(), "task") + " succeeded"
                + ifAny(tasks.failed(), "failed")
                + ifAny(tasks.killed(), "killed")
                + ifAny(tasks.skipped(), "skipped")
                + ifAny(tasks.running(), "running")
                + ifAny(tasks.pending(), "pending");
    }

    /** A task's name, like {@code count[3]}; or else the master, or the container's number. */
    public static String label(Container container) {
        if (container.task() != null) {
            return container.task() + "[" + container.index() + "]";
        }
        return container.master()
                ? "master"
                : container.askId() + "#" + container.id().number();
    }

    /** Null if every entry of {@code outputs} matched something. */
    public static @Nullable String unmatchedOutputs(Application app) {
        UnmatchedOutputs unmatched = app.unmatchedOutputs();
        if (unmatched == null) {
            return null;
        }
        String where = unmatched.containers() == 1
                ? unmatched.first()
                : count(unmatched.containers(), app.tasks() == null ? "container" : "task") + ", such as "
                        + unmatched.first();
        return "nothing matched \"" + String.join("\" or \"", unmatched.names()) + "\" in " + where;
    }

    public static @Nullable String exit(@Nullable Integer code, @Nullable ExitReason reason) {
        if (reason == null || reason == ExitReason.EXITED) {
            return code == null ? null : code.toString();
        }
        return code == null ? reason.name() : code + " " + reason;
    }

    public static @Nullable Resources unlessZero(Resources resources) {
        return resources.isZero() ? null : resources;
    }

    private static String ifAny(int count, String state) {
        return count == 0 ? "" : ", " + count + " " + state;
    }
}
