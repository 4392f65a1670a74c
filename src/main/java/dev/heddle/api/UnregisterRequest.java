package dev.heddle.api;

import java.util.List;

/** An agent's last word. It may bring the ends of the containers that it stopped on its way out. */
public record UnregisterRequest(Long responseId, List<ContainerStatus> containers) {
    public UnregisterRequest {
        Checks.required("responseId", responseId);
        containers = Checks.list("containers", containers);
    }
}
