package dev.heddle.server.yarnsite;

import static dev.heddle.server.yarnsite.SiteRule.NOT_TRUE;
import static dev.heddle.server.yarnsite.SiteRule.blocksUnless;
import static dev.heddle.server.yarnsite.SiteRule.honoured;
import static dev.heddle.server.yarnsite.SiteRule.noEffect;
import static dev.heddle.server.yarnsite.SiteRule.rule;
import static dev.heddle.server.yarnsite.SiteRule.withDefault;
import static dev.heddle.server.yarnsite.SiteScheduler.Kind.CAPACITY;

import dev.heddle.queuefile.hadoop.HadoopFiles;
import dev.heddle.scheduler.config.AccessList;
import dev.heddle.site.SitePrincipals;
import java.util.List;
import java.util.stream.Stream;

/** What each of Hadoop's properties does here. The first row that matches counts, so families follow their exceptions. */
final class SiteRules {
    static final String UNKNOWN = "Heddle does not know it; whatever else reads it still does";

    private static final String OTHERS = "clients, jobs and NodeManagers read it, as before";

    private static final List<SiteRule> ADDRESSES = List.of(
            rule(
                    "RM.(hostname|bind-host|address|(scheduler|resource-tracker|admin|webapp|webapp.https).address)(|.*)",
                    SiteRules::address),
            rule(
                    "yarn.http.policy",
                    policy -> policy.plan().isHttps()
                            ? policy.honouredWith(
                                    SitePlan.TLS_CERT,
                                    "Heddle does not read the key store of ssl-server.xml; export it as PEM, and start the server with --tls-cert and --tls-key")
                            : policy.honoured("the web port serves plain HTTP, unless --tls-cert is given")),
            rule(
                    "RM.ha.enabled",
                    ha -> ha.is("true")
                            ? ha.honouredWith(
                                    SitePlan.DATABASE,
                                    "failover needs PostgreSQL in ZooKeeper's place; start every server with the same --spring.datasource.url=jdbc:postgresql://HOST/DATABASE")
                            : ha.honoured("there is one server")),
            honoured("RM.ha.(rm-ids|id)", "each server finds its own id as YARN does; --heddle.yarn.rm-id names it"),
            noEffect(
                    "RM.(ha.*|cluster-id|zk-*|epoch*|leader-elect*)|hadoop.zk.*",
                    "the servers elect their leader in PostgreSQL, always by themselves"),
            noEffect(
                    "RM.(recovery.enabled|work-preserving-recovery.*|store.class|*state-store.*|fail-fast|nodestore-*)|yarn.fail-fast",
                    "Heddle always keeps its state, in its own store, and does not read YARN's; let running applications end before the move"));

    private static final List<SiteRule> SECURITY = List.of(
            blocksUnless(
                    "yarn.authorization-provider",
                    "|.*\\.ConfiguredYarnAuthorizer",
                    "Heddle loads no authorizer, such as Ranger's; write its policies as the queues' access lists, and remove this"),
            withDefault("yarn.acl.enable", "false", SiteRules::accessLists),
            rule("yarn.admin.acl", SiteRules::administrators),
            honoured(
                    "hadoop.http.staticuser.user",
                    "it is the name of a caller of YARN's pages and REST API who gives none"),
            honoured(
                    "hadoop.(proxyuser.*|security.group*|user.group.*)",
                    "the server applies it, as the ResourceManager did"),
            blocksUnless(
                    "RM.webapp.methods-allowed",
                    "ALL|.*POST.*",
                    "Heddle's web port takes submissions and changes; keep out with a firewall whoever must not make them, and remove this from the server's copy of the folder"),
            honoured(
                    "RM.(proxy-user-privileges.enabled|system-credentials.*|delegation-token.always-cancel|delegation-token-renewer.thread-(timeout|retry-*))",
                    "with Kerberos, the server renews applications' tokens by it"),
            noEffect(
                    "RM.(delegation-token-renewer.thread-count|delayed.delegation-token.removal-interval-ms)",
                    "the server renews each service's tokens on threads of their own, and cancels each when it is due"),
            noEffect(
                    "RM.delegation-token.max-conf-size-bytes",
                    "the server takes no settings from a job to renew its tokens; its own files must name every cluster that jobs use"),
            noEffect("yarn.webapp.filter-entity-list-by-user", "every user sees the list of all applications"),
            noEffect("RM.*delegation*", "Heddle has no such setting"),
            rule("RM.container-tokens.master-key-rolling-interval-secs", keys -> keys.sets("heddle.key-rollover", "s")),
            noEffect("RM.*-tokens.master-key-rolling-interval-secs", "heddle.key-rollover holds for the nodes' keys"),
            blocksUnless(
                    "RM.application-https.policy",
                    "NONE|LENIENT|",
                    "Heddle gives masters no certificates; set it to LENIENT or NONE"));

    private static final List<SiteRule> APPLICATIONS = List.of(
            withDefault(
                    "yarn.am.liveness-monitor.expiry-interval-ms",
                    "900000",
                    expiry -> expiry.sets("heddle.master-expiry", "ms")),
            withDefault(
                    "RM.rm.container-allocation.expiry-interval-ms",
                    "600000",
                    expiry -> expiry.sets("heddle.grant-expiry", "ms")),
            rule(
                    "RM.am.max-attempts",
                    attempts ->
                            attempts.honoured("a master gets " + attempts.plan().attempts()
                                    + " attempts, unless its application asks for another number")),
            noEffect("RM.am.global.max-attempts", "an application may ask for up to 100 attempts"),
            rule(
                    "RM.max-completed-applications",
                    kept -> kept.value().wholeNumber() > 0
                            ? kept.sets("heddle.history.max-apps", "")
                            : kept.noEffect("Heddle keeps ended applications; heddle.history.max-apps bounds them")),
            blocksUnless(
                    "yarn.federation.enabled",
                    NOT_TRUE,
                    "Heddle cannot be part of a federation; such a site must stay on YARN"),
            blocksUnless(
                    "RM.application-master-service.processors",
                    "",
                    "Heddle loads no processors; remove this if masters can do without"),
            noEffect(
                    "yarn.(|rm.)system-metrics-publisher.*|RM.(system-metrics-publisher|history-writer).*",
                    "Heddle sends nothing to the timeline service, and keeps its own history"));

    private static final List<SiteRule> REST = List.of(
            honoured(
                    "RM.connect.*|yarn.(client|app.mapreduce|application|log|log-aggregation|timeline-service|sharedcache|service|ipc|registry|intermediate-data-encryption).*",
                    OTHERS),
            honoured(
                    "RM.(|scheduler.|resource-tracker.|admin.)client.thread-count",
                    "the server has at least as many threads for these calls"),
            noEffect(
                    "yarn.web-proxy.address",
                    "tracking URLs lead to the server's own proxy, and Spark's and MapReduce's pages admit only the host that is named here; unless that is the server's, remove this"),
            noEffect(
                    "RM.(*thread-count|nodemanager-connect-retries|*.interval-ms|node-ip-cache.*|metrics.*|activities-manager.*)|yarn.(dispatcher|apps.cache).*",
                    "it tunes the insides of YARN's ResourceManager"),
            noEffect(
                    "RM.(webapp|proxy).*|yarn.(webapp|http|web-proxy|tracking).*|hadoop.http.*",
                    "Heddle's web port has its own pages and guards"),
            noEffect(
                    "yarn.(federation|router|minicluster).*|yarn.is.minicluster",
                    "it belongs to a part of YARN that Heddle does not have"),
            noEffect(
                    "ipc.(*.callqueue.impl|*.scheduler.impl|*.backoff.enable|maximum.data.length)",
                    "Heddle's ports have their own queues and limits; HDFS still reads it"),
            noEffect("RM.*|yarn.(app.attempt.*|workflow-id.*|fs-store.*)", "Heddle has no such setting"),
            honoured(
                    "(hadoop|fs|dfs|io|ipc|rpc|net|ha|file|ftp|tfile|seq|nfs|adl|s3|s3native|kfs|ssl|security|mapreduce|mapred|spark|tez|hive).*",
                    OTHERS),
            noEffect("*", UNKNOWN));

    static final List<SiteRule> ALL = Stream.of(
                    ADDRESSES,
                    KerberosRules.ALL,
                    WebLoginRules.ALL,
                    SECURITY,
                    SchedulerRules.ALL,
                    NodeRules.ALL,
                    APPLICATIONS,
                    AgentRules.ALL,
                    REST)
            .flatMap(List::stream)
            .toList();

    private SiteRules() {}

    static SiteRule of(String name) {
        return ALL.stream()
                .filter(rule -> rule.names().matcher(name).matches())
                .findFirst()
                .orElseThrow();
    }

    private static SiteFinding address(SiteProperty address) {
        String name = address.written().name();
        if (name.contains(".webapp.")
                && name.contains(".https.") != address.plan().isHttps()) {
            return address.noEffect("yarn.http.policy gives the web port the other address");
        }
        return address.honoured(
                SitePrincipals.isKerberized(address.plan().site())
                        ? "the server listens there"
                        : "the server listens there; beyond loopback that needs --insecure, or --auth, which admits no NodeManager");
    }

    private static SiteFinding administrators(SiteProperty admins) {
        if (SitePrincipals.isKerberized(admins.plan().site())) {
            return AccessList.ofHadoop(admins.value().raw()).entries().contains("*")
                    ? admins.noEffect(
                            "with Kerberos, * makes nobody an administrator but the server's own user; name the others")
                    : admins.honoured("it names the administrators among Kerberos users");
        }
        return admins.honoured(
                admins.plan().site().flag("yarn.acl.enable", false)
                        ? "it names the administrators, unless the server runs with --auth"
                        : "it holds for `yarn rmadmin`; elsewhere every caller is an administrator, since yarn.acl.enable is false");
    }

    private static SiteFinding accessLists(SiteProperty enable) {
        boolean on = enable.plan().site().flag(enable.written().name(), false);
        boolean capacity = enable.plan().scheduler().kind() == CAPACITY;
        enable.plan().scheduler().imply(HadoopFiles.QUEUE_ACLS, String.valueOf(on));
        return enable.honoured(
                on
                        ? "yarn.admin.acl and the lists of queues and applications hold"
                        : "without Kerberos or --auth, anyone may see and end any application"
                                + (capacity
                                        ? ", and submit to any queue"
                                        : "; the lists for submitting still hold, as in YARN"));
    }
}
