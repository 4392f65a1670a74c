package dev.heddle.cli.job;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Params;
import dev.heddle.api.TaskSpec;
import dev.heddle.client.HeddleClient;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that change a spec from a file, which {@code submit} and {@code schedules create} share. */
public final class SpecOptions {
    @Mixin
    AppOptions app = new AppOptions();

    /** The user's default queue arrives through this, so that a spec's own wins. */
    @Option(names = "--default-queue", paramLabel = "QUEUE", description = "The queue for a spec that names none.")
    @Nullable
    String defaultQueue;

    @Mixin
    VariableOptions variables = new VariableOptions();

    @Option(
            names = "--params",
            paramLabel = "[GROUP=]FILE",
            description = "Give a group a task for each row of a CSV file, in place of its count. Repeatable.")
    List<String> tables = new ArrayList<>();

    public AppSpec applyTo(AppSpec spec, HeddleClient client) {
        AppSpec written = withParams(spec).withEachLaunch((place, launch) -> variables.applyTo(launch));
        return app.applyTo(
                spec.queue() != null
                        ? written
                        : written.toBuilder().queue(defaultQueue).build(),
                client);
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
