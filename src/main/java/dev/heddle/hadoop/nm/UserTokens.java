package dev.heddle.hadoop.nm;

import dev.heddle.agent.localize.fetch.HadoopUser;
import dev.heddle.hadoop.tokens.MasterCredentials;
import java.io.IOException;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.jspecify.annotations.Nullable;

/** Makes Hadoop's identity for an application's user. It has tokens only, and nothing of the agent's own login. */
final class UserTokens {
    /** The base64 that begins Hadoop's token file. A launch's credentials may be meant for something else. */
    private static final String MAGIC = "SERUU";

    private UserTokens() {}

    /** Each result is unequal to all others, so Hadoop shares no cached file system or connection between them. */
    static UserGroupInformation identify(HadoopUser user) throws IOException {
        Credentials system = read(user.systemCredentials());
        Credentials all = new Credentials();
        Credentials own = read(user.credentials());
        own.getSecretKeyMap().forEach(all::addSecretKey);
        // Hadoop picks any token of a kind for a service, so an old one must go even if it has another alias.
        own.getTokenMap().forEach((alias, token) -> {
            if (system.getAllTokens().stream().noneMatch(newer -> replaces(newer, token))) {
                all.addToken(alias, token);
            }
        });
        all.addAll(system);
        UserGroupInformation identity = UserGroupInformation.createRemoteUser(user.name());
        identity.addCredentials(all);
        return identity;
    }

    private static boolean replaces(Token<?> newer, Token<?> older) {
        return newer.getKind().equals(older.getKind()) && newer.getService().equals(older.getService());
    }

    private static Credentials read(@Nullable String file) throws IOException {
        try {
            return MasterCredentials.read(file != null && file.startsWith(MAGIC) ? file : null);
        } catch (IOException | RuntimeException e) {
            throw new IOException("the launch's credentials cannot be read as Hadoop's token file: " + e, e);
        }
    }
}
