package dev.heddle.gss;

import dev.heddle.api.NodeSession;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongSupplier;

/**
 * Random secrets that stand for a principal for some minutes after it has shown a ticket, which is costly to check and to
 * remember against replays. A principal has two at most, however often it logs in. Thread-safe.
 */
public final class LoginSessions {
    /** How long a secret that is handed out holds at least. It holds for twice that at most. */
    private static final Duration LEAST_LIFE = NodeSession.LIFE.plusMinutes(1);

    private record Session(String principal, String secret, long sinceMs) {}

    private final LongSupplier clockMs;

    /** Oldest first. */
    private final Map<String, Session> bySecret = new LinkedHashMap<>();

    private final Map<String, Session> newest = new HashMap<>();

    public LoginSessions(LongSupplier clockMs) {
        this.clockMs = clockMs;
    }

    public synchronized String open(String principal) {
        dropExpired();
        Session session = newest.get(principal);
        if (session == null || clockMs.getAsLong() - session.sinceMs() >= LEAST_LIFE.toMillis()) {
            session = new Session(principal, UUID.randomUUID() + "-" + UUID.randomUUID(), clockMs.getAsLong());
            newest.put(principal, session);
            bySecret.put(session.secret(), session);
        }
        return session.secret();
    }

    public synchronized Optional<String> principalOf(String secret) {
        dropExpired();
        return Optional.ofNullable(bySecret.get(secret)).map(Session::principal);
    }

    private void dropExpired() {
        long oldestMs = clockMs.getAsLong() - 2 * LEAST_LIFE.toMillis();
        for (Iterator<Session> all = bySecret.values().iterator(); all.hasNext(); ) {
            Session session = all.next();
            if (session.sinceMs() > oldestMs) {
                return;
            }
            all.remove();
            newest.remove(session.principal(), session);
        }
    }
}
