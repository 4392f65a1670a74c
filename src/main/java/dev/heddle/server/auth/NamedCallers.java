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
import java.util.List;

/** With authentication off, takes the caller's name and groups from the headers, and treats it as an admin. */
final class NamedCallers implements Filter {
    private final String serverUser = ownUser();

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Caller caller = ProblemException.checked(() -> named((HttpServletRequest) request));
        request.setAttribute(CallerResolver.ATTRIBUTE, caller);
        chain.doFilter(request, response);
    }

    private Caller named(HttpServletRequest request) {
        String user = request.getHeader(Headers.USER);
        return new Caller(
                user == null ? serverUser : Identity.checkUser(Headers.USER, Headers.unescapeName(Headers.USER, user)),
                groups(request),
                true);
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

    /** Java calls a user "?" if its id has no name, as is common in containers. */
    private static String ownUser() {
        String user = System.getProperty("user.name", "");
        return Identity.isName(user) && !user.equals("?") ? user : "heddle";
    }
}
