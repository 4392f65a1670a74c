package dev.heddle.agent.yarnsite;

import dev.heddle.agent.AgentOptions;
import dev.heddle.agent.YarnNodeOptions.Keytabs;
import dev.heddle.site.HadoopSetting;
import dev.heddle.site.HadoopSite;
import dev.heddle.site.SitePrincipals;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads a site's Kerberos settings, and refuses those under which an agent would be weaker than a NodeManager. */
record NodeSecurity(HadoopSite site) {

    /** Null for a site without Kerberos. The options must have their servers. */
    @Nullable
    Keytabs keytabs(AgentOptions.Builder options) {
        HadoopSetting rpc = site.get(SitePrincipals.AUTHENTICATION, "simple");
        HadoopSetting web = site.get("hadoop.http.authentication.type", "simple");
        boolean spnego = isKerberos(web);
        if (site.flag("hadoop.security.authorization", false)) {
            // This names the line of a fault, which Hadoop's reader does not.
            var unused = site.with("hadoop-policy.xml");
        }
        if (!isKerberos(rpc)) {
            if (spnego) {
                throw web.refused(
                        "is kerberos, which an agent follows only if " + SitePrincipals.AUTHENTICATION + " is too");
            }
            return null;
        }
        if (site.get("yarn.resourcemanager.principal", "").text().isEmpty()) {
            throw rpc.refused("is kerberos, so the site must set yarn.resourcemanager.principal");
        }
        requireProtection(options);
        return new Keytabs(
                keytab(site.get("yarn.nodemanager.keytab", "/etc/krb5.keytab")),
                spnego
                        ? keytab(site.get("hadoop.http.authentication.kerberos.keytab", "${user.home}/hadoop.keytab"))
                        : null);
    }

    private static boolean isKerberos(HadoopSetting method) {
        if (!method.text().matches("(?i)simple|kerberos")) {
            throw method.mustBe("simple or kerberos, for an agent");
        }
        return method.text().equalsIgnoreCase("kerberos");
    }

    private static Path keytab(HadoopSetting setting) {
        Path file = Path.of(setting.text());
        if (!Files.isReadable(file)) {
            throw setting.refused("is " + setting.quoted() + ", which the account " + System.getProperty("user.name")
                    + " cannot read");
        }
        return file;
    }

    /** Keys and users' tokens reach an agent over HTTP, which SASL does not cover. */
    private void requireProtection(AgentOptions.Builder options) {
        HadoopSetting levels = site.get("hadoop.rpc.protection", "authentication");
        if (options.insecure || levels.items().stream().anyMatch("authentication"::equalsIgnoreCase)) {
            return;
        }
        for (URI server : options.servers) {
            if (server.getScheme().equals("http") && !isLoopback(server.getHost())) {
                throw levels.refused("is " + levels.quoted() + ", and the agent would call " + server
                        + " without TLS; serve https there, or add --insecure");
            }
        }
    }

    private static boolean isLoopback(@Nullable String host) {
        try {
            return host != null && InetAddress.getByName(host).isLoopbackAddress();
        } catch (UnknownHostException e) {
            return false;
        }
    }
}
