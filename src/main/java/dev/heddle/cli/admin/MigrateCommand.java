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
            "Move a stopped server's store from H2 to PostgreSQL.",
            "Name an empty database as for the server: with --spring.datasource.url=URL,"
                    + " --spring.datasource.username=USER and the variable SPRING_DATASOURCE_PASSWORD."
        })
public final class MigrateCommand extends Subcommand {
    @Unmatched
    List<String> settings = new ArrayList<>();

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "The server's data directory. Default: .heddle/server.")
    Path dataDir = ServerOptions.DEFAULT_DATA_DIR;

    @Override
    public int run(Terminal terminal) {
        StderrLogAppender.installForWarnings();
        StoreTasks.migrate(
                dataDir,
                settings,
                outcome -> terminal.print(outcome + "; start the server with the same --data-dir and settings"));
        return ExitCodes.OK;
    }
}
