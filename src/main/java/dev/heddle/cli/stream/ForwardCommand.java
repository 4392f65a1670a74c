package dev.heddle.cli.stream;

import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.Identity;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.watch.AppProgress;
import dev.heddle.cli.watch.AppWatcher;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        description = {
            "Reach a task's named port from this machine.",
            "It prints the address at which it listens, and runs until Ctrl-C or the application's end. It follows a"
                    + " task that starts again."
        })
public final class ForwardCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "ID", description = ID_HELP)
    String id = "";

    @Parameters(index = "1", paramLabel = "PORT", description = "The port's name, as given to `run --port`.")
    String port = "";

    @Mixin
    TaskChoice choice = new TaskChoice();

    @Option(names = "--local-port", paramLabel = "N", description = "The port to listen on. Default: a free one.")
    int localPort;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Application app = find(client, id);
        refuseIfAnothers(client.whoami(), app);
        AppWatcher watcher = new AppWatcher(connection(), terminal, app.id());
        AppProgress progress = new AppProgress(connection(), terminal, false);
        app = watcher.until(now -> progress.updateAndCheckEnded(now) || hasStarted(client, now));
        terminal.endProgress();
        Container first = choice.require(client, app, this::hasPort);
        if (first.task() != null && choice.container == null) {
            choice.task = first.task() + ":" + first.index();
        }
        Application followed = app;
        try (PortForwarder forwarder = new PortForwarder(
                localPort,
                terminal,
                first.id(),
                () -> choice.require(client, followed, this::hasPort).id(),
                container -> client.streams().openPort(container, port))) {
            terminal.print(forwarder.address());
            watcher.until(now -> now.state().ended());
            terminal.note(app.id() + " has ended");
            return ExitCodes.OK;
        } catch (IOException e) {
            throw new CommandException("cannot listen on port " + localPort + ": " + e.getMessage());
        }
    }

    /** The server would refuse each connection, but only after an address has been printed as if all were well. */
    private static void refuseIfAnothers(Identity self, Application app) {
        if (self.role() != Identity.Role.ADMIN && !self.user().equals(app.user())) {
            throw new CommandException(
                    app.id() + " belongs to " + app.user() + "; only its owner and admins may reach its ports");
        }
    }

    /** Whether a task with the port runs. One without it is a mistake, unless another has yet to start. */
    private boolean hasStarted(HeddleClient client, Application app) {
        List<Container> running = new ArrayList<>();
        for (Iterator<Container> each = choice.running(client, app).iterator(); each.hasNext(); ) {
            Container next = each.next();
            if (hasPort(next)) {
                return true;
            }
            running.add(next);
        }
        boolean othersToCome = choice.task == null
                && app.tasks() != null
                && app.tasks().pending() + app.tasks().running() > running.size();
        if (!running.isEmpty() && !othersToCome) {
            Set<String> names = running.get(0).ports().keySet();
            throw new IllegalArgumentException("the task has no port named \"" + port + "\"; "
                    + (names.isEmpty() ? "start it with --port NAME" : "it has " + String.join(", ", names)));
        }
        return false;
    }

    private boolean hasPort(Container container) {
        return container.ports().containsKey(port);
    }
}
