package dev.heddle.cli.schedule;

import dev.heddle.api.Schedule;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.command.JsonOption;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Table;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.Listing;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(name = "list", description = "List your schedules; for an admin, everyone's.")
final class SchedulesListCommand extends JsonCommand {
    private static final DateTimeFormatter MINUTE = DateTimeFormatter.ofPattern("EEE yyyy-MM-dd HH:mm", Locale.ENGLISH);

    @Option(names = "--user", paramLabel = "USER", description = "Only this user's.")
    @Nullable
    String user;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        return list(terminal, client.schedules().list(user), json);
    }

    static int list(Terminal terminal, Listing<Schedule> schedules, JsonOption json) {
        Table<Schedule> table = new Table<Schedule>()
                .column("NAME", Schedule::name)
                .column("USER", Schedule::user)
                .column("CRON", Schedule::cron)
                .column("ZONE", Schedule::zone)
                .column("NEXT", SchedulesListCommand::next)
                .column(
                        "LAST",
                        each -> each.lastTick() == null
                                ? ""
                                : time(each.lastTick().at(), each))
                .column("RESULT", SchedulesListCommand::result);
        json.print(
                terminal,
                schedules,
                table,
                "no schedules; " + Terminal.hint("schedules create --help") + " says how to make one");
        return ExitCodes.OK;
    }

    static String next(Schedule schedule) {
        return schedule.nextAt() == null ? "paused" : time(schedule.nextAt(), schedule);
    }

    /** In the schedule's own zone, as its cron line is. */
    private static String time(Instant at, Schedule schedule) {
        return MINUTE.format(at.atZone(ZoneId.of(schedule.zone())));
    }

    private static String result(Schedule schedule) {
        Schedule.Tick tick = schedule.lastTick();
        if (tick == null) {
            return "";
        }
        return tick.outcome() == Schedule.Outcome.SUBMITTED
                ? ("submitted " + schedule.lastAppId() + " " + tick.message()).strip()
                : tick.outcome().name().toLowerCase(Locale.ROOT) + ": " + tick.message();
    }
}
