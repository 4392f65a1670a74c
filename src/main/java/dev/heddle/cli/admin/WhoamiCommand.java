package dev.heddle.cli.admin;

import dev.heddle.api.Identity;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import picocli.CommandLine;

@CommandLine.Command(description = "Show your user, role and groups, as the server sees them.")
public final class WhoamiCommand extends JsonCommand {
    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Identity self = client.whoami();
        String groups = self.groups().isEmpty() ? "no groups" : "groups " + String.join(",", self.groups());
        json.print(terminal, self, () -> self.user() + " (role " + self.role() + ", " + groups + ")");
        return ExitCodes.OK;
    }
}
