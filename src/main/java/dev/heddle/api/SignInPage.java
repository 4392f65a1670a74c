package dev.heddle.api;

/**
 * Where to send the browser, and what its tab must keep meanwhile.
 *
 * @param url the provider's page
 * @param state what the provider must send back
 * @param verifier proves, with the code, that the same tab began the sign-in
 */
@Experimental
public record SignInPage(String url, String state, String verifier) {
    @Override
    public String toString() {
        return "the page of a sign-in";
    }
}
