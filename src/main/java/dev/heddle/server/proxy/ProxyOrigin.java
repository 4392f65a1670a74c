package dev.heddle.server.proxy;

import dev.heddle.api.ProblemException;
import dev.heddle.server.auth.FilterErrorWriter;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.tomcat.util.security.ConcurrentMessageDigest;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseCookie;
import org.springframework.web.util.HtmlUtils;

/**
 * Answers all that arrives at the {@link ProxyPorts}. No request goes on to the server's routes, and no token or local
 * account counts here: only a session's cookie does.
 */
record ProxyOrigin(
        ProxyPorts port,
        ProxySessions sessions,
        Destinations destinations,
        MasterRelay relay,
        FilterErrorWriter refusals)
        implements Filter {
    static final String ENTER = "/enter/";
    static final String POLICY = "Content-Security-Policy";
    private static final String COOKIE = "heddle.proxy";

    /** Unlike a refresh, this sends a Referer in every browser. */
    private static final String FOLLOW_LINK = "location.replace(document.links[0].href)";

    private static final String FOLLOW_LINK_HASH = "sha256-"
            + Base64.getEncoder()
                    .encodeToString(ConcurrentMessageDigest.digestSHA256(FOLLOW_LINK.getBytes(StandardCharsets.UTF_8)));

    @Override
    public void doFilter(ServletRequest any, ServletResponse out, FilterChain chain)
            throws IOException, ServletException {
        if (!port.received(any)) {
            chain.doFilter(any, out);
            return;
        }
        HttpServletRequest request = (HttpServletRequest) any;
        HttpServletResponse response = (HttpServletResponse) out;
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setHeader("Referrer-Policy", "same-origin");
        response.setHeader(HttpHeaders.CACHE_CONTROL, "private, no-cache");
        try {
            if (request.getRequestURI().startsWith(ENTER)) {
                enter(request, response);
            } else {
                serve(ProxyPath.of(request), request, response);
            }
        } catch (ProblemException refused) {
            refusals.write(response, refused.problem());
        }
    }

    private void enter(HttpServletRequest request, HttpServletResponse response) throws IOException {
        ProxySessions.Visit visit = sessions.redeem(request.getRequestURI().substring(ENTER.length()))
                .orElseThrow(() -> ProblemException.forbidden(
                        "this link has been used, or has expired; open the application's own page from the console"));
        ResponseCookie cookie = ResponseCookie.from(COOKIE, sessions.newSession(visit))
                .path(visit.page().folder())
                .httpOnly(true)
                .secure(port.isHttps(request))
                .sameSite("Strict")
                .build();
        response.setHeader(HttpHeaders.SET_COOKIE, cookie.toString());
        // The next request needs a Referer to show where it began, but the master's page is not to see the ticket.
        response.setHeader("Referrer-Policy", "origin");
        leadTo(visit.page().toString(), response);
    }

    private void serve(ProxyPath page, HttpServletRequest request, HttpServletResponse response) throws IOException {
        ProxySessions.Visit visit = session(page, request).orElse(null);
        Optional<String> console = port.consoleOrigin(request);
        if (visit == null) {
            response.setStatus(HttpServletResponse.SC_FORBIDDEN);
            write(
                    response,
                    linkOrText(
                            console.map(origin -> origin + consoleEntrance(page)),
                            "Open this page through Heddle's console."));
            return;
        }
        visit.token().check();
        Destinations.Destination destination = destinations.of(page);
        if (destination instanceof Destinations.Master master) {
            response.setHeader(POLICY, confinement(page, request));
            relay.relay(master, page, visit.user(), request, response);
        } else if (destination instanceof Destinations.Elsewhere elsewhere) {
            leadTo(elsewhere.url(), response);
        } else if (destination instanceof Destinations.ConsolePage own && console.isPresent()) {
            leadTo(console.get() + own.path(), response);
        } else {
            write(response, "The application's master is not running. Heddle's console has its state and logs.");
        }
    }

    /** The console's view that fetches a ticket for the page, and goes there. */
    static String consoleEntrance(ProxyPath page) {
        return "/#/apps/" + page.app() + "/ui?page=" + URLEncoder.encode(page.page(), StandardCharsets.UTF_8);
    }

    /** A cookie goes to every port of its host, so it counts only at its owner's origin, for a visit that began there. */
    private Optional<ProxySessions.Visit> session(ProxyPath page, HttpServletRequest request) {
        if (!beganHere(request)) {
            return Optional.empty();
        }
        return Stream.ofNullable(request.getCookies())
                .flatMap(Arrays::stream)
                .filter(cookie -> cookie.getName().equals(COOKIE))
                .flatMap(cookie -> sessions.session(cookie.getValue(), page.app()).stream())
                .filter(visit -> port.cameToOriginOf(visit.owner(), request))
                .findFirst();
    }

    /** Over plain HTTP browsers send only the Referer, which a page can withhold, but cannot give another's origin. */
    private boolean beganHere(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        if (site != null) {
            return site.equals("same-origin") || site.equals("none");
        }
        String own = (port.isHttps(request) ? "https://" : "http://") + request.getHeader(HttpHeaders.HOST) + "/";
        return String.valueOf(request.getHeader(HttpHeaders.REFERER)).startsWith(own);
    }

    /**
     * A page may load only from its own application's folder, and gets no frame, worker or second window, since a viewer's
     * cookies for other applications would go with their requests.
     */
    private static String confinement(ProxyPath page, HttpServletRequest request) {
        String host = String.valueOf(request.getHeader(HttpHeaders.HOST));
        // A policy cannot name an IPv6 address, or a host with an underscore.
        String own = (host.matches("[A-Za-z0-9.-]+(:\\d+)?") ? host : "*:" + request.getServerPort()) + page.folder();
        return "default-src " + own + " data: blob: 'unsafe-inline' 'unsafe-eval'; form-action " + own
                + "; frame-src 'none'; object-src 'none'; worker-src 'none'; frame-ancestors 'none';"
                + " sandbox allow-scripts allow-same-origin allow-forms allow-modals allow-downloads";
    }

    /** A page and not a redirect, which a script's request would follow past its policy. */
    private static void leadTo(String url, HttpServletResponse response) throws IOException {
        write(response, linkOrText(Optional.of(url), "Continue") + "<script>" + FOLLOW_LINK + "</script>");
    }

    private static String linkOrText(Optional<String> url, String text) {
        return url.map(known -> "<a href=\"" + HtmlUtils.htmlEscape(known) + "\">" + text + "</a>")
                .orElse(text);
    }

    private static void write(HttpServletResponse response, String html) throws IOException {
        response.setHeader(POLICY, "default-src 'none'; script-src '" + FOLLOW_LINK_HASH + "'; frame-ancestors 'none'");
        // Cuts the window off from whichever page has opened it.
        response.setHeader("Cross-Origin-Opener-Policy", "same-origin");
        response.setContentType("text/html;charset=utf-8");
        response.getWriter().write("<!doctype html><title>Heddle</title>" + html + "\n");
    }
}
