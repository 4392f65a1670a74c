package dev.heddle.cli.watch;

import static dev.heddle.cli.terminal.TextFormat.field;
import static dev.heddle.cli.terminal.TextFormat.fields;

import dev.heddle.api.AppEvent;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.Container;
import dev.heddle.api.Durations;
import dev.heddle.api.Page;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.TaskGroup;
import dev.heddle.api.Why;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Table;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Show one application, or its tasks, containers, attempts or timeline.")
public final class StatusCommand extends JsonCommand {

    private static final int MAX_FAILED_SHOWN = 10;
    private static final int MAX_PORTS_SHOWN = 20;

    @Parameters(paramLabel = "ID", description = ID_HELP)
    String id = "";

    @Option(names = "--tasks", description = "List a job's tasks.")
    boolean tasks;

    @Option(names = "--containers", description = "List its containers.")
    boolean containers;

    @Option(names = "--attempts", description = "List its attempts.")
    boolean attempts;

    @Option(names = "--events", description = "List its timeline.")
    boolean events;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        if (Stream.of(tasks, containers, attempts, events)
                        .filter(Boolean::booleanValue)
                        .count()
                > 1) {
            throw new IllegalArgumentException("give only one of --tasks, --containers, --attempts and --events");
        }
        Application app = find(client, id);
        if (tasks) {
            json.print(terminal, client.tasks(app.id()), taskTable(), "it has no tasks");
        } else if (containers) {
            json.print(terminal, client.containers(app.id()), containerTable(), "it has had no container");
        } else if (attempts) {
            json.print(terminal, client.attempts(app.id()), attemptTable(), "it has had no attempt");
        } else if (events) {
            json.print(terminal, client.events(app.id()), eventTable(), "it has no events");
        } else {
            json.print(terminal, app, () -> summary(client, app) + waits(client, app) + failures(client, app));
        }
        return ExitCodes.OK;
    }

    private static String summary(HeddleClient client, Application app) {
        Page<Container> first = client.containers(app.id()).page(PeakUsageText.MAX_COMPARED);
        return fields(
                field("Id", app.id()),
                field("Name", app.name()),
                field("Status", TextFormat.status(app)),
                field("Exit code", app.exitCode()),
                app.tasks() != null
                        ? field("Tasks", tasks(client, app, app.tasks()))
                        : field("Progress", Math.round(app.progress() * 100) + "%"),
                field("User", app.user()),
                field("Queue", app.queue()),
                field("Priority", app.priority()),
                field("Tags", String.join(", ", app.tags())),
                field("Submitted", TextFormat.time(app.submittedAt())),
                field("Ran", TextFormat.ran(app.startedAt(), app.finishedAt())),
                field("Timeout", app.timeout() == null ? null : Durations.format(app.timeout())),
                field("Using", TextFormat.unlessZero(app.used())),
                field("Peak", PeakUsageText.highest(first)),
                field("Ports", ports(client, app, first)),
                field("Waiting for", TextFormat.unlessZero(app.pending())),
                field("Attempt", app.tasks() == null ? app.attemptId() : null),
                field("Tracking", app.master() == null ? null : app.master().trackingUrl()),
                field("Rerun of", app.rerunOf()),
                field("Outputs", TextFormat.unmatchedOutputs(app)),
                field("Diagnostics", app.diagnostics()));
    }

    /** The addresses of the first running containers. The page may end before those, if tasks have often started again. */
    private static String ports(HeddleClient client, Application app, Page<Container> first) {
        boolean beyond = first.next() != null
                && first.items().stream().anyMatch(each -> !each.ports().isEmpty());
        Stream<Container> containers = beyond && app.tasks() != null
                ? client.tasks(app.id(), null, Task.State.RUNNING).page(MAX_PORTS_SHOWN).items().stream()
                        .map(task -> client.container(Objects.requireNonNull(task.containerId())))
                : first.items().stream();
        return containers
                .filter(each -> each.state() == Container.State.RUNNING)
                .flatMap(each -> each.ports().entrySet().stream()
                        .map(port -> port.getKey() + " " + each.nodeId().host() + ":" + port.getValue() + " ("
                                + TextFormat.label(each) + ")"))
                .limit(MAX_PORTS_SHOWN)
                .collect(Collectors.joining("\n"));
    }

    /** The tasks of services never succeed, so none is counted as having done so. */
    private static String tasks(HeddleClient client, Application app, TaskCounts counts) {
        boolean onlyServices = counts.succeeded() == 0
                && !app.state().ended()
                && client.groups(app.id()).stream().allMatch(TaskGroup::service);
        return onlyServices
                ? counts.running() + " of " + TextFormat.count(counts.total(), "task") + " running, as a service"
                        + (counts.failed() == 0 ? "" : "; " + counts.failed() + " failed")
                : TextFormat.tasks(counts);
    }

    private static String waits(HeddleClient client, Application app) {
        Why why = app.state().ended() ? new Why(List.of()) : WhyCommand.ifAllowed(client, app);
        return why.reasons().isEmpty() ? "" : "\n\n" + WhyCommand.describe(why);
    }

    private static String failures(HeddleClient client, Application app) {
        if (app.tasks() == null || app.tasks().failed() == 0) {
            return "";
        }
        Page<Task> failed = client.tasks(app.id(), null, Task.State.FAILED).page(MAX_FAILED_SHOWN);
        return "\n\n" + taskTable().render(failed.items()) + (failed.next() == null ? "" : "\n(--tasks lists all)");
    }

    private static Table<Task> taskTable() {
        return new Table<Task>()
                .column("TASK", Task::name)
                .column("INDEX", Task::index)
                .column("STATE", Task::state)
                .column("TRIES", Task::tries)
                .column("EXIT", task -> TextFormat.exit(task.exitCode(), task.exitReason()))
                .column("NODE", Task::nodeId)
                .columnIfAny(
                        "PARAMS",
                        task -> task.params().entrySet().stream()
                                .map(each -> each.getKey() + "=" + each.getValue())
                                .collect(Collectors.joining(" ")));
    }

    private static Table<Container> containerTable() {
        return new Table<Container>()
                .column("ID", Container::id)
                .column("FOR", TextFormat::label)
                .column("STATE", Container::state)
                .column("EXIT", container -> TextFormat.exit(container.exitCode(), container.exitReason()))
                .column("NODE", Container::nodeId)
                .column("RAN", container -> TextFormat.ran(container.startedAt(), container.finishedAt()))
                .column("RESOURCES", Container::resources)
                .column("PEAK", PeakUsageText::of);
    }

    private static Table<Attempt> attemptTable() {
        return new Table<Attempt>()
                .column("ID", Attempt::id)
                .column("STATE", Attempt::state)
                .column("NODE", Attempt::nodeId)
                .column("RAN", attempt -> TextFormat.ran(attempt.createdAt(), attempt.finishedAt()))
                .column("DIAGNOSTICS", Attempt::diagnostics);
    }

    private static Table<AppEvent> eventTable() {
        return new Table<AppEvent>()
                .column("TIME", event -> TextFormat.time(event.at()))
                .column("EVENT", AppEvent::type)
                .column("MESSAGE", AppEvent::message);
    }
}
