package dev.heddle.cli.queue;

import dev.heddle.api.Forecast;
import dev.heddle.api.QueueFileReply;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(name = "apply", description = "Apply a queue file. An invalid file changes nothing.")
final class QueuesApplyCommand extends JsonCommand {
    @Parameters(paramLabel = "FILE", description = QueuesCommand.FILE_HELP)
    String name = "";

    @Option(
            names = "--dry-run",
            description =
                    "Change nothing, and say how shares would move, and what would start, be preempted or be stranded."
                            + " The forecast's form is experimental.")
    boolean dryRun;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        String text = QueuesCommand.read(name).text();
        QueueFileReply reply = dryRun ? client.tryQueueFile(text) : client.applyQueueFile(text);
        QueuesCommand.warn(terminal, reply.warnings());
        json.print(terminal, reply, () -> describe(reply));
        return ExitCodes.OK;
    }

    private static String describe(QueueFileReply reply) {
        String queues = TextFormat.count(reply.queues().size() - 1L, "queue");
        Forecast forecast = reply.forecast();
        return (reply.applied() ? "applied " : "would apply ") + queues + " below the root"
                + (forecast == null ? "" : "\n\n" + ForecastText.of(forecast));
    }
}
