package dev.heddle.agent.localize.fetch;

import org.jspecify.annotations.Nullable;

/**
 * Whom the agent acts as on Hadoop's file systems for an application. Both token files are in base64.
 *
 * @param credentials a launch's
 * @param systemCredentials the server's newer tokens, which win
 */
public record HadoopUser(
        String name, @Nullable String credentials, @Nullable String systemCredentials) {
    @Override
    public String toString() {
        return name;
    }
}
