package dev.heddle.server.auth;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.DelegationToken;
import dev.heddle.token.SessionToken;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.security.oauth2.core.OAuth2AuthenticationException;
import org.springframework.security.oauth2.server.resource.web.BearerTokenResolver;
import org.springframework.security.oauth2.server.resource.web.DefaultBearerTokenResolver;

/** With authentication on, finds who has proved to be calling: by a bearer token, a delegation token or Kerberos. */
record Logins(
        Authenticator authenticator,
        SiteUsers users,
        @Nullable Spnego spnego) {
    private static final String HOW = "send Authorization: Bearer <token>; the command line reads HEDDLE_TOKEN or"
            + " --token-file, and an administrator makes a token with `heddle token create`";

    private static final BearerTokenResolver BEARER = new DefaultBearerTokenResolver();

    /** @param delegated whether the proof is a delegation token, whose holder can act for nobody else */
    record Login(Caller caller, boolean delegated, Reauthentication again) {}

    Login of(HttpServletRequest request, HttpServletResponse response, AccessRule access) {
        String delegation = request.getHeader(HttpHeaders.AUTHORIZATION) == null ? delegationToken(request) : null;
        if (delegation != null) {
            return byDelegation(delegation, request);
        }
        if (spnego != null && Spnego.isFor(request)) {
            Spnego kerberos = spnego;
            SessionToken session = kerberos.logIn(request, response);
            return new Login(callerOf(session.principal(), access), false, () -> kerberos.requireUnexpired(session));
        }
        String token = bearerToken(request);
        return new Login(authenticator.bearerOf(token, access), false, () -> authenticator.bearerOf(token, access));
    }

    /** A server's principal may also be that of the node on its host, and is then good for that node's routes. */
    private Caller callerOf(String principal, AccessRule access) {
        ProvenUsers proven = users.proven();
        Optional<Caller> node = proven.node(principal);
        if (node.isPresent() && (access == AccessRule.THE_NODE || !proven.isServer(principal))) {
            return node.get();
        }
        proven.requireUserOnTheWeb(principal);
        String user = Objects.requireNonNull(users.hadoop()).userOf(principal);
        return proven.user(user, users.groupsOf(user));
    }

    /** It travels with jobs, so it opens none of Heddle's own routes, where it could be turned into a lasting right. */
    private Login byDelegation(String token, HttpServletRequest request) {
        HadoopSecurity hadoop = users.hadoop();
        if (hadoop == null || RouteRules.of(request).route().matches("\\w+ /(api|actuator)/.*")) {
            throw ProblemException.unauthenticated(
                    "a delegation token is good only for YARN's routes, on a server with --yarn-conf; " + HOW);
        }
        DelegationToken held = hadoop.delegationOf(token);
        return new Login(
                users.proven().holderOf(held, () -> users.groupsOf(held.user())),
                true,
                () -> hadoop.delegationOf(token));
    }

    private static @Nullable String delegationToken(HttpServletRequest request) {
        String token = request.getHeader("X-Hadoop-Delegation-Token");
        return token != null ? token : request.getHeader("Hadoop-YARN-Auth-Delegation-Token");
    }

    private static String bearerToken(HttpServletRequest request) {
        String token;
        try {
            token = BEARER.resolve(request);
        } catch (OAuth2AuthenticationException e) {
            throw ProblemException.unauthenticated("the Authorization header is malformed; " + HOW);
        }
        if (token == null) {
            throw ProblemException.unauthenticated("the request has no token; " + HOW);
        }
        return token;
    }
}
