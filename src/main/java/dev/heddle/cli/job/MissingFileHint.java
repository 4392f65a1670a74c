package dev.heddle.cli.job;

import dev.heddle.agent.process.ShellQuoting;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Launch;
import dev.heddle.cli.terminal.NativeText;
import java.nio.file.Files;
import java.util.Optional;
import java.util.regex.Pattern;

/** Detects a command that failed because it needs a local file that was not sent with {@code --file}. */
final class MissingFileHint {
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[\\s\\p{Cntrl}'\"=;&|<>(),\\[\\]]+");

    private MissingFileHint() {}

    /** What to do, if the command and its error both mention a local file that was not sent. */
    static Optional<String> in(Launch launch, String diagnostics) {
        if (launch.cwd() != null) {
            return Optional.empty();
        }
        return BETWEEN_WORDS
                .splitAsStream(launch.command().toString())
                .map(word -> word.replaceFirst("^\\./", ""))
                .filter(path -> !path.startsWith("/") && !path.startsWith("..") && diagnostics.contains(path))
                .filter(path -> !launch.outputs().contains(path) && Files.isRegularFile(NativeText.file(path)))
                .filter(path -> !wasSent(launch, topOf(path)))
                .findFirst()
                .map(path -> advice(launch, path));
    }

    private static String advice(Launch launch, String path) {
        String here = NativeText.currentFolder().replaceAll("(?s).*/", "");
        return wasSent(launch, here)
                ? "--file . sends this folder under its name, so the task has " + path + " as " + here + "/" + path
                        + "; start the command with `cd " + ShellQuoting.quoteIfNeeded(here) + " &&`"
                : "a task runs in a folder of its own; to send " + topOf(path) + " there, add --file " + topOf(path);
    }

    private static boolean wasSent(Launch launch, String name) {
        return launch.files().stream().map(FileSpec::name).anyMatch(name::equals);
    }

    private static String topOf(String path) {
        return path.split("/", 2)[0];
    }
}
