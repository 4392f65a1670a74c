package dev.heddle.cli.job;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.Launch;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.files.FileUploader;
import dev.heddle.cli.files.IgnoreOption;
import dev.heddle.cli.files.SbatchLines;
import dev.heddle.cli.stream.StreamOptions;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        description = {
            "Run a command on the cluster and stream its output.",
            "One word after -- is a shell script; several are a program and its arguments. Each task gets 512Mi and one"
                    + " vcore unless told otherwise, and finds its number in HEDDLE_TASK_INDEX. Ctrl-C kills the job."
        },
        customSynopsis = "heddle run [OPTIONS] -- COMMAND...")
public final class RunCommand extends JsonCommand {
    private static final int MAX_DEFAULT_NAME_LENGTH = 40;

    @Mixin
    JobOptions job = new JobOptions();

    @Mixin
    AppOptions app = new AppOptions();

    @Option(
            names = {"-f", "--file"},
            paramLabel = "PATH",
            description = "A file, folder or URL to put in each task's working folder. Repeatable.")
    List<String> files = new ArrayList<>();

    @Option(
            names = "--shared-file",
            paramLabel = "PATH",
            description = "Like --file, but the tasks on a node share one read-only copy. Repeatable.")
    List<String> sharedFiles = new ArrayList<>();

    @Mixin
    StreamOptions streams = new StreamOptions();

    @Mixin
    RestartOptions restarts = new RestartOptions();

    @Mixin
    IgnoreOption ignore = new IgnoreOption();

    @Option(
            names = "--prefix",
            negatable = true,
            description = "Start each line with its task's index. Default: for several tasks on a terminal.")
    @Nullable
    Boolean prefix;

    @Option(
            names = {"-q", "--quiet"},
            description = "Show only the tasks' output.")
    boolean quiet;

    @Option(
            names = {"-d", "--detach"},
            description = "Print the id and leave the job running.")
    boolean detach;

    @Parameters(paramLabel = "COMMAND", arity = "1..*", hidden = true)
    List<String> words = new ArrayList<>();

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        // A service outlives the shell that starts it.
        detach |= restarts.service;
        if (json.wanted() && !detach) {
            throw new IllegalArgumentException(
                    "--json needs --detach, because otherwise the tasks' output goes to stdout");
        }
        FileUploader uploader = new FileUploader(client, "", ignore, terminal, quiet);
        StreamOptions.Plan plan = streams.plan(
                app.applyTo(spec(uploader, client), client), !detach, quiet, connection(), terminal, uploader);
        AppSpec spec = restarts.applyTo(plan.spec());
        if (!quiet) {
            SbatchLines.noteFor(spec.tasks().get(0).command()).ifPresent(terminal::note);
            UnexpandedVariableHint.in(spec.tasks().get(0)).ifPresent(terminal::note);
            FolderOptions.noteFor(spec.tasks().get(0)).ifPresent(terminal::note);
        }
        if (!detach) {
            return new AttachedJob(connection(), terminal).run(spec, plan.attachment(), prefix, quiet);
        }
        Application submitted = client.submit(spec);
        json.print(terminal, submitted, submitted.id()::toString);
        return ExitCodes.OK;
    }

    private AppSpec spec(FileUploader local, HeddleClient client) {
        Command command = words.size() == 1 ? Command.shell(words.get(0)) : Command.exec(words);
        TaskSpec tasks =
                TaskSpec.builder(TaskSpec.DEFAULT_NAME, Launch.of(command)).build();
        // The options are checked before anything is uploaded.
        AppSpec spec = job.applyTo(
                AppSpec.builder().name(defaultName(command)).tasks(tasks).build(), group -> true, client);
        tasks = spec.tasks().get(0);
        Launch launch = tasks.launch().withFiles(local.upload(files, sharedFiles));
        return spec.toBuilder().tasks(tasks.toBuilder().launch(launch).build()).build();
    }

    /** Only the first word: everyone sees names, and arguments may be private. */
    private static String defaultName(Command command) {
        String program = command.toString().strip().split("[\\s;=]", 2)[0];
        String name = TextFormat.cut(program.substring(program.lastIndexOf('/') + 1), MAX_DEFAULT_NAME_LENGTH);
        return name.isBlank() ? "run" : name;
    }
}
