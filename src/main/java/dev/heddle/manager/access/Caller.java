package dev.heddle.manager.access;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.manager.journal.Actor;
import dev.heddle.scheduler.queue.Submitter;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who makes a request.
 *
 * @param user for a node or a master, a name that no user can have
 * @param host for a node, the host that its credential is good for, or {@link TokenRequest#ANY_HOST}
 * @param attempt for a master, its attempt
 * @param realUser the gateway that acts for the user, who alone decides what the call may do and owns
 * @param tokenId for a user who came with a token that the cluster issued, its id
 */
public record Caller(
        String user,
        List<String> groups,
        Role role,
        @Nullable String host,
        @Nullable AttemptId attempt,
        @Nullable String realUser,
        @Nullable String tokenId)
        implements Actor {
    /** For what the server does by itself. */
    public static final Caller SERVER = new Caller(AuditEntry.SERVER, List.of(), true);

    public Caller(String user, List<String> groups, boolean admin) {
        this(user, groups, admin ? Role.ADMIN : Role.USER);
    }

    public Caller(String user, List<String> groups, Role role) {
        this(user, groups, role, null, null, null, null);
    }

    static Caller bearerOf(Token token) {
        return token.host() != null
                ? node(token.host())
                : new Caller(
                        Objects.requireNonNull(token.user()),
                        token.groups(),
                        token.role(),
                        null,
                        null,
                        null,
                        token.id());
    }

    public static Caller node(String host) {
        return new Caller("node:" + host, List.of(), Role.NODE, host, null, null, null);
    }

    public static Caller master(AttemptId attempt) {
        return new Caller("master:" + attempt, List.of(), Role.MASTER, null, attempt, null, null);
    }

    /** The same caller through a gateway, which has been found to be allowed to act for it. */
    public Caller via(String gateway) {
        return new Caller(user, groups, role, host, attempt, gateway, tokenId);
    }

    public boolean admin() {
        return role == Role.ADMIN;
    }

    /** Whether the caller may see an application's private data, such as its logs, outputs and spec. */
    public boolean seesInside(AppId app, String owner) {
        return admin() || (role == Role.USER && user.equals(owner)) || isMasterOf(app);
    }

    public boolean isMasterOf(AppId app) {
        return attempt != null && attempt.app().equals(app);
    }

    public boolean speaksFor(NodeId node) {
        return host == null || isAnyNode() || host.equalsIgnoreCase(node.host());
    }

    /** Whether it has a node's credential that is good for any host. */
    public boolean isAnyNode() {
        return TokenRequest.ANY_HOST.equals(host);
    }

    /** Refuses another host's credential. The route's access rule checks that the caller is a node. */
    public void checkSpeaksFor(NodeId node) {
        if (!speaksFor(node)) {
            throw ProblemException.forbidden("the token is for the host " + host + ", not " + node.host()
                    + "; get one with `heddle token create --node " + node.host() + "`");
        }
    }

    public Submitter asSubmitter() {
        return new Submitter(user, groups);
    }

    public void requireAdmin(String action) {
        if (!admin()) {
            throw ProblemException.forbidden("only an administrator may " + action);
        }
    }
}
