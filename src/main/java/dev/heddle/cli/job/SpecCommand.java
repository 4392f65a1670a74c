package dev.heddle.cli.job;

import dev.heddle.api.ShownSpec;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.command.JsonOption;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.YamlText;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Print an application's spec without its secrets, in a form that `submit` takes.")
public final class SpecCommand extends JsonCommand {
    @Parameters(paramLabel = "ID", description = ID_HELP)
    String id = "";

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        print(terminal, json, client.spec(find(client, id).id()), "; `rerun` keeps them");
        return ExitCodes.OK;
    }

    static void print(Terminal terminal, JsonOption json, ShownSpec shown, String aboutSecrets) {
        if (!shown.omitted().isEmpty()) {
            terminal.note("left out as secret: " + String.join(", ", shown.omitted()) + aboutSecrets);
        }
        // Only the last line break goes, since those before it may be part of a value.
        json.print(terminal, shown.spec(), () -> YamlText.of(shown.spec()).replaceFirst("\n\\z", ""));
    }
}
