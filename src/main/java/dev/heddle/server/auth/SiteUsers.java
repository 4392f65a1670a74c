package dev.heddle.server.auth;

import dev.heddle.api.Identity;
import dev.heddle.manager.access.Caller;
import dev.heddle.scheduler.config.AccessList;
import dev.heddle.site.HadoopSite;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * What a YARN site says of callers whose names are believed: their groups, and who is an administrator. Without a site,
 * or without its {@code yarn.acl.enable}, they all are.
 */
@Component
public final class SiteUsers {
    private final String serverUser = ownUser();
    private final boolean enforced;
    private final String anonymous;
    private final ProvenUsers proven;
    private volatile AccessList admins = AccessList.ofHadoop("*");
    private volatile Function<String, List<String>> groups = user -> List.of();
    private volatile @Nullable HadoopSecurity hadoop;

    public SiteUsers(@Nullable HadoopSite site) {
        enforced = site != null && site.flag("yarn.acl.enable", false);
        anonymous = site == null
                ? "dr.who"
                : site.get("hadoop.http.staticuser.user", "dr.who").text();
        proven = new ProvenUsers(this, site);
        if (site != null) {
            readAdmins(site);
        }
    }

    public ProvenUsers proven() {
        return proven;
    }

    public void readAdmins(HadoopSite site) {
        admins = AccessList.ofHadoop(site.get("yarn.admin.acl", "*").raw());
    }

    /** The site's group mapping, which only Hadoop's libraries can run. */
    public void useGroups(Function<String, List<String>> mapping) {
        groups = mapping;
    }

    public void useHadoop(HadoopSecurity security) {
        hadoop = security;
    }

    /** Null without a site. */
    @Nullable
    HadoopSecurity hadoop() {
        return hadoop;
    }

    /** Whether {@code yarn.admin.acl} names the user. As in YARN, the server's own account is always on it. */
    public boolean isListedAdmin(String user, List<String> itsGroups) {
        return user.equals(serverUser) || admins.names(user, itsGroups);
    }

    public Caller caller(String user, List<String> itsGroups) {
        return new Caller(user, itsGroups, !enforced || isListedAdmin(user, itsGroups));
    }

    /** The name of a visitor of YARN's pages who gives none. */
    public String anonymous() {
        return anonymous;
    }

    /** Whether {@code yarn.admin.acl} names the user or a group of theirs, and not just everyone. */
    boolean isNamedAdmin(String user, List<String> itsGroups) {
        AccessList list = admins;
        return !list.entries().contains("*") && list.names(user, itsGroups);
    }

    boolean isEnforced() {
        return enforced;
    }

    String serverUser() {
        return serverUser;
    }

    /** It may wait for the site's directory. */
    List<String> groupsOf(String user) {
        return groups.apply(user).stream().filter(Identity::isName).toList();
    }

    /** Java calls a user "?" if its id has no name, as is common in containers. */
    private static String ownUser() {
        String user = System.getProperty("user.name", "");
        return Identity.isName(user) && !user.equals("?") ? user : "heddle";
    }
}
