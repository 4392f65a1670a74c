package dev.heddle.cli.job;

import dev.heddle.api.Application;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Keep jobs from starting any more tasks. Those that run carry on.")
public final class HoldCommand extends JsonCommand {
    @Parameters(paramLabel = "ID", arity = "1..*", description = ID_HELP)
    List<String> ids = new ArrayList<>();

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        for (Application app : findAll(client, ids)) {
            json.print(terminal, client.hold(app.id()), () -> "held " + app.id());
        }
        return ExitCodes.OK;
    }
}
