package dev.heddle.server.yarnrest;

import static dev.heddle.server.yarnrest.JsonTrees.millis;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnExitStatus;
import dev.heddle.api.YarnVcores;
import dev.heddle.server.logs.AggregationStatuses;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Builds YARN's JSON for applications, attempts and containers. One instance serves one request. */
record AppJson(
        String server,
        long nowMs,
        YarnVcores vcores,
        AggregationStatuses aggregation,
        Supplier<Map<NodeId, String>> separateUrls) {
    static final String LIFETIME = "LIFETIME";

    private static final DateTimeFormatter EXPIRY = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSZ", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    /**
     * What a report needs besides the application's own record.
     *
     * @param masterSize the size of the master's container, while it has one
     */
    record Context(
            @Nullable Attempt attempt,
            Resources masterSize,
            long pendingContainers,
            Resources queueCapacity,
            Resources cluster) {}

    String url(AppId id) {
        return server + YarnFilter.ROOT + "/apps/" + id;
    }

    ObjectNode app(Application app, Context context) {
        ObjectNode json = JsonTrees.object()
                .put("id", app.id().toString())
                .put("user", app.user())
                .put("name", app.name())
                .put("queue", app.queue())
                .put("state", AppQuery.State.of(app).name())
                .put("finalStatus", app.finalStatus().name())
                .put(
                        "progress",
                        app.state().ended() && app.state() != Application.State.FAILED
                                ? 100
                                : (float) (100 * app.progress()))
                .put("diagnostics", app.diagnostics())
                .put("clusterId", app.id().cluster())
                .put("applicationType", app.type())
                .put(
                        "applicationTags",
                        app.tags().stream()
                                .map(tag -> tag.toLowerCase(Locale.ROOT))
                                .distinct()
                                .sorted()
                                .collect(Collectors.joining(",")))
                .put("priority", app.priority())
                .put("startedTime", millis(app.submittedAt()))
                .put("launchTime", millis(app.startedAt()))
                .put("finishedTime", millis(app.finishedAt()))
                .put("elapsedTime", elapsed(app.submittedAt(), app.finishedAt()))
                .put("logAggregationStatus", aggregation.of(app))
                .put("unmanagedApplication", app.kind() == Application.Kind.UNMANAGED)
                .put("appNodeLabelExpression", "")
                .put("amNodeLabelExpression", "")
                .set("timeouts", timeouts(app));
        addMaster(json, app, context.attempt());
        addAllocation(json, app, context);
        addTotals(json, app);
        return json;
    }

    ObjectNode timeouts(Application app) {
        return JsonTrees.list("timeout", Stream.of(timeout(app)));
    }

    ObjectNode timeout(Application app) {
        ObjectNode json = JsonTrees.object().put("type", LIFETIME);
        Duration timeout = app.timeout();
        if (timeout == null) {
            return json.put("expiryTime", "UNLIMITED").put("remainingTimeInSeconds", -1);
        }
        Instant expiry = app.submittedAt().plus(timeout);
        long remaining = app.state().ended() ? 0 : Math.max(0, (expiry.toEpochMilli() - nowMs) / 1000);
        return json.put("expiryTime", EXPIRY.format(expiry)).put("remainingTimeInSeconds", remaining);
    }

    static Instant expiry(YarnRequestBody time) {
        String text = time.requiredText();
        try {
            return OffsetDateTime.parse(text.replaceFirst("([+-]\\d\\d)(\\d\\d)$", "$1:$2"))
                    .toInstant();
        } catch (DateTimeParseException e) {
            throw time.refusal("is not a time; write it like 2030-01-31T09:00:00.000+0000");
        }
    }

    ObjectNode attempt(Attempt attempt) {
        ContainerId master = attempt.masterContainerId();
        String node = Objects.toString(attempt.nodeId(), "");
        return JsonTrees.object()
                .put("id", attempt.id().number())
                .put("startTime", millis(attempt.createdAt()))
                .put("finishedTime", millis(attempt.finishedAt()))
                .put("containerId", Objects.toString(master, ""))
                .put("nodeHttpAddress", httpAddress(attempt.nodeId()))
                .put("nodeId", node)
                .put("logsLink", master == null ? "" : logs(master))
                .put("blacklistedNodes", "")
                .put("nodesBlacklistedBySystem", "")
                .put("appAttemptId", attempt.id().toString())
                .put("exportPorts", "null")
                .put("appAttemptState", attempt.state().name());
    }

    private String httpAddress(@Nullable NodeId node) {
        return node == null ? "" : NodeJson.httpAddress(node, separateUrls.get().get(node));
    }

    ObjectNode container(Container container) {
        return JsonTrees.object()
                .put("containerId", container.id().toString())
                .put("allocatedMB", container.resources().memoryMb())
                .put("allocatedVCores", JsonTrees.cores(YarnVcores.ofContainer(container.resources())))
                .put("assignedNodeId", container.nodeId().toString())
                .put("priority", 0)
                .put("startedTime", millis(container.grantedAt()))
                .put("finishedTime", millis(container.finishedAt()))
                .put("elapsedTime", elapsed(container.grantedAt(), container.finishedAt()))
                .put("logUrl", logs(container.id()))
                .put("containerExitStatus", YarnExitStatus.of(container))
                .put("containerState", container.state() == Container.State.COMPLETED ? "COMPLETE" : "RUNNING")
                .put(
                        "nodeHttpAddress",
                        server.substring(0, server.indexOf(':')) + "://" + httpAddress(container.nodeId()))
                .put("nodeId", container.nodeId().toString())
                .set("allocatedResources", JsonTrees.entries(JsonTrees.amounts(container.resources())))
                .put("exposedPorts", "");
    }

    private void addMaster(ObjectNode json, Application app, @Nullable Attempt attempt) {
        MasterAddress address = Objects.requireNonNullElse(app.master(), MasterAddress.NONE);
        if (app.state() == Application.State.ACCEPTED) {
            json.put("trackingUI", "UNASSIGNED");
        } else {
            json.put("trackingUI", app.state().ended() ? "History" : "ApplicationMaster")
                    .put("trackingUrl", address.link(server, app.id(), app.kind() == Application.Kind.UNMANAGED));
        }
        if (!app.state().ended() && address.host() != null && address.port() != null && address.port() > 0) {
            json.put("amRPCAddress", address.host() + ":" + address.port());
        }
        String node = attempt == null ? "" : Objects.toString(attempt.nodeId(), "");
        json.put("masterNodeId", node);
        if (attempt != null && attempt.masterContainerId() != null) {
            json.put("amContainerLogs", logs(attempt.masterContainerId()))
                    .put("amHostHttpAddress", httpAddress(attempt.nodeId()));
        }
    }

    /** YARN shows -1 for what an application holds once its scheduler has forgotten it. */
    private void addAllocation(ObjectNode json, Application app, Context context) {
        Resources used = vcores.ofContainers(app.used(), app.containers());
        boolean gone = app.state().ended() && app.containers() == 0;
        json.put("allocatedMB", gone ? -1 : app.used().memoryMb())
                .put("allocatedVCores", gone ? -1 : JsonTrees.cores(used))
                .put("reservedMB", gone ? -1 : 0)
                .put("reservedVCores", gone ? -1 : 0)
                .put("runningContainers", gone ? -1 : app.containers())
                .put("queueUsagePercentage", JsonTrees.percent(app.used(), context.queueCapacity()))
                .put("clusterUsagePercentage", JsonTrees.percent(app.used(), context.cluster()));
        if (!gone) {
            json.set(
                    "resourceInfo",
                    JsonTrees.usage(
                            used,
                            vcores.ofContainers(app.pending(), context.pendingContainers()),
                            YarnVcores.ofContainer(context.masterSize()),
                            Resources.NONE,
                            Resources.NONE));
        }
    }

    private static void addTotals(ObjectNode json, Application app) {
        Map<String, Long> seconds = new TreeMap<>();
        app.resourceSeconds().forEach((name, amount) -> seconds.put(JsonTrees.name(name), amount.longValue()));
        json.put("memorySeconds", seconds.getOrDefault(JsonTrees.name(Resources.MEMORY_MB), 0L))
                .put("vcoreSeconds", seconds.getOrDefault(Resources.VCORES, 0L))
                .set("resourceSecondsMap", JsonTrees.entries(seconds));
        Stream.of(
                        "preemptedResourceMB",
                        "preemptedResourceVCores",
                        "numNonAMContainerPreempted",
                        "numAMContainerPreempted",
                        "preemptedMemorySeconds",
                        "preemptedVcoreSeconds")
                .forEach(uncounted -> json.put(uncounted, 0));
    }

    private long elapsed(Instant start, @Nullable Instant end) {
        return Math.max(0, (end == null ? nowMs : millis(end)) - millis(start));
    }

    private String logs(ContainerId id) {
        return server + "/api/v1/containers/" + id + "/logs";
    }
}
