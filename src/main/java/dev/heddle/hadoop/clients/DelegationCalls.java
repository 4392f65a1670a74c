package dev.heddle.hadoop.clients;

import java.time.Instant;
import org.apache.hadoop.security.token.Token;

/** What clients can do with the resource manager's delegation tokens. */
public interface DelegationCalls {
    /** {@code renewer} is a principal or a user, or empty for nobody. */
    Token<?> get(String renewer);

    /** Returns the new expiry. */
    Instant renew(Token<?> token);

    void cancel(Token<?> token);
}
