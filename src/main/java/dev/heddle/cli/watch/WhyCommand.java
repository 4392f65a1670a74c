package dev.heddle.cli.watch;

import dev.heddle.api.Application;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Reason;
import dev.heddle.api.Why;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Say why an application waits, or why it failed.")
public final class WhyCommand extends JsonCommand {
    @Parameters(paramLabel = "ID", description = ID_HELP)
    String id = "";

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Application app = find(client, id);
        Why why = client.why(app.id());
        json.print(terminal, why, () -> why.reasons().isEmpty() ? noReason(app) : describe(why));
        return ExitCodes.OK;
    }

    /** Empty if the user may not see the reasons. Every user may still view the application or wait for it. */
    static Why ifAllowed(HeddleClient client, Application app) {
        return ProblemException.unless(403, () -> client.why(app.id())).orElse(new Why(List.of()));
    }

    static String describe(Why why) {
        Instant start = why.estimatedStartAt();
        return why.reasons().stream().map(WhyCommand::describe).collect(Collectors.joining("\n"))
                + (start == null
                        ? ""
                        : "\nEstimated start: " + TextFormat.time(start)
                                + ", if the running tasks use their whole timeouts");
    }

    /** The message for a wait for which the server gives no reason. */
    static String waitsForRoom(Application app) {
        return app.id() + " waits for " + app.pending() + "; " + Terminal.hint("nodes") + " shows what is free";
    }

    private static String describe(Reason reason) {
        String message = reason.message().lines().map(TextFormat::line).collect(Collectors.joining("\n    "));
        return TextFormat.line(reason.code()) + ": " + message
                + (reason.fix().isBlank() ? "" : "\n  fix: " + TextFormat.line(reason.fix()));
    }

    private static String noReason(Application app) {
        if (!app.pending().isZero()) {
            return waitsForRoom(app);
        }
        String outcome = TextFormat.outcome(app).toLowerCase(Locale.ROOT);
        return app.id()
                + (app.state().ended() ? " has ended: " + outcome : " is " + outcome + " and waits for nothing");
    }
}
