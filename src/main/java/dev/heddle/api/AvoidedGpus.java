package dev.heddle.api;

import java.util.List;

/**
 * The GPUs of a node on which a container's work has failed before.
 *
 * @param waitMs how long the container may wait for others to come free, before it takes these after all
 */
@Internal
public record AvoidedGpus(List<String> ids, long waitMs) {
    public AvoidedGpus {
        ids = Checks.list("ids", ids);
    }
}
