package dev.heddle.manager.access;

import dev.heddle.api.AttemptId;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.json.Json;
import dev.heddle.manager.access.TokenIndex.Entry;
import dev.heddle.manager.journal.AuditDetails;
import dev.heddle.manager.journal.SettingTable;
import dev.heddle.manager.runtime.RMContext;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Issues, lists and revokes the cluster's own tokens. Only the digest of each secret is stored. */
public final class TokenService {
    public static final String TABLE = "tokens";

    /** How long an expired or revoked token is remembered, to tell its bearer why it no longer works. */
    static final Duration KEEP_INVALID = Duration.ofDays(7);

    private static final Duration USER_TTL = Duration.ofDays(90);
    private static final Duration NODE_TTL = Duration.ofDays(365);
    private static final int MAX_TOKENS = 50_000;
    private static final int SECRET_BYTES = 32;

    private final RMContext context;
    private final Predicate<AttemptId> currentAttempts;
    private final SettingTable stored;
    private final TokenIndex credentials;
    private final NavigableMap<String, Entry> issued;
    private final Map<String, Set<String>> idsByUser = new HashMap<>();
    private final List<Consumer<Token>> revocationListeners = new ArrayList<>();

    public TokenService(RMContext context, Predicate<AttemptId> currentAttempts, ClusterIdentity identity) {
        this.context = context;
        this.currentAttempts = currentAttempts;
        this.stored = new SettingTable(context.storedSettings(), TABLE);
        this.credentials = new TokenIndex(identity::verifyAttemptToken);
        this.issued = credentials.issued();
        stored.forEach((id, line) -> index(parse(line)));
    }

    /** Throws if this line of the stored table cannot be read. */
    public static void check(String line) {
        parse(line);
    }

    private static Entry parse(String line) {
        String[] fields = line.split(" ", 2);
        Token token = Json.read(fields[1].getBytes(StandardCharsets.UTF_8), Token.class);
        Objects.requireNonNull(token.expiresAt(), "a token has no expiry");
        return new Entry(token, fields[0]);
    }

    public TokenIndex credentials() {
        return credentials;
    }

    public CompletableFuture<Token> create(Caller caller, TokenRequest request) {
        caller.requireAdmin("create tokens");
        Instant now = context.now();
        forgetInvalidBefore(now.minus(KEEP_INVALID));
        if (issued.size() >= MAX_TOKENS) {
            forgetInvalidBefore(now);
        }
        if (issued.size() >= MAX_TOKENS) {
            throw ProblemException.conflict("the cluster has its limit of " + MAX_TOKENS + " tokens; revoke some");
        }
        boolean node = request.host() != null;
        Token token = new Token(
                newId(),
                Objects.requireNonNullElse(request.role(), node ? Role.NODE : Role.USER),
                request.user(),
                request.groups(),
                request.host(),
                request.note(),
                caller.user(),
                now,
                now.plus(Objects.requireNonNullElse(request.ttl(), node ? NODE_TTL : USER_TTL)),
                null,
                null);
        String secret = TokenIndex.PREFIX + token.id() + "_" + randomHex(SECRET_BYTES);
        keep(new Entry(token, TokenIndex.digest(secret)));
        context.audit().changed(caller, AuditEntry.CREATE_TOKEN, token.id(), AuditDetails.of(token));
        return context.journal().whenDurable(token.withSecret(secret));
    }

    public CompletableFuture<Page<Token>> list(Caller caller, @Nullable String after, int limit) {
        caller.requireAdmin("list tokens");
        List<Token> tokens = issued.tailMap(after == null ? "" : after, false).values().stream()
                .limit(limit + 1L)
                .map(Entry::token)
                .toList();
        return context.journal().whenDurable(Page.of(tokens, limit, Token::id));
    }

    public CompletableFuture<Token> revoke(Caller caller, String id) {
        caller.requireAdmin("revoke tokens");
        Entry entry = issued.get(id);
        if (entry == null) {
            // The id is not echoed, since the user may have passed a whole secret.
            throw ProblemException.notFound("no token has that id; `heddle token list` shows the ids");
        }
        if (entry.token().revokedAt() == null) {
            entry = new Entry(entry.token().revoked(context.now()), entry.digest());
            keep(entry);
            context.audit().changed(caller, AuditEntry.REVOKE_TOKEN, id, AuditDetails.of(entry.token()));
            for (Consumer<Token> listener : revocationListeners) {
                listener.accept(entry.token());
            }
        }
        return context.journal().whenDurable(entry.token());
    }

    /** The listener is called before the revocation's commit. */
    public void onRevocation(Consumer<Token> listener) {
        revocationListeners.add(listener);
    }

    /** The user as that token shows them while it is valid, and then as their newest valid one that may submit does. */
    public Optional<Caller> submitterNow(String user, String tokenId) {
        Instant now = context.now();
        return idsByUser.getOrDefault(user, Set.of()).stream()
                .map(id -> Objects.requireNonNull(issued.get(id)).token())
                .filter(token -> token.revokedAt() == null && token.expiresAt().isAfter(now))
                .filter(token -> token.role() == Role.USER || token.role() == Role.ADMIN)
                .max(Comparator.comparing((Token token) -> token.id().equals(tokenId))
                        .thenComparing(Token::createdAt)
                        .thenComparing(Token::id))
                .map(Caller::bearerOf);
    }

    /** Whether the attempt is the latest of an application that is live, or has only just ended. */
    public boolean isCurrent(AttemptId attempt) {
        return currentAttempts.test(attempt);
    }

    private void index(Entry entry) {
        Token token = entry.token();
        issued.put(token.id(), entry);
        if (token.user() != null) {
            idsByUser.computeIfAbsent(token.user(), first -> new HashSet<>()).add(token.id());
        }
    }

    private void keep(Entry entry) {
        index(entry);
        String json = new String(Json.write(entry.token()), StandardCharsets.UTF_8);
        stored.put(entry.token().id(), entry.digest() + " " + json);
    }

    private void forgetInvalidBefore(Instant time) {
        for (Entry entry : List.copyOf(issued.values())) {
            Token token = entry.token();
            if (!Objects.requireNonNullElse(token.revokedAt(), token.expiresAt())
                    .isAfter(time)) {
                issued.remove(token.id());
                if (token.user() != null) {
                    idsByUser.computeIfPresent(
                            token.user(), (user, ids) -> ids.remove(token.id()) && ids.isEmpty() ? null : ids);
                }
                stored.remove(token.id());
            }
        }
    }

    private String newId() {
        String id;
        do {
            id = randomHex(TokenIndex.ID_LENGTH / 2);
        } while (issued.containsKey(id));
        return id;
    }

    private String randomHex(int length) {
        byte[] bytes = new byte[length];
        context.random().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
