package dev.heddle.cli.node;

import dev.heddle.api.HostLists;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.InputFile;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Documents;
import dev.heddle.json.Encoding;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
        description = {
            "Show or replace the lists of machines that may be nodes.",
            "A file names hosts, or host:port, separated by white space; # starts a comment. An empty file clears its list."
        })
public final class HostsCommand extends JsonCommand {
    @Option(names = "--include", paramLabel = "FILE", description = "A file of the only hosts that may join.")
    @Nullable
    String include;

    @Option(
            names = "--exclude",
            paramLabel = "FILE",
            description = "A file of hosts that are shut down, with their containers, and may not join.")
    @Nullable
    String exclude;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        HostLists before = client.hostLists();
        HostLists lists = include == null && exclude == null
                ? before
                : client.setHostLists(new HostLists(
                        include == null ? before.include() : read(include),
                        exclude == null ? before.exclude() : read(exclude)));
        json.print(
                terminal,
                lists,
                () -> "include: " + show(lists.include(), "any host") + "\nexclude: " + show(lists.exclude(), "none"));
        return ExitCodes.OK;
    }

    private static List<String> read(String file) {
        // Not Encoding.decode, which would refuse a comment in another character set.
        try (Reader text = Encoding.reader(new ByteArrayInputStream(InputFile.read(file, Documents.MAX_BYTES)))) {
            return Stream.of(IOUtils.toString(text).replaceAll("#.*", "").split("[\\s,]+"))
                    .filter(entry -> !entry.isEmpty())
                    .toList();
        } catch (IOException e) {
            throw InputFile.unreadable(file, e);
        }
    }

    private static String show(List<String> entries, String ifEmpty) {
        return entries.isEmpty() ? ifEmpty : String.join(" ", entries);
    }
}
