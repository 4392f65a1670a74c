package dev.heddle.cli.schedule;

import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import picocli.CommandLine;

@CommandLine.Command(name = "delete", description = "Delete a schedule. What it has submitted stays.")
final class SchedulesDeleteCommand extends ScheduleCommand {
    @Override
    public int run(Terminal terminal, HeddleClient client) {
        json.print(terminal, client.schedules().delete(user, name), () -> "deleted " + name);
        return ExitCodes.OK;
    }
}
