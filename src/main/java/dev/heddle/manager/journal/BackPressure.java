package dev.heddle.manager.journal;

import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Footprint;
import dev.heddle.api.NodeReply;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * The one policy for work that arrives faster than the store commits it. The commit lag is measured in what waits for
 * a commit, not in time, so a slow disk alone holds nobody back. New work stops at a limit, and work under way at twice
 * that, so the first cannot starve the second.
 *
 * <table>
 *   <caption>What waits, and what then stops</caption>
 *   <tr><th>lag<th>at the limit<th>at twice the limit
 *   <tr><td>changes<td>granting pauses<td>containers' ends stay with their nodes
 *   <tr><td>calls<td>submissions are refused<td>nodes are answered at once, and get their commands later
 * </table>
 */
public final class BackPressure {
    /** A commit of this many changed rows takes about 10 ms. */
    public static final int MAX_CHANGES = 8000;

    /** Each call that waits holds a thread, or as much memory. */
    public static final int MAX_CALLS = 128;

    /** A container's end counts as one more row for every this many bytes of its diagnostics. */
    private static final int ROW_BYTES = 256;

    private final Journal journal;

    /** For each node's call that waits, the commit that it waits for. */
    private final Queue<Long> waitingNodes = new ArrayDeque<>();

    private long exitBytes;

    BackPressure(Journal journal) {
        this.journal = journal;
    }

    public boolean pausesGrants() {
        return journal.changes() >= MAX_CHANGES;
    }

    public boolean defersExits() {
        return journal.changes() > 0 && journal.changes() + exitBytes / ROW_BYTES >= 2 * MAX_CHANGES;
    }

    public boolean defersCommands() {
        while (!waitingNodes.isEmpty() && journal.isDurable(waitingNodes.element())) {
            waitingNodes.remove();
        }
        return waitingNodes.size() >= 2 * MAX_CALLS;
    }

    public void countExit(ContainerStatus status) {
        exitBytes += Footprint.of(status.diagnostics());
    }

    /** Answers a node's call once all changes so far are durable, and counts it until then. */
    public void answerNode(CompletableFuture<NodeReply> call, NodeReply reply) {
        journal.replyWhenDurable(call, reply);
        if (!call.isDone()) {
            waitingNodes.add(journal.commitSequence());
        }
    }

    void commitBegan() {
        exitBytes = 0;
    }
}
