package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An agent's request to join the cluster.
 *
 * @param url where the agent answers; without it, the node gets no nudges and its logs cannot be read
 * @param instanceId stays the same for as long as the agent's records on disk do
 * @param containers every container that the agent has and has not been told to forget
 * @param apps the applications for which the node keeps something, so that it learns which have ended
 * @param gpus the ids of its devices, from an agent that can be told to withdraw or avoid them
 */
public record NodeRegistration(
        NodeId nodeId,
        @Nullable String url,
        String rack,
        Resources resources,
        Map<String, String> labels,
        @Nullable String instanceId,
        @Nullable Health health,
        List<ContainerStatus> containers,
        List<AppId> apps,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> gpus) {
    public static final String DEFAULT_RACK = "/default-rack";

    @Internal
    public NodeRegistration {
        Checks.required("nodeId", nodeId);
        ResourceSpec.of(Checks.required("resources", resources)).checkKinds();
        if (url != null) {
            url = checkUrl(url);
        }
        rack = Objects.requireNonNullElse(rack, DEFAULT_RACK);
        Checks.name("rack", rack);
        labels = Checks.labels(labels);
        Checks.name("instanceId", instanceId);
        containers = Checks.list("containers", containers);
        apps = Checks.list("apps", apps);
        gpus = Checks.gpuIds("gpus", gpus);
    }

    /** Without the ids of GPUs. */
    public NodeRegistration(
            NodeId nodeId,
            @Nullable String url,
            String rack,
            Resources resources,
            Map<String, String> labels,
            @Nullable String instanceId,
            @Nullable Health health,
            List<ContainerStatus> containers,
            List<AppId> apps) {
        this(nodeId, url, rack, resources, labels, instanceId, health, containers, apps, List.of());
    }

    public static NodeRegistration of(NodeId nodeId, Resources resources) {
        return new NodeRegistration(nodeId, null, DEFAULT_RACK, resources, Map.of(), null, null, List.of(), List.of());
    }

    @Internal
    public NodeRegistration withRack(String other) {
        return new NodeRegistration(nodeId, url, other, resources, labels, instanceId, health, containers, apps, gpus);
    }

    private static String checkUrl(String url) {
        if (!url.matches("https?://[\\w.\\[\\]:-]{1,260}(/[\\w./-]{0,200})?")) {
            throw new IllegalArgumentException("url is " + Checks.quote(url) + "; write it like http://host:8042");
        }
        return url.endsWith("/") ? url.substring(0, url.length() - 1) : url;
    }
}
