package dev.heddle.manager.state;

/** The durable store of the cluster's state. Its calls block, so none runs on the dispatcher. */
public interface RMStateStore {
    /** Raises the epoch, durably, and reads all that is live. */
    RecoveredState recover();

    /**
     * Writes all the changes or none, and returns once they would survive a power cut. Throws if the stored epoch is no
     * longer {@code epoch}. After any exception the outcome is in doubt, and the caller must recover.
     */
    void commit(int epoch, ChangeSet changes);

    /** Drops what it holds in memory, which another server's commits will make stale. Only a recovery may follow. */
    default void standBy() {}
}
