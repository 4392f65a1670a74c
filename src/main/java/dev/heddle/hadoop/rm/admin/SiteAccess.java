package dev.heddle.hadoop.rm.admin;

import dev.heddle.manager.access.Caller;
import dev.heddle.server.auth.SiteUsers;
import dev.heddle.site.HadoopSite;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.ProxyUsers;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** What a site's files say about users: who may use the admin port, who may act for whom, and their groups. */
public final class SiteAccess {
    private final Path folder;
    private final SiteUsers users;
    private final ServicePolicy policy;

    public SiteAccess(Path folder, SiteUsers users, Configuration conf) {
        this.policy = new ServicePolicy(folder, conf);
        useProxyUsers(conf);
        this.folder = folder;
        this.users = users;
        users.useGroups(
                user -> List.of(UserGroupInformation.createRemoteUser(user).getGroupNames()));
    }

    /** A server that takes over has missed the refreshes that went to the last leader. */
    public void refreshAll() {
        refreshAdmins();
        refreshProxyUsers();
        refreshGroups();
        if (policy.isEnforced()) {
            policy.refresh();
        }
    }

    public ServicePolicy policy() {
        return policy;
    }

    /** Where names are proved, being an administrator says it all. */
    boolean isAdmin(Caller caller) {
        return users.proven().isKerberized() ? caller.admin() : users.isListedAdmin(caller.user(), caller.groups());
    }

    void refreshAdmins() {
        users.readAdmins(HadoopSite.read(folder));
    }

    void refreshProxyUsers() {
        useProxyUsers(read());
    }

    void refreshGroups() {
        Groups.getUserToGroupsMappingService().refresh();
    }

    /** As in YARN, the ResourceManager's own properties win. */
    private static void useProxyUsers(Configuration site) {
        Configuration conf = new Configuration(site);
        site.getPropsWithPrefix(YarnConfiguration.RM_PROXY_USER_PREFIX)
                .forEach((name, value) -> conf.set(ProxyUsers.CONF_HADOOP_PROXYUSER + "." + name, value));
        ProxyUsers.refreshSuperUserGroupsConfiguration(conf);
    }

    private Configuration read() {
        // This names the line of a fault, which Hadoop's reader does not.
        var unused = HadoopSite.read(folder);
        return new YarnConfiguration();
    }
}
