package dev.heddle.cli.job;

import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.terminal.BadInput;
import dev.heddle.client.HeddleClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for an application as a whole: its name, queue, priority, tags and dependencies. */
final class AppOptions {
    @Option(names = "--name", paramLabel = "NAME", description = "The application's name.")
    @Nullable
    String name;

    @Option(names = "--queue", paramLabel = "QUEUE", description = "The queue to run in.")
    @Nullable
    String queue;

    @Option(names = "--priority", paramLabel = "N", description = "The priority; a higher one is scheduled first.")
    @Nullable
    Integer priority;

    @Option(names = "--tag", paramLabel = "TAG", description = "A tag to find it by. Repeatable.")
    List<String> tags = new ArrayList<>();

    @Option(
            names = "--after",
            paramLabel = "ID[:WHEN]",
            split = ",",
            description = "Start after another application's success, or its :failure or :end. Repeatable."
                    + " Replaces a spec's afterApps; none removes them.")
    List<String> after = new ArrayList<>();

    private static AppDependency dependency(String given, HeddleClient client) {
        String[] parts = given.strip().split(":", 2);
        String when = parts.length == 1 ? "success" : parts[1];
        AppDependency.On on = BadInput.oneOf(
                when,
                List.of(AppDependency.On.values()),
                "--after is \"" + given + "\"; write ID, ID:success, ID:failure or ID:end");
        // A full id may be one that is only reserved, which cannot be looked up.
        AppId id = parts[0].startsWith("application_")
                ? AppId.parse(parts[0])
                : ClientCommand.find(client, parts[0]).id();
        return new AppDependency(id, on);
    }

    boolean isGiven() {
        return name != null || queue != null || priority != null || !tags.isEmpty() || !after.isEmpty();
    }

    /** The spec, with these options in place of its own values. Tags add up. */
    AppSpec applyTo(AppSpec spec, HeddleClient client) {
        List<AppDependency> dependencies = after.stream()
                .filter(each -> !each.equals("none"))
                .map(each -> dependency(each, client))
                .toList();
        return spec.toBuilder()
                .afterApps(after.isEmpty() ? spec.afterApps() : dependencies)
                .name(name != null ? name : spec.name())
                .queue(queue != null ? queue : spec.queue())
                .priority(priority != null ? priority : spec.priority())
                .tags(Stream.concat(spec.tags().stream(), tags.stream()).toList())
                .build();
    }
}
