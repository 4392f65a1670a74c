package dev.heddle.agent.http;

import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.gss.KeytabAcceptor;
import dev.heddle.gss.SpnegoSessions;
import dev.heddle.token.SessionToken;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Asks the callers of an agent's pages and of YARN's routes for a Kerberos ticket, as a NodeManager does. */
public final class SpnegoLogin {
    private static final Pattern COOKIE =
            Pattern.compile("(?:^|[; ])" + Pattern.quote(SpnegoSessions.COOKIE) + "=\"?([^\";]+)");
    private static final Duration SESSION_LIFE = Duration.ofMinutes(10);

    private final SpnegoSessions sessions;

    public SpnegoLogin(Path keytab) {
        KeytabAcceptor acceptor = new KeytabAcceptor(keytab, service -> service.startsWith("HTTP/"));
        sessions = new SpnegoSessions(acceptor, SESSION_LIFE, SteadyClock.steadyClock()::instant);
    }

    /** Throws a 401 unless the caller shows a ticket or a session's cookie. */
    SessionToken require(HttpCall call) {
        Stream<String> cookies =
                COOKIE.matcher(call.header("Cookie").orElse("")).results().map(cookie -> cookie.group(1));
        return sessions.find(cookies).orElseGet(() -> negotiate(call));
    }

    /**
     * Hadoop's clients log in once, with OPTIONS, and then send this cookie. Browsers get none, since they would also send
     * it to the ports of containers on this host.
     */
    void remember(HttpCall call, boolean https) {
        call.setHeader("Set-Cookie", sessions.cookieFor(require(call), https));
    }

    private SessionToken negotiate(HttpCall call) {
        call.setHeader("WWW-Authenticate", SpnegoSessions.SCHEME);
        String ticket = call.header("Authorization")
                .filter(SpnegoSessions::hasTicket)
                .orElseThrow(
                        () -> ProblemException.unauthenticated(
                                "this route needs a Kerberos ticket; run kinit, and call with SPNEGO, as curl --negotiate does"));
        return sessions.negotiate(ticket, proof -> call.setHeader("WWW-Authenticate", proof));
    }
}
