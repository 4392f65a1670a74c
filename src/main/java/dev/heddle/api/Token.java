package dev.heddle.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A token that the server has issued.
 *
 * @param id names it in lists and for revoking; it is no secret
 * @param user unless it is a node's, which has a {@code host}
 * @param secret what its bearer sends; only in the answer that creates it
 */
public record Token(
        String id,
        Identity.Role role,
        @Nullable String user,
        List<String> groups,
        @Nullable String host,
        @Nullable String note,
        String createdBy,
        Instant createdAt,
        Instant expiresAt,
        @Nullable Instant revokedAt,
        @Nullable String secret) {
    public Token {
        groups = Checks.list("groups", groups);
    }

    @Internal
    public Token revoked(Instant time) {
        return new Token(id, role, user, groups, host, note, createdBy, createdAt, expiresAt, time, secret);
    }

    @Internal
    public Token withSecret(String text) {
        return new Token(id, role, user, groups, host, note, createdBy, createdAt, expiresAt, revokedAt, text);
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
        return id + " (" + role + " " + (host == null ? user : host) + ")";
    }
}
