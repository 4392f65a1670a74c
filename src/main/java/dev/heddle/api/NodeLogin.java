package dev.heddle.api;

/**
 * A node's login with Kerberos.
 *
 * @param ticket the initiator's GSS-API token for {@code yarn.resourcemanager.principal}, in base64
 */
@Experimental
public record NodeLogin(String ticket) {
    public NodeLogin {
        Checks.required("ticket", ticket);
    }

    @Override
    public String toString() {
        return "a node's login";
    }
}
