package dev.heddle.cli.job;

import dev.heddle.api.AppChange;
import dev.heddle.api.Application;
import dev.heddle.api.Durations;
import dev.heddle.api.TaskGroup;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Change a live application's queue, priority or limits, or the count of a service.")
public final class ChangeCommand extends JsonCommand {
    private static final int GROUPS_SHOWN = 10;

    @Parameters(paramLabel = "ID", description = ID_HELP)
    String id = "";

    @Option(names = "--queue", paramLabel = "QUEUE", description = "The queue to move to.")
    @Nullable
    String queue;

    @Option(names = "--priority", paramLabel = "N", description = "The priority; a higher one is scheduled first.")
    @Nullable
    Integer priority;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description =
                    "For a job from `run --timeout`, that limit, like --task-timeout. Otherwise like --app-timeout.")
    @Nullable
    Duration timeout;

    @Option(
            names = "--app-timeout",
            paramLabel = "TIME",
            description = "The timeout of the whole application, counted from its submission.")
    @Nullable
    Duration appTimeout;

    @Option(
            names = "--task-timeout",
            paramLabel = "TIME",
            description = "The longest that one try of a task may run, also one that has started.")
    @Nullable
    Duration taskTimeout;

    @Option(names = "--max-parallel", paramLabel = "N", description = "The most tasks of a group that run at once.")
    @Nullable
    Integer maxParallel;

    @Option(
            names = {"-n", "--count"},
            paramLabel = "N",
            description = "How many tasks a service has.")
    @Nullable
    Integer count;

    @Option(names = "--task", paramLabel = "NAME", description = "The group whose limits change. Default: all.")
    @Nullable
    String task;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        if (Stream.of(queue, priority, timeout, appTimeout, taskTimeout, maxParallel, count)
                .allMatch(Objects::isNull)) {
            throw new IllegalArgumentException(
                    "nothing to change; give --queue, --priority, --timeout, --task-timeout, --max-parallel or --count");
        }
        Application before = find(client, id);
        if (timeout != null) {
            interpretTimeout(timeout, before, client.groups(before.id()).toList());
        }
        Application app = client.change(
                before.id(), new AppChange(queue, priority, appTimeout, null, task, taskTimeout, maxParallel, count));
        json.print(terminal, app, () -> describe(app, client.groups(app.id()).toList()));
        return ExitCodes.OK;
    }

    /** {@code run --timeout} limits each try, so for such a job the same option must mean the same limit. */
    private void interpretTimeout(Duration given, Application app, List<TaskGroup> groups) {
        boolean fromRun = groups.size() == 1
                && groups.get(0).name().equals(TaskSpec.DEFAULT_NAME)
                && groups.get(0).timeout() != null;
        if (taskTimeout == null && (fromRun || task != null)) {
            taskTimeout = given;
            if (appTimeout == null && app.timeout() != null && app.timeout().compareTo(given) < 0) {
                // The job would end before its tasks' new limit.
                appTimeout = given;
            }
        } else if (appTimeout == null) {
            appTimeout = given;
        } else {
            throw new IllegalArgumentException("--timeout and --app-timeout set the same limit here; give one");
        }
    }

    /** Names every limit that is in force, since any of them may end the work. */
    private static String describe(Application app, List<TaskGroup> groups) {
        String limit = app.timeout() == null ? "" : " and a timeout of " + Durations.format(app.timeout());
        Stream<String> ofGroups = groups.stream()
                .filter(group -> group.timeout() != null || group.maxParallel() != null)
                .limit(GROUPS_SHOWN)
                .map(group -> "tasks of " + group.name() + " run"
                        + (group.timeout() == null ? "" : " for at most " + Durations.format(group.timeout()) + " each")
                        + (group.timeout() == null || group.maxParallel() == null ? "" : ",")
                        + (group.maxParallel() == null ? "" : " up to " + group.maxParallel() + " at once"));
        Stream<String> ofServices = groups.stream()
                .filter(TaskGroup::service)
                .limit(GROUPS_SHOWN)
                .map(group -> "the service " + group.name() + " has " + TextFormat.count(group.count(), "task"));
        return Stream.concat(
                        Stream.of(app.id() + " is in " + app.queue() + " with priority " + app.priority() + limit),
                        Stream.concat(ofServices, ofGroups))
                .map(TextFormat::line)
                .collect(Collectors.joining("\n"));
    }
}
