package dev.heddle.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.ContainerId;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.NodeSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Grows and shrinks the containers of a {@link RandomCluster}, and checks each growth against its {@link Rules}. */
final class RandomResizes {
    int growths;

    private final RandomCluster cluster;
    private final Map<Allocation, ContainerId> ids = new HashMap<>();
    private final Map<ContainerId, Allocation> byId = new HashMap<>();
    private final List<Allocation> granted = new ArrayList<>();

    RandomResizes(RandomCluster cluster) {
        this.cluster = cluster;
    }

    void step(Random random) {
        List<Allocation> workers = cluster.ledger.held(each -> !each.request().master());
        if (workers.isEmpty()) {
            return;
        }
        Allocation held = workers.get(random.nextInt(workers.size()));
        Resources size = held.request().resources();
        if (random.nextInt(3) == 0) {
            cluster.scheduler.shrink(held, size.with(Resources.MEMORY_MB, (size.memoryMb() + 1) / 2));
        } else {
            ContainerId id = ids.computeIfAbsent(
                    held, each -> new ContainerId(1, each.app().attempt(1), byId.size() + 1));
            byId.put(id, held);
            cluster.scheduler.askGrowth(id, held, Resources.of(512L * random.nextInt(3), random.nextInt(2)));
        }
    }

    void granted(Allocation growth) {
        Allocation held = byId.get(growth.request().growth().container());
        NodeSpec node = cluster.ledger.nodes.get(growth.node());
        assertThat(cluster.ledger.running).contains(held);
        assertThat(growth.node()).isEqualTo(held.node());
        assertThat(node.available()).isTrue();
        assertThat(cluster.rules.brokenBy(cluster.ledger.owner(held), growth.request()))
                .as("limits passed by %s", growth)
                .isEmpty();
        cluster.ledger.running.add(growth);
        growth.request()
                .resources()
                .amounts()
                .forEach((resource, more) -> assertThat(more == 0
                                || cluster.ledger.used(
                                                resource, each -> each.node().equals(node.id()))
                                        <= node.resources().amount(resource))
                        .as("room for %s", growth)
                        .isTrue());
        granted.add(growth);
        growths++;
    }

    /** After a pass. Returns the allocations that are gone. */
    List<Allocation> absorb() {
        List<Allocation> absorbed = List.copyOf(granted);
        granted.clear();
        for (Allocation growth : absorbed) {
            Allocation held = byId.get(growth.request().growth().container());
            Resources sum = held.request().resources().plus(growth.request().resources());
            cluster.scheduler.absorb(held, growth);
            assertThat(held.request().resources()).isEqualTo(sum);
        }
        return absorbed;
    }

    void ended(Allocation held) {
        if (ids.containsKey(held)) {
            cluster.scheduler.askGrowth(ids.get(held), held, Resources.NONE);
        }
    }
}
