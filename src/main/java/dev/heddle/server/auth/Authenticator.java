package dev.heddle.server.auth;

import dev.heddle.api.AttemptId;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.TokenIndex;
import dev.heddle.manager.access.TokenService;
import dev.heddle.server.engine.ManagerEngine;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the caller that a bearer token of any kind belongs to. A node's or a master's token costs only a hash or two,
 * on the calling thread.
 */
final class Authenticator {
    private final ManagerEngine engine;
    private final ConfiguredTokens configured;
    private final NodeLogins nodes;
    private final @Nullable OidcTokens oidc;
    private final BoundedWaits manager = new BoundedWaits("the manager");
    private volatile @Nullable TokenIndex latest;

    Authenticator(ManagerEngine engine, ConfiguredTokens configured, NodeLogins nodes, @Nullable OidcTokens oidc) {
        this.nodes = nodes;
        this.engine = engine;
        this.configured = configured;
        this.oidc = oidc;
    }

    Caller bearerOf(String token, AccessRule access) {
        Caller known = configured.bearerOf(token);
        if (known != null) {
            return known;
        }
        if (token.startsWith(NodeLogins.PREFIX)) {
            return nodes.bearerOf(token);
        }
        if (token.startsWith(TokenIndex.PREFIX)) {
            return credentials(access)
                    .bearerOf(token, engine.now().toEpochMilli())
                    .orElseThrow(Authenticator::unknown);
        }
        return switch (token.split("\\.", -1).length) {
            case 2 -> master(token, access);
            case 3 -> providersUser(token, access);
            default -> throw unknown();
        };
    }

    Caller master(String token, AccessRule access) {
        Caller master = credentials(access).masterOf(token);
        AttemptId attempt = Objects.requireNonNull(master.attempt());
        if (access != AccessRule.THE_ATTEMPT && !ask(Lane.USER, tokens -> tokens.isCurrent(attempt))) {
            throw ProblemException.unauthenticated(
                    attempt + " has ended, so its token is invalid; its master should exit");
        }
        return master;
    }

    /** Null unless the request has a good attempt token. */
    @Nullable
    Caller masterIfAny(HttpServletRequest request, AccessRule access) {
        String token = CallerResolver.bearerToken(request);
        if (token == null) {
            return null;
        }
        try {
            return master(token, access);
        } catch (ProblemException refused) {
            if (refused.status() >= 500) {
                throw refused;
            }
            return null;
        }
    }

    private Caller providersUser(String jwt, AccessRule access) {
        if (oidc == null) {
            throw ProblemException.unauthenticated("the token looks like a JWT, but the server has no OIDC provider;"
                    + " use a token from `heddle token create`, or set heddle.auth.oidc.issuer");
        }
        if (access == AccessRule.THE_NODE || access == AccessRule.THE_ATTEMPT) {
            throw ProblemException.unauthenticated("this route takes no JWT; send " + access.audience());
        }
        return oidc.bearerOf(jwt);
    }

    /** The cached credentials, refreshed if stale. Metrics accept stale ones, as they matter most during an outage. */
    private TokenIndex credentials(AccessRule access) {
        TokenIndex known = latest;
        if (known == null || !(known.isCurrent() || (access == AccessRule.METRICS && !engine.serving()))) {
            known = ask(Lane.CLUSTER, TokenService::credentials);
            latest = known;
        }
        return known;
    }

    private <T> T ask(Lane lane, Function<TokenService, T> question) {
        return manager.join(() -> engine.peek(lane, rm -> question.apply(rm.tokens())));
    }

    private static ProblemException unknown() {
        return ProblemException.unauthenticated(
                "the token is not one that this cluster knows; check that it is complete,"
                        + " or have an administrator make one with `heddle token create`");
    }
}
