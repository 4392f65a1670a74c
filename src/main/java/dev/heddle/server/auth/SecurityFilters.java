package dev.heddle.server.auth;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Objects;
import java.util.regex.Pattern;
import org.springframework.security.web.firewall.RequestRejectedException;
import org.springframework.security.web.firewall.StrictHttpFirewall;

/**
 * The authentication and authorization filters. They use only Spring Security's firewall and its header parser: bearer
 * tokens need no filter chains, contexts or sessions, which would slow every heartbeat.
 */
final class SecurityFilters {
    private static final StrictHttpFirewall FIREWALL = new StrictHttpFirewall();

    /** A log's name may hold any escaped character, as long as nothing else in the path does. */
    private static final Pattern PLAIN_LOG_PATH = Pattern.compile("[\\w/-]+/logs/(?!(\\.|%2[eE]){1,2}$)[^/;]+");

    private SecurityFilters() {}

    /** Passes a request on only if its route is open or its credential identifies a caller. */
    static Filter authentication(AuthSettings settings, Logins logins, MasterOwners owners) {
        Gateways gateways = new Gateways(logins.users());
        return (any, response, chain) -> {
            HttpServletRequest request = (HttpServletRequest) any;
            requirePlainPath(request);
            if (!isOpen(settings, request)) {
                AccessRule access = RouteRules.of(request).access();
                Logins.Login login = logins.of(request, (HttpServletResponse) response, access);
                if (request.getMethod().equals("OPTIONS") && Spnego.principalOf(request) != null) {
                    // Hadoop's clients log in with this, and want only the cookie.
                    return;
                }
                Caller caller = gateways.proven(login, request);
                request.setAttribute(CallerResolver.ATTRIBUTE, caller);
                if (access == AccessRule.INSIDERS || access == AccessRule.OWNER) {
                    request.setAttribute(Reauthentication.ATTRIBUTE, login.again());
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

    private static boolean isOpen(AuthSettings settings, HttpServletRequest request) {
        return settings.isOpen(RouteRules.of(request).access());
    }
}
