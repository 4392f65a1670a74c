package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * The OpenID Connect provider at which the console signs in.
 *
 * @param issuer null if the console takes only tokens that are pasted in
 */
@Experimental
public record SignInProvider(@Nullable String issuer) {}
