package dev.heddle.cli.logs;

import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ProblemException;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.watch.AppProgress;
import dev.heddle.client.HeddleClient;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        description = "Print the output of an application's containers: stdout to stdout, stderr to stderr.")
public final class LogsCommand extends ClientCommand {
    @Parameters(paramLabel = "ID", description = "The application's id or number, or a container's id.")
    String id = "";

    @Option(
            names = {"-f", "--follow"},
            description = "Keep printing until the application ends. Ctrl-C leaves it running.")
    boolean follow;

    @Option(names = "--task", paramLabel = "NAME", description = "Only this group of tasks.")
    @Nullable
    String task;

    @Option(names = "--index", paramLabel = "N", description = "Only the task with this index.")
    @Nullable
    Integer index;

    @Option(names = "--log", paramLabel = "NAME", description = "Only this log, such as stdout or stderr.")
    @Nullable
    String log;

    @Option(names = "--tail", paramLabel = "LINES", description = "Only the last lines of each log.")
    @Nullable
    Integer tailLines;

    @Option(
            names = "--prefix",
            negatable = true,
            description = "Start each line with its task. Default: for several tasks on a terminal.")
    @Nullable
    Boolean prefix;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        if (tailLines != null && tailLines < 0) {
            throw new IllegalArgumentException("--tail is " + tailLines + "; it must be zero or more");
        }
        ContainerId container = id.startsWith("container_") ? ContainerId.parse(id) : null;
        Application app = find(client, container == null ? id : container.app().toString());
        LogChoice choice =
                new LogChoice(task, index, container, log == null ? LogChoice.OUTPUT : List.of(log), tailLines);
        OutputMerger merger = OutputMerger.of(terminal, container == null && hasSeveral(client, app), prefix);
        if (!follow || app.state().ended()) {
            return printSoFar(terminal, client, app, choice, merger);
        }
        LogFollower follower = new LogFollower(connection(), terminal, choice);
        follower.follow(app, merger, new AppProgress(connection(), terminal, true));
        return follower.lostOutput() ? ExitCodes.FAILED : ExitCodes.OK;
    }

    private boolean hasSeveral(HeddleClient client, Application app) {
        if (task == null && index == null) {
            return OutputMerger.hasSeveralTasks(app);
        }
        long matches = client.tasks(app.id(), task, null).stream()
                .filter(each -> index == null || each.index() == index)
                .limit(2)
                .count();
        if (matches == 0) {
            throw new IllegalArgumentException(
                    app.id() + " has no such task; " + Terminal.hint("status " + id + " --tasks") + " lists them");
        }
        return matches > 1;
    }

    /** One container after another, so that the same logs always print the same. */
    private static int printSoFar(
            Terminal terminal, HeddleClient client, Application app, LogChoice choice, OutputMerger merger) {
        Iterator<Container> containers =
                choice.containers(client, app.id(), null).iterator();
        if (!containers.hasNext()) {
            terminal.note(
                    "no container has run; " + Terminal.hint("why " + app.id().number()) + " says why");
        }
        try (LogLosses losses = new LogLosses(terminal)) {
            while (containers.hasNext()) {
                Container container = containers.next();
                for (String name : choice.names()) {
                    print(new LogReader(client, container, name, merger, losses, choice.tailLines()));
                }
            }
            return losses.any() ? ExitCodes.FAILED : ExitCodes.OK;
        }
    }

    private static void print(LogReader reader) {
        try {
            reader.readToPresentEnd();
        } catch (ProblemException e) {
            if (e.isBusy() || LogReader.isDenial(e)) {
                // Each of the other logs would get the same answer, and from a busy server only after a wait.
                throw e;
            }
            if (e.status() != 404 || reader.hasStarted()) {
                reader.giveUp(e);
            }
        }
    }
}
