package dev.heddle.manager.job;

import dev.heddle.api.AppId;
import dev.heddle.api.NodeId;
import dev.heddle.api.Reason;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.app.Avoidance;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.FailureSite;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The one ask of a task group, and which pending task gets each grant. The ask avoids a node only if all pending tasks do,
 * so that a retry which waits for another node keeps no room from the others.
 */
final class GroupAsk {
    private final RMContext context;
    private final AppId app;
    private final int members;
    private final DeadlineTimer recheck;
    private final Runnable onRecheck;
    private final WaitingRetries retries = new WaitingRetries();

    /** The pending tasks that accept any node. */
    private final BitSet anywhere;

    /** No index below this one is in {@link #anywhere}. */
    private int lowest;

    private ResourceRequest request;
    private Set<NodeId> suspects = Set.of();
    private int wanted;

    /** @param onRecheck runs every few seconds while nodes are avoided, and must call {@link #set} */
    GroupAsk(RMContext context, AppId app, TaskSpec spec, ResourceRequest request, Runnable onRecheck) {
        this.context = context;
        this.app = app;
        this.members = spec.gang() ? spec.count() : 1;
        this.request = request;
        this.anywhere = spec.indexSet();
        this.recheck = new DeadlineTimer(context.dispatcher());
        this.onRecheck = onRecheck;
    }

    /** After a restart no node is available yet, so whether there are others is left to the first recheck. */
    Avoidance after(List<FailureSite> failedAt, boolean recovering) {
        return Avoidance.after(failedAt, each -> recovering || retries.has(each) || leavesOthers(each));
    }

    void add(int index, Avoidance avoidance) {
        if (avoidance.nodes().isEmpty()) {
            acceptAnywhere(index);
        } else {
            anywhere.clear(index);
            retries.add(index, avoidance, context.nowMs());
        }
    }

    private void acceptAnywhere(int index) {
        anywhere.set(index);
        lowest = Math.min(lowest, index);
    }

    /** For a task that recovery finds to be running or over. */
    void remove(int index) {
        anywhere.clear(index);
    }

    void removeAll(BitSet indexes) {
        anywhere.andNot(indexes);
        retries.removeAll(indexes);
    }

    /** Takes effect with the next {@link #set}. */
    void setRunLimit(long runLimitMs) {
        request = request.withRunLimit(runLimitMs);
    }

    /**
     * Removes the task for a grant on this node: a retry, or else the lowest index. Returns -1 if the last task that
     * accepted the node has been taken since the ask was made.
     */
    int take(NodeId node) {
        int index = retries.size() == 0 ? -1 : retries.take(node, context.nowMs());
        if (index < 0) {
            index = anywhere.nextSetBit(lowest);
            if (index >= 0) {
                anywhere.clear(index);
                lowest = index + 1;
            }
        }
        return index;
    }

    /** Tells the scheduler how many containers are wanted, and which nodes the whole group avoids. */
    void set(int count, Set<NodeId> suspectNodes) {
        wanted = count;
        boolean changed = !suspectNodes.equals(suspects);
        suspects = suspectNodes;
        if (changed && context.scheduler().availableNodes() > 0) {
            expire();
        }
        request = request.avoiding(
                retries.size() == 0 || !anywhere.isEmpty() ? suspects : withSuspects(retries.avoidedByAll()));
        context.scheduler().ask(app, request, wanted);
        if (avoidsNodes() && recheck.atMs() == Long.MAX_VALUE) {
            recheck.setIn(Avoidance.RECHECK_MS, () -> {
                expire();
                onRecheck.run();
            });
        }
    }

    boolean avoidsNodes() {
        return retries.size() > 0 || !request.avoided().isEmpty();
    }

    private void expire() {
        retries.expire(context.nowMs(), this::leavesOthers, this::acceptAnywhere);
    }

    private boolean leavesOthers(Avoidance avoidance) {
        return hasNodesBesides(withSuspects(avoidance.nodes()));
    }

    boolean hasNodesBesides(Set<NodeId> nodes) {
        return context.scheduler().hasNodesFor(app, request.avoiding(nodes), members);
    }

    private Set<NodeId> withSuspects(Set<NodeId> nodes) {
        Set<NodeId> all = new HashSet<>(nodes);
        all.addAll(suspects);
        return all;
    }

    Stream<Reason> why(long suspectsEndMs) {
        long endMs = Math.min(suspectsEndMs, retries.nextEndMs());
        return wanted == 0 || request.avoided().isEmpty()
                ? Stream.empty()
                : Stream.of(Avoidance.reason(
                        request.askId(),
                        request.avoided(),
                        (endMs == Long.MAX_VALUE ? recheck.atMs() : endMs) - context.nowMs()));
    }

    ResourceRequest request() {
        return request;
    }

    /** Takes the tasks that accept any node out of the set. The others have all been tried. */
    void removeFrom(BitSet indexes) {
        indexes.andNot(anywhere);
    }

    void clear() {
        anywhere.clear();
        retries.clear();
        recheck.cancel();
    }

    /** Makes the tasks of a skipped group pending again. */
    void refill(BitSet indexes) {
        anywhere.or(indexes);
    }
}
