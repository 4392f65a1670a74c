package dev.heddle.server;

import dev.heddle.server.auth.AuthSettings;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the command line decides about a server.
 *
 * @param port 0 takes a free port
 * @param insecure without authentication, trusts the name that each caller gives, and allows an address other than
 *     loopback
 * @param springArgs further settings, each as {@code --name=value}
 * @param queues the queue file, if one is given
 */
public record ServerOptions(
        int port,
        String bind,
        Path dataDir,
        boolean insecure,
        List<String> springArgs,
        @Nullable Path queues) {
    public static final Path DEFAULT_DATA_DIR = Path.of(".heddle", "server");

    public ServerOptions {
        springArgs = List.copyOf(springArgs);
    }

    boolean mayLeaveLoopback() {
        return insecure || auth();
    }

    public boolean auth() {
        return springArgs.contains(AuthSettings.ENABLE);
    }
}
