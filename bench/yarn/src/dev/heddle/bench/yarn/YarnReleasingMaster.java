package dev.heddle.bench.yarn;

import dev.heddle.bench.measure.Demand;
import dev.heddle.bench.measure.Loops;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A master that starts no container, and releases each in the call after the one that delivered it. */
final class YarnReleasingMaster implements Loops.Step {
    private final YarnMasterCalls calls;
    private final Demand demand;
    private final long pollNanos;
    private List<ContainerId> held = List.of();

    YarnReleasingMaster(YarnMasterCalls calls, Demand demand, int pollMs) {
        this.calls = calls;
        this.demand = demand;
        this.pollNanos = pollMs * 1_000_000L;
    }

    @Override
    public long run() throws IOException, YarnException {
        int more = demand.ask();
        held =
                calls
                        .allocate(more == 0 ? OptionalInt.empty() : OptionalInt.of(more), held)
                        .getAllocatedContainers()
                        .stream()
                        .map(Container::getId)
                        .toList();
        demand.granted(held.size());
        return demand.isMet() ? demand.nextAskNanos() : System.nanoTime() + pollNanos;
    }
}
