package dev.heddle.cli.watch;

import dev.heddle.api.AppFilter;
import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskCounts;
import dev.heddle.cli.command.ListCommand;
import dev.heddle.cli.terminal.BadInput;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Table;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.Listing;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(description = "List applications, newest first.")
public final class AppsCommand extends ListCommand {
    /** What the table shows for an application that has finished well. */
    private static final String SUCCEEDED = FinalStatus.SUCCEEDED.name();

    private static final List<Application.State> STATES = Arrays.stream(Application.State.values())
            .filter(state -> state != Application.State.UNKNOWN)
            .toList();

    @Option(
            names = "--state",
            paramLabel = "STATE",
            split = ",",
            description = "Any of accepted, running, finished, succeeded, failed, killed.")
    List<String> states = new ArrayList<>();

    @Option(names = "--user", paramLabel = "USER", description = "Only this user's.")
    @Nullable
    String user;

    @Option(names = "--queue", paramLabel = "QUEUE", description = "Only those in this queue.")
    @Nullable
    String queue;

    @Option(names = "--tag", paramLabel = "TAG", description = "Only those with this tag.")
    @Nullable
    String tag;

    @Option(names = "--name", paramLabel = "NAME", description = "Only those with this in their name.")
    @Nullable
    String name;

    @Option(names = "--since", paramLabel = "TIME", description = "Only those submitted within this time, like 2h.")
    @Nullable
    Duration since;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Instant from = since == null ? null : Instant.now().minus(since);
        List<FinalStatus> outcomes = Stream.of(FinalStatus.SUCCEEDED, FinalStatus.FAILED, FinalStatus.KILLED)
                .filter(outcome -> isNamed(outcome.name()))
                .toList();
        // A master that reports any of these is FINISHED.
        Set<Application.State> asked =
                states.stream().map(AppsCommand::state).collect(Collectors.toCollection(HashSet::new));
        if (!outcomes.isEmpty()) {
            asked.add(Application.State.FINISHED);
        }
        AppFilter filter = new AppFilter(asked, user, queue, tag, name, from, null);
        Listing<Application> apps =
                client.apps(filter, states.size() == 1 && !outcomes.isEmpty() ? outcomes.get(0) : null);
        String whenEmpty = filter.equals(AppFilter.ALL)
                ? "no applications yet; try " + Terminal.hint("run -- echo hello")
                : "no application matches";
        Predicate<Application> wanted =
                app -> states.isEmpty() || isNamed(app.state().name()) || outcomes.contains(app.finalStatus());
        print(terminal, apps, wanted, table(), whenEmpty);
        return ExitCodes.OK;
    }

    private boolean isNamed(String word) {
        return states.stream().anyMatch(word::equalsIgnoreCase);
    }

    private static Application.State state(String word) {
        if (word.equalsIgnoreCase(SUCCEEDED)) {
            return Application.State.FINISHED;
        }
        return BadInput.oneOf(
                word, STATES, "--state is \"" + word + "\"; it must be one of " + STATES + " or " + SUCCEEDED);
    }

    private static Table<Application> table() {
        return new Table<Application>()
                .column("ID", Application::id)
                .column("NAME", Application::name)
                .column("USER", Application::user)
                .column("QUEUE", Application::queue)
                .column("STATUS", TextFormat::status)
                .column("DONE", AppsCommand::done)
                .column("SUBMITTED", app -> TextFormat.span(app.submittedAt(), Instant.now()) + " ago")
                .column("RAN", app -> TextFormat.ran(app.startedAt(), app.finishedAt()))
                .columnIfAny("GPUS", AppsCommand::gpus);
    }

    private static @Nullable String gpus(Application app) {
        long held = app.used().amount(Resources.GPU);
        long wanted = held + app.pending().amount(Resources.GPU);
        return wanted == 0 ? null : held == wanted ? Long.toString(held) : held + " of " + wanted;
    }

    private static String done(Application app) {
        TaskCounts tasks = app.tasks();
        return tasks != null ? tasks.succeeded() + "/" + tasks.total() : Math.round(app.progress() * 100) + "%";
    }
}
