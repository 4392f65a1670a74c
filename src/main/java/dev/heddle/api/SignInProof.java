package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/** What the provider exchanges for a JWT: either the first three, or only a {@code refreshToken}. */
@Experimental
public record SignInProof(
        @Nullable String code,
        @Nullable String verifier,
        @Nullable String redirectUri,
        @Nullable String refreshToken) {
    public SignInProof {
        if (refreshToken == null) {
            Checks.required("code", code);
            Checks.required("verifier", verifier);
            Checks.required("redirectUri", redirectUri);
        }
    }

    @Override
    public String toString() {
        return "the proof of a sign-in";
    }
}
