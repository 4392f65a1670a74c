package dev.heddle.hadoop.rm.delegation;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.HadoopToken;
import dev.heddle.api.Identity;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.hadoop.clients.DelegationCalls;
import dev.heddle.hadoop.tokens.MasterCredentials;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.DelegationService;
import dev.heddle.manager.access.DelegationToken;
import dev.heddle.server.auth.AccessRule;
import dev.heddle.server.auth.HadoopTokenIssuer;
import dev.heddle.server.rpc.HttpTwin;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.server.rpc.RpcCaller;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.HadoopKerberosName;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/** The calls about delegation tokens: those over RPC, as the caller that the thread is serving, and those over HTTP. */
public final class LocalDelegationCalls implements DelegationCalls, HadoopTokenIssuer {
    private static final HttpTwin GET = HttpTwin.of("POST /api/v1/tokens/hadoop");
    private static final HttpTwin RENEW = new HttpTwin("renewDelegationToken", AccessRule.USERS, null);
    private static final HttpTwin CANCEL =
            new HttpTwin("cancelDelegationToken", AccessRule.USERS, AuditEntry.CANCEL_DELEGATION);

    private final RpcBackend server;
    private final RpcCaller from;
    private final DelegationSecrets secrets;
    private final Configuration conf;
    private final DelegationService.Terms terms;

    public LocalDelegationCalls(RpcBackend server, RpcCaller from, DelegationSecrets secrets, Configuration conf) {
        this.server = server;
        this.from = from;
        this.secrets = secrets;
        this.conf = conf;
        this.terms = new DelegationService.Terms(
                Duration.ofMillis(conf.getLong(
                        YarnConfiguration.RM_DELEGATION_TOKEN_RENEW_INTERVAL_KEY,
                        YarnConfiguration.RM_DELEGATION_TOKEN_RENEW_INTERVAL_DEFAULT)),
                Duration.ofMillis(conf.getLong(
                        YarnConfiguration.RM_DELEGATION_TOKEN_MAX_LIFETIME_KEY,
                        YarnConfiguration.RM_DELEGATION_TOKEN_MAX_LIFETIME_DEFAULT)));
    }

    @Override
    public Token<?> get(String renewer) {
        return secrets.sign(call(GET, caller -> store(caller, renewer, null)));
    }

    @Override
    public Instant renew(Token<?> token) {
        boolean asServer =
                server.users().proven().isServer(Server.getRemoteUser().getUserName());
        return call(RENEW, caller -> renew(caller, asServer, token));
    }

    @Override
    public void cancel(Token<?> token) {
        call(CANCEL, caller -> cancel(caller, token));
    }

    @Override
    public CompletableFuture<Encoded> issueEncoded(Caller caller, String renewer) {
        Text service = ClientRMProxy.getRMDelegationTokenService(conf);
        return store(caller, renewer, null)
                .thenApply(stored -> new Encoded(Uncheck.get(signed(stored, service)::encodeToUrlString), stored));
    }

    @Override
    public CompletableFuture<Instant> renewEncoded(Caller caller, String token) {
        return renew(caller, false, DelegationSecrets.decode(token));
    }

    @Override
    public CompletableFuture<Boolean> cancelEncoded(Caller caller, String token) {
        return cancel(caller, DelegationSecrets.decode(token));
    }

    @Override
    public CompletableFuture<HadoopToken> issue(Caller caller, DelegationToken.Bearer bearer) {
        // Hadoop could not name such a user when the token connects.
        var unused = shortName(caller.user());
        Text service = ClientRMProxy.getRMDelegationTokenService(conf);
        return store(caller, "", bearer)
                .thenApply(token -> new HadoopToken(token.user(), token.expiresAt(), file(token, service)));
    }

    private CompletableFuture<Instant> renew(Caller caller, boolean asServer, Token<?> token) {
        String id = secrets.idOfSigned(token);
        return server.engine().call(Lane.USER, manager -> manager.delegations().renew(caller, asServer, id, terms));
    }

    private CompletableFuture<Boolean> cancel(Caller caller, Token<?> token) {
        String id = secrets.idOfSigned(token);
        return server.engine().call(Lane.USER, manager -> manager.delegations().cancel(caller, id));
    }

    private CompletableFuture<DelegationToken> store(
            Caller caller, String renewer, DelegationToken.@Nullable Bearer bearer) {
        String renewerName = renewer.isEmpty() ? "" : shortName(renewer);
        boolean proven =
                bearer == null ? server.guard().needsProof() : server.guard().hasAuthentication();
        return server.engine()
                .call(Lane.USER, manager -> manager.delegations().issue(caller, renewerName, proven, bearer, terms));
    }

    /** A token that could beget or renew one would never end. */
    private <T> T call(HttpTwin twin, Function<Caller, CompletableFuture<T>> call) {
        return server.guard().call(from, twin, null, caller -> {
            if (server.guard().needsProof() && secrets.provenBy(Server.getRemoteUser()) != null) {
                throw ProblemException.forbidden(
                        "a caller with only a delegation token cannot get, renew or cancel one; that needs Kerberos");
            }
            return call.apply(caller);
        });
    }

    private String file(DelegationToken delegation, Text service) {
        Credentials credentials = new Credentials();
        credentials.addToken(service, signed(delegation, service));
        return Uncheck.apply(MasterCredentials::write, credentials);
    }

    private Token<?> signed(DelegationToken delegation, Text service) {
        Token<?> token = secrets.sign(delegation);
        token.setService(service);
        return token;
    }

    private static String shortName(String principal) {
        String name = ProblemException.checked(() -> Identity.checkUser("the name", principal));
        try {
            return new HadoopKerberosName(name).getShortName();
        } catch (IOException | IllegalArgumentException e) {
            throw ProblemException.invalid("hadoop.security.auth_to_local gives no user for " + name);
        }
    }
}
