package dev.heddle.server.yarnsite;

import static dev.heddle.server.yarnsite.SiteRule.noEffect;
import static dev.heddle.server.yarnsite.SiteRule.rule;

import dev.heddle.site.SitePrincipals;
import dev.heddle.site.SiteSpnego;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;

/** The rows of {@link SiteRules} about Kerberos on the web port. */
final class WebLoginRules {
    static final List<SiteRule> ALL = List.of(
            rule(SiteSpnego.TYPE, WebLoginRules::type),
            rule(
                    "hadoop.http.authentication.(kerberos.(principal|keytab)|token.validity)|RM.webapp.spnego-(principal|keytab-file)",
                    WebLoginRules::login),
            noEffect(
                    "hadoop.http.authentication.(signature.*|signer.*|cookie.*)",
                    "each server signs its sessions with a key of its own, for its own host"),
            noEffect(
                    "hadoop.http.authentication.kerberos.name.rules*",
                    "hadoop.security.auth_to_local holds on the web port too"),
            noEffect(
                    "hadoop.http.authentication.kerberos.endpoint.whitelist",
                    "/isActive is always open, and /jmx never; give a scraper a ticket or a viewer's token"),
            noEffect(
                    "RM.webapp.delegation-token-auth-filter.enabled",
                    "YARN's routes always take the server's delegation tokens"));

    private WebLoginRules() {}

    private static SiteFinding type(SiteProperty type) {
        if (type.is("simple")) {
            return SitePrincipals.isKerberized(type.plan().site())
                    ? simpleWithKerberos(type)
                    : type.honoured("the web port believes a caller's name, unless the server runs with --auth");
        }
        if (!type.is("kerberos")) {
            return type.blocks(
                    "the web port has no login of Hadoop's but kerberos; set that in the server's copy of the folder, or remove this and use Heddle's tokens or OIDC");
        }
        return SiteSpnego.of(type.plan().site()).isPresent()
                ? type.honoured("the web port takes SPNEGO, and Heddle's tokens")
                : type.blocks(
                        "Kerberos on the web port needs hadoop.security.authentication=kerberos too; if a firewall can guard the port, remove this from the server's copy of the folder");
    }

    private static SiteFinding simpleWithKerberos(SiteProperty type) {
        String server = SiteSpnego.of(type.plan().site()).isPresent()
                ? ""
                : "`yarn logs -am` and other callers of the REST API get 401 without a token of Heddle's, and ";
        return type.noEffect("with Kerberos, a simple login is not believed: " + server
                + "agents show no logs of running applications; turn on SPNEGO by setting this to kerberos,"
                + " with hadoop.http.authentication.kerberos.principal and .keytab");
    }

    private static SiteFinding login(SiteProperty property) {
        String name = property.value().name();
        Optional<SiteSpnego> spnego = SiteSpnego.of(property.plan().site());
        if (spnego.isEmpty()) {
            return property.noEffect("the site does not turn on Kerberos for the web port");
        }
        if (name.equals(spnego.get().keytab().name())
                && !Files.isReadable(spnego.get().keytabFile())) {
            return property.blocks("the account " + System.getProperty("user.name")
                    + " cannot read it; use the ResourceManager's account");
        }
        return name.endsWith("validity")
                        || name.equals(spnego.get().keytab().name())
                        || name.equals(spnego.get().principal().name())
                ? property.honoured("it holds for SPNEGO on the web port")
                : property.noEffect("the web port's principal is "
                        + spnego.get().principal().name());
    }
}
