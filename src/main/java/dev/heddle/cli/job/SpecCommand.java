package dev.heddle.cli.job;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Input;
import dev.heddle.api.ShownSpec;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.command.JsonOption;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.YamlText;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Print an application's spec without its secrets, in a form that `submit` takes.")
public final class SpecCommand extends JsonCommand {
    @Parameters(paramLabel = "ID", description = ID_HELP)
    String id = "";

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Application app = find(client, id);
        ShownSpec shown = client.spec(app.id());
        AppSpec spec = app.rerunOf() == null ? shown.spec() : withWholeSources(shown.spec());
        if (!spec.equals(shown.spec())) {
            terminal.note(
                    "groups whose outputs are inputs are printed whole, though this rerun left some of their tasks out");
        }
        print(terminal, json, new ShownSpec(spec, shown.omitted()), "; `rerun` keeps them");
        return ExitCodes.OK;
    }

    /** A new job inherits no outputs, so it must make all that its later groups take. */
    private static AppSpec withWholeSources(AppSpec spec) {
        Set<String> sources = spec.tasks().stream()
                .flatMap(group -> group.inputs().stream())
                .filter(input -> input.app() == null)
                .map(Input::group)
                .collect(Collectors.toSet());
        return spec.toBuilder()
                .tasks(spec.tasks().stream()
                        .map(group -> sources.contains(group.name())
                                        && group.indexSet().cardinality() < group.count()
                                ? group.toBuilder()
                                        .indexes("0-" + (group.count() - 1))
                                        .build()
                                : group)
                        .toList())
                .build();
    }

    static void print(Terminal terminal, JsonOption json, ShownSpec shown, String aboutSecrets) {
        if (!shown.omitted().isEmpty()) {
            terminal.note("left out as secret: " + String.join(", ", shown.omitted()) + aboutSecrets);
        }
        // Only the last line break goes, since those before it may be part of a value.
        json.print(terminal, shown.spec(), () -> YamlText.of(shown.spec()).replaceFirst("\n\\z", ""));
    }
}
