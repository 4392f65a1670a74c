package dev.heddle.hadoop.masters;

import dev.heddle.api.ResizeResult;
import dev.heddle.api.Resources;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.records.YarnRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;

/** Turns one master's updates of containers into resizes, and their results into YARN's records. */
final class ContainerUpdates {
    // The reasons that YARN gives, which masters may match on.
    private static final String INVALID_ID = "INVALID_CONTAINER_ID";
    private static final String WRONG_VERSION = "INCORRECT_CONTAINER_VERSION_ERROR";
    private static final String OUT_OF_RANGE = "RESOURCE_OUTSIDE_ALLOWED_RANGE";

    /** The containers that the master holds, as it last saw them. */
    private final Map<ContainerId, Container> held = new HashMap<>();

    private final Map<ContainerId, UpdateContainerRequest> unanswered = new HashMap<>();
    private final List<UpdateContainerError> errors = new ArrayList<>();

    /** Those from before this registration, whose versions only the master knows. */
    private final Set<ContainerId> adopted = new HashSet<>();

    private final GrantTokens tokens;

    ContainerUpdates(GrantTokens tokens) {
        this.tokens = tokens;
    }

    void adopt(List<Container> containers) {
        hold(containers);
        containers.forEach(container -> adopted.add(container.getId()));
    }

    private void hold(List<Container> containers) {
        containers.forEach(container -> held.put(container.getId(), container));
    }

    void request(UpdateContainerRequest update, BiConsumer<dev.heddle.api.ContainerId, Resources> resize) {
        Container container = held.get(update.getContainerId());
        if (adopted.remove(update.getContainerId()) && container != null) {
            container.setVersion(update.getContainerVersion());
        }
        ContainerUpdateType type = update.getContainerUpdateType();
        if (container == null) {
            refuse(update, INVALID_ID);
        } else if (update.getContainerVersion() != container.getVersion()) {
            refuse(update, WRONG_VERSION);
        } else if (type != ContainerUpdateType.INCREASE_RESOURCE && type != ContainerUpdateType.DECREASE_RESOURCE) {
            refuse(update, "Heddle does not support changing a container's execution type");
        } else if (update.getCapability() == null) {
            refuse(update, OUT_OF_RANGE);
        } else {
            try {
                resize.accept(YarnIds.fromYarn(container.getId()), YarnRecords.fromYarn(update.getCapability()));
                unanswered.put(container.getId(), update);
            } catch (IllegalArgumentException outOfRange) {
                refuse(update, OUT_OF_RANGE);
            }
        }
    }

    /** The containers that the results have resized, with new tokens. It changes nothing here. */
    List<UpdatedContainer> resized(List<ResizeResult> results) {
        List<UpdatedContainer> updated = new ArrayList<>();
        Set<ContainerId> seen = new HashSet<>();
        for (ResizeResult result : results) {
            ContainerId id = YarnIds.toYarn(result.containerId());
            UpdateContainerRequest update = seen.add(id) ? unanswered.get(id) : null;
            Container before = held.get(id);
            if (update != null && result.succeeded() && before != null && result.resources() != null) {
                updated.add(UpdatedContainer.newInstance(
                        update.getContainerUpdateType(), resized(before, result.resources())));
            }
        }
        return updated;
    }

    /** Adds the results to the response, and takes note of the containers that it grants and completes. */
    void answer(List<ResizeResult> results, List<UpdatedContainer> updated, AllocateResponse response) {
        hold(response.getAllocatedContainers());
        for (UpdatedContainer each : updated) {
            held.put(each.getContainer().getId(), each.getContainer());
            unanswered.remove(each.getContainer().getId());
        }
        for (ResizeResult result : results) {
            UpdateContainerRequest update = unanswered.remove(YarnIds.toYarn(result.containerId()));
            if (update != null) {
                refuse(update, reasonOf(result));
            }
        }
        response.setUpdatedContainers(updated);
        response.setUpdateErrors(List.copyOf(errors));
        errors.clear();
        response.getCompletedContainersStatuses().forEach(status -> held.remove(status.getContainerId()));
    }

    private void refuse(UpdateContainerRequest update, String reason) {
        UpdateContainerError error = UpdateContainerError.newInstance(reason, update);
        Container container = held.get(update.getContainerId());
        error.setCurrentContainerVersion(container == null ? -1 : container.getVersion());
        errors.add(error);
    }

    private static String reasonOf(ResizeResult result) {
        if (result.succeeded() || result.refusal() == ResizeResult.Refusal.NOT_LIVE) {
            return INVALID_ID;
        }
        return result.refusal() == ResizeResult.Refusal.TOO_LARGE
                ? OUT_OF_RANGE
                : result.refusal() + ": " + result.diagnostics();
    }

    private Container resized(Container before, Resources size) {
        Container after = Container.newInstance(
                before.getId(),
                before.getNodeId(),
                before.getNodeHttpAddress(),
                YarnRecords.toYarn(size),
                before.getPriority(),
                tokens.forResized(before, YarnRecords.toYarn(size)));
        after.setAllocationRequestId(before.getAllocationRequestId());
        after.setVersion(before.getVersion() + 1);
        return after;
    }
}
