package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A container's state, as a node reports it to the server, or as the server reports its completion to a master.
 *
 * @param gpus the ids of the devices that it had, in a node's report of its completion
 * @param ports the numbers of its launch's {@code ports}, in a node's report that it runs
 */
public record ContainerStatus(
        ContainerId containerId,
        State state,
        @Nullable Integer exitCode,
        @Nullable ExitReason exitReason,
        @Nullable String diagnostics,
        @Nullable ContainerUsage usage,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> gpus,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Integer> ports) {

    public enum State {
        LOCALIZING,
        RUNNING,
        COMPLETED,
        @JsonEnumDefaultValue
        UNKNOWN
    }

    @Internal
    public ContainerStatus {
        Checks.required("containerId", containerId);
        Checks.required("state", state);
        gpus = Checks.gpuIds("gpus", gpus);
        ports = PortNames.checked(ports);
    }

    /** Without GPUs and ports. */
    public ContainerStatus(
            ContainerId containerId,
            State state,
            @Nullable Integer exitCode,
            @Nullable ExitReason exitReason,
            @Nullable String diagnostics,
            @Nullable ContainerUsage usage) {
        this(containerId, state, exitCode, exitReason, diagnostics, usage, List.of(), Map.of());
    }

    @Internal
    public ContainerStatus withGpus(List<String> ids) {
        return new ContainerStatus(containerId, state, exitCode, exitReason, diagnostics, usage, ids, ports);
    }

    @Internal
    public ContainerStatus withPorts(Map<String, Integer> numbers) {
        return new ContainerStatus(containerId, state, exitCode, exitReason, diagnostics, usage, gpus, numbers);
    }

    @Internal
    public ContainerStatus withDiagnostics(@Nullable String text) {
        return new ContainerStatus(containerId, state, exitCode, exitReason, text, usage, gpus, ports);
    }

    public static ContainerStatus of(ContainerId id, State state) {
        return new ContainerStatus(id, state, null, null, null, null);
    }

    public static ContainerStatus exited(ContainerId id, int exitCode) {
        return new ContainerStatus(id, State.COMPLETED, exitCode, ExitReason.EXITED, null, null);
    }

    public boolean succeeded() {
        return exitCode != null && exitCode == 0 && (exitReason == null || exitReason == ExitReason.EXITED);
    }
}
