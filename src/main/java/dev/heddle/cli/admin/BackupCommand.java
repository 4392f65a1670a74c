package dev.heddle.cli.admin;

import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.zip.ZipFile;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Copy a running server's state, files and logs to a file. For administrators.")
public final class BackupCommand extends ClientCommand {
    @Parameters(
            paramLabel = "FILE",
            description = "The file to write. An existing file is replaced only once the backup is complete.")
    Path file = Path.of("");

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Path folder = file.toAbsolutePath().resolveSibling("");
        if (!Files.isDirectory(folder) || (Files.exists(file) && !Files.isRegularFile(file))) {
            throw new IllegalArgumentException(file + " cannot be a backup; name a plain file in a folder that exists");
        }
        try {
            // A temporary file has mode 600, which a backup needs because it holds keys and secrets.
            Path draft = Files.createTempFile(folder, ".heddle-backup-", "");
            draft.toFile().deleteOnExit();
            download(client, draft);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            terminal.print("Wrote " + file + " (" + Files.size(file) + " bytes)");
            return ExitCodes.OK;
        } catch (IOException e) {
            throw new CommandException("cannot write the backup " + file + ": " + e);
        }
    }

    private static void download(HeddleClient client, Path draft) throws IOException {
        try (InputStream backup = client.openBackup();
                FileChannel out = FileChannel.open(draft, StandardOpenOption.WRITE)) {
            backup.transferTo(Channels.newOutputStream(out));
            out.force(true);
        }
        // Opening the zip checks that it is complete: a truncated one has no central directory.
        new ZipFile(draft.toFile()).close();
    }
}
