package dev.heddle.cli.job;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.ShownSpec;
import dev.heddle.api.TaskSpec;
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
        if (app.rerunOf() != null && takesInputsFromPartOfAGroup(shown.spec())) {
            terminal.note("this rerun also got inputs from the tasks that it left out, and a submission of its spec"
                    + " would not; " + Terminal.hint("spec " + app.rerunOf()) + " prints the job that it reran");
        }
        print(terminal, json, shown, "; `rerun` keeps them");
        return ExitCodes.OK;
    }

    private static boolean takesInputsFromPartOfAGroup(AppSpec spec) {
        Set<String> partial = spec.tasks().stream()
                .filter(group -> group.indexSet().cardinality() < group.count())
                .map(TaskSpec::name)
                .collect(Collectors.toSet());
        return spec.tasks().stream()
                .flatMap(group -> group.inputs().stream())
                .anyMatch(input -> input.app() == null && partial.contains(input.group()));
    }

    static void print(Terminal terminal, JsonOption json, ShownSpec shown, String aboutSecrets) {
        if (!shown.omitted().isEmpty()) {
            terminal.note("left out as secret: " + String.join(", ", shown.omitted()) + aboutSecrets);
        }
        // Only the last line break goes, since those before it may be part of a value.
        json.print(terminal, shown.spec(), () -> YamlText.of(shown.spec()).replaceFirst("\n\\z", ""));
    }
}
