package dev.heddle.bench.load;

import dev.heddle.bench.measure.Demand;
import dev.heddle.bench.measure.Loops;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A master that starts no container, and releases each in the call after the one that delivered it. */
public final class ReleasingMaster implements Loops.Step {
    private final MasterCalls calls;
    private final Demand demand;
    private final int waitMs;
    private List<String> held = List.of();
    private long total;

    /** @param waitMs how long the server may hold a call that brings nothing */
    public ReleasingMaster(int port, String userToken, Demand demand, int waitMs) throws IOException {
        this.calls = new MasterCalls(port, userToken);
        this.demand = demand;
        this.waitMs = waitMs;
    }

    @Override
    public long run() throws IOException, InterruptedException {
        List<String> granted = new ArrayList<>();
        total += demand.ask();
        calls.allocate(total, held, waitMs, (container, node) -> granted.add(container));
        held = granted;
        demand.granted(granted.size());
        return demand.isMet() ? demand.nextAskNanos() : System.nanoTime();
    }
}
