package dev.heddle.cli.schedule;

import dev.heddle.api.Schedule;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import picocli.CommandLine;

@CommandLine.Command(name = "resume", description = "Go on from the next tick.")
final class SchedulesResumeCommand extends ScheduleCommand {
    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Schedule resumed = client.schedules().resume(user, name);
        json.print(
                terminal,
                resumed,
                () -> "resumed " + name + "; it next runs on " + SchedulesListCommand.next(resumed) + " "
                        + resumed.zone());
        return ExitCodes.OK;
    }
}
