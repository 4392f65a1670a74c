package dev.heddle.agent.localize.fetch;

import static dev.heddle.agent.process.ShellQuoting.quote;

import dev.heddle.agent.account.Account;
import java.io.IOException;
import java.nio.file.Path;

/** Copies a file or folder of this machine. A process of the container's user reads it, and the agent only writes. */
public final class LocalFetch {
    private static final String SCRIPT = """
            export LC_ALL=C COPYFILE_DISABLE=1
            if [ -d "$p" ]; then cd "$p" && printf d && exec tar -cf - .
            elif [ -f "$p" ] && [ -r "$p" ] && [ -x "$p" ]; then printf x && exec cat "$p"
            elif [ -f "$p" ] && [ -r "$p" ]; then printf f && exec cat "$p"
            elif [ -e "$p" ] && [ ! -f "$p" ]; then echo 'it is neither a file nor a folder' >&2; exit 1
            else cat "$p" >/dev/null; exit 1
            fi""";

    private LocalFetch() {}

    /** {@code scratch} is a folder of the agent's, for the process's stderr. */
    public static void fetch(String path, Account account, Path scratch, DownloadTarget download) throws IOException {
        String script = "p=" + quote(path) + "\n" + SCRIPT;
        try (UserShell shell = new UserShell(account, script, scratch.resolve("stderr"), download.cancellation())) {
            int kind = shell.output().read();
            if (kind == 'd') {
                download.saveFolder(shell.output());
            } else if (kind == 'f' || kind == 'x') {
                download.save(shell.output(), -1);
                if (kind == 'x') {
                    download.markExecutable();
                }
            }
            int exitCode = shell.awaitExit();
            download.cancellation().check();
            if (exitCode != 0 || kind < 0) {
                throw new IOException("user " + account.name() + " cannot read it" + shell.errors());
            }
        }
    }
}
