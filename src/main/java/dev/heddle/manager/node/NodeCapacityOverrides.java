package dev.heddle.manager.node;

import dev.heddle.api.NodeChange;
import dev.heddle.api.NodeOverrides;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A node's resources and labels: what its agent reports, with an administrator's overrides applied. */
record NodeCapacityOverrides(
        Resources reportedResources, Map<String, String> reportedLabels, List<String> gpus, NodeOverrides overrides) {

    static final NodeCapacityOverrides NOTHING =
            new NodeCapacityOverrides(Resources.NONE, Map.of(), List.of(), NodeOverrides.NONE);

    NodeCapacityOverrides reporting(Resources resources, Map<String, String> labels, List<String> gpuIds) {
        return new NodeCapacityOverrides(resources, labels, gpuIds, overrides);
    }

    NodeCapacityOverrides with(NodeChange change) {
        Stream.concat(change.withdrawGpus().stream(), change.restoreGpus().stream())
                .forEach(this::checkGpu);
        try {
            return new NodeCapacityOverrides(reportedResources, reportedLabels, gpus, overrides.with(change));
        } catch (IllegalArgumentException e) {
            throw ProblemException.invalid("with the earlier changes, " + e.getMessage() + "; add reset: true");
        }
    }

    private void checkGpu(String id) {
        if (!gpus.contains(id) && !overrides.withdrawnGpus().contains(id)) {
            throw ProblemException.invalid("the node has no GPU \"" + id + "\"; "
                    + (gpus.isEmpty()
                            ? "its agent reports none by id, and one of 0.1.0 never does"
                            : "it has " + String.join(", ", gpus)));
        }
    }

    List<String> usableGpus() {
        return gpus.stream()
                .filter(id -> !overrides.withdrawnGpus().contains(id))
                .toList();
    }

    /** An override adds no devices, so a container that was granted more GPUs than exist would run with fewer. */
    Resources resources() {
        Resources offered = overrides.resources().over(reportedResources);
        long devices = gpus.isEmpty() || overrides.withdrawnGpus().isEmpty()
                ? Math.max(gpus.size(), reportedResources.amount(Resources.GPU))
                : usableGpus().size();
        return offered.amount(Resources.GPU) <= devices ? offered : offered.with(Resources.GPU, devices);
    }

    Map<String, String> labels() {
        return overrides.labelsOver(reportedLabels);
    }
}
