package dev.heddle.manager.simulation;

import dev.heddle.api.AvoidedGpus;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeReply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The devices of one {@link ModelAgent}. A container that asks for any asks for one. */
final class ModelGpus {
    static final List<String> IDS = List.of("0", "1", "2");

    /** The device that fails every container, or null. */
    String dead;

    /** As the server last said. An agent does not store it. */
    List<String> withdrawn = List.of();

    private final Map<ContainerId, String> held = new HashMap<>();

    void hear(NodeReply reply) {
        if (reply.resources() != null) {
            withdrawn = reply.withdrawnGpus();
        }
    }

    /** Returns false if the container must wait. Once it has waited for long enough, it takes an avoided device. */
    boolean take(ContainerId container, AvoidedGpus avoided, long waitedMs) {
        List<String> free = IDS.stream()
                .filter(id -> !held.containsValue(id) && !withdrawn.contains(id))
                .toList();
        Optional<String> choice = free.stream()
                .filter(id -> avoided == null || !avoided.ids().contains(id))
                .findFirst()
                .or(() ->
                        free.stream().filter(id -> waitedMs >= avoided.waitMs()).findFirst());
        choice.ifPresent(id -> held.put(container, id));
        return choice.isPresent();
    }

    boolean fails(ContainerId container) {
        return dead != null && dead.equals(held.get(container));
    }

    List<String> release(ContainerId container) {
        return Optional.ofNullable(held.remove(container)).stream().toList();
    }
}
