package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link UsageReport} covers. Usage is kept by the hour, and an hour belongs to the span in which it begins, so
 * both times are rounded up and spans that touch never share an hour.
 *
 * @param from by default 30 days before {@code to}
 * @param to by default now
 * @param groupBy by default the queue
 * @param queue only this queue and those below it: a path, with or without {@code root.}, or a leaf's own name
 * @param user only this user
 */
public record UsageQuery(
        @Nullable Instant from,
        @Nullable Instant to,
        List<Group> groupBy,
        @Nullable String queue,
        @Nullable String user) {
    private static final Duration DEFAULT_SPAN = Duration.ofDays(30);
    private static final Instant LATEST = Instant.parse("9999-01-01T00:00:00Z");

    public enum Group {
        QUEUE,
        USER,
        TAG;

        @JsonCreator
        public static Group parse(String word) {
            return Arrays.stream(values())
                    .filter(group -> group.word().equalsIgnoreCase(word.strip()))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(
                            "cannot group by " + Checks.quote(word) + "; say queue, user or tag"));
        }

        @JsonValue
        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public UsageQuery {
        groupBy = groupBy.isEmpty()
                ? List.of(Group.QUEUE)
                : groupBy.stream().distinct().toList();
        checkTime("from", from);
        checkTime("to", to);
        if (from != null && to != null && from.isAfter(to)) {
            throw new IllegalArgumentException("from is " + from + ", which is after to, " + to);
        }
    }

    public static UsageQuery of(@Nullable Instant from, @Nullable Instant to, Group... groupBy) {
        return new UsageQuery(from, to, List.of(groupBy), null, null);
    }

    /** The start of the first hour that counts. */
    @Internal
    public Instant start(Instant now) {
        return from == null ? end(now).minus(DEFAULT_SPAN) : roundedUp(from);
    }

    /** The end of the last hour that counts. */
    @Internal
    public Instant end(Instant now) {
        if (to != null) {
            return roundedUp(to);
        }
        return roundedUp(from != null && from.isAfter(now) ? from : now);
    }

    private static Instant roundedUp(Instant time) {
        return time.minusNanos(1).truncatedTo(ChronoUnit.HOURS).plus(1, ChronoUnit.HOURS);
    }

    private static void checkTime(String field, @Nullable Instant time) {
        if (time != null && (time.isBefore(Instant.EPOCH) || time.isAfter(LATEST))) {
            throw new IllegalArgumentException(field + " is " + time + "; it must be in the years 1970 to 9998");
        }
    }
}
