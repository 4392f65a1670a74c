package dev.heddle.hadoop.rm.admin;

import dev.heddle.api.ProblemException;
import dev.heddle.site.HadoopSite;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.authorize.PolicyProvider;
import org.apache.hadoop.security.authorize.Service;
import org.apache.hadoop.security.authorize.ServiceAuthorizationManager;
import org.apache.hadoop.yarn.api.ApplicationClientProtocolPB;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB;
import org.apache.hadoop.yarn.server.api.ResourceTrackerPB;

/** Keeps the open ports to the site's {@code hadoop-policy.xml}, which Hadoop applies as a caller connects. */
public final class ServicePolicy extends PolicyProvider {
    private static final String FILE = "hadoop-policy.xml";

    private final Path folder;
    private final boolean enforced;

    // Guarded by this.
    private final Set<Server> servers = new HashSet<>();
    private Configuration lists = new Configuration(false);

    public ServicePolicy(Path folder, Configuration conf) {
        this.folder = folder;
        this.enforced = conf.getBoolean(CommonConfigurationKeys.HADOOP_SECURITY_AUTHORIZATION, false);
        if (enforced) {
            refresh();
        }
    }

    @Override
    public Service[] getServices() {
        return new Service[] {
            new Service("security.applicationclient.protocol.acl", ApplicationClientProtocolPB.class),
            new Service("security.applicationmaster.protocol.acl", ApplicationMasterProtocolPB.class),
            new Service("security.resourcetracker.protocol.acl", ResourceTrackerPB.class),
            new Service(
                    "security.resourcemanager-administration.protocol.acl",
                    ResourceManagerAdministrationProtocolPB.class),
            new Service("security.ha.service.protocol.acl", HAServiceProtocol.class)
        };
    }

    /** Before the server starts. */
    public synchronized void guard(Server server) {
        servers.add(server);
        server.refreshServiceAclWithLoadedConfiguration(lists, this);
    }

    public synchronized void forget(Server server) {
        servers.remove(server);
    }

    boolean isEnforced() {
        return enforced;
    }

    /** A file that is refused changes nothing. */
    synchronized void refresh() {
        if (!enforced) {
            throw ProblemException.conflict("hadoop.security.authorization was not true when the server started");
        }
        // This names the line of a fault, which Hadoop's reader does not.
        var unused = HadoopSite.read(folder).with(FILE);
        Configuration read = new YarnConfiguration();
        read.addResource(FILE);
        try {
            new ServiceAuthorizationManager().refreshWithLoadedConfiguration(read, this);
        } catch (IllegalArgumentException e) {
            throw ProblemException.invalid(FILE + " is refused: " + e.getMessage());
        }
        lists = read;
        servers.forEach(server -> server.refreshServiceAclWithLoadedConfiguration(read, this));
    }
}
