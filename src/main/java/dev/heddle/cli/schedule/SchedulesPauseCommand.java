package dev.heddle.cli.schedule;

import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import picocli.CommandLine;

@CommandLine.Command(name = "pause", description = "Submit nothing until it is resumed.")
final class SchedulesPauseCommand extends ScheduleCommand {
    @Override
    public int run(Terminal terminal, HeddleClient client) {
        json.print(terminal, client.schedules().pause(user, name), () -> "paused " + name);
        return ExitCodes.OK;
    }
}
