package dev.heddle.api;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Durations as people write them: {@code 500ms}, {@code 30s}, {@code 1.5h}, {@code 1h30m}, {@code 7 days}, {@code 1:30:00}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("\\h*(\\d{1,15}(?:\\.\\d{1,9})?)\\h*([a-z]{1,12})");

    /** Slurm's {@code H:MM:SS}, and {@code D-H} with or without minutes and seconds. */
    private static final Pattern CLOCK =
            Pattern.compile("(?=.*-|.*:.*:)(?:(\\d{1,6})-)?(\\d{1,6})(?::([0-5]?\\d))?(?::([0-5]?\\d))?");

    private static final BigDecimal MAX_MS =
            BigDecimal.valueOf(Duration.ofDays(36_500).toMillis());
    private static final List<Unit> UNITS = List.of(
            new Unit("d", 86_400_000, Set.of("day", "days")),
            new Unit("h", 3_600_000, Set.of("hr", "hrs", "hour", "hours")),
            new Unit("m", 60_000, Set.of("min", "mins", "minute", "minutes")),
            new Unit("s", 1_000, Set.of("sec", "secs", "second", "seconds")),
            new Unit("ms", 1, Set.of("millis", "milliseconds")));

    private record Unit(String symbol, long ms, Set<String> words) {}

    private Durations() {}

    public static Duration parse(String text) {
        String lower = text.strip().toLowerCase(Locale.ROOT);
        if (lower.equals("0")) {
            return Duration.ZERO;
        }
        Matcher clock = CLOCK.matcher(lower);
        if (clock.matches()) {
            lower = Stream.of(1, 2, 3, 4)
                    .filter(group -> clock.group(group) != null)
                    .map(group -> clock.group(group) + UNITS.get(group - 1).symbol)
                    .collect(Collectors.joining());
        } else if (lower.matches("\\d+:\\d+")) {
            throw new IllegalArgumentException(Checks.quote(text)
                    + " may be hours and minutes, or minutes and seconds; write it like 1:30:00 or 1h30m");
        }
        Matcher part = PART.matcher(lower);
        BigDecimal ms = BigDecimal.ZERO;
        int at = 0;
        do {
            if (!part.region(at, lower.length()).lookingAt()) {
                throw notADuration(text);
            }
            String word = part.group(2);
            Unit unit = UNITS.stream()
                    .filter(each -> each.symbol.equals(word) || each.words.contains(word))
                    .findFirst()
                    .orElseThrow(() -> notADuration(text));
            ms = ms.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit.ms)));
            at = part.end();
        } while (at < lower.length());
        if (ms.compareTo(MAX_MS) > 0 && StoredValues.limitsApply()) {
            throw new IllegalArgumentException(Checks.quote(text) + " is longer than 100 years");
        }
        return Duration.ofMillis(ms.setScale(0, RoundingMode.CEILING).longValue());
    }

    /** For one of YARN's intervals: null unless it is positive, and no longer than {@link #parse} accepts. */
    @Internal
    public static @Nullable Duration ofYarnMillis(long ms) {
        return ms > 0 ? Duration.ofMillis(Math.min(ms, MAX_MS.longValue())) : null;
    }

    /** Writes the duration in the largest unit that holds it exactly, so that {@link #parse} gives it back. */
    public static String format(Duration duration) {
        long ms = duration.toMillis();
        if (ms == 0) {
            return "0s";
        }
        Unit unit = UNITS.stream().filter(each -> ms % each.ms == 0).findFirst().orElseThrow();
        return ms / unit.ms + unit.symbol;
    }

    private static IllegalArgumentException notADuration(String text) {
        return new IllegalArgumentException(
                Checks.quote(text) + " is not a duration; write it with a unit, like 500ms, 30s, 5m or 2h");
    }
}
