package dev.heddle.api;

/**
 * Begins the authorization code flow, with PKCE.
 *
 * @param redirectUri the console's address, which must be registered with the provider
 */
@Experimental
public record SignInRequest(String redirectUri) {
    public SignInRequest {
        Checks.required("redirectUri", redirectUri);
    }
}
