package dev.heddle.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.AppFilter;
import dev.heddle.api.Application;
import dev.heddle.api.Page;
import dev.heddle.api.UsageQuery;
import dev.heddle.api.UsageReport;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.Csv;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(description = "Show the resources that queues, users or tags have used over time, for chargeback.")
public final class UsageCommand extends JsonCommand {
    @Option(
            names = "--group-by",
            paramLabel = "GROUP",
            split = ",",
            description = "queue, user or tag, or several. Default: queue.")
    List<String> groupBy = new ArrayList<>();

    @Option(
            names = "--from",
            paramLabel = "DATE",
            description =
                    "A day in UTC like 2026-03-01, or a time like 2026-03-01T00:00+01:00. Default: 30 days before --to.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "DATE", description = "The end of the period, exclusive. Default: now.")
    @Nullable
    String to;

    @Option(names = "--since", paramLabel = "TIME", description = "In place of --from: this long ago, like 7d.")
    @Nullable
    Duration since;

    @Option(names = "--queue", paramLabel = "QUEUE", description = "Only this queue, like root.a, and those below it.")
    @Nullable
    String queue;

    @Option(names = "--user", paramLabel = "USER", description = "Only this user.")
    @Nullable
    String user;

    @Option(
            names = "--jobs",
            description = "Set what your newest jobs, or those of --user, asked for against what they used.")
    boolean jobs;

    @Option(names = "--csv", description = "Print resource-seconds for a spreadsheet.")
    boolean csv;

    @Option(
            names = "--separator",
            paramLabel = "CHAR",
            description = "For --csv: a comma (the default) or a semicolon.")
    char separator = ',';

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        if (csv && json.wanted()) {
            throw new IllegalArgumentException("give --csv or --json, not both");
        }
        if (jobs) {
            return compareJobs(terminal, client);
        }
        Csv sheet = new Csv(separator);
        UsageReport report = client.usage(query());
        String span = " from " + report.from() + " to " + report.to();
        if (csv) {
            terminal.out().write(terminal, new UsageText(report).csv(sheet).getBytes(UTF_8));
        } else if (report.items().isEmpty() && !json.wanted()) {
            terminal.note("no usage" + span);
        } else {
            json.print(terminal, report, () -> "Usage" + span + "\n\n" + new UsageText(report).table());
        }
        return ExitCodes.OK;
    }

    private int compareJobs(Terminal terminal, HeddleClient client) {
        if (csv || !groupBy.isEmpty()) {
            throw new IllegalArgumentException("--jobs has a row for each job, and takes neither --csv nor --group-by");
        }
        UsageQuery period = query();
        String owner = user != null ? user : client.whoami().user();
        Instant now = Instant.now();
        Instant start = period.from() != null
                ? period.from()
                : Objects.requireNonNullElse(period.to(), now).minus(Duration.ofDays(30));
        Page<Application> apps = client.apps(new AppFilter(Set.of(), owner, queue, null, null, start, period.to()))
                .page(Page.DEFAULT_LIMIT);
        List<JobEfficiency> rows = apps.items().stream()
                .filter(app -> app.startedAt() != null)
                .map(app -> JobEfficiency.of(app, client.containers(app.id()).stream(), now))
                .filter(row -> row.containers() > 0)
                .toList();
        if (rows.isEmpty() && !json.wanted()) {
            terminal.note("no job of " + owner + " in that period has been measured");
        } else {
            json.print(terminal, new Page<>(rows, null), () -> JobEfficiency.table(rows));
        }
        if (apps.next() != null) {
            terminal.note("only the newest " + Page.DEFAULT_LIMIT + " jobs were read; --to chooses earlier ones");
        }
        return ExitCodes.OK;
    }

    private UsageQuery query() {
        if (since != null && from != null) {
            throw new IllegalArgumentException("give --from or --since, not both");
        }
        Instant start = since == null
                ? time("--from", from)
                : Instant.now().minus(since).truncatedTo(ChronoUnit.HOURS);
        return new UsageQuery(
                start,
                time("--to", to),
                groupBy.stream().map(UsageQuery.Group::parse).toList(),
                queue,
                user);
    }

    private static @Nullable Instant time(String flag, @Nullable String text) {
        if (text == null) {
            return null;
        }
        try {
            return text.contains("T")
                    ? OffsetDateTime.parse(text).toInstant()
                    : LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    flag + " is " + text + "; write it like 2026-03-01 or 2026-03-01T09:00Z", e);
        }
    }
}
