package dev.heddle.agent.logs;

import dev.heddle.api.ContainerId;
import dev.heddle.api.Experimental;
import dev.heddle.api.NodeId;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * Decides what becomes of finished containers' logs. A class named by {@code --log-handler} needs a public constructor
 * that takes a {@link Context}. Calls come from one thread, and hold up no container.
 */
@Experimental
public interface LogHandler extends AutoCloseable {
    record Context(NodeId node, LocalLogs logs, LogOptions options) {}

    /**
     * Returns those of the containers whose logs the node may now remove. The others are offered again later, as all are
     * after an exception. A crash can repeat an offer.
     */
    Collection<ContainerId> handle(List<ContainerId> finished) throws IOException;

    /** How long after its end a container is first offered. */
    default Duration delay() {
        return Duration.ZERO;
    }

    @Override
    default void close() {}
}
