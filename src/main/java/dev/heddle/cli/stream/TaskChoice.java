package dev.heddle.cli.stream;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Task;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that pick one of an application's running containers. */
final class TaskChoice {
    private static final Pattern TASK = Pattern.compile("(?:(?<name>.+):)?(?<index>\\d{1,9})|(?<group>.+)");

    @Option(
            names = "--task",
            paramLabel = "NAME:INDEX",
            description = "Which task, if several run. A name or an index alone will do where that is clear.")
    @Nullable
    String task;

    @Option(names = "--container", paramLabel = "ID", description = "Which container. Default for a master: its own.")
    @Nullable
    String container;

    /** The running container that the flags name, if it is among those {@code wanted}. */
    Container require(HeddleClient client, Application app, Predicate<Container> wanted) {
        List<Container> running = running(client, app).filter(wanted).limit(2).toList();
        if (running.size() > 1) {
            throw new IllegalArgumentException("several tasks are running; name one, as in --task "
                    + running.get(0).task() + ":" + running.get(0).index());
        }
        if (running.isEmpty()) {
            throw new CommandException(
                    app.state().ended()
                            ? app.id() + " has ended"
                            : "no such task of " + app.id() + " is running; "
                                    + Terminal.hint("status " + app.id().number() + " --containers")
                                    + " shows what is");
        }
        return running.get(0);
    }

    Stream<Container> running(HeddleClient client, Application app) {
        if (task != null && (container != null || app.tasks() == null)) {
            throw new IllegalArgumentException("--task is for a job's tasks, and does not go with --container");
        }
        Stream<Container> chosen;
        if (container != null) {
            ContainerId id = ContainerId.parse(container);
            if (!id.app().equals(app.id())) {
                throw new IllegalArgumentException(id + " does not belong to " + app.id());
            }
            chosen = Stream.of(client.container(id));
        } else if (app.tasks() == null) {
            chosen = client.containers(app.id()).stream().filter(Container::master);
        } else {
            chosen = ofTasks(client, app.id());
        }
        return chosen.filter(
                each -> each.state() == Container.State.RUNNING || each.state() == Container.State.STOPPING);
    }

    private Stream<Container> ofTasks(HeddleClient client, AppId app) {
        Matcher words = TASK.matcher(Objects.requireNonNullElse(task, ""));
        boolean given = words.matches();
        String name = !given ? null : words.group("group") != null ? words.group("group") : words.group("name");
        Integer index = given && words.group("index") != null ? Integer.valueOf(words.group("index")) : null;
        return client.tasks(app, name, Task.State.RUNNING).stream()
                .filter(each -> index == null || each.index() == index)
                .map(each -> client.container(Objects.requireNonNull(each.containerId())));
    }
}
