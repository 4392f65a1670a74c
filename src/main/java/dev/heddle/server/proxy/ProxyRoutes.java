package dev.heddle.server.proxy;

import dev.heddle.api.ProblemException;
import dev.heddle.server.auth.Browsers;
import dev.heddle.server.auth.CallerResolver;
import dev.heddle.server.auth.FilterErrorWriter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import org.springframework.http.HttpHeaders;

/** The proxy on the server's own port, which serves programs and sends browsers on. */
record ProxyRoutes(Destinations destinations, MasterRelay relay, FilterErrorWriter refusals) {
    /** Runs before authentication, since a browser that follows a link has no token to send, and must not get a page for its ticket. */
    void redirect(ServletRequest any, ServletResponse out, FilterChain chain) throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) any;
        HttpServletResponse response = (HttpServletResponse) out;
        try {
            ProxyPath page = ProxyPath.of(request);
            if (Browsers.isBrowser(request)) {
                response.sendRedirect(ProxyOrigin.consoleEntrance(page));
            } else if (request.getRequestURI().startsWith(ProxyPath.REDIRECT)) {
                response.sendRedirect(page.toString());
            } else if (AmFilterProbe.matches(page, request)) {
                chain.doFilter(request, new AmFilterProbe(page, request, response, refusals));
            } else {
                chain.doFilter(request, response);
            }
        } catch (ProblemException refused) {
            refusals.write(response, refused.problem());
        }
    }

    /** Runs after authorization, and ends the chain. */
    void serve(HttpServletRequest request, HttpServletResponse response) throws IOException {
        ProxyPath page = ProxyPath.of(request);
        Destinations.Destination destination = destinations.of(page);
        if (destination instanceof Destinations.Master master) {
            // Should a browser get here after all, the page has no origin and runs no script.
            response.setHeader(ProxyOrigin.POLICY, "sandbox; default-src 'none'");
            response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
            relay.relay(
                    master,
                    page,
                    Objects.requireNonNull(CallerResolver.of(request)).user(),
                    request,
                    response);
        } else if (destination instanceof Destinations.Elsewhere elsewhere) {
            response.sendRedirect(elsewhere.url());
        } else if (destination instanceof Destinations.ConsolePage own) {
            response.sendRedirect(own.path());
        }
    }
}
