package dev.heddle.server.proxy;

import dev.heddle.api.AppId;
import dev.heddle.server.auth.Reauthentication;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Lets a browser see one application's pages. The console gets a ticket with its token, and the browser trades the ticket
 * for a session's cookie. Neither is good for anything else, and neither outlives the server.
 */
final class ProxySessions {
    static final Duration TICKET_LIFE = Duration.ofMinutes(1);
    static final Duration SESSION_LIFE = Duration.ofHours(8);
    private static final int MAX_OF_A_USER = 100;
    private static final int MAX_OF_ALL = 2000;

    /** @param token checks that the token with which the viewer came is still good */
    record Visit(ProxyPath page, String owner, String user, Reauthentication token) {}

    private record Pass(Visit visit, boolean ticket, Instant expiry) {}

    private final Supplier<Instant> clock;
    private final SecureRandom random = new SecureRandom();

    /** By secret, oldest first. */
    private final Map<String, Pass> passes = new LinkedHashMap<>();

    ProxySessions(Supplier<Instant> clock) {
        this.clock = clock;
    }

    String newTicket(Visit visit) {
        return add(new Pass(visit, true, clock.get().plus(TICKET_LIFE)));
    }

    /** A ticket works once. */
    synchronized Optional<Visit> redeem(String ticket) {
        Optional<Visit> visit = find(ticket, true);
        visit.ifPresent(used -> passes.remove(ticket));
        return visit;
    }

    String newSession(Visit visit) {
        return add(new Pass(visit, false, clock.get().plus(SESSION_LIFE)));
    }

    Optional<Visit> session(String secret, AppId app) {
        return find(secret, false).filter(visit -> visit.page().app().equals(app));
    }

    private synchronized Optional<Visit> find(String secret, boolean ticket) {
        return Optional.ofNullable(passes.get(secret))
                .filter(pass -> pass.ticket() == ticket && clock.get().isBefore(pass.expiry()))
                .map(Pass::visit);
    }

    private synchronized String add(Pass pass) {
        Instant now = clock.get();
        passes.values().removeIf(each -> !now.isBefore(each.expiry()));
        List<String> own = passes.entrySet().stream()
                .filter(each ->
                        each.getValue().visit().user().equals(pass.visit().user()))
                .map(Map.Entry::getKey)
                .toList();
        if (own.size() >= MAX_OF_A_USER) {
            passes.remove(own.get(0));
        } else if (passes.size() >= MAX_OF_ALL) {
            passes.remove(passes.keySet().iterator().next());
        }
        byte[] bytes = new byte[32];
        random.nextBytes(bytes);
        String secret = HexFormat.of().formatHex(bytes);
        passes.put(secret, pass);
        return secret;
    }
}
