package dev.heddle.cli.queue;

import dev.heddle.api.QueueFileInfo;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(name = "show", description = "Print the queue file that is in force, as it was given.")
final class QueuesShowCommand extends JsonCommand {
    @Option(names = "--yaml", description = "Print it as Heddle's YAML instead.")
    boolean yaml;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        QueueFileInfo file = client.queueFile();
        QueuesCommand.warn(terminal, file.warnings());
        json.print(terminal, file, () -> (yaml ? file.yaml() : file.text()).stripTrailing());
        return ExitCodes.OK;
    }
}
