package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An agent's periodic report. It carries only what changed, but repeats a completed container until told to forget it.
 *
 * @param responseId that of the last reply received
 * @param keyId the newest key that the agent holds
 */
public record Heartbeat(
        Long responseId,
        @Nullable Health health,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<ContainerStatus> containers,
        @Nullable Utilization utilization,
        @Nullable Map<String, String> labels,
        @Nullable Integer keyId,

        @Internal @JsonInclude(JsonInclude.Include.NON_EMPTY)
        List<Resized> resized) {

    /**
     * What came of a {@link NodeReply.Resize}.
     *
     * @param resources the size that is in force now
     * @param refusal why that is not the size in the command
     */
    @Internal
    public record Resized(
            ContainerId containerId,
            long id,
            Resources resources,
            @Nullable String refusal) {
        public Resized {
            Checks.required("containerId", containerId);
            ResourceSpec.container(Checks.required("resources", resources));
        }
    }

    @Internal
    public Heartbeat {
        Checks.required("responseId", responseId);
        containers = Checks.list("containers", containers);
        labels = labels == null ? null : Checks.labels(labels);
        resized = Checks.list("resized", resized);
    }

    /** A heartbeat that reports no new sizes. */
    public Heartbeat(
            Long responseId,
            @Nullable Health health,
            List<ContainerStatus> containers,
            @Nullable Utilization utilization,
            @Nullable Map<String, String> labels,
            @Nullable Integer keyId) {
        this(responseId, health, containers, utilization, labels, keyId, List.of());
    }

    public static Heartbeat of(long responseId, List<ContainerStatus> containers) {
        return new Heartbeat(responseId, null, containers, null, null, null);
    }
}
