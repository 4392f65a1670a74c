package dev.heddle.server.auth;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Objects;
import java.util.regex.Pattern;
import org.springframework.security.oauth2.core.OAuth2AuthenticationException;
import org.springframework.security.oauth2.server.resource.web.BearerTokenResolver;
import org.springframework.security.oauth2.server.resource.web.DefaultBearerTokenResolver;
import org.springframework.security.web.firewall.RequestRejectedException;
import org.springframework.security.web.firewall.StrictHttpFirewall;

/**
 * The authentication and authorization filters. They use only Spring Security's firewall and its header parser: bearer
 * tokens need no filter chains, contexts or sessions, which would slow every heartbeat.
 */
final class SecurityFilters {
    private static final String HOW = "send Authorization: Bearer <token>; the command line reads HEDDLE_TOKEN or"
            + " --token-file, and an administrator makes a token with `heddle token create`";

    private static final StrictHttpFirewall FIREWALL = new StrictHttpFirewall();

    /** A log's name may hold any escaped character, as long as nothing else in the path does. */
    private static final Pattern PLAIN_LOG_PATH = Pattern.compile("[\\w/-]+/logs/(?!(\\.|%2[eE]){1,2}$)[^/;]+");

    private SecurityFilters() {}

    /** Passes a request on only if its route is open or its token identifies a caller. */
    static Filter authentication(AuthSettings settings, Authenticator authenticator, MasterOwners owners) {
        BearerTokenResolver bearer = new DefaultBearerTokenResolver();
        return (any, response, chain) -> {
            HttpServletRequest request = (HttpServletRequest) any;
            requirePlainPath(request);
            if (!isOpen(settings, request)) {
                String token = token(bearer, request);
                AccessRule access = RouteRules.of(request).access();
                Caller caller = authenticator.bearerOf(token, access);
                request.setAttribute(CallerResolver.ATTRIBUTE, caller);
                if (access == AccessRule.INSIDERS || access == AccessRule.OWNER) {
                    Reauthentication again = () -> authenticator.bearerOf(token, access);
                    request.setAttribute(Reauthentication.ATTRIBUTE, again);
                }
                if (caller.attempt() != null) {
                    request.setAttribute(
                            CallerResolver.OWNER, owners.of(caller.attempt().app()));
                }
            }
            chain.doFilter(request, response);
        };
    }

    static Filter authorization(AuthSettings settings, Authorizer authorizer) {
        return (any, response, chain) -> {
            HttpServletRequest request = (HttpServletRequest) any;
            Caller caller = CallerResolver.of(request);
            // Without authentication, all callers are admins but some masters, and the users of a site with access
            // lists.
            if (settings.enabled() ? !isOpen(settings, request) : caller != null && !caller.admin()) {
                authorizer.check(Objects.requireNonNull(caller), request);
            }
            chain.doFilter(request, response);
        };
    }

    /** Refuses an ambiguous path. Headers and parameters are checked by the routes that read them. */
    static void requirePlainPath(HttpServletRequest request) {
        if (RouteRules.of(request).route().equals(RouteRules.HEARTBEAT)) {
            // All that can vary in its path is the node's id, which is parsed strictly.
            return;
        }
        if (RouteRules.of(request).route().equals(RouteRules.READ_LOG)
                && PLAIN_LOG_PATH.matcher(request.getRequestURI()).matches()) {
            return;
        }
        try {
            FIREWALL.getFirewalledRequest(request);
        } catch (RequestRejectedException e) {
            throw ProblemException.invalid(
                    "the method is unknown, or the path is ambiguous; leave out // /./ /../ ; and escaped . / \\ %");
        }
    }

    private static String token(BearerTokenResolver bearer, HttpServletRequest request) {
        String token;
        try {
            token = bearer.resolve(request);
        } catch (OAuth2AuthenticationException e) {
            throw ProblemException.unauthenticated("the Authorization header is malformed; " + HOW);
        }
        if (token == null) {
            throw ProblemException.unauthenticated("the request has no token; " + HOW);
        }
        return token;
    }

    private static boolean isOpen(AuthSettings settings, HttpServletRequest request) {
        return settings.isOpen(RouteRules.of(request).access());
    }
}
