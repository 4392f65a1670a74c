package dev.heddle.site;

import dev.heddle.api.TokenRequest;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.security.auth.kerberos.KerberosPrincipal;

/** The Kerberos principals of a site's nodes. */
public final class SitePrincipals {
    public static final String AUTHENTICATION = "hadoop.security.authentication";
    public static final String NODES = "yarn.nodemanager.principal";

    private static final Pattern FOR_EACH_HOST = Pattern.compile("([^/@]+/)_HOST(@[^/@]+)");

    private final String written;
    private final Pattern nodes;

    /** The site must {@link #isKerberized have Kerberos}. */
    public SitePrincipals(HadoopSite site) {
        HadoopSetting setting = site.get(NODES, "");
        written = setting.text();
        if (!written.matches("[^/@\\s]+(/[^/@\\s]+)?(@[^/@\\s]+)?") || written.endsWith("/_HOST")) {
            throw setting.mustBe("the nodes' principal, such as nm/_HOST@EXAMPLE.COM");
        }
        Matcher each = FOR_EACH_HOST.matcher(written);
        nodes = Pattern.compile(
                each.matches()
                        ? Pattern.quote(each.group(1)) + "([^/@*]+)" + Pattern.quote(each.group(2))
                        : Pattern.quote(withRealm(setting)));
    }

    public static boolean isKerberized(HadoopSite site) {
        return site.get(AUTHENTICATION, "simple").text().equalsIgnoreCase("kerberos");
    }

    /** The host of a node's principal, or {@link TokenRequest#ANY_HOST} if all nodes share it. Empty for any other. */
    public Optional<String> nodeHost(String principal) {
        Matcher node = nodes.matcher(principal);
        return node.matches()
                ? Optional.of(node.groupCount() == 0 ? TokenRequest.ANY_HOST : node.group(1))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return written;
    }

    private static String withRealm(HadoopSetting principal) {
        try {
            return principal.text().contains("@")
                    ? principal.text()
                    : new KerberosPrincipal(principal.text()).getName();
        } catch (IllegalArgumentException e) {
            throw principal.refused("has no realm, and krb5.conf gives none");
        }
    }
}
