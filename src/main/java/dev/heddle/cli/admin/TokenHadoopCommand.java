package dev.heddle.cli.admin;

import dev.heddle.api.HadoopToken;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import picocli.CommandLine;

@CommandLine.Command(
        name = "hadoop",
        description = "Get a token with which Hadoop's own clients call a server with --yarn-conf as you.")
final class TokenHadoopCommand extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "FILE", description = "The file to write, for HADOOP_TOKEN_FILE_LOCATION.")
    Path file = Path.of("");

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        // A token is issued only once there is a file to hold it.
        HadoopToken token = SecretFile.write(file, "token", draft -> {
            HadoopToken issued = client.createHadoopToken();
            Files.write(draft, Base64.getDecoder().decode(issued.file()));
            return issued;
        });
        terminal.note("the token of " + token.user() + " expires at " + token.expiresAt()
                + "; set HADOOP_TOKEN_FILE_LOCATION to " + file.toAbsolutePath());
        return ExitCodes.OK;
    }
}
