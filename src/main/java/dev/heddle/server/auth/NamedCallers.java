package dev.heddle.server.auth;

import dev.heddle.api.Headers;
import dev.heddle.api.Identity;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * With authentication off, takes the caller's name and groups from the headers. It is an admin, unless a YARN site's
 * access lists say otherwise.
 *
 * @param nameless who a caller without a name is, where the site's lists hold
 */
record NamedCallers(SiteUsers users, Authenticator authenticator, String nameless) implements Filter {
    /** As in YARN, no list keeps out a node, a master or a scraper. */
    private static final Set<AccessRule> UNLISTED =
            EnumSet.of(AccessRule.OPEN, AccessRule.METRICS, AccessRule.THE_NODE, AccessRule.THE_ATTEMPT);

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Caller caller = ProblemException.checked(() -> actedFor((HttpServletRequest) request));
        if (!caller.admin()) {
            SecurityFilters.requirePlainPath((HttpServletRequest) request);
        }
        request.setAttribute(CallerResolver.ATTRIBUTE, caller);
        chain.doFilter(request, response);
    }

    private Caller actedFor(HttpServletRequest request) {
        Caller sender = named(request);
        return UNLISTED.contains(RouteRules.of(request).access())
                ? sender
                : new Gateways(users).believed(sender, request, user -> withGroups(user, request));
    }

    private Caller named(HttpServletRequest request) {
        String header = request.getHeader(Headers.USER);
        String user =
                header == null ? null : Identity.checkUser(Headers.USER, Headers.unescapeName(Headers.USER, header));
        AccessRule access = RouteRules.of(request).access();
        // An agent downloads uploads without a name.
        if (UNLISTED.contains(access) || (user == null && (access == AccessRule.UPLOADERS || !users.isEnforced()))) {
            return new Caller(user == null ? users.serverUser() : user, groups(request), true);
        }
        if (user == null) {
            Caller master = access.admits(Identity.Role.MASTER) ? authenticator.masterIfAny(request, access) : null;
            if (master != null) {
                return master;
            }
            user = Identity.checkUser(
                    "the user", PseudoLogin.remembered(request).orElse(nameless));
        }
        return withGroups(user, request);
    }

    private Caller withGroups(String user, HttpServletRequest request) {
        return users.caller(user, request.getHeader(Headers.GROUPS) == null ? users.groupsOf(user) : groups(request));
    }

    private static List<String> groups(HttpServletRequest request) {
        if (request.getHeader(Headers.GROUPS) == null) {
            return List.of();
        }
        return Collections.list(request.getHeaders(Headers.GROUPS)).stream()
                .flatMap(header -> Arrays.stream(header.split(",")))
                .map(String::strip)
                .filter(group -> !group.isEmpty())
                .map(group ->
                        Identity.checkName("a name in " + Headers.GROUPS, Headers.unescapeName(Headers.GROUPS, group)))
                .distinct()
                .toList();
    }
}
