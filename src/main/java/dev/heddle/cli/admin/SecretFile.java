package dev.heddle.cli.admin;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.cli.terminal.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.commons.io.function.IOFunction;

/** Writes a file that only its owner can read. An existing one is replaced only once the new one is complete. */
final class SecretFile {
    private SecretFile() {}

    /** Returns the result of {@code fill}, which is given an empty draft. {@code what} names the content in errors. */
    static <T> T write(Path file, String what, IOFunction<Path, T> fill) {
        Path folder = file.toAbsolutePath().resolveSibling("");
        if (!Files.isDirectory(folder) || (Files.exists(file) && !Files.isRegularFile(file))) {
            throw new IllegalArgumentException(
                    file + " cannot be a " + what + "; name a plain file in a folder that exists");
        }
        try {
            // A temporary file has mode 600.
            Path draft = Files.createTempFile(folder, ".heddle-" + what + "-", "");
            draft.toFile().deleteOnExit();
            T result = fill.apply(draft);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            return result;
        } catch (IOException e) {
            throw new CommandException("cannot write the " + what + " " + file + ": " + SafeFiles.describe(e));
        }
    }
}
