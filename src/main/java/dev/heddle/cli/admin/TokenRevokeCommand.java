package dev.heddle.cli.admin;

import dev.heddle.api.Token;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import picocli.CommandLine;

@CommandLine.Command(name = "revoke", description = "Revoke a token, with immediate effect.")
final class TokenRevokeCommand extends JsonCommand {
    @CommandLine.Parameters(paramLabel = "ID", description = "Its id in the list, or the token itself.")
    String id = "";

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        // Only the token's id is sent, since a URL's path ends up in logs.
        Token token = client.revokeToken(id.replaceFirst("^hdl_([^_]+)_.*", "$1"));
        json.print(terminal, token, () -> "revoked " + token);
        return ExitCodes.OK;
    }
}
