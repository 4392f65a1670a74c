package dev.heddle.server.auth;

import dev.heddle.api.HadoopToken;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.DelegationToken;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;

/** Gives a caller over HTTP a delegation token, which only Hadoop's libraries can write. */
public interface HadoopTokenIssuer {
    /** @param text the secret, as Hadoop encodes a token for a URL */
    record Encoded(String text, DelegationToken stored) {
        @Override
        public String toString() {
            return stored.toString();
        }
    }

    CompletableFuture<HadoopToken> issue(Caller caller, DelegationToken.Bearer bearer);

    /** For a caller with Kerberos. {@code renewer} is a principal or a user, or empty for nobody. */
    CompletableFuture<Encoded> issueEncoded(Caller caller, String renewer);

    /** Returns the new expiry. */
    CompletableFuture<Instant> renewEncoded(Caller caller, String token);

    CompletableFuture<Boolean> cancelEncoded(Caller caller, String token);
}
