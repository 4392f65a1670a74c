package dev.heddle.hadoop.records;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Diagnostics;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Node;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.api.Signal;
import dev.heddle.api.YarnExitStatus;
import dev.heddle.api.YarnVcores;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/** Converts resources, labels, states and exit statuses between Heddle's types and YARN's. */
public final class YarnRecords {
    /** YARN's node label P is Heddle's label {@code partition=P}. */
    public static final String PARTITION = "partition";

    private static final String YARN_PREFIX = "yarn.io/";
    private static final Set<String> PREFIXED = Set.of(Resources.GPU, "fpga");

    private YarnRecords() {}

    public static Resources fromYarn(Resource resource) {
        Map<String, Long> countable = new HashMap<>();
        for (ResourceInformation each : resource.getResources()) {
            if (!each.getName().equals(ResourceInformation.MEMORY_URI)
                    && !each.getName().equals(ResourceInformation.VCORES_URI)) {
                countable.put(heddleName(each.getName()), each.getValue());
            }
        }
        return new Resources(resource.getMemorySize(), resource.getVirtualCores() * 1000L, countable);
    }

    /** What is held or wanted: a part of a core counts as one. Resources that this JVM's YARN lacks are left out. */
    public static Resource toYarn(Resources resources) {
        return toYarn(resources, Math.ceil(YarnVcores.ofContainer(resources).vcores()));
    }

    /** What there is room for: a part of a core counts as none. */
    public static Resource roomToYarn(Resources resources) {
        return toYarn(resources, Math.floor(resources.vcores()));
    }

    /** A request for a thread dump goes only to processes that handle it, since it would end any other. */
    public static NodeReply.Signalling signal(ContainerId id, SignalContainerCommand command) {
        return switch (command) {
            case OUTPUT_THREAD_DUMP -> new NodeReply.Signalling(id, Signal.QUIT, false);
            case GRACEFUL_SHUTDOWN -> new NodeReply.Signalling(id, Signal.TERM, true);
            case FORCEFUL_SHUTDOWN -> new NodeReply.Signalling(id, Signal.KILL, true);
        };
    }

    /** The buffer from its start, whatever its position, as Hadoop's own RPC sends it. */
    public static byte[] bytesOf(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.limit()];
        buffer.get(0, bytes);
        return bytes;
    }

    public static String yarnName(String resource) {
        return PREFIXED.contains(resource) ? YARN_PREFIX + resource : resource;
    }

    /** The labels that a node needs to meet a node label expression. */
    public static Map<String, String> labels(@Nullable String expression) {
        return expression == null || expression.isBlank() ? Map.of() : Map.of(PARTITION, expression.strip());
    }

    public static org.apache.hadoop.yarn.api.records.ContainerStatus toYarn(ContainerStatus status) {
        boolean over = status.state() == ContainerStatus.State.COMPLETED;
        return org.apache.hadoop.yarn.api.records.ContainerStatus.newInstance(
                YarnIds.toYarn(status.containerId()),
                over ? ContainerState.COMPLETE : ContainerState.RUNNING,
                Objects.requireNonNullElse(status.diagnostics(), ""),
                over ? YarnExitStatus.of(status.exitReason(), status.exitCode()) : ContainerExitStatus.INVALID);
    }

    /** A container's end as a NodeManager reports it. */
    public static ContainerStatus ended(ContainerId id, int exitStatus, @Nullable String diagnostics) {
        ExitReason reason = switch (exitStatus) {
            case ContainerExitStatus.INVALID -> ExitReason.LOCALIZATION_FAILED;
            case ContainerExitStatus.ABORTED, ContainerExitStatus.DISKS_FAILED -> ExitReason.NODE_LOST;
            case ContainerExitStatus.PREEMPTED, ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER ->
                ExitReason.PREEMPTED;
            case ContainerExitStatus.KILLED_EXCEEDED_PMEM, ContainerExitStatus.KILLED_EXCEEDED_VMEM ->
                ExitReason.OUT_OF_MEMORY;
            case ContainerExitStatus.KILLED_BY_APPMASTER -> ExitReason.RELEASED;
            case ContainerExitStatus.KILLED_BY_RESOURCEMANAGER, ContainerExitStatus.KILLED_AFTER_APP_COMPLETION ->
                ExitReason.KILLED;
            default -> ExitReason.EXITED;
        };
        Integer code = reason == ExitReason.EXITED || YarnExitStatus.KEPT.contains(exitStatus)
                ? Integer.valueOf(exitStatus)
                : null;
        return new ContainerStatus(
                id, ContainerStatus.State.COMPLETED, code, reason, Diagnostics.bound(diagnostics), null);
    }

    public static NodeState toYarn(Node.State state) {
        return switch (state) {
            case NEW, UNKNOWN -> NodeState.NEW;
            case RUNNING, RECONNECTING -> NodeState.RUNNING;
            case UNHEALTHY -> NodeState.UNHEALTHY;
            case DRAINING -> NodeState.DECOMMISSIONING;
            case DRAINED, EXCLUDED -> NodeState.DECOMMISSIONED;
            case LOST -> NodeState.LOST;
            case SHUTDOWN -> NodeState.SHUTDOWN;
        };
    }

    private static Resource toYarn(Resources resources, double vcores) {
        Resource resource = Resource.newInstance(resources.memoryMb(), (int) vcores);
        resources.countable().forEach((name, amount) -> {
            if (ResourceUtils.getResourceTypeIndex().containsKey(yarnName(name))) {
                resource.setResourceValue(yarnName(name), amount);
            }
        });
        return resource;
    }

    private static String heddleName(String resource) {
        return PREFIXED.stream()
                .filter(name -> yarnName(name).equals(resource))
                .findFirst()
                .orElse(resource);
    }
}
