package dev.heddle.api;

/**
 * The key of the tokens with which Hadoop's clients call an attempt's master, on a site with Kerberos.
 *
 * @param key in Base64
 */
@Experimental
public record ClientKey(String key) {
    /** Leaves out the secret. */
    @Override
    public String toString() {
        return "a client key";
    }
}
