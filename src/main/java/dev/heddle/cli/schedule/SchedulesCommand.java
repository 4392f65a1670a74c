package dev.heddle.cli.schedule;

import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import picocli.CommandLine;

@CommandLine.Command(
        description = "List the schedules, which submit a spec at set times; or create, pause, resume or delete one.",
        subcommands = {
            SchedulesCreateCommand.class,
            SchedulesListCommand.class,
            SchedulesPauseCommand.class,
            SchedulesResumeCommand.class,
            SchedulesDeleteCommand.class
        })
public final class SchedulesCommand extends JsonCommand {
    @Override
    public int run(Terminal terminal, HeddleClient client) {
        return SchedulesListCommand.list(terminal, client.schedules().list(null), json);
    }
}
