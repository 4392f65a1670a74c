package dev.heddle.cli.admin;

import dev.heddle.api.KeyStatus;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import picocli.CommandLine;

@CommandLine.Command(name = "roll", description = "Make a new key now. Running work is not disturbed.")
final class KeysRollCommand extends JsonCommand {
    @Override
    public int run(Terminal terminal, HeddleClient client) {
        KeyStatus status = client.rollKeys();
        json.print(terminal, status, () -> KeysCommand.describe(status));
        return ExitCodes.OK;
    }
}
