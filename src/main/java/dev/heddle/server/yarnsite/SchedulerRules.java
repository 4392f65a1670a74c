package dev.heddle.server.yarnsite;

import static dev.heddle.server.yarnsite.SiteRule.NOT_TRUE;
import static dev.heddle.server.yarnsite.SiteRule.blocksUnless;
import static dev.heddle.server.yarnsite.SiteRule.honoured;
import static dev.heddle.server.yarnsite.SiteRule.noEffect;
import static dev.heddle.server.yarnsite.SiteRule.rule;
import static dev.heddle.server.yarnsite.SiteRule.withDefault;
import static dev.heddle.server.yarnsite.SiteScheduler.Kind.CAPACITY;
import static dev.heddle.server.yarnsite.SiteScheduler.Kind.FAIR;

import java.util.List;

/** The rows of {@link SiteRules} about the scheduler, its queues and the sizes of containers. */
final class SchedulerRules {
    static final List<SiteRule> ALL = List.of(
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
            rule("yarn.resource-types.*.(units|type|maximum-allocation)", SchedulerRules::ofResourceType),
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

    private SchedulerRules() {}

    private static SiteFinding ofResourceType(SiteProperty property) {
        String name = property.written().name();
        String type = name.substring("yarn.resource-types.".length(), name.lastIndexOf('.'));
        return property.plan().site().get("yarn.resource-types", "").items().contains(type)
                ? property.honoured("it holds for requests over Hadoop RPC")
                : property.noEffect("yarn.resource-types does not list this type");
    }
}
