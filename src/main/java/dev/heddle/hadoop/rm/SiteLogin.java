package dev.heddle.hadoop.rm;

import dev.heddle.hadoop.kerberos.KeytabLogin;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.site.ManagerAddresses;
import dev.heddle.site.ManagerAddresses.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Logs the server in as its ResourceManager would, on a site with Kerberos. */
final class SiteLogin {
    private SiteLogin() {}

    static KeytabLogin open(RpcBackend server, Configuration conf) throws IOException {
        KeytabLogin login = KeytabLogin.open(conf, "yarn.resourcemanager", hostOf(server.addresses()));
        if (UserGroupInformation.isSecurityEnabled()) {
            UserGroupInformation own = UserGroupInformation.getLoginUser();
            Set<String> principals = new HashSet<>(Set.of(own.getUserName()));
            for (ManagerAddresses each : ManagerAddresses.all(server.addresses().site())) {
                principals.add(
                        SecurityUtil.getServerPrincipal(conf.getTrimmed(YarnConfiguration.RM_PRINCIPAL), hostOf(each)));
            }
            server.users().proven().useLogin(own.getShortUserName(), principals);
        }
        return login;
    }

    /** A name stays as it is written, and an address is looked up. */
    private static String hostOf(ManagerAddresses manager) {
        InetSocketAddress named = manager.address(Endpoint.CLIENTS);
        return new InetSocketAddress(named.getHostString(), named.getPort()).getHostName();
    }
}
