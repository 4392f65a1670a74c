package dev.heddle.agent.http;

import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.gss.KeytabAcceptor;
import dev.heddle.gss.LoginSessions;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks the callers of an agent's pages and of YARN's routes for a Kerberos ticket, as a NodeManager does. */
public final class SpnegoLogin {
    private static final String SCHEME = "Negotiate";
    private static final Pattern COOKIE = Pattern.compile("(?:^|[; ])hadoop\\.auth=\"?([\\w-]+)");

    private final KeytabAcceptor acceptor;
    private final LoginSessions sessions = new LoginSessions(SteadyClock.steadyClock()::millis);

    public SpnegoLogin(Path keytab) {
        acceptor = new KeytabAcceptor(keytab, service -> service.startsWith("HTTP/"));
    }

    /** Returns the caller's principal, or throws a 401. */
    String require(HttpCall call) {
        Optional<String> known = call.header("Cookie")
                .map(COOKIE::matcher)
                .filter(Matcher::find)
                .flatMap(cookie -> sessions.principalOf(cookie.group(1)));
        if (known.isPresent()) {
            return known.get();
        }
        call.setHeader("WWW-Authenticate", SCHEME);
        KeytabAcceptor.Accepted accepted = acceptor.accept(call.header("Authorization")
                .filter(header -> header.regionMatches(true, 0, SCHEME + " ", 0, SCHEME.length() + 1))
                .orElseThrow(
                        () -> ProblemException.unauthenticated(
                                "this route needs a Kerberos ticket; run kinit, and call with SPNEGO, as curl --negotiate does"))
                .substring(SCHEME.length())
                .strip());
        call.setHeader("WWW-Authenticate", (SCHEME + " " + accepted.proof()).strip());
        return accepted.principal();
    }

    /**
     * Hadoop's clients log in once, with OPTIONS, and then send this cookie. Browsers get none, since they would also send
     * it to the ports of containers on this host.
     */
    void remember(HttpCall call) {
        call.setHeader("Set-Cookie", "hadoop.auth=\"" + sessions.open(require(call)) + "\"; Path=/; HttpOnly");
    }
}
