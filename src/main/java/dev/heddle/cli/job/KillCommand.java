package dev.heddle.cli.job;

import dev.heddle.api.AppFilter;
import dev.heddle.api.Application;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.BadInput;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Kill applications, or some of a job's tasks.")
public final class KillCommand extends JsonCommand {
    private static final Set<Application.State> LIVE = Set.of(Application.State.ACCEPTED, Application.State.RUNNING);

    @Parameters(paramLabel = "ID", arity = "0..*", description = ID_HELP)
    List<String> ids = new ArrayList<>();

    @Option(
            names = "--tasks",
            paramLabel = "[NAME:]INDEXES",
            description = "Only these tasks, like 3,5-9 or convert:3,5-9; convert: is the whole group.")
    @Nullable
    String tasks;

    @Option(names = "--mine", description = "All your live applications.")
    boolean mine;

    @Option(
            names = "--state",
            paramLabel = "STATE",
            split = ",",
            description = "With --mine, only those that are accepted (not yet started), or running.")
    List<String> states = new ArrayList<>();

    @Option(names = "--reason", paramLabel = "TEXT", description = "The reason, which is shown in the diagnostics.")
    @Nullable
    String reason;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        if (mine != ids.isEmpty() || (mine && tasks != null) || (!mine && !states.isEmpty())) {
            throw new IllegalArgumentException(
                    "give either ids, perhaps with --tasks, or --mine, perhaps with --state");
        }
        List<Application> apps = mine ? own(client) : findAll(client, ids);
        if (apps.isEmpty()) {
            terminal.note("you have no such applications");
        }
        List<Application> stopping = new ArrayList<>();
        for (Application app : apps) {
            Application after =
                    tasks == null ? client.kill(app.id(), reason) : client.killTasks(app.id(), which(tasks));
            if (tasks == null && !after.state().ended()) {
                stopping.add(app);
            } else {
                report(terminal, app, after);
            }
        }
        for (Application app : stopping) {
            terminal.note("waiting for the tasks of " + app.id() + " to hand over their checkpoints");
            report(terminal, app, client.awaitEnd(app.id()));
        }
        return ExitCodes.OK;
    }

    private void report(Terminal terminal, Application app, Application after) {
        boolean tooLate = app.state().ended()
                || (tasks == null && after.state().ended() && after.state() != Application.State.KILLED);
        json.print(
                terminal,
                after,
                () -> tooLate
                        ? app.id() + " had already ended: " + TextFormat.outcome(after)
                        : TextFormat.line("killed "
                                + (tasks == null ? "" : "what had not ended of tasks " + tasks + " in ") + app.id()));
    }

    /** Newest first, so that one which waits for another's failure is killed before that can start it. */
    private List<Application> own(HeddleClient client) {
        Set<Application.State> wanted = states.isEmpty()
                ? LIVE
                : states.stream().map(KillCommand::state).collect(Collectors.toSet());
        return client.apps(
                        AppFilter.ALL.ofUser(client.whoami().user()).inStates(wanted.toArray(Application.State[]::new)))
                .toList();
    }

    private static Application.State state(String word) {
        return BadInput.oneOf(
                word, LIVE, "--state is \"" + word + "\"; it must be accepted (not yet started) or running");
    }

    private KillTasksRequest which(String given) {
        int colon = given.indexOf(':');
        String indexes = given.substring(colon + 1);
        return new KillTasksRequest(
                colon < 0 ? null : given.substring(0, colon), colon > 0 && indexes.isEmpty() ? null : indexes, reason);
    }
}
