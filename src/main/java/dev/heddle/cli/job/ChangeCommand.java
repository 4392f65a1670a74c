package dev.heddle.cli.job;

import dev.heddle.api.AppChange;
import dev.heddle.api.Application;
import dev.heddle.api.Durations;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Change a live application's queue, priority or timeout.")
public final class ChangeCommand extends JsonCommand {
    @Parameters(paramLabel = "ID", description = ID_HELP)
    String id = "";

    @Option(names = "--queue", paramLabel = "QUEUE", description = "The queue to move to.")
    @Nullable
    String queue;

    @Option(names = "--priority", paramLabel = "N", description = "The priority; a higher one is scheduled first.")
    @Nullable
    Integer priority;

    @Option(names = "--timeout", paramLabel = "TIME", description = "The time limit, counted from its submission.")
    @Nullable
    Duration timeout;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        if (queue == null && priority == null && timeout == null) {
            throw new IllegalArgumentException("nothing to change; give --queue, --priority or --timeout");
        }
        AppChange change = new AppChange(queue, priority, timeout);
        Application app = client.change(find(client, id).id(), change);
        String limit = app.timeout() == null ? "" : " and a timeout of " + Durations.format(app.timeout());
        json.print(
                terminal,
                app,
                () -> TextFormat.line(app.id() + " is in " + app.queue() + " with priority " + app.priority() + limit));
        return ExitCodes.OK;
    }
}
