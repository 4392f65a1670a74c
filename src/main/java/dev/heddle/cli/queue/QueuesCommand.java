package dev.heddle.cli.queue;

import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.UserStanding;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.InputFile;
import dev.heddle.cli.terminal.Table;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import dev.heddle.queuefile.QueueFile;
import java.util.List;
import picocli.CommandLine;

@CommandLine.Command(
        description =
                "List the queues with their use, demand and fair share, and their users' standing; or check, apply or show a queue file.",
        subcommands = {
            QueuesCheckCommand.class,
            QueuesApplyCommand.class,
            QueuesShowCommand.class,
            QueuesUsersCommand.class
        })
public final class QueuesCommand extends JsonCommand {
    static final String FILE_HELP = "YAML, JSON, or Hadoop's fair-scheduler.xml or capacity-scheduler.xml; - is stdin.";

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Table<QueueInfo> table = new Table<QueueInfo>()
                .indentedBy(queue -> depth(queue.path()))
                .column("QUEUE", queue -> queue.path() + (queue.stopped() ? " (stopped)" : ""))
                .column("POLICY", QueueInfo::policy)
                .column(
                        "APPS",
                        queue -> queue.admittedApps()
                                + (queue.heldApps() == 0 ? "" : " + " + queue.heldApps() + " not admitted"))
                .column("USED", queue -> TextFormat.unlessZero(queue.used()))
                .column("PENDING", queue -> TextFormat.unlessZero(queue.pending()))
                .column("FAIR SHARE", queue -> TextFormat.unlessZero(queue.fairShare()))
                .column("MIN", queue -> TextFormat.unlessZero(queue.min()))
                .column("MAX", queue -> TextFormat.unlessZero(queue.max()));
        List<QueueInfo> queues = client.queues().toList();
        json.print(terminal, new Page<>(queues, null), () -> table.render(queues) + PartitionTables.render(queues));
        List<UserStanding> users =
                json.wanted() ? List.of() : client.standings().toList();
        if (!users.isEmpty()) {
            terminal.print("\n" + QueuesUsersCommand.table().render(users));
        }
        return ExitCodes.OK;
    }

    static int depth(String path) {
        return (int) path.chars().filter(c -> c == '.').count();
    }

    public static QueueFile read(String name) {
        try {
            return QueueFile.parse(InputFile.read(name, QueueFile.MAX_BYTES));
        } catch (ProblemException e) {
            throw new CommandException(InputFile.label(name) + ": " + e.getMessage());
        } catch (IllegalArgumentException e) {
            throw new CommandException(String.valueOf(e.getMessage()));
        }
    }

    public static void warn(Terminal terminal, List<String> warnings) {
        warnings.forEach(warning -> terminal.note("warning: " + warning));
    }
}
