package dev.heddle.server.rest;

import dev.heddle.api.ProblemException;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;

/**
 * Protects against cross-site requests and DNS rebinding, by which a web page could use its visitor's access to the
 * server. The first is detected by the {@code Origin} header, and the second by {@code Host}.
 */
@Order(FastPathFilter.ORDER - 1)
@SuppressWarnings("serial") // A filter is never serialized.
public final class BrowserGuard extends HttpFilter {
    public static final String ANY_HOST = "*";

    /** An IP address or {@code localhost} cannot be rebound by another site. */
    private static final Pattern ALWAYS_ALLOWED = Pattern.compile("localhost|\\d{1,3}(\\.\\d{1,3}){3}|\\[[0-9a-f:.]+]");

    private final Set<String> allowedHosts;

    public BrowserGuard(Collection<String> allowedHosts) {
        this.allowedHosts =
                allowedHosts.stream().map(host -> host.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        forbidSniffing(response);
        try {
            check(request);
        } catch (ProblemException refused) {
            ProblemMapper.write(response, refused.problem());
            return;
        }
        chain.doFilter(request, response);
    }

    /** Logs and names are written by users, so a browser must never interpret a response as HTML. */
    static void forbidSniffing(HttpServletResponse response) {
        response.setHeader("X-Content-Type-Options", "nosniff");
    }

    private void check(HttpServletRequest request) {
        String host = request.getServerName().toLowerCase(Locale.ROOT);
        if (!allowedHosts.contains(ANY_HOST)
                && !allowedHosts.contains(host)
                && !ALWAYS_ALLOWED.matcher(host).matches()) {
            throw ProblemException.forbidden(
                    "Host is \"" + host
                            + "\", which is not a name of this server; use its address, or add the name to heddle.allowed-hosts");
        }
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (origin != null && !sameOrigin(origin, request.getHeader(HttpHeaders.HOST))) {
            throw ProblemException.forbidden(
                    "Origin is \"" + origin + "\"; only this server's own pages may call it from a browser");
        }
    }

    /** Either scheme will do, as a proxy in front may have ended TLS. */
    private static boolean sameOrigin(String origin, String authority) {
        return origin.equalsIgnoreCase("http://" + authority) || origin.equalsIgnoreCase("https://" + authority);
    }
}
