package dev.heddle.cli.admin;

import dev.heddle.api.Identity.Role;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(name = "create", description = "Create a token and print it. It cannot be shown again.")
final class TokenCreateCommand extends JsonCommand {
    @Option(names = "--user", paramLabel = "NAME", description = "The user that the token identifies.")
    @Nullable
    String user;

    @Option(names = "--groups", paramLabel = "NAME", split = ",", description = "The user's groups, the primary first.")
    List<String> groups = new ArrayList<>();

    @Option(names = "--admin", description = "For an administrator, called admin unless --user is given.")
    boolean admin;

    @Option(names = "--viewer", description = "For a dashboard or a scraper, which only reads.")
    boolean viewer;

    @Option(names = "--node", paramLabel = "HOST", description = "For the agent of this host; '*' is any host.")
    @Nullable
    String node;

    @Option(names = "--ttl", paramLabel = "TIME", description = "How long it lasts. Default: 90d, or 365d for a node.")
    @Nullable
    Duration ttl;

    @Option(names = "--note", paramLabel = "TEXT", description = "What it is for; the list shows it.")
    @Nullable
    String note;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Role role = role();
        String name = user == null && (admin || viewer) ? role.name().toLowerCase(Locale.ROOT) : user;
        Token token = client.createToken(new TokenRequest(role, name, groups, node, ttl, note));
        json.print(terminal, token, () -> String.valueOf(token.secret()));
        terminal.note("token " + token + " expires at " + token.expiresAt());
        return ExitCodes.OK;
    }

    private Role role() {
        long chosen =
                Stream.of(admin, viewer, node != null).filter(given -> given).count();
        if (chosen > 1 || (chosen == 0 && user == null)) {
            throw new IllegalArgumentException("give --user NAME, or one of --admin, --viewer and --node HOST");
        }
        if (node != null) {
            return Role.NODE;
        }
        return admin ? Role.ADMIN : viewer ? Role.VIEWER : Role.USER;
    }
}
