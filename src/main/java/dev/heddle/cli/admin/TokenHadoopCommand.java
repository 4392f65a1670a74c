package dev.heddle.cli.admin;

import dev.heddle.api.HadoopToken;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Base64;
import java.util.Objects;
import picocli.CommandLine;

@CommandLine.Command(
        name = "hadoop",
        description = "Get a token with which Hadoop's own clients call a server with --yarn-conf as you.")
final class TokenHadoopCommand extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "FILE", description = "The file to write, for HADOOP_TOKEN_FILE_LOCATION.")
    Path file = Path.of("");

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Path target = file.toAbsolutePath();
        if (Files.isDirectory(target)) {
            throw new IllegalArgumentException(file + " is a folder; name a file");
        }
        try {
            // Only its owner can read a temporary file.
            Path draft = Files.createTempFile(Objects.requireNonNull(target.getParent()), ".heddle-token-", "");
            try {
                HadoopToken token = client.createHadoopToken();
                Files.write(draft, Base64.getDecoder().decode(token.file()));
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
                terminal.note("the token of " + token.user() + " expires at " + token.expiresAt()
                        + "; set HADOOP_TOKEN_FILE_LOCATION to " + target);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + file, e);
        }
        return ExitCodes.OK;
    }
}
