package dev.heddle.server.yarnsite;

import dev.heddle.api.ProblemException;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.site.ContainerSizes;
import dev.heddle.site.HadoopSetting;
import dev.heddle.site.HadoopSite;
import dev.heddle.site.ManagerAddresses;
import dev.heddle.site.ManagerAddresses.Endpoint;
import dev.heddle.site.SitePrincipals;
import dev.heddle.site.SiteSpnego;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@link SiteRules} makes of a site's files: a finding for each property, and the settings that follow. */
public final class SitePlan {
    public static final String DATABASE = "spring.datasource.url";
    static final String TLS_CERT = "heddle.tls.cert";

    private final HadoopSite site;
    private final SiteScheduler scheduler;
    private final Map<String, String> settings = new TreeMap<>();
    private List<SiteFinding> findings = new ArrayList<>();
    private @Nullable QueueFile queues;

    private SitePlan(HadoopSite site, HadoopSite whole) {
        this.site = site;
        this.scheduler = new SiteScheduler(site, whole);
    }

    /**
     * @param withQueues false if the server has a queue file of its own, so that only sizes come from the scheduler's
     * @throws ProblemException if a file cannot be read at all
     */
    public static SitePlan read(Path folder, boolean withQueues) {
        HadoopSite site = HadoopSite.read(folder);
        HadoopSite whole = SiteScheduler.withOwnFile(site);
        SitePlan plan = new SitePlan(withQueues ? whole : site, whole);
        plan.judgeAll();
        plan.check("the addresses", "yarn-site.xml", () -> plan.hostNames());
        plan.check("the allocations", "yarn-site.xml", () -> plan.sizes());
        if (withQueues
                && plan.findings.stream().noneMatch(finding -> finding.name().equals("the allocations"))) {
            plan.check("the queues", plan.scheduler.fileName(), plan::readQueues);
        }
        plan.site
                .skipped()
                .forEach(skipped -> plan.findings.add(SiteScheduler.warned(
                        HadoopSetting.shown(skipped.setting().name()),
                        skipped.setting().place(),
                        skipped.predicate())));
        plan.set("heddle.yarn-rest.scheduler", plan.scheduler.kind().name());
        return plan;
    }

    /** Those that block come first. */
    public List<SiteFinding> findings() {
        return findings.stream()
                .sorted(Comparator.comparing(SiteFinding::verdict))
                .toList();
    }

    /** The same with {@code mapred-site.xml}, which only jobs read. */
    public List<SiteFinding> findingsWithJobs() {
        String file = "mapred-site.xml";
        Stream<SiteFinding> jobs = site.with(file).written().stream()
                .filter(setting -> setting.file().equals(file))
                .map(setting -> new SiteProperty(setting, this).honoured("MapReduce reads it, as before"));
        return Stream.concat(findings().stream(), jobs).toList();
    }

    public List<SiteFinding> blockers() {
        return findings.stream()
                .filter(finding -> finding.verdict() == SiteFinding.Verdict.BLOCKS)
                .toList();
    }

    /** The server's settings, by Spring's names. */
    public Map<String, String> settings() {
        return Map.copyOf(settings);
    }

    /** Null if the scheduler's file was not read, or blocks. */
    public @Nullable QueueFile queues() {
        return queues;
    }

    public String queueFileName() {
        return site.folder().resolve(scheduler.fileName()).toString();
    }

    public HadoopSite site() {
        return site;
    }

    public ContainerSizes sizes() {
        return scheduler.sizes();
    }

    /** How often a master is tried if its application does not say. */
    public int attempts() {
        return Math.max(1, site.get("yarn.resourcemanager.am.max-attempts", "2").count());
    }

    public boolean isHttps() {
        HadoopSetting policy = site.get("yarn.http.policy", "HTTP_ONLY");
        if (!policy.text().matches("(?i)HTTP_ONLY|HTTPS_ONLY|HTTP_AND_HTTPS")) {
            throw policy.mustBe("HTTP_ONLY or HTTPS_ONLY");
        }
        return policy.text().equalsIgnoreCase("HTTPS_ONLY");
    }

    public Endpoint web() {
        return isHttps() ? Endpoint.HTTPS : Endpoint.HTTP;
    }

    /** The names of the site's ResourceManagers. */
    public List<String> hostNames() {
        List<Endpoint> served = List.of(Endpoint.CLIENTS, Endpoint.MASTERS, Endpoint.NODES, Endpoint.ADMIN, web());
        return ManagerAddresses.all(site).stream()
                .flatMap(manager -> served.stream().map(manager::address))
                .map(InetSocketAddress::getHostString)
                .distinct()
                .toList();
    }

    SiteScheduler scheduler() {
        return scheduler;
    }

    void set(String setting, String value) {
        settings.put(setting, value);
    }

    private void judgeAll() {
        site.written().forEach(setting -> findings.add(judge(setting)));
        for (SiteRule rule : SiteRules.ALL) {
            HadoopSetting implied = rule.yarnDefault();
            if (implied != null && isUnset(implied.name())) {
                SiteFinding finding = judge(implied);
                if (finding.verdict() != SiteFinding.Verdict.NO_EFFECT) {
                    findings.add(finding);
                }
            }
        }
        // This default is reported although it has no effect, since a site with Kerberos relies on it.
        if (SitePrincipals.isKerberized(site) && isUnset(SiteSpnego.TYPE)) {
            findings.add(judge(new HadoopSetting(SiteSpnego.TYPE, "simple", "YARN's default", 0)));
        }
    }

    private boolean isUnset(String name) {
        return site.keysAfter(name).stream().noneMatch(String::isEmpty);
    }

    private SiteFinding judge(HadoopSetting setting) {
        SiteProperty property = new SiteProperty(setting, this);
        try {
            return SiteRules.of(setting.name()).judge().apply(property);
        } catch (ProblemException e) {
            return property.blocks(e.problem().detail().replace(setting.sentence(""), "it "));
        }
    }

    private void readQueues() {
        QueueFile file = scheduler.read();
        queues = file;
        findings = scheduler.withWarnings(findings, file);
    }

    private void check(String what, String place, Runnable reading) {
        try {
            reading.run();
        } catch (ProblemException e) {
            findings.add(new SiteFinding(
                    what, place, SiteFinding.Verdict.BLOCKS, e.problem().detail(), null));
        }
    }
}
