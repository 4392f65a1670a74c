package dev.heddle.api;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The labels with which an agent says what it can run. A launch that needs one asks for it like any label, so the
 * scheduler keeps it from nodes that would fail it, and from older agents that would ignore its fields.
 */
@Internal
public final class Capabilities {
    public static final String IMAGES = "heddle/images";
    public static final String IMAGE_RUNTIME = "heddle/image-runtime";

    /** Every agent after 0.1.0 has it, so it is not shown among a node's labels. */
    public static final String AGENT_V2 = "heddle/agent-v2";

    /** Marks one of Hadoop's NodeManagers. It is shown as the node's kind. */
    public static final String NODE_MANAGER = "heddle/nodemanager";

    /** It has a site's settings, and serves Hadoop RPC. A site's masters and their workers need it. It is not shown either. */
    public static final String RPC = "heddle/rpc";

    public static final String APPTAINER = "apptainer";

    private static final Set<String> ALL = Set.of(IMAGES, IMAGE_RUNTIME, AGENT_V2, RPC, NODE_MANAGER);

    private Capabilities() {}

    public static boolean isCapability(String label) {
        return ALL.contains(label);
    }

    /** Throws an {@link IllegalArgumentException} if a person tries to give a node one of these labels. */
    public static void refuseAmong(Map<String, String> labels) {
        labels.keySet().stream().filter(Capabilities::isCapability).findFirst().ifPresent(label -> {
            throw new IllegalArgumentException("the label " + label + " is set only by an agent, for what it can run");
        });
    }

    public static Map<String, String> ofImageRuntime(String runtime) {
        return Map.of(IMAGES, "true", IMAGE_RUNTIME, runtime);
    }

    /** The placement, narrowed to the nodes that can run the launch. */
    public static Placement narrow(Placement placement, @Nullable Launch launch) {
        Map<String, String> forImage = launch == null ? Map.of() : neededBy(launch);
        Map<String, String> needed = launch == null || !needsLaterAgent(launch) ? forImage : withAgentV2(forImage);
        return needed.isEmpty() ? placement : needing(placement, needed);
    }

    /** The placement, narrowed to the nodes that serve Hadoop RPC. */
    public static Placement narrowToRpc(Placement placement) {
        return needing(placement, Map.of(RPC, "true"));
    }

    private static Placement needing(Placement placement, Map<String, String> needed) {
        Map<String, String> labels = new LinkedHashMap<>(placement.labels());
        labels.putAll(needed);
        return StoredValues.withoutLimits(() -> placement.withLabels(labels));
    }

    /** The group's placement, narrowed to the nodes that can run its tasks. */
    public static Placement narrow(TaskSpec group) {
        Placement placement = narrow(group.placement(), group.launch());
        return !group.service()
                        && group.inputs().isEmpty()
                        && group.checkpoint().isEmpty()
                        && group.signalBefore() == null
                ? placement
                : needing(placement, Map.of(AGENT_V2, "true"));
    }

    /** Whether the launch has a field that came with {@link #AGENT_V2}. */
    public static boolean needsLaterAgent(Launch launch) {
        return launch.limits() != null
                || launch.stdin() != null
                || launch.cwd() != null
                || launch.health() != null
                || !launch.ports().isEmpty();
    }

    /** Whether a NodeManager can run an image is up to its own container runtime, so it is sent such work. */
    public static Map<String, String> ofNodeManager() {
        return Map.of(NODE_MANAGER, "true", IMAGES, "true", RPC, "true");
    }

    public static boolean isNodeManager(Map<String, String> labels) {
        return labels.containsKey(NODE_MANAGER);
    }

    public static Map<String, String> withAgentV2(Map<String, String> labels) {
        return with(labels, AGENT_V2);
    }

    public static Map<String, String> with(Map<String, String> labels, String capability) {
        Map<String, String> all = new LinkedHashMap<>(labels);
        all.put(capability, "true");
        return all;
    }

    /** Whether the agent that reports these labels can resize a container. That came with {@link #AGENT_V2}. */
    public static boolean canResize(Map<String, String> labels) {
        return labels.containsKey(AGENT_V2) || isNodeManager(labels);
    }

    /** A node's labels as people see them. */
    public static Map<String, String> shown(Map<String, String> labels) {
        if (!labels.containsKey(AGENT_V2) && !isNodeManager(labels)) {
            return labels;
        }
        Map<String, String> rest = new LinkedHashMap<>(labels);
        rest.remove(AGENT_V2);
        rest.remove(RPC);
        if (isNodeManager(labels)) {
            rest.keySet().removeAll(ofNodeManager().keySet());
        }
        return rest;
    }

    /** What the launch's image needs. */
    public static Map<String, String> neededBy(Launch launch) {
        try {
            return Image.of(launch)
                    .map(image -> image.kind() == Image.Kind.SIF ? ofImageRuntime(APPTAINER) : Map.of(IMAGES, "true"))
                    .orElse(Map.of());
        } catch (IllegalArgumentException malformed) {
            // Only a launch that 0.1.0 stored can be, through YARN's variables. Its node fails it with the cause.
            return Map.of();
        }
    }
}
