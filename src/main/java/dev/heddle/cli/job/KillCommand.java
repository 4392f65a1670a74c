package dev.heddle.cli.job;

import dev.heddle.api.Application;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Kill applications.")
public final class KillCommand extends JsonCommand {
    @Parameters(paramLabel = "ID", arity = "1..*", description = ID_HELP)
    List<String> ids = new ArrayList<>();

    @Option(names = "--reason", paramLabel = "TEXT", description = "The reason, which is shown in the diagnostics.")
    @Nullable
    String reason;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        // All are looked up first, so that one wrong id kills nothing.
        for (Application app : ids.stream().map(id -> find(client, id)).toList()) {
            Application after = client.kill(app.id(), reason);
            boolean tooLate =
                    app.state().ended() || (after.state().ended() && after.state() != Application.State.KILLED);
            json.print(
                    terminal,
                    after,
                    () -> tooLate
                            ? app.id() + " had already ended: " + TextFormat.outcome(after)
                            : "killed " + app.id());
        }
        return ExitCodes.OK;
    }
}
