package dev.heddle.manager.access;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import dev.heddle.manager.journal.SettingTable;
import dev.heddle.manager.runtime.RMContext;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Issues, renews and cancels delegation tokens. Its callers check that whoever names a token has its password. */
public final class DelegationService {
    public static final String TABLE = "delegations";

    static final int MAX_TOKENS = 50_000;
    static final int MAX_OF_A_USER = 5_000;

    private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);

    private final RMContext context;
    private final TokenIndex bearers;
    private final SettingTable stored;
    private final Map<String, DelegationToken> byId = new ConcurrentHashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();
    private Instant nextSweep = Instant.MIN;

    /** How long a token lasts from its issue or a renewal, and how long in all. */
    public record Terms(Duration renewInterval, Duration maxLifetime) {}

    public DelegationService(RMContext context, TokenIndex bearers) {
        this.context = context;
        this.bearers = bearers;
        this.stored = new SettingTable(context.storedSettings(), TABLE);
        stored.forEach((id, json) -> remember(parse(json)));
    }

    /** Reads a line of the stored table, or throws. */
    public static DelegationToken parse(String json) {
        return Json.read(json.getBytes(StandardCharsets.UTF_8), DelegationToken.class);
    }

    /** Throws a 401 unless the token is good at this time. Any thread may call it. */
    public DelegationToken valid(String id, Instant now) {
        DelegationToken token = byId.get(id);
        if (token == null) {
            throw ProblemException.unauthenticated(
                    "the delegation token " + id + " has expired, was cancelled, or is another cluster's");
        }
        if (!now.isBefore(token.expiresAt())) {
            throw ProblemException.unauthenticated("the delegation token " + id + " expired at " + token.expiresAt());
        }
        if (token.bearer() != null && token.bearer().tokenId() != null) {
            bearers.requireValid(token.bearer().tokenId(), now.toEpochMilli());
        }
        return token;
    }

    public CompletableFuture<DelegationToken> issue(
            Caller owner, String renewer, boolean proven, DelegationToken.@Nullable Bearer bearer, Terms terms) {
        Instant now = context.now().truncatedTo(ChronoUnit.MILLIS);
        sweep(now);
        if (counts.getOrDefault(owner.user(), 0) >= MAX_OF_A_USER) {
            throw ProblemException.conflict(
                    owner.user() + " has the limit of " + MAX_OF_A_USER + " delegation tokens; cancel some");
        }
        if (byId.size() >= MAX_TOKENS) {
            throw ProblemException.conflict("the cluster has its limit of " + MAX_TOKENS + " delegation tokens");
        }
        Instant last = now.plus(terms.maxLifetime());
        DelegationToken token = new DelegationToken(
                freeNumber(now),
                now,
                nextExpiry(last, terms),
                last,
                owner.user(),
                owner.realUser(),
                renewer,
                proven,
                bearer);
        keep(token);
        String detail = (renewer.isEmpty() ? "" : "renewer " + renewer + "; ") + "expires " + token.expiresAt();
        context.audit().changed(owner, AuditEntry.CREATE_DELEGATION, token.id(), detail);
        return context.journal().whenDurable(token);
    }

    /** {@code asServer} is for the server's own principal, which renews the tokens that applications bring. */
    public CompletableFuture<Instant> renew(Caller caller, boolean asServer, String id, Terms terms) {
        DelegationToken token = valid(id, context.now());
        if (token.renewer().isEmpty()) {
            throw ProblemException.forbidden("the delegation token " + id + " has no renewer; get a new one");
        }
        if (!asServer && !caller.user().equals(token.renewer())) {
            throw ProblemException.forbidden(
                    "only " + token.renewer() + " may renew the delegation token " + id + ", not " + caller.user());
        }
        DelegationToken renewed = token.expiringAt(nextExpiry(token.renewableUntil(), terms));
        keep(renewed);
        return context.journal().whenDurable(renewed.expiresAt());
    }

    public CompletableFuture<Boolean> cancel(Caller caller, String id) {
        DelegationToken token = valid(id, context.now());
        if (!caller.admin() && !List.of(token.user(), token.renewer()).contains(caller.user())) {
            throw ProblemException.forbidden(
                    "only its owner, its renewer or an administrator may cancel the delegation token " + id + ", not "
                            + caller.user());
        }
        forget(token);
        context.audit().changed(caller, AuditEntry.CANCEL_DELEGATION, id, "owner " + token.user());
        return context.journal().whenDurable(true);
    }

    private Instant nextExpiry(Instant last, Terms terms) {
        Instant next = context.now().truncatedTo(ChronoUnit.MILLIS).plus(terms.renewInterval());
        return next.isBefore(last) ? next : last;
    }

    private int freeNumber(Instant now) {
        int number;
        do {
            number = context.random().nextInt(1, Integer.MAX_VALUE);
        } while (byId.containsKey(DelegationToken.idOf(now.toEpochMilli(), number)));
        return number;
    }

    private void sweep(Instant now) {
        if (!now.isBefore(nextSweep)) {
            nextSweep = now.plus(SWEEP_INTERVAL);
            byId.values().stream()
                    .filter(token -> !now.isBefore(token.expiresAt()))
                    .toList()
                    .forEach(this::forget);
        }
    }

    private void keep(DelegationToken token) {
        remember(token);
        stored.put(token.id(), new String(Json.write(token), StandardCharsets.UTF_8));
    }

    private void remember(DelegationToken token) {
        if (byId.put(token.id(), token) == null) {
            counts.merge(token.user(), 1, Integer::sum);
        }
    }

    private void forget(DelegationToken token) {
        byId.remove(token.id());
        counts.computeIfPresent(token.user(), (user, count) -> count == 1 ? null : count - 1);
        stored.remove(token.id());
    }
}
