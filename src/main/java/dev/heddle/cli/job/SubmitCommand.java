package dev.heddle.cli.job;

import dev.heddle.api.AppSpec;
import dev.heddle.api.LaunchLimits;
import dev.heddle.api.Params;
import dev.heddle.api.ShownSpec;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.command.DefaultQueueOption;
import dev.heddle.cli.files.FileUploader;
import dev.heddle.cli.files.IgnoreOption;
import dev.heddle.cli.files.SpecFile;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        description = {
            "Submit a spec in YAML or JSON, and print its id.",
            "The files and folders that it names by relative paths are uploaded from the spec's folder."
        })
public final class SubmitCommand extends ClientCommand {
    @Parameters(paramLabel = "FILE", description = "The spec; - reads it from stdin.")
    String file = "";

    @Mixin
    AppOptions app = new AppOptions();

    @Mixin
    DefaultQueueOption defaultQueue = new DefaultQueueOption();

    @Mixin
    VariableOptions variables = new VariableOptions();

    @Option(
            names = "--dry-run",
            description = "Check the spec and print it without its secrets. Nothing is uploaded or submitted.")
    boolean dryRun;

    @Option(
            names = "--idempotency-key",
            paramLabel = "KEY",
            description = "Submitting again with this key gives the same application.")
    @Nullable
    String key;

    @Option(
            names = "--params",
            paramLabel = "[GROUP=]FILE",
            description = "Give a group a task for each row of a CSV file, in place of its count. Repeatable.")
    List<String> tables = new ArrayList<>();

    @Mixin
    IgnoreOption ignore = new IgnoreOption();

    @Mixin
    WaitOptions then = new WaitOptions();

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        SpecFile source = new SpecFile(file);
        FileUploader local = new FileUploader(client, source.folder(), ignore, terminal, false);
        AppSpec written = withParams(source.read()).withEachLaunch((place, launch) -> variables.applyTo(launch));
        AppSpec wanted = app.applyTo(defaultQueue.applyTo(written), client);
        if (dryRun) {
            LaunchLimits.check(wanted);
            local.checkReadable(wanted);
            SpecCommand.print(terminal, then.json, ShownSpec.of(wanted), "");
            return ExitCodes.OK;
        }
        AppSpec spec = local.upload(wanted);
        return then.submit(terminal, connection(), via -> key == null ? via.submit(spec) : via.submit(spec, key));
    }

    private AppSpec withParams(AppSpec spec) {
        Map<String, TaskSpec> groups = new LinkedHashMap<>();
        spec.tasks().forEach(group -> groups.put(group.name(), group));
        for (String flag : tables) {
            String[] sides = flag.split("=", 2);
            boolean named = sides.length == 2 && groups.containsKey(sides[0]);
            if (!named && groups.size() != 1) {
                throw new IllegalArgumentException(
                        "--params " + flag + " names none of the spec's groups; write it as GROUP=FILE");
            }
            TaskSpec group = named
                    ? Objects.requireNonNull(groups.get(sides[0]))
                    : spec.tasks().get(0);
            Params rows = ParamsFile.read(named ? sides[1] : flag);
            groups.put(
                    group.name(),
                    group.toBuilder().params(rows).count(rows.size()).build());
        }
        return tables.isEmpty()
                ? spec
                : spec.toBuilder().tasks(List.copyOf(groups.values())).build();
    }
}
