package dev.heddle.store.log;

/**
 * When a checkpoint is due, and how large its transactions are. The later it comes, the more changes to a row are
 * written as one, but the more heap they take and the longer a recovery replays.
 *
 * @param backlogBytes the heap of the backlog at which one is due; at twice that, commits wait for it
 * @param logBytes the size of the log at which one is due; at twice that, commits wait for it
 * @param batchRows commits wait for each of its transactions, so these are kept to a few milliseconds
 */
public record CheckpointLimits(long backlogBytes, long logBytes, int batchRows, long batchBytes) {
    public static CheckpointLimits forHeap(long heapBytes) {
        long backlogBytes = Math.min(32 << 20, heapBytes / 64);
        return new CheckpointLimits(backlogBytes, 2 * backlogBytes, 100, 512 << 10);
    }
}
