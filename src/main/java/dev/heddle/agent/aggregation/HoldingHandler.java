package dev.heddle.agent.aggregation;

import dev.heddle.agent.logs.LogHandler;
import dev.heddle.api.ContainerId;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Passes each container's logs to another handler once, and keeps them on the node while they are held. */
final class HoldingHandler implements LogHandler {
    private final LogHandler next;
    private final Predicate<ContainerId> held;
    private final Set<ContainerId> handled = new HashSet<>();

    HoldingHandler(LogHandler next, Predicate<ContainerId> held) {
        this.next = next;
        this.held = held;
    }

    @Override
    public Collection<ContainerId> handle(List<ContainerId> finished) throws IOException {
        List<ContainerId> fresh;
        do {
            fresh = finished.stream().filter(id -> !handled.contains(id)).toList();
        } while (!fresh.isEmpty() && handled.addAll(next.handle(fresh)));
        List<ContainerId> free = finished.stream()
                .filter(id -> handled.contains(id) && !held.test(id))
                .toList();
        free.forEach(handled::remove);
        return free;
    }

    @Override
    public Duration delay() {
        return next.delay();
    }
}
