package dev.heddle.server.auth;

import static dev.heddle.api.Identity.Role.ADMIN;
import static dev.heddle.api.Identity.Role.MASTER;
import static dev.heddle.api.Identity.Role.NODE;
import static dev.heddle.api.Identity.Role.USER;
import static dev.heddle.api.Identity.Role.VIEWER;

import dev.heddle.api.Identity.Role;
import java.util.Set;

/** Who may call a route. Rules about an application find it by {@code appId} or {@code containerId} in the path. */
public enum AccessRule {
    /** No token is asked for, and there is no caller. */
    OPEN("anyone", USER, ADMIN, VIEWER, NODE, MASTER),
    ANY_TOKEN("any token", USER, ADMIN, VIEWER, NODE, MASTER),
    /** {@link #OPEN} with {@code heddle.auth.open-metrics}. */
    METRICS("viewers and admins", ADMIN, VIEWER),
    CLUSTER_READERS("users, viewers, admins and masters", USER, ADMIN, VIEWER, MASTER),
    READERS("users, viewers and admins", USER, ADMIN, VIEWER),
    /** Callers other than its owner, its master and admins get the application without its diagnostics. */
    APP_READERS("users, viewers, admins and the application's master", USER, ADMIN, VIEWER, MASTER),
    /** On a YARN site with access lists, also the admins of its queue. */
    DIAGNOSERS("the application's owner, its master and admins", USER, ADMIN, MASTER),
    INSIDERS("the application's owner, its master and admins", USER, ADMIN, MASTER),
    OWNER("the application's owner and admins", USER, ADMIN),
    /** The manager then applies the queue's access lists, and knows who may change an application. */
    USERS("users and admins", USER, ADMIN),
    /** Users see only their own uploads. */
    UPLOADERS("those who uploaded it, nodes and admins", USER, ADMIN, NODE),
    ADMINS("admins", ADMIN),
    /**
     * If the pattern has no {@code nodeId}, the route must call {@code Caller.checkSpeaksFor}. Each route checks the
     * node's secret itself.
     */
    THE_NODE("that node's token", NODE),
    /** The manager then checks that the token belongs to this attempt, and that the attempt is the current one. */
    THE_ATTEMPT("that attempt's token", MASTER),
    /** For a request that matches no rule. */
    NOBODY("nobody");

    private final String audience;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<Role> roles;

    AccessRule(String audience, Role... roles) {
        this.audience = audience;
        this.roles = Set.of(roles);
    }

    public String audience() {
        return audience;
    }

    public boolean admits(Role role) {
        return roles.contains(role);
    }
}
