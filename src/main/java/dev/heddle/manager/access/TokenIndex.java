package dev.heddle.manager.access;

import dev.heddle.api.AttemptId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Token;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Maps a bearer token to its caller. Any thread may read it, so authentication does not wait for the dispatcher. */
public final class TokenIndex {
    /** An issued token consists of this prefix, its id, an underscore and a random part. */
    public static final String PREFIX = "hdl_";

    static final int ID_LENGTH = 12;

    private final NavigableMap<String, Entry> issued = new ConcurrentSkipListMap<>();
    private final Function<String, AttemptId> attemptTokens;
    private volatile boolean current = true;

    /** @param token has no secret */
    record Entry(Token token, String digest) {}

    TokenIndex(Function<String, AttemptId> attemptTokens) {
        this.attemptTokens = attemptTokens;
    }

    /** False once the manager is abandoned; the next manager has a new index. */
    public boolean isCurrent() {
        return current;
    }

    /** Empty if the cluster did not issue the token. Throws a 401 if it has expired or been revoked. */
    public Optional<Caller> bearerOf(String secret, long nowMs) {
        String id = idOf(secret);
        Entry entry = id == null ? null : issued.get(id);
        // No constant-time comparison is needed: timing leaks only the digest, which does not reveal the secret.
        if (entry == null || !entry.digest().equals(digest(secret))) {
            return Optional.empty();
        }
        Token token = entry.token();
        requireValid(token, nowMs);
        return Optional.of(Caller.bearerOf(token));
    }

    /** Null unless the secret has the form of an issued token's. */
    public static @Nullable String idOf(String secret) {
        int idEnd = PREFIX.length() + ID_LENGTH;
        return secret.startsWith(PREFIX) && secret.length() > idEnd ? secret.substring(PREFIX.length(), idEnd) : null;
    }

    /** Checks only the signature. Only the dispatcher knows whether the attempt is still current. */
    public Caller masterOf(String attemptToken) {
        return Caller.master(attemptTokens.apply(attemptToken));
    }

    /** A secret is long and random, so a plain hash is enough. */
    public static String digest(String secret) {
        return DigestUtils.sha256Hex(secret);
    }

    NavigableMap<String, Entry> issued() {
        return issued;
    }

    public void retire() {
        current = false;
    }

    void requireValid(String id, long nowMs) {
        Entry entry = issued.get(id);
        if (entry == null) {
            throw ProblemException.unauthenticated("the token " + id + " is not one that this cluster knows");
        }
        requireValid(entry.token(), nowMs);
    }

    private static void requireValid(Token token, long nowMs) {
        if (token.revokedAt() != null) {
            throw invalid(token, "was revoked at " + token.revokedAt());
        }
        if (nowMs >= token.expiresAt().toEpochMilli()) {
            throw invalid(token, "expired at " + token.expiresAt());
        }
    }

    private static ProblemException invalid(Token token, String how) {
        return ProblemException.unauthenticated("the token " + token.id() + " " + how
                + "; an administrator makes a new one with `heddle token create`");
    }
}
