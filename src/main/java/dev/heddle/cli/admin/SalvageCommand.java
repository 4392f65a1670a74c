package dev.heddle.cli.admin;

import dev.heddle.cli.command.Subcommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.server.RestoreTask;
import java.nio.file.Path;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(description = "Accept what a server's store has lost, and go on with the rest under new ids.")
public final class SalvageCommand extends Subcommand {
    @Option(names = "--data-dir", paramLabel = "DIR", description = "The server's directory. Default: .heddle/server.")
    Path dataDir = Path.of(".heddle", "server");

    @Override
    public int run(Terminal terminal) {
        RestoreTask.salvage(dataDir);
        terminal.print("Salvaged; start the server with " + Terminal.hint("server --data-dir " + dataDir));
        return ExitCodes.OK;
    }
}
