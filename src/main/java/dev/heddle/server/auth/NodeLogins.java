package dev.heddle.server.auth;

import dev.heddle.api.NodeSession;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.gss.KeytabAcceptor;
import dev.heddle.gss.LoginSessions;
import dev.heddle.manager.access.Caller;
import dev.heddle.site.HadoopSite;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Lets agents in by the NodeManagers' principal. As a NodeManager does, an agent brings a ticket for the ResourceManager's
 * own principal, so a site needs no SPNEGO for this.
 */
@Component
final class NodeLogins {
    static final String PREFIX = "hdn_";

    private final ProvenUsers proven;
    private final @Nullable KeytabAcceptor acceptor;
    private final LoginSessions sessions = new LoginSessions(SteadyClock.steadyClock()::millis);

    NodeLogins(SiteUsers users, @Nullable HadoopSite site) {
        this.proven = users.proven();
        this.acceptor = site == null || !proven.isKerberized()
                ? null
                : new KeytabAcceptor(
                        Path.of(site.get("yarn.resourcemanager.keytab", "/etc/krb5.keytab")
                                .text()),
                        proven::isServer);
    }

    NodeSession logIn(String ticket) {
        if (acceptor == null) {
            throw ProblemException.unauthenticated(
                    "this server has no Kerberos; start it with the same site's --yarn-conf, or give the agent a token");
        }
        KeytabAcceptor.Accepted accepted = acceptor.accept(ticket);
        var unused = proven.requireNode(accepted.principal());
        return new NodeSession(accepted.proof(), PREFIX + sessions.open(accepted.principal()));
    }

    Caller bearerOf(String token) {
        return sessions.principalOf(token.substring(PREFIX.length()))
                .flatMap(proven::node)
                .orElseThrow(() -> ProblemException.unauthenticated("the node's session is over; log in again"));
    }
}
