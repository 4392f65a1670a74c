package dev.heddle.cli.admin;

import dev.heddle.cli.command.Subcommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.StderrLogAppender;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.server.ServerOptions;
import dev.heddle.server.StoreTasks;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Make a server's data directory from a backup.")
public final class RestoreCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "A file that `heddle backup` wrote.")
    Path file = Path.of("");

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "The directory to restore into, which must not hold a database. Default: .heddle/server.")
    Path dataDir = ServerOptions.DEFAULT_DATA_DIR;

    @Override
    public int run(Terminal terminal) {
        if (!Files.isRegularFile(file)) {
            throw new IllegalArgumentException(
                    file + " is not a file; name one that " + Terminal.hint("backup") + " wrote");
        }
        StderrLogAppender.installForWarnings();
        StoreTasks.restore(file, dataDir).forEach(terminal::print);
        terminal.print("Restored; start the server with " + Terminal.hint("server --data-dir " + dataDir));
        return ExitCodes.OK;
    }
}
