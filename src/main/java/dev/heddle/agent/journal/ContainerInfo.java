package dev.heddle.agent.journal;

import dev.heddle.api.AvoidedGpus;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Launch;
import dev.heddle.api.Limits;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.api.Staging;
import dev.heddle.api.YarnOptions;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The facts about a container, of which only its size can change. They are journaled, and hold nothing secret.
 *
 * @param outputs the launch's {@code outputs}
 * @param limits the launch's {@code limits}
 * @param yarn null unless the launch is of that dialect
 */
public record ContainerInfo(
        ContainerId id,
        String user,
        Resources resources,
        long killGraceMs,
        List<String> outputs,
        @Nullable Limits limits,
        @Nullable AvoidedGpus avoidGpus,
        @Nullable Staging staging,
        @Nullable YarnOptions yarn) {
    /** Interns the lists of outputs, since all tasks of a group have the same one. */
    private static final Map<List<String>, WeakReference<List<String>>> KNOWN_OUTPUTS = new WeakHashMap<>();

    public ContainerInfo {
        outputs = outputs == null || outputs.isEmpty() ? List.of() : shared(List.copyOf(outputs));
    }

    private static synchronized List<String> shared(List<String> outputs) {
        return Objects.requireNonNullElse(
                KNOWN_OUTPUTS.computeIfAbsent(outputs, WeakReference::new).get(), outputs);
    }

    public static ContainerInfo of(NodeReply.Start start) {
        Duration grace = Objects.requireNonNullElse(start.launch().killGrace(), Launch.DEFAULT_KILL_GRACE);
        return new ContainerInfo(
                start.containerId(),
                start.user(),
                start.resources(),
                grace.toMillis(),
                start.launch().outputs(),
                start.launch().limits(),
                start.avoidGpus(),
                start.staging(),
                start.launch().dialect() == Launch.Dialect.YARN
                        ? Objects.requireNonNullElse(start.yarn(), YarnOptions.NONE)
                        : null);
    }

    public boolean hasInputs() {
        return staging != null && staging.inputs();
    }

    public List<String> checkpoint() {
        return staging == null ? List.of() : staging.checkpoint();
    }

    public ContainerInfo withResources(Resources size) {
        return new ContainerInfo(id, user, size, killGraceMs, outputs, limits, avoidGpus, staging, yarn);
    }

    /** For an id that was stopped before its launch arrived. */
    public static ContainerInfo barred(ContainerId id) {
        return new ContainerInfo(id, "", Resources.NONE, 0, List.of(), null, null, null, null);
    }
}
