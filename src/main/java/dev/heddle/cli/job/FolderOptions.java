package dev.heddle.cli.job;

import dev.heddle.api.Env;
import dev.heddle.api.Launch;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.terminal.NativeText;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that run a job in a folder on a shared disk. */
final class FolderOptions {
    @Option(
            names = "--cwd",
            paramLabel = "DIR",
            description = "Start in this folder, which the nodes must have. Nothing is deleted there.")
    @Nullable
    String cwd;

    @Option(
            names = "--here",
            description = "Start in the current folder, with your variables, which are kept like secrets.")
    boolean here;

    /** What the group sets itself wins over the caller's variables. */
    TaskSpec applyTo(TaskSpec group, List<String> tokens) {
        if (cwd == null && !here) {
            return group;
        }
        Launch launch = group.launch().withCwd(folder());
        if (here) {
            Map<String, String> variables =
                    CallerVariables.portable(NativeText.variables(), tokens, group.image() != null);
            variables.keySet().removeAll(group.env().keySet());
            variables.keySet().removeAll(group.secrets().keySet());
            if (group.params() != null) {
                group.params().names().forEach(variables::remove);
            }
            launch = launch.withSecrets(variables);
        }
        return group.toBuilder().launch(launch).build();
    }

    /** The folder may be on the nodes alone, so it is not looked up here. */
    private String folder() {
        if (cwd == null || cwd.equals(".")) {
            return NativeText.currentFolder();
        }
        if (cwd.isEmpty() || cwd.startsWith("/") || cwd.startsWith("~")) {
            return cwd;
        }
        return Objects.requireNonNullElse(
                FilenameUtils.normalizeNoEndSeparator(NativeText.currentFolder() + "/" + cwd, true), cwd);
    }

    /** A reminder for a group that has a folder of its own and also works with files. */
    static Optional<String> noteFor(TaskSpec group) {
        boolean sends = group.files().stream()
                .anyMatch(file -> group.stdin() == null
                        || !file.name().equals(group.stdin().file()));
        return group.cwd() != null
                        && (sends
                                || !group.outputs().isEmpty()
                                || !group.inputs().isEmpty()
                                || !group.checkpoint().isEmpty())
                ? Optional.of(
                        "files, inputs, outputs and checkpoints are in $" + Env.WORK_DIR + ", not in " + group.cwd())
                : Optional.empty();
    }
}
