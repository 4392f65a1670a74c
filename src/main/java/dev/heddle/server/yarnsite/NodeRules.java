package dev.heddle.server.yarnsite;

import static dev.heddle.server.yarnsite.SiteRule.honoured;
import static dev.heddle.server.yarnsite.SiteRule.noEffect;
import static dev.heddle.server.yarnsite.SiteRule.rule;
import static dev.heddle.server.yarnsite.SiteRule.withDefault;
import static dev.heddle.server.yarnsite.SiteScheduler.Kind.CAPACITY;

import java.util.List;

/** The rows of {@link SiteRules} about which nodes may join, and their racks, labels and heartbeats. */
final class NodeRules {
    static final List<SiteRule> ALL = List.of(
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

    private NodeRules() {}
}
