package dev.heddle.cli.schedule;

import dev.heddle.cli.command.JsonCommand;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command for one schedule that exists. */
abstract class ScheduleCommand extends JsonCommand {
    @Parameters(paramLabel = "NAME", description = "The schedule's name.")
    String name = "";

    @Option(names = "--user", paramLabel = "USER", description = "Its owner, for an admin. Default: you.")
    @Nullable
    String user;
}
