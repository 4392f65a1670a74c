package dev.heddle.hadoop.rm;

import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.hadoop.rm.delegation.DelegationSecrets;
import dev.heddle.hadoop.rm.nodes.NodeOrigin;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.DelegationToken;
import dev.heddle.server.auth.ProvenUsers;
import dev.heddle.server.rpc.RpcGuard;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AuthorizationException;
import org.apache.hadoop.security.authorize.ProxyUsers;

/**
 * Turns what Hadoop has established about a connection into Heddle's caller, or throws. It runs for each call, since a
 * connection can outlive its token or a gateway's right.
 */
record CallerIdentities(RpcGuard guard, ProvenUsers proven, DelegationSecrets secrets) {

    Caller user(Server.Call call) {
        return user(call, () -> List.of(call.getRemoteUser().getGroupNames()));
    }

    /** For a thread that must not wait for the site's directory. It does not judge a gateway. */
    Caller userWithoutGroups(Server.Call call) {
        DelegationToken token = secrets.provenBy(call.getRemoteUser());
        return named(
                call, token == null ? call.getRemoteUser().getShortUserName() : token.user(), List::of, token != null);
    }

    /** Without Kerberos, whoever may call with a name alone may also join as any node. */
    Caller node(Server.Call call, String host) {
        UserGroupInformation caller = call.getRemoteUser();
        if (!proven.isKerberized()) {
            guard.named(caller.getShortUserName(), List::of, CallDetails.channel(call));
            return Caller.node(host);
        }
        if (caller.getRealUser() != null) {
            throw ProblemException.forbidden("a gateway cannot act for a node");
        }
        Caller node = proven.requireNode(caller.getUserName());
        // A machine on several networks may serve under another name than its principal's.
        if (!node.speaksFor(new NodeId(host, 1))
                && !new NodeOrigin(call.getHostInetAddress(), caller.getUserName()).isHost(host)) {
            throw ProblemException.forbidden(caller.getUserName() + " cannot speak for a node on the host " + host);
        }
        return Caller.node(host);
    }

    private Caller user(Server.Call call, Supplier<List<String>> groups) {
        UserGroupInformation caller = call.getRemoteUser();
        DelegationToken token = secrets.provenBy(caller);
        if (token != null) {
            return guard.needsProof()
                    ? proven.holderOf(token, groups)
                    : token.viaItsGateway(named(call, token.user(), groups, true));
        }
        proven.requireUser(caller.getUserName());
        Caller user = named(call, caller.getShortUserName(), groups, false);
        UserGroupInformation gateway = caller.getRealUser();
        if (gateway == null) {
            return user;
        }
        proven.requireUser(gateway.getUserName());
        try {
            ProxyUsers.authorize(caller, call.getHostAddress());
        } catch (AuthorizationException e) {
            throw ProblemException.forbidden(String.valueOf(e.getMessage()));
        }
        return user.via(gateway.getShortUserName());
    }

    /** A port of a site with Kerberos lets in nobody who has neither a ticket nor a token. */
    private Caller named(Server.Call call, String name, Supplier<List<String>> groups, boolean byToken) {
        return proven.isKerberized() || (byToken && guard.needsProof())
                ? proven.user(name, groups.get())
                : guard.named(name, groups, CallDetails.channel(call));
    }
}
