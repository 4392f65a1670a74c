package dev.heddle.cli.admin;

import dev.heddle.api.KeyStatus;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.time.temporal.ChronoUnit;
import picocli.CommandLine;

@CommandLine.Command(
        description = "Show the key that signs tokens for nodes, or roll it over.",
        subcommands = KeysRollCommand.class)
public final class KeysCommand extends JsonCommand {
    @Override
    public int run(Terminal terminal, HeddleClient client) {
        KeyStatus status = client.keys();
        json.print(terminal, status, () -> describe(status));
        return ExitCodes.OK;
    }

    static String describe(KeyStatus status) {
        return "key " + status.keyId() + ", made at " + status.rolledAt().truncatedTo(ChronoUnit.SECONDS)
                + "; the next is due at " + status.nextRollAt().truncatedTo(ChronoUnit.SECONDS)
                + "; nodes yet to confirm it: " + status.nodesBehind();
    }
}
