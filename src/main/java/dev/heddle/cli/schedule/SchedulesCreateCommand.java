package dev.heddle.cli.schedule;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.files.FileUploader;
import dev.heddle.cli.files.IgnoreOption;
import dev.heddle.cli.files.SpecFile;
import dev.heddle.cli.job.SpecOptions;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import dev.heddle.manager.schedule.CronLine;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        name = "create",
        description = {
            "Have a spec submitted in your name at each tick of a cron line.",
            "Its files are uploaded now, as by `submit`, and kept while the schedule exists."
        })
final class SchedulesCreateCommand extends JsonCommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "The schedule's name.")
    String name = "";

    @Parameters(index = "1", paramLabel = "SPEC", description = "The spec's file; - reads it from stdin.")
    String file = "";

    @Option(
            names = "--cron",
            required = true,
            paramLabel = "LINE",
            description = "Minute, hour, day of month, month and day of week, in quotes: '0 2 * * *'.")
    String cron = "";

    @Option(
            names = "--zone",
            paramLabel = "ZONE",
            description = "Its time zone, like Europe/Berlin. Default: this machine's.")
    @Nullable
    String zone;

    @Option(names = "--overlap", description = "Submit even while the last application is still live.")
    boolean overlap;

    @Mixin
    IgnoreOption ignore = new IgnoreOption();

    @Mixin
    SpecOptions changes = new SpecOptions();

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        SpecFile source = new SpecFile(file);
        String where = zone != null ? zone : ZoneId.systemDefault().getId();
        AppSpec spec = changes.applyTo(source.read(), client);
        // Checked before anything is uploaded.
        var unused = CronLine.of(new ScheduleSpec(name, cron, where, overlap, spec));
        AppSpec uploaded = new FileUploader(client, source.folder(), ignore, terminal, false).upload(spec);
        Schedule created = client.schedules().create(new ScheduleSpec(name, cron, where, overlap, uploaded));
        json.print(
                terminal,
                created,
                () -> "created " + name + "; it first runs on " + SchedulesListCommand.next(created) + " "
                        + created.zone());
        return ExitCodes.OK;
    }
}
