package dev.heddle.cli.admin;

import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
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
        long size = SecretFile.write(file, "backup", draft -> {
            download(client, draft);
            return Files.size(draft);
        });
        terminal.print("Wrote " + file + " (" + size + " bytes)");
        return ExitCodes.OK;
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
