package dev.heddle.server.auth;

import dev.heddle.api.ProblemException;
import dev.heddle.gss.KeytabAcceptor;
import dev.heddle.gss.SpnegoSessions;
import dev.heddle.site.SiteSpnego;
import dev.heddle.token.SessionToken;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * Kerberos over HTTP (RFC 4559), with Hadoop's session cookie for programs. A browser gets no cookie and is believed
 * none: cookies are shared by all ports of a host, so a master's page could plant its own user's.
 */
public final class Spnego {

    private static final String PRINCIPAL = Spnego.class.getName() + ".principal";
    private static final String CHALLENGED = Spnego.class.getName() + ".challenged";

    private final SpnegoSessions sessions;

    public Spnego(SiteSpnego site, InetSocketAddress web, Supplier<Instant> clock) {
        KeytabAcceptor acceptor = new KeytabAcceptor(site.keytabFile(), site.services(web.getHostString()));
        sessions = new SpnegoSessions(acceptor, site.sessionLife(), clock);
    }

    /** Null unless the caller has proved itself by Kerberos. */
    public static @Nullable String principalOf(HttpServletRequest request) {
        return (String) request.getAttribute(PRINCIPAL);
    }

    /** Whether the request's 401 only asks for a ticket, as every negotiation begins. */
    public static boolean wasChallenged(HttpServletRequest request) {
        return request.getAttribute(CHALLENGED) != null;
    }

    /** Whether the request is left to Kerberos, since it names no other scheme. */
    static boolean isFor(HttpServletRequest request) {
        String header = request.getHeader(HttpHeaders.AUTHORIZATION);
        return header == null || SpnegoSessions.hasTicket(header);
    }

    SessionToken logIn(HttpServletRequest request, HttpServletResponse response) {
        Browsers.refuseEmbedded(request);
        String header = request.getHeader(HttpHeaders.AUTHORIZATION);
        SessionToken session = header == null
                ? remembered(request).orElseThrow(() -> challenge(request, response))
                : negotiate(header, request, response);
        request.setAttribute(PRINCIPAL, session.principal());
        return session;
    }

    void requireUnexpired(SessionToken session) {
        if (!sessions.isUnexpired(session)) {
            throw ProblemException.unauthenticated(
                    "the Kerberos session ended at " + session.expiry() + "; call again");
        }
    }

    private SessionToken negotiate(String header, HttpServletRequest request, HttpServletResponse response) {
        SessionToken session =
                sessions.negotiate(header, proof -> response.setHeader(HttpHeaders.WWW_AUTHENTICATE, proof));
        if (!Browsers.isBrowser(request)) {
            response.addHeader(HttpHeaders.SET_COOKIE, sessions.cookieFor(session, request.isSecure()));
        }
        return session;
    }

    private Optional<SessionToken> remembered(HttpServletRequest request) {
        return Browsers.isBrowser(request) ? Optional.empty() : sessions.find(PseudoLogin.cookies(request));
    }

    /** It names no other scheme, since Hadoop's client reads only one such header. */
    private static ProblemException challenge(HttpServletRequest request, HttpServletResponse response) {
        request.setAttribute(CHALLENGED, true);
        response.setHeader(HttpHeaders.WWW_AUTHENTICATE, SpnegoSessions.SCHEME);
        return ProblemException.unauthenticated(
                "the request has neither a Kerberos ticket nor a token; run kinit and"
                        + " use a client that negotiates, such as `curl --negotiate -u :`, or send Authorization: Bearer <token>");
    }
}
