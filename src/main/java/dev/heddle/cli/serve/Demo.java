package dev.heddle.cli.serve;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.Launch;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.logs.LogChoice;
import dev.heddle.cli.logs.LogFollower;
import dev.heddle.cli.logs.OutputMerger;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.watch.AppProgress;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * The job of {@code dev --demo}: a word count over Heddle's own files, in three stages. The stages meet in a scratch
 * folder, which works because {@code dev} is one machine.
 */
record Demo(Connection connection, Terminal terminal) {
    private static final int PARTS = 8;

    private static final String SPLIT = """
            set -e
            rm -f "$SCRATCH"/files-* "$SCRATCH"/counts-*
            cd "$SOURCE"
            find . -type d \\( -name '.?*' -o -name target -o -name node_modules \\) -prune -o -type f -size -2048 \\
                \\( -name '*.java' -o -name '*.md' -o -name '*.py' -o -name '*.txt' -o -name '*.yaml' \\) -print |
              head -n 5000 |
              awk '{ print > (ENVIRON["SCRATCH"] "/files-" (NR % ENVIRON["PARTS"])) }
                   END { print "dealt " NR " files into " ENVIRON["PARTS"] " parts" }'
            """;

    private static final String COUNT = """
            set -e
            cd "$SOURCE"
            touch "$SCRATCH/files-$HEDDLE_TASK_INDEX" "$SCRATCH/counts-$HEDDLE_TASK_INDEX"
            awk '{
                   while ((getline line < $0) > 0) {
                     n = split(tolower(line), words, /[^a-z]+/)
                     for (i = 1; i <= n; i++) if (words[i] != "") { seen[words[i]]++; total++ }
                   }
                   close($0)
                 }
                 END {
                   for (word in seen) print word, seen[word] > (ENVIRON["SCRATCH"] "/counts-" ENVIRON["HEDDLE_TASK_INDEX"])
                   print "counted " total + 0 " words in " NR " files"
                 }' "$SCRATCH/files-$HEDDLE_TASK_INDEX"
            """;

    private static final String MERGE = """
            set -e
            cd "$SCRATCH"
            cat counts-* | awk '{ sum[$1] += $2 } END { for (word in sum) print sum[word], word }' |
              sort -k1,1nr -k2 > result.txt
            awk '{ total += $1 } END { print total + 0 " words, " NR " different; the commonest long ones:" }' result.txt
            awk 'length($2) >= 7 { printf "%7d %s\\n", $1, $2; if (++shown == 10) exit }' result.txt
            """;

    /** Runs the job, with its output on the terminal. */
    AppId run(Path scratch) {
        Path source = Path.of(System.getProperty("heddle.home", "")).toAbsolutePath();
        try {
            Files.createDirectories(scratch);
        } catch (IOException e) {
            throw new CommandException("cannot create " + scratch + " for the demo: " + SafeFiles.describe(e));
        }
        terminal.print(
                "\nCounting the words in " + source + ": split, then " + PARTS + " counts side by side, then merge\n");
        Application app = new HeddleClient(connection).submit(spec(source, scratch.toAbsolutePath()));
        AppProgress progress = new AppProgress(connection, terminal, false);
        OutputMerger merger = new OutputMerger(terminal, true, true);
        progress.ended(new LogFollower(connection, terminal, LogChoice.EVERYTHING).follow(app, merger, progress));
        return app.id();
    }

    static AppSpec spec(Path source, Path scratch) {
        Map<String, String> env = Map.of(
                "SOURCE",
                source.toString(),
                "SCRATCH",
                scratch.toString(),
                "PARTS",
                Integer.toString(PARTS),
                "LC_ALL",
                "C");
        return AppSpec.builder()
                .name("wordcount")
                .tasks(
                        stage("split", SPLIT, env).build(),
                        stage("count", COUNT, env).count(PARTS).after("split").build(),
                        stage("merge", MERGE, env).after("count").build())
                .build();
    }

    private static TaskSpec.Builder stage(String name, String script, Map<String, String> env) {
        return TaskSpec.builder(name, Launch.of(Command.shell(script)).withEnv(env))
                .resources(Resources.of(128, 0.5));
    }
}
