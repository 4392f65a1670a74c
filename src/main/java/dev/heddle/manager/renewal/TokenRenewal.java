package dev.heddle.manager.renewal;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterSpec;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.app.SubmissionHook;
import dev.heddle.manager.runtime.RMContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** YARN's DelegationTokenRenewer. It does nothing until it is {@linkplain #start started}, which a secured site does. */
public final class TokenRenewal implements SubmissionHook {
    /** Told of the tokens that the server holds for applications' users. It runs on the dispatcher. */
    public interface Listener {
        /** @param tokenFile null once the application's tokens are gone */
        void systemCredentials(AppId app, @Nullable String tokenFile);
    }

    private final RMContext context;
    private final AppRegistry apps;
    private final Map<AppId, AppTokens> byApp = new HashMap<>();
    private @Nullable Renewers renewers;
    private Listener listener = (app, tokenFile) -> {};

    public TokenRenewal(RMContext context, AppRegistry apps) {
        this.context = context;
        this.apps = apps;
    }

    public boolean isStarted() {
        return renewers != null;
    }

    /** Renews the tokens of the applications that were recovered, without holding them back. */
    public void start(TokenIssuers issuers, RenewalSettings settings, IssuerThreads threads, Listener told) {
        IssuerCalls calls = new IssuerCalls(context.dispatcher(), settings.callTimeout(), threads);
        renewers = new Renewers(
                issuers, settings, calls, new SharedTokens(context.dispatcher(), issuers, settings, calls));
        listener = told;
        apps.live().forEach(app -> add(app, false));
    }

    @Override
    public void check(AppSpec spec) {
        int count = tokensOf(spec).size();
        if (count > AppTokens.MAX_TOKENS) {
            throw ProblemException.invalid("the master's credentials have " + count
                    + " delegation tokens, and the server renews at most " + AppTokens.MAX_TOKENS);
        }
    }

    @Override
    public void beforeStart(RMApp app) {
        add(app, true);
    }

    public void appEnded(AppId id) {
        AppTokens tokens = byApp.get(id);
        if (tokens != null) {
            tokens.appEnded(() -> forget(id));
        }
    }

    /** A node is still aggregating the logs of these applications. */
    public void keepAlive(List<AppId> ids) {
        for (AppId id : ids) {
            AppTokens tokens = byApp.get(id);
            if (tokens != null) {
                tokens.keepAlive(() -> forget(id));
            }
        }
    }

    private void add(RMApp app, boolean isNew) {
        MasterSpec master = app.spec().master();
        if (renewers != null && master != null && master.dialect() == Launch.Dialect.YARN) {
            AppId id = app.id();
            AppTokens tokens = new AppTokens(context, renewers, app);
            byApp.put(id, tokens);
            tokens.start(app, tokensOf(app.spec()), isNew, tokenFile -> publish(id, tokenFile));
        }
    }

    private List<RenewableToken> tokensOf(AppSpec spec) {
        MasterSpec master = spec.master();
        String tokenFile = master == null || master.dialect() != Launch.Dialect.YARN ? null : master.credentials();
        return renewers == null || tokenFile == null
                ? List.of()
                : renewers.issuers().read(tokenFile);
    }

    private void publish(AppId id, String tokenFile) {
        listener.systemCredentials(id, tokenFile);
        RMApp app = apps.findLive(id);
        if (app != null) {
            app.containers().useCredentials(new NodeReply.SystemCredentials(id, tokenFile));
        }
    }

    private void forget(AppId id) {
        byApp.remove(id);
        listener.systemCredentials(id, null);
    }
}
