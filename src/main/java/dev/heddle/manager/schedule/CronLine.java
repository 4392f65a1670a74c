package dev.heddle.manager.schedule;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.heddle.api.ProblemException;
import dev.heddle.api.ScheduleSpec;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The ticks of a crontab's five fields in a time zone. The library finds the next local time, and this class decides what
 * that means when the clocks change.
 */
public final class CronLine {
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    private static final List<String> FIELDS = List.of("minute", "hour", "day of month", "month", "day of week");
    private static final List<String> VALUES =
            List.of("0 to 59", "0 to 23", "1 to 31", "1 to 12, or JAN to DEC", "0 to 7, or SUN to SAT");
    private static final Map<String, String> NICKNAMES = Map.of(
            "@hourly", "0 * * * *",
            "@daily", "0 0 * * *",
            "@weekly", "0 0 * * 0",
            "@monthly", "0 0 1 * *",
            "@yearly", "0 0 1 1 *");
    private static final Set<String> EVERY_DAY = Set.of("*", "*/1");

    /** A step after a single value, like 7/2, which cronie refuses too. */
    private static final Pattern STEP_WITHOUT_RANGE = Pattern.compile("(^|[ ,])\\w+/");

    private static final LocalDateTime ANY_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

    private final ExecutionTime times;
    private final ZoneRules zone;
    private final boolean everyHour;

    private CronLine(ExecutionTime times, ZoneRules zone, boolean everyHour) {
        this.times = times;
        this.zone = zone;
        this.everyHour = everyHour;
    }

    /** @throws ProblemException 400, naming the field that is wrong */
    public static CronLine of(ScheduleSpec schedule) {
        String line = NICKNAMES.getOrDefault(schedule.cron(), schedule.cron());
        List<String> fields = List.of(line.split(" ", -1));
        if (fields.size() != FIELDS.size()) {
            throw ProblemException.invalid("cron is \"" + line + "\"; it must have five fields: "
                    + String.join(", ", FIELDS) + ", like \"0 2 * * *\"");
        }
        checkDays(fields, 2, 4, "1-31/2");
        checkDays(fields, 4, 2, "0-6/2");
        ExecutionTime times = timesOf(fields).orElseThrow(() -> explain(fields));
        return new CronLine(times, rulesOf(schedule.zone()), fields.get(1).equals("*"));
    }

    /** Where a day field only begins with a star, Vixie cron needs a day to fit both, and the library either. */
    private static void checkDays(List<String> fields, int place, int other, String example) {
        String days = fields.get(place);
        if (days.contains("*") && !EVERY_DAY.contains(days) && !EVERY_DAY.contains(fields.get(other))) {
            throw ProblemException.invalid("cron: the " + FIELDS.get(place) + " \"" + days + "\" is ambiguous beside a "
                    + FIELDS.get(other) + ", since crons differ on whether a day must fit both; to tick on a day that"
                    + " fits either, write it without *, as in " + example);
        }
    }

    /** Empty unless the fields are well formed and ever tick. */
    private static Optional<ExecutionTime> timesOf(List<String> fields) {
        // The library reads SUN as 7, which is right only at the end of a range that begins on another day.
        String line = String.join(" ", fields).replaceAll("(?i)\\bSUN-", "0-").replaceAll("(?i)\\b0+-SUN\\b", "0-0");
        if (STEP_WITHOUT_RANGE.matcher(line).find()) {
            return Optional.empty();
        }
        try {
            return Optional.of(ExecutionTime.forCron(PARSER.parse(line)))
                    .filter(times ->
                            times.nextExecution(ANY_TIME.atZone(ZoneOffset.UTC)).isPresent());
        } catch (RuntimeException malformed) {
            // The library throws several kinds, and none says which field it means.
            return Optional.empty();
        }
    }

    private static ProblemException explain(List<String> fields) {
        for (int place = 0; place < fields.size(); place++) {
            List<String> alone = new ArrayList<>(Collections.nCopies(fields.size(), "*"));
            alone.set(place, fields.get(place));
            if (timesOf(alone).isEmpty()) {
                return ProblemException.invalid("cron: the " + FIELDS.get(place) + " is \"" + fields.get(place)
                        + "\"; write * or values from " + VALUES.get(place) + ", as in 5, 1-5, 1,3, */2 or 1-5/2");
            }
        }
        return ProblemException.invalid("cron: the day of month is \"" + fields.get(2) + "\", which the month \""
                + fields.get(3) + "\" never has");
    }

    private static ZoneRules rulesOf(String zone) {
        try {
            return ZoneId.of(zone).getRules();
        } catch (DateTimeException unknown) {
            throw ProblemException.invalid("zone is \"" + zone + "\"; name one like Europe/Berlin or UTC");
        }
    }

    /** The first tick that is later than {@code time}. */
    Instant nextAfter(Instant time) {
        return everyHour ? nextInRealTime(time) : nextInLocalTime(time);
    }

    /** Keeps its rhythm while the clocks change: an hour that comes twice ticks twice, and one that is left out never. */
    private Instant nextInRealTime(Instant time) {
        Instant after = time;
        ZoneOffset offset = zone.getOffset(time);
        for (ZoneOffsetTransition change = zone.nextTransition(time);
                ;
                change = zone.nextTransition(change.getInstant())) {
            Instant tick = next(LocalDateTime.ofInstant(after, offset)).toInstant(offset);
            if (change == null || tick.isBefore(change.getInstant())) {
                return tick;
            }
            after = change.getInstant().minusSeconds(1);
            offset = change.getOffsetAfter();
        }
    }

    /** A local time that comes twice ticks the first time, and one that is left out as soon as the clocks have jumped. */
    private Instant nextInLocalTime(Instant time) {
        LocalDateTime local = LocalDateTime.ofInstant(time, zone.getOffset(time));
        while (true) {
            local = next(local);
            ZoneOffsetTransition change = zone.getTransition(local);
            Instant tick =
                    change != null && change.isGap() ? change.getInstant() : local.toInstant(zone.getOffset(local));
            if (tick.isAfter(time)) {
                return tick;
            }
        }
    }

    private LocalDateTime next(LocalDateTime after) {
        return times.nextExecution(after.truncatedTo(ChronoUnit.MINUTES).atZone(ZoneOffset.UTC))
                .orElseThrow()
                .toLocalDateTime();
    }
}
