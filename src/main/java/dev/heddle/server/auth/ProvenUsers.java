package dev.heddle.server.auth;

import dev.heddle.api.Identity;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.DelegationToken;
import dev.heddle.site.HadoopSite;
import dev.heddle.site.SitePrincipals;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a YARN site says of callers who have proved their names, by Kerberos or a delegation token: who is a node, who a
 * user, and who an administrator. It holds over RPC and HTTP alike.
 */
public final class ProvenUsers {
    private final SiteUsers users;
    private final @Nullable SitePrincipals principals;
    private volatile Servers servers = new Servers("", Set.of());

    private record Servers(String user, Set<String> principals) {}

    ProvenUsers(SiteUsers users, @Nullable HadoopSite site) {
        this.users = users;
        this.principals = site != null && SitePrincipals.isKerberized(site) ? new SitePrincipals(site) : null;
    }

    public boolean isKerberized() {
        return principals != null;
    }

    /** The short name of this server's principal, and the principals of all the site's ResourceManagers. */
    public void useLogin(String user, Set<String> ofServers) {
        servers = new Servers(user, Set.copyOf(ofServers));
    }

    public boolean isServer(String principal) {
        return servers.principals().contains(principal);
    }

    /** Empty unless the principal, with its realm, is a node's. */
    public Optional<Caller> node(String principal) {
        return principals == null
                ? Optional.empty()
                : principals.nodeHost(principal).map(Caller::node);
    }

    public Caller requireNode(String principal) {
        return node(principal)
                .orElseThrow(() -> ProblemException.forbidden(
                        principal + " is not a node's principal; " + SitePrincipals.NODES + " is " + principals));
    }

    /**
     * Refuses a node's principal as a user or a gateway. Its short name is usually an administrator's, and its keytab is
     * on every machine. Where servers and nodes share a service name, those of the servers' hosts pass.
     */
    public void requireUser(String principal) {
        if (node(principal).isPresent() && !isServer(principal)) {
            throw ProblemException.forbidden(principal + " is a node's principal, which cannot act as a user");
        }
    }

    /**
     * Also refuses a server's principal. To renew a KMS's token, a server sends a ticket for HTTP to whatever address the
     * token names, where a user could catch it and send it on.
     */
    void requireUserOnTheWeb(String principal) {
        requireUser(principal);
        if (isServer(principal)) {
            throw ProblemException.forbidden(
                    principal + " is a server's principal, which cannot act as a user over HTTP;"
                            + " use a principal that yarn.admin.acl names, or the server's admin.token");
        }
    }

    /**
     * An administrator can read every credential in the cluster, so a list of {@code *} makes nobody one, and neither does
     * {@code yarn.acl.enable=false}.
     */
    public Caller user(String name, List<String> itsGroups) {
        String user = ProblemException.checked(() -> Identity.checkUser("the user", name));
        List<String> groups = itsGroups.stream().filter(Identity::isName).toList();
        return new Caller(user, groups, user.equals(servers.user()) || users.isNamedAdmin(user, groups));
    }

    /** The caller who has shown a valid delegation token. */
    public Caller holderOf(DelegationToken token, Supplier<List<String>> groups) {
        if (!token.proven()) {
            throw ProblemException.unauthenticated("the delegation token " + token.id()
                    + " was given out to a name that nobody had proved; get a new one");
        }
        DelegationToken.Bearer bearer = token.bearer();
        return token.viaItsGateway(
                bearer == null
                        ? user(token.user(), groups.get())
                        : new Caller(token.user(), bearer.groups(), bearer.admin()));
    }
}
