package dev.heddle.cli.admin;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.AuditFilter;
import dev.heddle.cli.command.ListCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Table;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.Listing;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(description = "Show who changed what, newest first.")
public final class AuditCommand extends ListCommand {
    @Option(names = "--user", paramLabel = "USER", description = "Only what this user did.")
    @Nullable
    String user;

    @Option(names = "--action", paramLabel = "ACTION", description = "Only this action, like app.kill, or all of app.")
    @Nullable
    String action;

    @Option(names = "--target", paramLabel = "ID", description = "Only for this application, node, token or key.")
    @Nullable
    String target;

    @Option(names = "--refused", description = "Only attempts that were refused.")
    boolean refused;

    @Option(names = "--since", paramLabel = "TIME", description = "Only within this time, like 2h.")
    @Nullable
    Duration since;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Instant from = since == null ? null : Instant.now().minus(since);
        AuditFilter filter = new AuditFilter(user, action, target, refused ? true : null, from, null);
        Listing<AuditEntry> entries = client.audit(filter);
        print(terminal, entries, table(), filter.equals(AuditFilter.ALL) ? "no changes yet" : "no entry matches");
        return ExitCodes.OK;
    }

    private static Table<AuditEntry> table() {
        return new Table<AuditEntry>()
                .column("TIME", entry -> entry.at().truncatedTo(ChronoUnit.SECONDS))
                .column("USER", AuditEntry::user)
                .column("ACTION", AuditEntry::action)
                .column("TARGET", entry -> Objects.requireNonNullElse(entry.target(), "-"))
                .column("RESULT", entry -> entry.refused() ? "refused" : "done")
                .column("DETAIL", AuditEntry::detail);
    }
}
