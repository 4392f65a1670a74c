package dev.heddle.manager.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.ScheduleSpec;
import dev.heddle.manager.TestCluster;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronLineTest {
    private static CronLine cron(String line, String zone) {
        return CronLine.of(new ScheduleSpec(
                "s",
                line,
                zone,
                false,
                TestCluster.job(TestCluster.tasks("a", 1)).build()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            30 2 * * *     | Europe/Berlin | 2030-03-30T02:30+01:00 2030-03-31T03:00+02:00 2030-04-01T02:30+02:00
            30 2 * * *     | Europe/Berlin | 2030-10-26T02:30+02:00 2030-10-27T02:30+02:00 2030-10-28T02:30+01:00
            30 2 * * *     | Europe/Berlin | 2030-10-27T02:10+01:00 2030-10-28T02:30+01:00
            0 2,3 * * *    | Europe/Berlin | 2030-03-31T01:00+01:00 2030-03-31T03:00+02:00 2030-04-01T02:00+02:00
            30 * * * *     | Europe/Berlin | 2030-10-27T01:30+02:00 2030-10-27T02:30+02:00 2030-10-27T02:30+01:00 2030-10-27T03:30+01:00
            0 * * * *      | Europe/Berlin | 2030-03-31T01:00+01:00 2030-03-31T03:00+02:00 2030-03-31T04:00+02:00
            @daily         | America/Santiago | 2024-09-07T00:00-04:00 2024-09-08T01:00-03:00 2024-09-09T00:00-03:00
            0 0 29 feb *   | UTC | 2096-02-29T00:00Z 2104-02-29T00:00Z
            0 9 * * mon-fri | UTC | 2030-01-04T09:00:59.5Z 2030-01-07T09:00Z
            0 9 * * SUN-tue | UTC | 2030-01-04T09:00Z 2030-01-06T09:00Z 2030-01-07T09:00Z 2030-01-08T09:00Z 2030-01-13T09:00Z
            0 9 * * fri-sun | UTC | 2030-01-04T09:00Z 2030-01-05T09:00Z 2030-01-06T09:00Z 2030-01-11T09:00Z
            0 9 * * SUN-SUN | UTC | 2030-01-04T09:00Z 2030-01-06T09:00Z 2030-01-13T09:00Z
            0 9 * * 0-sun,tue | UTC | 2030-01-04T09:00Z 2030-01-06T09:00Z 2030-01-08T09:00Z 2030-01-13T09:00Z
            0 9 * * sun-7  | UTC | 2030-01-04T09:00Z 2030-01-05T09:00Z 2030-01-06T09:00Z 2030-01-07T09:00Z
            0 9 * * 7-7/2  | UTC | 2030-01-04T09:00Z 2030-01-06T09:00Z 2030-01-13T09:00Z
            0 9 */1 * mon  | UTC | 2030-01-04T09:00Z 2030-01-07T09:00Z 2030-01-14T09:00Z
            0 9 5 * */1    | UTC | 2030-01-04T09:00Z 2030-01-05T09:00Z 2030-02-05T09:00Z
            0 9 1-31 * mon | UTC | 2030-01-04T09:00Z 2030-01-05T09:00Z 2030-01-06T09:00Z
            00\t02  * * *  | UTC | 2030-01-04T01:59:59.999Z 2030-01-04T02:00Z
            """)
    void eachTimeIsFollowedByTheNext(String line, String zone, String times) {
        List<Instant> ticks = Stream.of(times.split(" "))
                .map(each -> OffsetDateTime.parse(each).toInstant())
                .toList();

        assertThat(Stream.iterate(ticks.get(0), cron(line, zone)::nextAfter).limit(ticks.size()))
                .containsExactlyElementsOf(ticks);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            60 2 * * *   | the minute is "60"
            */0 2 * * *  | the minute is "*/0"
            5,,7 2 * * * | the minute is "5,,7"
            0 24 * * *   | the hour is "24"
            0 22-2 * * * | the hour is "22-2"
            0 2 0 * *    | the day of month is "0"
            0 2 L * *    | the day of month is "L"
            0 2 * 13 *   | the month is "13"
            0 2 * * 8    | the day of week is "8"
            0 2 * * mo   | the day of week is "mo"
            0 2 * * 7/2  | the day of week is "7/2"
            0 2 * * 7-2  | the day of week is "7-2"
            0 2 * * sun/2 | the day of week is "sun/2"
            1,5/15 * * * * | the minute is "1,5/15"
            0 2 */2 * mon | the day of month "*/2" is ambiguous
            0 2 *,5 * mon | the day of month "*,5" is ambiguous
            0 2 1-7 * */7 | the day of week "*/7" is ambiguous
            0 2 30 2 *   | the day of month is "30", which the month "2" never has
            0 0 2 * * *  | five fields
            """)
    void aBadLineIsRefusedWithItsField(String line, String message) {
        assertThatThrownBy(() -> cron(line, "UTC")).hasMessageContaining(message);
    }

    @Test
    void anUnknownZoneIsRefused() {
        assertThatThrownBy(() -> cron("@daily", "Berlin")).hasMessageContaining("zone is \"Berlin\"");
    }

    /** The rule is that of POSIX: if neither day field is a star, either is enough. */
    @Test
    void randomLinesTickAtEveryMinuteThatTheirFieldsMatch() {
        Random random = new Random(1);
        for (int round = 0; round < 1500; round++) {
            List<BitSet> values = Stream.generate(BitSet::new).limit(5).toList();
            List<String> fields = List.of(
                    field(random, 0, 59, values.get(0)),
                    field(random, 0, 23, values.get(1)),
                    field(random, 1, 31, values.get(2)),
                    field(random, 1, 12, values.get(3)),
                    field(random, 0, 7, values.get(4)));
            boolean either = !fields.get(2).equals("*") && !fields.get(4).equals("*");
            if (either && (fields.get(2) + fields.get(4)).contains("*")) {
                assertThatThrownBy(() -> cron(String.join(" ", fields), "UTC")).hasMessageContaining("ambiguous");
                continue;
            }
            Predicate<LocalDateTime> isDay = time -> {
                int weekday = time.getDayOfWeek().getValue();
                boolean inWeek = values.get(4).get(weekday) || values.get(4).get(weekday % 7);
                boolean inMonth = values.get(2).get(time.getDayOfMonth());
                return values.get(3).get(time.getMonthValue()) && (either ? inWeek || inMonth : inWeek && inMonth);
            };
            LocalDateTime time = LocalDateTime.of(2030, 1, 1, 0, 0).plusMinutes(random.nextInt(2_000_000));
            if (Stream.iterate(time, day -> day.plusDays(1)).limit(3000).noneMatch(isDay)) {
                continue;
            }
            CronLine cron = cron(String.join(" ", fields), "UTC");
            for (int tick = 0; tick < 5; tick++) {
                Instant from = time.toInstant(ZoneOffset.UTC);
                time = time.plusMinutes(1);
                while (!isDay.test(time)
                        || !values.get(1).get(time.getHour())
                        || !values.get(0).get(time.getMinute())) {
                    time = isDay.test(time)
                            ? time.plusMinutes(1)
                            : time.truncatedTo(ChronoUnit.DAYS).plusDays(1);
                }
                assertThat(cron.nextAfter(from))
                        .as("%s after %s", fields, from)
                        .isEqualTo(time.toInstant(ZoneOffset.UTC));
            }
        }
    }

    private static String field(Random random, int least, int most, BitSet values) {
        int first = random.nextInt(least, most + 1);
        int last = random.nextInt(first, most + 1);
        int step = random.nextInt(2, 6);
        return switch (random.nextInt(8)) {
            case 0 -> mark(values, first, first, 1, "" + first);
            case 1 -> mark(values, first, last, 1, first + "-" + last);
            case 2 -> mark(values, first, last, step, first + "-" + last + "/" + step);
            case 3 -> mark(values, least, most, step, "*/" + step);
            case 4 -> mark(values, last, last, 1, last + ",") + mark(values, least, first, 1, least + "-" + first);
            default -> mark(values, least, most, 1, "*");
        };
    }

    private static String mark(BitSet values, int first, int last, int step, String text) {
        IntStream.iterate(first, value -> value <= last, value -> value + step).forEach(values::set);
        return text;
    }
}
