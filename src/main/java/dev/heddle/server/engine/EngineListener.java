package dev.heddle.server.engine;

import dev.heddle.api.Waiting;
import dev.heddle.manager.ClusterSnapshot;
import dev.heddle.manager.runtime.ManagerListener;

/** Receives events from the manager and the engine. It is called on their threads, so it must not block. */
public interface EngineListener extends ManagerListener {
    /** A new snapshot of the cluster: once a second, or less often if snapshots are costly. */
    void published(ClusterSnapshot snapshot);

    /** A new count of the waiting applications, by reason. */
    default void counted(Waiting waiting) {}

    /** The CPU time that the dispatcher has used since the last call. */
    default void worked(long nanos) {}

    void committed(int rows, long nanos);

    /** A call found the dispatcher's queue full. */
    void overloaded();

    /** The state in memory was thrown away, to be recovered from the store. */
    void failed();

    /** The server is no longer the leader, so the figures that it last published must not be shown. */
    default void deposed() {}
}
