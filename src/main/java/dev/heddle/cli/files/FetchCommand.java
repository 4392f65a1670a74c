package dev.heddle.cli.files;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Output;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.NativeText;
import dev.heddle.cli.terminal.Table;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.cli.terminal.TransferProgress;
import dev.heddle.client.Content;
import dev.heddle.client.Download;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        description = {
            "Download applications' outputs.",
            "Each goes to DIR/TASK/INDEX/PATH, or with several ids to DIR/ID/TASK/INDEX/PATH."
        },
        customSynopsis = "heddle fetch [OPTIONS] ID... [DIR]")
public final class FetchCommand extends JsonCommand {
    private static final int MAX_NOTES = 10;
    private static final int DOWNLOADS = 4;
    private static final int MAX_QUEUED = 64;
    private static final Table<Output> TABLE = new Table<Output>()
            .column("PATH", OutputFolder::placeOf)
            .column("BYTES", Output::size)
            .column("TRY", Output::tryNumber);

    @Parameters(index = "0", paramLabel = "ID", description = ID_HELP)
    String id = "";

    @Parameters(
            index = "1..*",
            paramLabel = "DIR",
            description =
                    "After any further ids. Default: a folder named after the id. Write one that looks like an id as ./17.")
    List<String> more = new ArrayList<>();

    @Option(names = "--task", paramLabel = "NAME", description = "Only this group of tasks.")
    @Nullable
    String task;

    @Option(names = "--index", paramLabel = "N", description = "Only the task with this index.")
    @Nullable
    Integer index;

    @Option(names = "--force", description = "Replace files that differ.")
    boolean force;

    @Option(names = "--list", description = "Show the outputs, and download nothing.")
    boolean list;

    private final AtomicLong fetched = new AtomicLong();
    private final AtomicLong unchanged = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        List<String> ids = new ArrayList<>(List.of(id));
        ids.addAll(more);
        String dir = more.isEmpty() || isId(more.get(more.size() - 1)) ? null : ids.remove(ids.size() - 1);
        List<Application> apps = findAll(client, ids);
        if (ids.size() == 1) {
            return fetch(
                    terminal,
                    client,
                    apps.get(0),
                    dir == null ? apps.get(0).id().toString() : dir);
        }
        int code = ExitCodes.OK;
        for (Application app : apps) {
            Stream.of(fetched, unchanged, failed).forEach(count -> count.set(0));
            if (list && !json.wanted()) {
                terminal.print(app.id() + ":");
            }
            try {
                code = Math.max(code, fetch(terminal, client, app, (dir == null ? "" : dir + "/") + app.id()));
            } catch (CommandException nothingToFetch) {
                terminal.note(String.valueOf(nothingToFetch.getMessage()));
                code = ExitCodes.FAILED;
            }
        }
        return code;
    }

    private int fetch(Terminal terminal, HeddleClient client, Application app, String into) {
        if (!app.state().ended()) {
            terminal.note(app.id() + " has not ended, so more outputs may follow");
        } else if (app.finalStatus() != FinalStatus.SUCCEEDED) {
            terminal.note(app.id() + " did not succeed, so it may not have written all of its outputs");
        }
        OutputGaps gaps = new OutputGaps(terminal, client);
        gaps.tellWhatIsMissing(app, task, index);
        if (list || json.wanted()) {
            List<Output> outputs = client.outputs(app.id(), task, index).toList();
            outputs.forEach(gaps::tellIfFromEarlierTry);
            gaps.tellWhatExpired(app.id(), task, index);
            json.print(terminal, new Page<>(outputs, null), TABLE, nothing(app, gaps));
            return ExitCodes.OK;
        }
        return download(terminal, client, app, gaps, into);
    }

    private int download(Terminal terminal, HeddleClient client, Application app, OutputGaps gaps, String into) {
        Path root = NativeText.file(into);
        if (Files.exists(root) && !Files.isDirectory(root)) {
            throw new IllegalArgumentException(into + " is not a folder; name another");
        }
        OutputFolder folder = new OutputFolder(root, force);
        ExecutorService pool = ThreadPools.pool("fetch", DOWNLOADS);
        Deque<CompletableFuture<Void>> underWay = new ArrayDeque<>();
        try {
            for (Output output : client.outputs(app.id(), task, index)) {
                gaps.tellIfFromEarlierTry(output);
                underWay.add(CompletableFuture.runAsync(() -> write(terminal, client, folder, output, into), pool));
                if (underWay.size() > MAX_QUEUED) {
                    underWay.remove().join();
                }
            }
            underWay.forEach(CompletableFuture::join);
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            // Running downloads finish first, so that none leaves a temporary file behind.
            underWay.forEach(download -> download.cancel(false));
            ThreadPools.finish(pool);
        }
        gaps.tellWhatExpired(app.id(), task, index);
        if (fetched.get() + unchanged.get() + failed.get() == 0) {
            throw new CommandException(nothing(app, gaps));
        }
        terminal.print(TextFormat.line("fetched " + TextFormat.count(fetched.get(), "file") + " into " + into
                + (unchanged.get() == 0 ? "" : "; " + unchanged + " already there")
                + (failed.get() == 0 ? "" : "; " + failed + " not written")));
        return failed.get() == 0 && !gaps.any() ? ExitCodes.OK : ExitCodes.FAILED;
    }

    private void write(Terminal terminal, HeddleClient client, OutputFolder folder, Output output, String into) {
        try {
            (folder.write(output, content(terminal, client, output)) ? fetched : unchanged).incrementAndGet();
        } catch (IOException e) {
            if (failed.incrementAndGet() <= MAX_NOTES) {
                terminal.note(
                        "cannot write " + into + "/" + OutputFolder.placeOf(output) + ": " + SafeFiles.describe(e));
            }
        }
    }

    private static Content content(Terminal terminal, HeddleClient client, Output output) {
        return out -> {
            try (Download in = client.openOutput(output)) {
                in.transferTo(
                        new TransferProgress(out, "fetching " + OutputFolder.placeOf(output), output.size(), terminal));
            } catch (ProblemException e) {
                if (e.status() == 404) {
                    throw new IOException("it has just expired, or been replaced by a later try's", e);
                }
                throw e;
            }
        };
    }

    private String nothing(Application app, OutputGaps gaps) {
        if (gaps.any()) {
            return "nothing to fetch: the outputs of " + app.id()
                    + (gaps.anyExpired() ? " have expired" : " are missing");
        }
        return task != null || index != null
                ? app.id() + " has no outputs for that --task and --index; "
                        + Terminal.hint("fetch " + app.id().number() + " --list") + " shows all"
                : app.id() + " has no outputs; only the files named by --output, or a spec's outputs, are kept";
    }
}
