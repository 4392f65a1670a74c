package dev.heddle.server.yarnsite;

import static dev.heddle.server.yarnsite.SiteRule.honoured;
import static dev.heddle.server.yarnsite.SiteRule.rule;

import java.util.List;

/** What a NodeManager's properties do on an agent. None blocks the server, since NodeManagers can stay. */
final class AgentRules {
    private static final String BOTH = "NodeManagers read it, and so does an agent with --yarn-conf: ";
    private static final String ONLY = "NodeManagers read it; ";

    static final List<SiteRule> ALL = List.of(
            both("(hostname|bind-host|address|webapp.address|webapp.https.address)", "its name and ports"),
            both(
                    "(resource.(memory-mb|cpu-vcores|detect-hardware-capabilities|system-reserved-memory-mb|count-logical-processors-as-cores|pcores-vcores-multiplier|percentage-physical-cpu-limit)|resource-type.*)",
                    "its size"),
            both("resource-plugins(|.gpu.allowed-gpu-devices)", "its GPUs"),
            both("(local-dirs|localizer.cache.target-size-mb|delete.debug-delay-sec)", "its working folders and cache"),
            both("log-dirs", "it keeps logs below the first of them"),
            both(
                    "disk-health-checker.(enable|interval-ms|min-healthy-disks|*-threshold.enabled|max-disk-utilization-per-disk-percentage|min-free-space-per-disk-mb)",
                    "its disk checks"),
            both("health-checker.(scripts|*.path|*.opts|*interval-ms|*timeout-ms)", "its health scripts"),
            both("(env-whitelist|admin-env*)", "its containers' variables"),
            rule("yarn.nodemanager.node-(labels|attributes).provider", AgentRules::provider),
            both(
                    "node-(labels|attributes).provider(.configured-*|.script.*|.fetch-timeout-ms)",
                    "its labels, found once at its start"),
            rule(
                    "yarn.nodemanager.container-executor.class",
                    executor -> executor.honoured(
                            executor.is(".*(\\.Linux|Default)ContainerExecutor")
                                    ? BOTH + "its containers' user"
                                    : ONLY
                                            + "an agent loads no executor, and starts only if --run-as or --trust-users is given")),
            both(
                    "linux-container-executor.(nonsecure-mode.(limit-users|local-user)|cgroups.strict-resource-usage)",
                    "its containers' user and limits"),
            both("aux-services(|.*.class|.*.classpath|.*.system-classes)", "its auxiliary services"),
            honoured(
                    "yarn.nodemanager.aux-services.*.remote-classpath",
                    ONLY
                            + "an agent fetches no service's jars, and does not start; name a local copy in .classpath instead"),
            honoured(
                    "heddle.aux-services.(user|java-opts)",
                    "an agent with --yarn-conf runs the site's auxiliary services with it"),
            honoured(
                    "yarn.nodemanager.aux-services.manifest.enabled",
                    ONLY + "if it is true, an agent starts only if --aux-service is given"),
            both("keytab", "its login on a site with Kerberos"),
            both(
                    "(remote-app-log-dir*|log-aggregation.(compression-type|roll-monitoring-interval-seconds*|debug-enabled|num-log-files-per-app))",
                    "where and how it aggregates logs"),
            honoured(
                    "yarn.nodemanager.log-aggregation.policy.*",
                    ONLY + "an agent aggregates the logs of every container"),
            honoured(
                    "yarn.log-aggregation.retain-seconds",
                    "the history server reads it; an agent keeps logs that it cannot aggregate for as long"),
            honoured(
                    "yarn.log-aggregation-enable|yarn.log-aggregation.(file-formats|file-controller.*|*.remote-app-log-dir*)",
                    BOTH + "where and how it aggregates logs"),
            honoured("yarn.nodemanager.*", ONLY + "an agent ignores it"));

    private AgentRules() {}

    private static SiteFinding provider(SiteProperty provider) {
        if (provider.written().name().contains("node-labels")
                && !provider.plan()
                        .site()
                        .get("yarn.node-labels.configuration-type", "")
                        .text()
                        .equals("distributed")) {
            return provider.honoured(
                    ONLY + "an agent ignores it, since yarn.node-labels.configuration-type is not distributed");
        }
        return provider.honoured(
                provider.is("config|script")
                        ? BOTH + "its labels, found once at its start"
                        : ONLY + "an agent loads no provider's class, and starts only if --label is given");
    }

    private static SiteRule both(String names, String what) {
        return honoured("yarn.nodemanager." + names, BOTH + what);
    }
}
