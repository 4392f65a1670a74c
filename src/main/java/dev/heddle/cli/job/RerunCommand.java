package dev.heddle.cli.job;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Launch;
import dev.heddle.api.RerunRequest;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.files.FileUploader;
import dev.heddle.cli.files.IgnoreOption;
import dev.heddle.cli.stream.StreamOptions;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        description = {
            "Submit an ended job again, and print the new id.",
            "It has the files that were uploaded then, apart from those that --file replaces. The options of `run` change"
                    + " it; one that is not given keeps the job's value, whatever its default. Secrets are kept."
        })
public final class RerunCommand extends ClientCommand {
    @Parameters(paramLabel = "ID", description = ID_HELP)
    String id = "";

    @Option(names = "--failed", description = "Only the tasks that did not succeed.")
    boolean onlyFailed;

    @Option(
            names = "--file",
            paramLabel = "PATH",
            description = "A file, folder or URL to replace the job's one of that name. Repeatable.")
    List<String> files = new ArrayList<>();

    @Option(names = "--shared-file", paramLabel = "PATH", description = "Like --file, and makes it shared. Repeatable.")
    List<String> sharedFiles = new ArrayList<>();

    @Option(
            names = "--stdin",
            paramLabel = "FILE",
            description = "Give each task this file as its input; - is your own. What was piped to `run` is not kept.")
    @Nullable
    String stdin;

    @Option(names = "--task", paramLabel = "NAME", description = "The group that the options change. Default: all.")
    @Nullable
    String task;

    @Option(names = "--app-timeout", paramLabel = "TIME", description = "The timeout of the whole application.")
    @Nullable
    Duration appTimeout;

    @Mixin
    JobOptions job = new JobOptions();

    @Mixin
    AppOptions app = new AppOptions();

    @Mixin
    IgnoreOption ignore = new IgnoreOption();

    @Mixin
    WaitOptions then = new WaitOptions();

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        if (task != null && !job.isGiven() && stdin == null) {
            throw new IllegalArgumentException(
                    "--task only says which group options such as --memory change; give one");
        }
        AppId original = find(client, id).id();
        boolean edits = job.isGiven() || app.isGiven() || appTimeout != null || stdin != null;
        AppSpec changed = edits ? changedSpec(client, original) : null;
        FileUploader local = new FileUploader(client, "", ignore, terminal, false);
        if (changed != null && stdin != null) {
            changed = withInput(changed, StreamOptions.readingFile(stdin, local));
        }
        RerunRequest request = new RerunRequest(onlyFailed, local.upload(files, sharedFiles), changed);
        return then.submit(terminal, connection(), via -> via.rerun(original, request));
    }

    private AppSpec changedSpec(HeddleClient client, AppId original) {
        AppSpec spec = client.spec(original).spec();
        if (task != null && spec.tasks().stream().noneMatch(this::isChosen)) {
            throw new IllegalArgumentException(
                    original + " has no group named \"" + task + "\"; " + Terminal.hint("spec " + id) + " shows them");
        }
        AppSpec changed = app.applyTo(job.applyTo(spec, this::isChosen, client), client);
        return appTimeout == null
                ? changed
                : changed.toBuilder().timeout(appTimeout).build();
    }

    private AppSpec withInput(AppSpec spec, UnaryOperator<Launch> reading) {
        return spec.withEachLaunch((place, launch) ->
                spec.tasks().isEmpty() || isChosen(spec.tasks().get(place)) ? reading.apply(launch) : launch);
    }

    private boolean isChosen(TaskSpec group) {
        return task == null || group.name().equals(task);
    }
}
