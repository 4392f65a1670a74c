package dev.heddle.agent.localize.fetch;

import static dev.heddle.agent.process.ShellQuoting.quote;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.Env;
import dev.heddle.api.ResourceTimestamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Runs the administrator's command for a scheme, as the container's user. */
public final class CommandFetch {
    /** The name of the folder in which the command runs and writes. */
    public static final String FOLDER = "fetcher";

    private CommandFetch() {}

    /**
     * Returns what the command made. The user can make that a link to anywhere, so it must be read with the user's
     * rights.
     *
     * @param scratch a folder of the agent's that the user can pass through
     * @param errors a file for its standard error, where no other user can look
     * @param credentials in base64
     */
    public static Path fetch(
            String command,
            FileSource source,
            String submitter,
            @Nullable String credentials,
            @Nullable ResourceTimestamp timestamp,
            Account account,
            Path scratch,
            Path errors,
            FetchCancellation cancellation)
            throws IOException {
        Path folder = Files.createDirectory(scratch.resolve(FOLDER), SafeFiles.PRIVATE_FOLDER);
        Path target = folder.resolve("target");
        StringBuilder script = new StringBuilder("cd " + quote(folder) + " || exit\nexec >/dev/null\n");
        script.append(account.setup());
        script.append("export " + Env.SUBMITTER + "=" + quote(submitter) + "\n");
        if (timestamp != null) {
            script.append("export " + Env.YARN_TIMESTAMP + "=" + timestamp.version() + "\n");
        }
        if (credentials != null) {
            Path file = folder.resolve("credentials");
            SafeFiles.writePrivate(file, Base64.getDecoder().decode(credentials));
            account.own(file);
            script.append("export " + Env.CREDENTIALS_FILE + "=" + quote(file) + "\n");
        }
        account.own(folder);
        script.append(command.strip() + " " + quote(source.text()) + " " + quote(target));
        try (UserShell shell = new UserShell(account, script.toString(), errors, cancellation)) {
            int exitCode = shell.awaitExit();
            try {
                cancellation.check();
            } catch (IOException e) {
                throw new IOException(e.getMessage() + shell.errors(), e);
            }
            if (exitCode != 0 || !Files.exists(target, NOFOLLOW_LINKS)) {
                String fault = exitCode == 0 ? "wrote nothing to its target" : "exited with " + exitCode;
                throw new IOException("the fetcher for " + source.scheme() + " " + fault + shell.errors());
            }
        }
        return target;
    }
}
