package dev.heddle.cli.admin;

import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import picocli.CommandLine;

@CommandLine.Command(
        description = "List the tokens that the cluster has issued; or create or revoke one.",
        subcommands = {
            TokenCreateCommand.class,
            TokenHadoopCommand.class,
            TokenListCommand.class,
            TokenRevokeCommand.class
        })
public final class TokenCommand extends JsonCommand {
    @Override
    public int run(Terminal terminal, HeddleClient client) {
        return TokenListCommand.list(terminal, client, json);
    }
}
