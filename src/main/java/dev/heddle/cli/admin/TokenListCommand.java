package dev.heddle.cli.admin;

import dev.heddle.api.Token;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.command.JsonOption;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Table;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import java.time.Instant;
import picocli.CommandLine;

@CommandLine.Command(
        name = "list",
        description = "List the tokens, including those expired or revoked in the last week.")
final class TokenListCommand extends JsonCommand {
    @Override
    public int run(Terminal terminal, HeddleClient client) {
        return list(terminal, client, json);
    }

    static int list(Terminal terminal, HeddleClient client, JsonOption json) {
        Table<Token> table = new Table<Token>()
                .column("ID", Token::id)
                .column("ROLE", Token::role)
                .column("FOR", token -> token.host() == null ? token.user() : token.host())
                .column("GROUPS", token -> String.join(",", token.groups()))
                .column("STATE", TokenListCommand::state)
                .column("EXPIRES", token -> TextFormat.time(token.expiresAt()))
                .column("BY", Token::createdBy)
                .column("NOTE", Token::note);
        json.print(terminal, client.tokens(), table, "no tokens");
        return ExitCodes.OK;
    }

    private static String state(Token token) {
        if (token.revokedAt() != null) {
            return "revoked";
        }
        return token.expiresAt().isAfter(Instant.now()) ? "good" : "expired";
    }
}
