package dev.heddle.hadoop.rm.renewal;

import dev.heddle.api.Redaction;
import dev.heddle.hadoop.tokens.MasterCredentials;
import dev.heddle.loader.HadoopLoader;
import dev.heddle.manager.renewal.RenewableToken;
import dev.heddle.manager.renewal.TokenIssuers;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AuthorizationException;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls the issuers as the server's login, through the {@code TokenRenewer} that Hadoop finds for each kind of token. */
final class HadoopIssuers implements TokenIssuers {
    private static final Logger LOG = LoggerFactory.getLogger(HadoopIssuers.class);

    private final Configuration conf;
    private final String fileSystem;

    HadoopIssuers(Configuration conf) throws IOException {
        this.conf = conf;
        this.fileSystem = FileSystem.getDefaultUri(conf).toString();
        // Hadoop finds the kinds of token once, through the class loader of the thread that first asks.
        var unused = new Token<>().decodeIdentifier();
    }

    @Override
    public List<RenewableToken> read(String tokenFile) {
        List<RenewableToken> tokens = new ArrayList<>();
        try {
            for (Token<?> token : MasterCredentials.read(tokenFile).getAllTokens()) {
                if (token.isManaged()) {
                    tokens.add(describe(token));
                }
            }
        } catch (IOException | RuntimeException | LinkageError notHadoops) {
            LOG.debug("A submission's credentials cannot be read", notHadoops);
        }
        return tokens;
    }

    @Override
    public Instant renew(RenewableToken token) throws IOException, InterruptedException {
        return as(
                UserGroupInformation.getLoginUser(),
                () -> Instant.ofEpochMilli(decode(token).renew(conf)));
    }

    @Override
    public void cancel(RenewableToken token) throws IOException, InterruptedException {
        as(UserGroupInformation.getLoginUser(), () -> {
            decode(token).cancel(conf);
            return true;
        });
    }

    @Override
    public String obtain(String user) throws IOException, InterruptedException {
        UserGroupInformation server = UserGroupInformation.getLoginUser();
        return as(UserGroupInformation.createProxyUser(user, server), () -> {
            Credentials credentials = new Credentials();
            try (FileSystem files = FileSystem.newInstance(conf)) {
                files.addDelegationTokens(server.getUserName(), credentials);
            }
            return MasterCredentials.write(credentials);
        });
    }

    @Override
    public String fileSystem() {
        return fileSystem;
    }

    private static RenewableToken describe(Token<?> token) throws IOException {
        Base64.Encoder base64 = Base64.getEncoder();
        AbstractDelegationTokenIdentifier known =
                token.decodeIdentifier() instanceof AbstractDelegationTokenIdentifier identifier ? identifier : null;
        return new RenewableToken(
                base64.encodeToString(token.getIdentifier()) + " " + base64.encodeToString(token.getPassword()) + " "
                        + token.getKind(),
                token.encodeToUrlString(),
                Redaction.excerpt(token.getKind().toString()),
                Redaction.excerpt(token.getService().toString()),
                known == null || known.getRenewer().getLength() > 0,
                known == null || known.getMaxDate() <= 0 ? null : Instant.ofEpochMilli(known.getMaxDate()));
    }

    private static Token<?> decode(RenewableToken token) throws IOException {
        Token<?> decoded = new Token<>();
        decoded.decodeFromUrlString(token.encoded());
        return decoded;
    }

    private static <T> T as(UserGroupInformation user, PrivilegedExceptionAction<T> call)
            throws IOException, InterruptedException {
        try {
            // Hadoop's RPC logs in again by itself, but its HTTP clients do not.
            UserGroupInformation.getLoginUser().checkTGTAndReloginFromKeytab();
            return user.doAs(call);
        } catch (IOException e) {
            IOException cause = e instanceof RemoteException remote
                    ? remote.unwrapRemoteException(
                            SecretManager.InvalidToken.class,
                            AccessControlException.class,
                            AuthorizationException.class)
                    : e;
            throw cause instanceof SecretManager.InvalidToken || cause instanceof AccessControlException
                    ? new Refused(messageOf(cause))
                    : new IOException(messageOf(cause), e);
        } catch (UndeclaredThrowableException e) {
            throw new IOException(messageOf(e.getUndeclaredThrowable()), e);
        } catch (LinkageError | ServiceConfigurationError e) {
            throw new Unsupported("it lacks a class for it (" + e + "); name its jar in " + HadoopLoader.CLASS_PATH);
        }
    }

    /** The URL of a call to a KMS or to WebHDFS has the token in its query. */
    private static String messageOf(Throwable failure) {
        return Redaction.ofUrls(Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
    }
}
