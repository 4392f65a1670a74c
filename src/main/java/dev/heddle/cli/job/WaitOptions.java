package dev.heddle.cli.job;

import dev.heddle.api.Application;
import dev.heddle.cli.command.JsonOption;
import dev.heddle.cli.logs.LogChoice;
import dev.heddle.cli.logs.LogFollower;
import dev.heddle.cli.logs.OutputMerger;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.watch.AppProgress;
import dev.heddle.cli.watch.AppWatcher;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What to do once an application has been submitted: print its id, or stay until it ends. */
final class WaitOptions {
    @Option(
            names = {"-w", "--wait"},
            description = "Wait for the end, and exit with the application's code.")
    boolean untilEnd;

    @Option(
            names = {"-f", "--follow"},
            description = "Like --wait, but print the output instead of the id.")
    boolean follow;

    @Option(
            names = {"-d", "--detach"},
            description = "Print the id and leave it running, which is the default.")
    boolean detach;

    @Mixin
    JsonOption json = new JsonOption();

    int submit(Terminal terminal, Connection connection, Function<HeddleClient, Application> submission) {
        if (detach && (untilEnd || follow)) {
            throw new IllegalArgumentException("--detach does not go with --wait or --follow");
        }
        if (follow && json.wanted()) {
            throw new IllegalArgumentException("--json and --follow both write to stdout; use --wait with --json");
        }
        AppProgress progress = new AppProgress(connection, terminal, false);
        if (follow) {
            LogFollower follower = new LogFollower(connection, terminal, LogChoice.EVERYTHING);
            Application app = submission.apply(follower.submitter());
            progress.submitted(app);
            OutputMerger merger = OutputMerger.of(terminal, OutputMerger.hasSeveralTasks(app), null);
            return follower.exitCode(follower.follow(app, merger, progress), progress);
        }
        Application app = submission.apply(new HeddleClient(connection));
        if (!untilEnd || !json.wanted()) {
            json.print(terminal, app, app.id()::toString);
        }
        if (!untilEnd) {
            return ExitCodes.OK;
        }
        Application ended = new AppWatcher(connection, terminal, app.id()).until(progress::updateAndCheckEnded);
        json.printIfWanted(terminal, ended);
        return progress.ended(ended);
    }
}
