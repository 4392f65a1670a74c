package dev.heddle.hadoop.rm;

import dev.heddle.api.ProblemException;
import dev.heddle.hadoop.rm.delegation.DelegationSecrets;
import dev.heddle.manager.access.DelegationToken;
import dev.heddle.server.auth.HadoopSecurity;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AuthorizationException;
import org.apache.hadoop.security.authorize.ProxyUsers;

/** Judges callers over HTTP by the same classes of Hadoop as those over RPC. */
record WebSecurity(DelegationSecrets secrets) implements HadoopSecurity {
    @Override
    public String userOf(String principal) {
        return remote(principal).getShortUserName();
    }

    @Override
    public String authorizeProxy(String gateway, String user, String address) {
        UserGroupInformation real = remote(gateway);
        // A token's user may be called hive@EXAMPLE.COM, and is then not the gateway hive.
        if (!real.getShortUserName().equals(gateway)) {
            throw ProblemException.forbidden(gateway + " is not a short name, so hadoop.proxyuser.* cannot name it");
        }
        String name = userOf(user);
        try {
            ProxyUsers.authorize(UserGroupInformation.createProxyUser(name, real), address);
        } catch (AuthorizationException e) {
            throw ProblemException.forbidden(e.getMessage() + "; see hadoop.proxyuser." + gateway + ".*");
        }
        return name;
    }

    @Override
    public DelegationToken delegationOf(String token) {
        return secrets.valid(token);
    }

    private static UserGroupInformation remote(String name) {
        try {
            return UserGroupInformation.createRemoteUser(name);
        } catch (IllegalArgumentException e) {
            throw ProblemException.forbidden("hadoop.security.auth_to_local gives no user for " + name);
        }
    }
}
