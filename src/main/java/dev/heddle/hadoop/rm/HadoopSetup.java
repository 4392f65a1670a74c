package dev.heddle.hadoop.rm;

import dev.heddle.hadoop.kerberos.KeytabLogin;
import dev.heddle.json.Documents;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.site.ManagerAddresses;
import dev.heddle.site.ManagerAddresses.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Gives Hadoop's classes in this process the settings and the login that they would have in a ResourceManager. */
final class HadoopSetup {
    private HadoopSetup() {}

    /** Reads the site's files. Throws an {@link IllegalArgumentException} if they are wrong. */
    static YarnConfiguration readSettings() {
        YarnConfiguration conf = new YarnConfiguration();
        // A call may be as large as the body of a request.
        conf.setInt(CommonConfigurationKeys.IPC_MAXIMUM_DATA_LENGTH, Documents.MAX_BYTES);
        try {
            // Hadoop reads the resource types once, through the class loader of whichever thread needs them first.
            var unused = ResourceUtils.getResourceTypes();
        } catch (YarnRuntimeException e) {
            throw new IllegalArgumentException("the site's resource types are refused: " + e.getMessage(), e);
        }
        return conf;
    }

    /** Logs in only on a site with Kerberos. */
    static KeytabLogin logIn(RpcBackend server, Configuration conf) throws IOException {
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
