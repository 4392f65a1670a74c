package dev.heddle.site;

import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KeyTab;

/**
 * A site's settings for Kerberos on the ResourceManager's web port.
 *
 * @param principal may have {@code _HOST}, or be {@code *} for all of the keytab's {@code HTTP} principals
 * @param required whether the site guards its whole web port in this way
 */
public record SiteSpnego(HadoopSetting principal, HadoopSetting keytab, Duration sessionLife, boolean required) {
    public static final String TYPE = "hadoop.http.authentication.type";

    private static final String HTTP = "hadoop.http.authentication.";
    private static final String OWN = "yarn.resourcemanager.webapp.spnego-";

    /** Empty unless the site has Kerberos, and asks for it on HTTP or gives the web port a principal. */
    public static Optional<SiteSpnego> of(HadoopSite site) {
        if (!SitePrincipals.isKerberized(site)) {
            return Optional.empty();
        }
        boolean required = site.get(TYPE, "simple").text().equalsIgnoreCase("kerberos");
        Optional<HadoopSetting> principal =
                site.find(HTTP + "kerberos.principal").filter(any -> required);
        Optional<HadoopSetting> keytab = site.find(HTTP + "kerberos.keytab").filter(any -> required);
        if (principal.isEmpty() || keytab.isEmpty()) {
            principal = site.find(OWN + "principal");
            keytab = site.find(OWN + "keytab-file");
        }
        if (principal.isEmpty() || keytab.isEmpty()) {
            if (required) {
                throw site.get(TYPE, "")
                        .refused("is kerberos, which needs " + HTTP + "kerberos.principal and " + HTTP
                                + "kerberos.keytab");
            }
            return Optional.empty();
        }
        HadoopSetting life = site.get(HTTP + "token.validity", "36000");
        if (life.count() <= 0) {
            throw life.mustBe("more than zero");
        }
        return Optional.of(new SiteSpnego(principal.get(), keytab.get(), Duration.ofSeconds(life.count()), required));
    }

    public Path keytabFile() {
        return Path.of(keytab.text());
    }

    /**
     * Which principals a caller's ticket may be for. Throws if the keytab is of no use.
     *
     * @param webHost of the web address. Hadoop takes the machine's own name for {@code _HOST} if it binds every address
     */
    public Predicate<String> services(String webHost) {
        File file = keytabFile().toFile();
        if (!file.canRead()) {
            throw keytab.refused("names a file that the account " + System.getProperty("user.name") + " cannot read");
        }
        if (principal.text().equals("*")) {
            return service -> service.startsWith("HTTP/");
        }
        List<KerberosPrincipal> named = hostNames(webHost)
                .map(host ->
                        new KerberosPrincipal(principal.text().replace("/_HOST", "/" + host.toLowerCase(Locale.ROOT))))
                .toList();
        List<String> own = named.stream()
                .filter(each -> KeyTab.getUnboundInstance(file).getKeys(each).length > 0)
                .map(KerberosPrincipal::getName)
                .toList();
        if (own.isEmpty()) {
            throw principal.refused("stands for " + named + ", which has no key in " + file);
        }
        return own::contains;
    }

    private static Stream<String> hostNames(String webHost) {
        String named = new InetSocketAddress(webHost, 0).getHostName();
        try {
            return Stream.of(named, InetAddress.getLocalHost().getCanonicalHostName())
                    .filter(name -> !name.equals("0.0.0.0"))
                    .distinct();
        } catch (UnknownHostException nameless) {
            return Stream.of(named);
        }
    }
}
