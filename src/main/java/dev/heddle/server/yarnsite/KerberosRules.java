package dev.heddle.server.yarnsite;

import static dev.heddle.server.yarnsite.SiteRule.honoured;
import static dev.heddle.server.yarnsite.SiteRule.noEffect;
import static dev.heddle.server.yarnsite.SiteRule.rule;

import dev.heddle.site.HadoopSite;
import dev.heddle.site.SitePrincipals;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The rows of {@link SiteRules} about how callers of the RPC ports prove who they are. */
final class KerberosRules {
    private static final String PRINCIPAL = "yarn.resourcemanager.principal";
    private static final String KEYTAB = "yarn.resourcemanager.keytab";

    static final List<SiteRule> ALL = List.of(
            rule(SitePrincipals.AUTHENTICATION, KerberosRules::authentication),
            rule("hadoop.security.authorization", KerberosRules::authorization),
            rule("hadoop.rpc.protection", KerberosRules::protection),
            withKerberos("RM.(principal|keytab)", "the server logs in with it, and again before its ticket ends"),
            withKerberos(SitePrincipals.NODES, "only this principal may join as a node, and it cannot act as a user"),
            withKerberos(
                    "hadoop.(security.auth_to_local*|kerberos.min.seconds.before.relogin)",
                    "the server applies it, as the ResourceManager did"),
            rule(
                    "hadoop.security.(group.mapping|impersonation.provider.class|saslproperties.resolver.class)",
                    named -> named.isClass(".*")
                            ? named.honoured("the server applies it, as the ResourceManager did")
                            : named.blocks("the server has only Hadoop's own classes; name one of those")),
            honoured("RM.proxyuser.*", "it wins over hadoop.proxyuser.*, as before"),
            rule("RM.delegation.token.(renew-interval|max-lifetime)", KerberosRules::tokenTime),
            noEffect(
                    "RM.delegation.(key.update-interval|token.remove-scan-interval)",
                    "the key of delegation tokens does not roll, and a token counts only while it is stored"),
            noEffect("yarn.web-proxy.(principal|keytab)", "the web proxy is part of the server"));

    private KerberosRules() {}

    private static SiteRule withKerberos(String names, String how) {
        return rule(
                names,
                property -> SitePrincipals.isKerberized(property.plan().site())
                        ? property.honoured(how)
                        : property.honoured("it is read as before; the site has no Kerberos"));
    }

    private static SiteFinding authentication(SiteProperty method) {
        HadoopSite site = method.plan().site();
        if (method.is("simple")) {
            return method.honoured("the RPC ports believe a caller's name, unless the server runs with --auth");
        }
        if (!SitePrincipals.isKerberized(site)) {
            throw method.value().mustBe("simple or kerberos");
        }
        for (String name : List.of(PRINCIPAL, SitePrincipals.NODES)) {
            if (site.get(name, "").text().isEmpty()) {
                return method.blocks("Kerberos needs " + name + " in the server's files too; copy it there");
            }
        }
        var unused = new SitePrincipals(site);
        String keytab = site.get(KEYTAB, "/etc/krb5.keytab").text();
        return Files.isReadable(Path.of(keytab))
                ? method.honoured("the RPC ports need Kerberos or a token, and --auth is on unless --insecure is given")
                : method.blocks("Kerberos needs " + KEYTAB + ", " + keytab + ", which the account "
                        + System.getProperty("user.name") + " cannot read; use the ResourceManager's account");
    }

    private static SiteFinding authorization(SiteProperty enable) {
        if (!enable.is("true")) {
            return enable.honoured("hadoop-policy.xml is not read");
        }
        var unused = enable.plan().site().with("hadoop-policy.xml");
        return enable.honoured("hadoop-policy.xml holds on the RPC ports");
    }

    private static SiteFinding protection(SiteProperty levels) {
        if (!levels.value().items().stream().allMatch(level -> level.matches("(?i)authentication|integrity|privacy"))) {
            throw levels.value().mustBe("a list of authentication, integrity and privacy");
        }
        return levels.honoured(
                "it holds on the RPC ports, and for calls to nodes; the web port needs --tls-cert for privacy");
    }

    private static SiteFinding tokenTime(SiteProperty time) {
        if (time.value().wholeNumber() <= 0) {
            throw time.value().mustBe("more than zero");
        }
        return time.honoured("it holds for the server's delegation tokens");
    }
}
