package dev.heddle.scheduler;

import dev.heddle.api.NodeId;
import dev.heddle.api.Placement;
import dev.heddle.api.Preference;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.ClusterSettings;
import dev.heddle.scheduler.config.Fairness;
import dev.heddle.scheduler.config.PartitionSettings;
import dev.heddle.scheduler.config.Policy;
import dev.heddle.scheduler.config.Preemption;
import dev.heddle.scheduler.config.Priorities;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.Share;
import dev.heddle.scheduler.config.UserLimit;
import dev.heddle.scheduler.state.NodeSpec;
import dev.heddle.scheduler.state.ResourceRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Seeded nodes, requests and settings, small enough that they keep getting in each other's way. */
final class RandomChoices {
    static final List<String> USERS = List.of("alice", "bob", "carol");
    static final String PARTITION = "arm=yes";
    private static final int HOSTS = 8;

    private final Random random;
    /** Most runs leave some features out, since with all at once little would ever start. */
    private final boolean limits;

    private final boolean constraints;
    private final boolean reservations;
    private final boolean preemption;
    private final boolean partitions;

    RandomChoices(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        limits = !oneIn(3);
        constraints = !oneIn(3);
        reservations = oneIn(2);
        preemption = oneIn(2);
        partitions = seed % 2 == 0;
    }

    /** By path, each parent before its children; no queue has more than three. */
    NavigableMap<String, QueueSettings> tree() {
        NavigableMap<String, QueueSettings> queues = new TreeMap<>();
        grow(queues, "root", 0);
        return queues;
    }

    private void grow(Map<String, QueueSettings> queues, String path, int depth) {
        boolean leaf = depth == 3 || (depth > 0 && !oneIn(3));
        queues.put(path, queue(path, leaf));
        for (int child = leaf ? 0 : 2 + below(2); child > 0; child--) {
            grow(queues, path + "." + (char) ('a' + child - 1), depth + 1);
        }
    }

    QueueSettings queue(String path, boolean leaf) {
        return QueueSettings.DEFAULT.with(queue -> {
            queue.policy = pick(List.of(Policy.values()));
            if (!path.equals("root")) {
                queue.weight = below(4);
                queue.min = Share.of(new Share.Fraction(pick(List.of(0.0, 0.125, 0.25, 0.3125))));
                queue.max = oneIn(2) ? Share.UNSET : max();
                queue.partitions = partitions && oneIn(2) ? Map.of(PARTITION, partition(leaf)) : Map.of();
            }
            queue.fairness = fairness(path.equals("root"));
            queue.priorities = oneIn(4) ? new Priorities(null, 1 + below(2), oneIn(2), null) : Priorities.INHERITED;
            if (limits) {
                limit(queue, leaf);
            }
            if (preemption) {
                queue.preemption = new Preemption(
                        oneIn(3) ? null : time(),
                        oneIn(2) ? null : time(),
                        oneIn(2) ? null : 1.0,
                        oneIn(10) ? false : null,
                        oneIn(2) ? null : time(),
                        oneIn(2) ? null : time());
            }
        });
    }

    /** Past use would decide who is admitted, which {@link Rules} does not restate, so it is off under limits. */
    private Fairness fairness(boolean root) {
        return new Fairness(
                oneIn(4) ? pick(List.of(Fairness.Between.values())) : null,
                oneIn(4) ? Map.of(pick(USERS), pick(List.of(0.0, 0.5, 2.0))) : Map.of(),
                root ? (limits ? Duration.ZERO : time()) : null,
                oneIn(4) ? time() : null);
    }

    private void limit(QueueSettings.Builder queue, boolean leaf) {
        queue.maxRunningApps = oneIn(5) ? below(4) : null;
        queue.maxContainer = oneIn(10) ? memory(2 + below(3)) : null;
        queue.allowedLabels = oneIn(6) ? pick(List.of(List.of(), List.of("ssd"), List.of("arm=yes"))) : null;
        if (leaf) {
            queue.maxMasterShare = oneIn(3) ? below(3) / 4.0 : null;
            queue.userLimit = oneIn(3) ? new UserLimit(25 * below(4), oneIn(2) ? null : 1.0 + below(3)) : null;
        }
    }

    private PartitionSettings partition(boolean leaf) {
        return new PartitionSettings(
                Share.of(new Share.Fraction(pick(List.of(0.0, 0.25, 0.3125)))),
                oneIn(2) ? null : max(),
                oneIn(2) ? null : (double) below(4),
                leaf && oneIn(3) ? below(3) / 4.0 : null);
    }

    private Share max() {
        return switch (below(3)) {
            case 0 -> Share.of(memory(3 + below(20)));
            case 1 -> Share.of(new Share.OfCluster((2 + below(3)) / 4.0));
            default -> Share.of(new Share.Fraction((2 + below(3)) / 4.0));
        };
    }

    ClusterSettings cluster() {
        return ClusterSettings.DEFAULT.with(cluster -> {
            cluster.nodeChoice = pick(List.of(ClusterSettings.NodeChoice.values()));
            cluster.localityWait = time();
            cluster.preemptionGrace = time();
            cluster.maxReservations = reservations ? 1 + below(2) : 0;
            cluster.maxMasterShare = limits ? below(5) / 4.0 : 1;
            cluster.exclusiveLabels =
                    limits && constraints && oneIn(2) ? List.of(pick(List.of("arm", "arm=yes"))) : List.of();
            cluster.maxRunningAppsByUser =
                    limits && oneIn(3) ? Map.of(pick(List.of("*", "bob")), 1 + below(3)) : Map.of();
        });
    }

    NodeSpec node(NodeId id, long nowMs) {
        Resources size = Resources.of(below(9), below(9)).with("gpu", oneIn(4) ? 2 : 0);
        boolean available = !oneIn(4) || oneIn(3);
        return new NodeSpec(
                id,
                rack(),
                size,
                labels(3),
                available,
                "",
                constraints && oneIn(5) ? nowMs + below(600) : NodeSpec.NO_DRAIN);
    }

    ResourceRequest request(String id) {
        int memoryMb = below(oneIn(5) ? 8 : 4);
        Resources size =
                Resources.of(memoryMb, below(3) + (memoryMb == 0 ? 1 : 0)).with("gpu", oneIn(10) ? 1 : 0);
        if (id.isEmpty()) {
            return new ResourceRequest(id, size, 0, Placement.ANYWHERE, true, ResourceRequest.UNLIMITED);
        }
        return new ResourceRequest(id, size, below(3), placement(), false, runLimitMs())
                .avoiding(constraints && oneIn(8) ? Set.of(SmallCluster.id(host())) : Set.of());
    }

    private long runLimitMs() {
        return oneIn(2) ? ResourceRequest.UNLIMITED : 50 + below(oneIn(2) ? 300 : 9000);
    }

    private Placement placement() {
        if (!constraints) {
            return oneIn(5) ? Placement.ANYWHERE.asGang() : Placement.ANYWHERE;
        }
        boolean strict = oneIn(5);
        List<Preference> prefer = new ArrayList<>();
        for (int left = strict || oneIn(2) ? 1 + below(3) : 0; left > 0; left--) {
            Preference place = oneIn(3) ? Preference.onRack(rack()) : Preference.onHost(host());
            prefer.add(strict || oneIn(2) ? place : place.times(below(3)));
        }
        return new Placement(prefer, !strict, labels(8), oneIn(4), oneIn(4) ? 1 + below(2) : null);
    }

    private Map<String, String> labels(int rarity) {
        Map<String, String> labels = new HashMap<>();
        Stream.of("ssd", "arm").filter(label -> oneIn(rarity)).forEach(label -> labels.put(label, "yes"));
        return labels;
    }

    private static ResourceSpec memory(long mb) {
        return new ResourceSpec(Map.of(Resources.MEMORY_MB, mb));
    }

    private Duration time() {
        return Duration.ofMillis(100L * below(3));
    }

    String host() {
        return "n" + below(HOSTS);
    }

    String rack() {
        return "/r" + below(3);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean oneIn(int chances) {
        return below(chances) == 0;
    }

    <T> T pick(Collection<T> choices) {
        return List.copyOf(choices).get(below(choices.size()));
    }
}
