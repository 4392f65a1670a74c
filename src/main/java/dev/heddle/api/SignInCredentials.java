package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * The result of signing in.
 *
 * @param token a JWT for the {@code Authorization} header
 */
@Experimental
public record SignInCredentials(
        String token, long ttlMs, @Nullable String refreshToken) {
    @Override
    public String toString() {
        return "the credentials of a sign-in";
    }
}
