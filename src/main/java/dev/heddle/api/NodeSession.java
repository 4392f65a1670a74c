package dev.heddle.api;

import java.time.Duration;

/**
 * The answer to a node's login with Kerberos.
 *
 * @param proof the acceptor's GSS-API token, in base64, by which the node knows the server
 * @param token a bearer token for this node at this server, which holds for at least {@link #LIFE}
 */
@Experimental
public record NodeSession(String proof, String token) {
    public static final Duration LIFE = Duration.ofMinutes(4);

    public NodeSession {
        Checks.required("proof", proof);
        Checks.required("token", token);
    }

    @Override
    public String toString() {
        return "a node's session";
    }
}
