package dev.heddle.manager.runtime;

import dev.heddle.api.NodeId;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The nodes that are suspended, and the bounds on how many may be, and on how long one user can keep nodes out. */
public final class SuspendedNodes {
    /** One user's failures alone suspend nodes only in the first minutes of an hour that begins with the first. */
    private static final Duration ONE_USERS_TURN = Duration.ofMinutes(10);

    private static final Duration BETWEEN_TURNS = Duration.ofHours(1);

    private static final Duration FAILING_FOR = Duration.ofMinutes(10);
    private static final int MAX_FAILING = 64;

    /** @param againFor the user, if the failure before it was theirs too, with nothing to compare them to */
    private record Failure(long atMs, @Nullable String againFor) {}

    private final int maxPercent;
    private final Map<NodeId, Failure> latestFailures = new LinkedHashMap<>();
    private final Set<NodeId> nodes = new TreeSet<>();
    private final Map<String, Long> turnBeganMs = new HashMap<>();
    private final Map<String, Integer> servicesByUser = new HashMap<>();
    private long successes;

    public SuspendedNodes(int maxPercent) {
        this.maxPercent = maxPercent;
    }

    /** One is allowed even in a small cluster, unless it is the last in service. */
    public boolean hasRoom(int availableNodes) {
        long most = Math.max(1, (long) (availableNodes + nodes.size()) * maxPercent / 100);
        return maxPercent > 0 && availableNodes > 1 && nodes.size() < most;
    }

    /** Whether the user's failures alone may suspend a node at that time. It begins a turn if one is due. */
    public boolean takeTurn(String user, long atMs) {
        turnBeganMs.values().removeIf(beganMs -> atMs - beganMs >= BETWEEN_TURNS.toMillis());
        return atMs - turnBeganMs.computeIfAbsent(user, unused -> atMs) < ONE_USERS_TURN.toMillis();
    }

    public void recoverTurn(String user, long beganMs) {
        turnBeganMs.merge(user, beganMs, Math::max);
    }

    /** Once {@link #takeTurn} has allowed the user. */
    public long turnBeganMs(String user) {
        return Objects.requireNonNull(turnBeganMs.get(user));
    }

    public void set(NodeId node, boolean suspended) {
        if (suspended) {
            nodes.add(node);
        } else {
            nodes.remove(node);
        }
    }

    /** Ordered by id. */
    public List<NodeId> list() {
        return List.copyOf(nodes);
    }

    public void noteFailing(NodeId node, long atMs, @Nullable String againFor) {
        latestFailures.remove(node);
        latestFailures.put(node, new Failure(atMs, againFor));
        if (latestFailures.size() > MAX_FAILING) {
            latestFailures.remove(latestFailures.keySet().iterator().next());
        }
    }

    public void countService(String user, int change) {
        servicesByUser.merge(user, change, (before, more) -> before + more == 0 ? null : before + more);
    }

    /** The user's running jobs that have a service. They never end, so they are no work to compare a failure to. */
    public int servicesOf(String user) {
        return servicesByUser.getOrDefault(user, 0);
    }

    public void countSuccess() {
        successes++;
    }

    /** Rises whenever a container succeeds anywhere, or a node is resumed. */
    public long successes() {
        return successes;
    }

    public void noteWorking(NodeId node) {
        latestFailures.remove(node);
    }

    /** The nodes whose latest result is a recent failure. A trial there would prove nothing. */
    public Set<NodeId> failing(long nowMs) {
        latestFailures.values().removeIf(failure -> nowMs - failure.atMs >= FAILING_FOR.toMillis());
        return new TreeSet<>(latestFailures.keySet());
    }

    /** Those of the {@link #failing} nodes whose last two failures were this user's. */
    public Set<NodeId> failingFor(String user, long nowMs) {
        Set<NodeId> failing = failing(nowMs);
        failing.removeIf(node -> !user.equals(Objects.requireNonNull(latestFailures.get(node)).againFor));
        return failing;
    }
}
