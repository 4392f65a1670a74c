package dev.heddle.cli.admin;

import dev.heddle.cli.command.Subcommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.StderrLogAppender;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.server.ServerOptions;
import dev.heddle.server.StoreTasks;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Unmatched;

@CommandLine.Command(
        description = {
            "Accept what a server's store has lost, and go on with the rest under new ids.",
            "For PostgreSQL, stop every server, and name the database as for `heddle migrate`."
        })
public final class SalvageCommand extends Subcommand {
    @Unmatched
    List<String> settings = new ArrayList<>();

    @Option(names = "--data-dir", paramLabel = "DIR", description = "The server's directory. Default: .heddle/server.")
    Path dataDir = ServerOptions.DEFAULT_DATA_DIR;

    @Override
    public int run(Terminal terminal) {
        StderrLogAppender.installForWarnings();
        StoreTasks.salvage(dataDir, settings).forEach(terminal::print);
        terminal.print("Salvaged; start the server as before");
        return ExitCodes.OK;
    }
}
