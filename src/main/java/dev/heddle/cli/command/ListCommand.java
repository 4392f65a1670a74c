package dev.heddle.cli.command;

import dev.heddle.api.Page;
import dev.heddle.cli.terminal.Table;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.Listing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import picocli.CommandLine.Option;

/** A command that lists the newest entries of a long list, or with {@code --all} every entry. */
public abstract class ListCommand extends JsonCommand {
    @Option(
            names = "--limit",
            paramLabel = "N",
            order = 96,
            description = "How many to show, up to 1000. Default: 100.")
    int limit = Page.DEFAULT_LIMIT;

    @Option(names = "--all", order = 97, description = "Show all, with no limit.")
    boolean all;

    protected final <T> void print(Terminal terminal, Listing<T> entries, Table<T> table, String whenEmpty) {
        print(terminal, entries, entry -> true, table, whenEmpty);
    }

    /** For a condition that the server cannot apply. */
    protected final <T> void print(
            Terminal terminal, Listing<T> entries, Predicate<T> wanted, Table<T> table, String whenEmpty) {
        Page<T> page = all ? new Page<>(entries.stream().filter(wanted).toList(), null) : firstPage(entries, wanted);
        json.print(terminal, page, table, whenEmpty);
        if (page.next() != null && !json.wanted()) {
            terminal.note("these are the newest " + limit + "; --all shows the rest too");
        }
    }

    private <T> Page<T> firstPage(Listing<T> entries, Predicate<T> wanted) {
        Page<T> read = entries.page(limit);
        if (read.items().stream().allMatch(wanted)) {
            return read;
        }
        List<T> found = new ArrayList<>(read.items().stream().filter(wanted).toList());
        while (found.size() < limit && read.next() != null) {
            read = entries.after(read.next()).page(limit - found.size());
            read.items().stream().filter(wanted).forEach(found::add);
        }
        return new Page<>(found, read.next());
    }
}
