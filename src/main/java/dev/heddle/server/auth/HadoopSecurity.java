package dev.heddle.server.auth;

import dev.heddle.manager.access.DelegationToken;

/** What only Hadoop's libraries can tell of a caller over HTTP. Each method refuses with a {@code ProblemException}. */
public interface HadoopSecurity {
    /** The user that {@code auth_to_local} makes of a principal. */
    String userOf(String principal);

    /** Returns the user's short name, if {@code hadoop.proxyuser.*} lets the gateway act for it from this address. */
    String authorizeProxy(String gateway, String user, String address);

    /** What is stored of a valid delegation token, given as Hadoop encodes it for a URL. */
    DelegationToken delegationOf(String token);
}
