package dev.heddle.server.yarnsite;

import static dev.heddle.server.yarnsite.SiteRule.blocksUnless;
import static dev.heddle.server.yarnsite.SiteRule.honoured;
import static dev.heddle.server.yarnsite.SiteRule.noEffect;
import static dev.heddle.server.yarnsite.SiteRule.rule;
import static dev.heddle.server.yarnsite.SiteRule.withDefault;
import static dev.heddle.server.yarnsite.SiteScheduler.Kind.CAPACITY;
import static dev.heddle.server.yarnsite.SiteScheduler.Kind.FAIR;

import dev.heddle.queuefile.hadoop.HadoopFiles;
import dev.heddle.scheduler.config.AccessList;
import dev.heddle.site.SitePrincipals;
import java.util.List;
import java.util.stream.Stream;

/** What each of Hadoop's properties does here. The first row that matches counts, so families follow their exceptions. */
final class SiteRules {
    static final String UNKNOWN = "Heddle does not know it; whatever else reads it still does";

    private static final String NOT_TRUE = "(?!true$).*";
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

    private static final List<SiteRule> SCHEDULER = List.of(
            rule(
                    "RM.scheduler.class",
                    scheduler -> scheduler.isClass("(Capacity|Fair|Fifo)Scheduler")
                            ? scheduler.honoured("its file becomes the queue file")
                            : scheduler.blocks("Heddle loads no scheduler; name the Capacity or the Fair Scheduler")),
            blocksUnless(
                    "yarn.scheduler.configuration.store.class",
                    "file",
                    "the queues are in a store that Heddle cannot read; save /ws/v1/cluster/scheduler-conf as capacity-scheduler.xml, and set this to file"),
            blocksUnless(
                    "RM.configuration.provider-class",
                    ".*\\.LocalConfigurationProvider",
                    "Heddle reads only this folder; copy the files here, and remove this"),
            honoured(
                    "yarn.scheduler.maximum-allocation-(mb|vcores)|yarn.resource-types.(memory-mb|vcores).maximum-allocation",
                    "no container may be larger"),
            honoured(
                    "yarn.scheduler.minimum-allocation-(mb|vcores)|yarn.resource-types.(memory-mb|vcores).minimum-allocation",
                    "requests over Hadoop RPC and YARN's REST API are rounded up, as before"),
            rule(
                    "yarn.scheduler.increment-allocation-(mb|vcores)|yarn.resource-types.(memory-mb|vcores).increment-allocation",
                    step -> step.plan().scheduler().kind() == FAIR
                            ? step.honoured("requests are rounded up to a multiple of it")
                            : step.noEffect("the site uses another scheduler")),
            honoured("yarn.resource-types", "clients and masters are told of these types, and may ask for them"),
            rule("yarn.resource-types.*.(units|type|maximum-allocation)", SiteRules::ofResourceType),
            noEffect("yarn.resource-types.*", "other resources are plain counts, which are not rounded"),
            rule(
                    "yarn.scheduler.capacity.resource-calculator",
                    calculator -> calculator.forScheduler(
                            CAPACITY,
                            calculator.isClass("DefaultResourceCalculator")
                                    ? "queues are compared by memory, and the containers of YARN's applications take no vcores"
                                    : "it says how queues are compared")),
            rule(
                    "yarn.scheduler.capacity.root*.acl_(submit_applications|administer_queue|application_max_priority)",
                    list -> list.plan().site().flag("yarn.acl.enable", false)
                            ? list.forScheduler(CAPACITY, "it is part of the queue file")
                            : list.noEffect("yarn.acl.enable is false")),
            rule("yarn.scheduler.capacity.*", key -> key.forScheduler(CAPACITY, "it is part of the queue file")),
            rule(
                    "RM.scheduler.monitor.enable",
                    on -> on.plan().scheduler().monitorPreempts()
                            ? on.forScheduler(CAPACITY, "switches preemption")
                            : on.noEffect("none of the monitor's policies preempts")),
            rule(
                    "RM.scheduler.monitor.policies",
                    policies -> policies.isClass("ProportionalCapacityPreemptionPolicy")
                            ? policies.honoured("a queue takes its guarantee back by preemption")
                            : policies.noEffect(
                                    "Heddle loads no policy; it preempts if ProportionalCapacityPreemptionPolicy is listed")),
            honoured("RM.monitor.capacity.preemption.observe_only", "if true, nothing is preempted"),
            rule(
                    "RM.monitor.capacity.preemption.(max_wait_before_kill|monitoring_interval|intra-queue-preemption.enabled)",
                    key -> key.forScheduler(CAPACITY, "it is part of the queues' preemption")),
            noEffect("RM.monitor.capacity.*", "Heddle preempts just what a waiting request needs"),
            withDefault(
                    "yarn.cluster.max-application-priority",
                    "0",
                    most -> most.forScheduler(CAPACITY, "no application gets a higher priority")),
            rule(
                    "yarn.scheduler.fair.allocation.file",
                    file -> file.plan().scheduler().kind() == FAIR
                            ? file.honoured("it becomes the queue file, and is read again when it changes")
                            : file.noEffect("the site uses another scheduler")),
            withDefault("yarn.scheduler.fair.preemption", "false", on -> on.forScheduler(FAIR, "switches preemption")),
            rule(
                    "yarn.scheduler.fair.waitTimeBeforeKill",
                    grace -> grace.forScheduler(FAIR, "it is the time from a warning to the kill")),
            rule(
                    "yarn.scheduler.fair.(user-as-default-queue|allow-undeclared-pools)",
                    key -> key.forScheduler(
                            FAIR, "it places applications, unless the file has a <queuePlacementPolicy>")),
            blocksUnless(
                    "yarn.scheduler.queue-placement-rules",
                    "|user-group",
                    "Heddle places by user and group only; write queue-mappings, and remove this"),
            blocksUnless(
                    "RM.(application-tag-based-placement.enable|submission-preprocessor.enabled)",
                    NOT_TRUE,
                    "applications would land in other queues than before; have clients name their queue, and set this to false"),
            blocksUnless(
                    "RM.reservation-system.enable",
                    NOT_TRUE,
                    "Heddle takes no reservations in advance; if nobody makes any, set this to false"),
            blocksUnless(
                    "RM.resource-profiles.enabled",
                    NOT_TRUE,
                    "Heddle has no resource profiles; have applications state their sizes, and set this to false"),
            noEffect("RM.placement-constraints.*", "a request with placement constraints is refused"),
            noEffect(
                    "RM.(opportunistic*|nm-container-queuing.*|auto-update.containers)",
                    "every container is guaranteed, and the server itself sends its node each new size"),
            noEffect(
                    "yarn.scheduler.*|RM.(reservation-system|resource-profiles|submission-preprocessor|application-tag-based-placement).*|yarn.acl.reservation-enable",
                    "it tunes a part of YARN's schedulers that Heddle does not have"));

    private static final List<SiteRule> NODES = List.of(
            rule(
                    "RM.nodes.(include|exclude)-path",
                    path -> path.honoured(
                            HostFiles.read(path.plan().site(), path.value()).size() + " entries go on the host list")),
            rule("net.topology.(script.file.name|table.file.name|node.switch.mapping.impl)", topology -> {
                var unused = Topology.of(topology.plan().site());
                return topology.honoured("the site's mapping gives a rack to each node that names none");
            }),
            noEffect("net.topology.*", "the script is run for one node at a time"),
            withDefault(
                    "yarn.nm.liveness-monitor.expiry-interval-ms",
                    "600000",
                    expiry -> expiry.sets("heddle.node-expiry", "ms")),
            rule("RM.nodemanagers.heartbeat-interval-ms", interval -> interval.sets("heddle.heartbeat-interval", "ms")),
            noEffect("RM.nodemanagers.heartbeat-interval-*", "the interval grows with the number of nodes"),
            rule(
                    "yarn.node-labels.enabled",
                    labels -> labels.forScheduler(
                            CAPACITY,
                            labels.is("true")
                                    ? "a node with the label partition=P is in the partition P"
                                    : "YARN's store of labels is not read")),
            rule(
                    "heddle.exclusive-node-labels",
                    names -> names.forScheduler(CAPACITY, "only these labels keep other work off their nodes")),
            rule(
                    "yarn.node-labels.fs-store.root-dir",
                    store -> store.plan().site().flag("yarn.node-labels.enabled", false)
                            ? store.honoured(
                                    "the first start reads the labels there, and changes nothing; if some are not exclusive, list those that are in heddle.exclusive-node-labels")
                            : store.noEffect("yarn.node-labels.enabled is false")),
            rule(
                    "yarn.node-labels.configuration-type",
                    type -> type.is("centralized|distributed")
                            ? type.honoured("it says whether a NodeManager names its own label")
                            : type.noEffect(
                                    "Heddle asks no provider for labels; set them with `yarn rmadmin -replaceLabelsOnNode`")),
            noEffect(
                    "yarn.node-labels.am.*",
                    "a master goes to any node, unless its application or its queue names a label"),
            honoured("RM.amlauncher.thread-count", "that many threads start masters on NodeManagers"),
            honoured("yarn.log-aggregation-status.time-out.ms", "an application's report says TIME_OUT after it"),
            noEffect(
                    "yarn.node-(labels|attribute).*|RM.node-labels.*",
                    "Heddle keeps labels in its own store, and does not read YARN's attributes"),
            noEffect(
                    "RM.(node-removal-untracked.*|enable-node-untracked-*)",
                    "heddle.history.node-retention says how long a node that is gone stays listed"),
            honoured(
                    "RM.nodemanager-graceful-decommission-timeout-secs",
                    "how long `yarn rmadmin -refreshNodes -g` lets a node finish its work"),
            noEffect(
                    "RM.(*decommission*)",
                    "a node that is decommissioned gracefully leaves once the applications that used it have ended"));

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
                    SCHEDULER,
                    NODES,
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

    private static SiteFinding ofResourceType(SiteProperty property) {
        String name = property.written().name();
        String type = name.substring("yarn.resource-types.".length(), name.lastIndexOf('.'));
        return property.plan().site().get("yarn.resource-types", "").items().contains(type)
                ? property.honoured("it holds for requests over Hadoop RPC")
                : property.noEffect("yarn.resource-types does not list this type");
    }
}
