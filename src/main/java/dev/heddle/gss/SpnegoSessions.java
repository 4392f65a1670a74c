package dev.heddle.gss;

import dev.heddle.token.SessionToken;
import dev.heddle.token.Signer;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Turns a ticket that comes over HTTP (RFC 4559) into a session, which Hadoop's cookie carries. Thread-safe. */
public final class SpnegoSessions {
    public static final String SCHEME = "Negotiate";
    public static final String COOKIE = "hadoop.auth";

    private final KeytabAcceptor acceptor;
    private final Duration life;
    private final Supplier<Instant> clock;

    /** Of this process alone. After a restart or a failover, callers negotiate again. */
    private final Signer signer = new Signer(Signer.newKey(0, new SecureRandom()));

    public SpnegoSessions(KeytabAcceptor acceptor, Duration life, Supplier<Instant> clock) {
        this.acceptor = acceptor;
        this.life = life;
        this.clock = clock;
    }

    public static boolean hasTicket(String authorization) {
        return authorization.regionMatches(true, 0, SCHEME + " ", 0, SCHEME.length() + 1);
    }

    /** Throws a 401 for a bad ticket. {@code proof} gets the reply's {@code WWW-Authenticate}, if the caller asks for one. */
    public SessionToken negotiate(String authorization, Consumer<String> proof) {
        KeytabAcceptor.Accepted accepted =
                acceptor.accept(authorization.substring(SCHEME.length()).strip());
        if (!accepted.proof().isEmpty()) {
            proof.accept(SCHEME + " " + accepted.proof());
        }
        return new SessionToken(accepted.principal(), clock.get().plus(life));
    }

    /** The value of {@code Set-Cookie}. */
    public String cookieFor(SessionToken session, boolean https) {
        return COOKIE + "=\"" + session.sign(signer) + "\"; Path=/; HttpOnly; SameSite=Strict"
                + (https ? "; Secure" : "");
    }

    /** The first unexpired session among the values of a request's {@code hadoop.auth} cookies. */
    public Optional<SessionToken> find(Stream<String> cookies) {
        return cookies.flatMap(cookie -> SessionToken.verify(cookie, signer).stream())
                .filter(this::isUnexpired)
                .findFirst();
    }

    public boolean isUnexpired(SessionToken session) {
        return clock.get().isBefore(session.expiry());
    }
}
