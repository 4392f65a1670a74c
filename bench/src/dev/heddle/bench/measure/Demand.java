package dev.heddle.bench.measure;

import java.util.concurrent.atomic.LongAdder;

/**
 * What one master wants, and when: a batch of containers, and the next as soon as that is complete and its turn has come.
 * Both systems' masters follow it, so that they offer the same load.
 */
public final class Demand {
    private final int batch;
    private final Latencies grants;
    private final LongAdder containers;
    private volatile Turns turns = new Turns(0, 0);
    private int missing;
    private long askedNanos;

    private record Turns(long everyNanos, long firstNanos) {}

    /** It asks without a pause until it is paced. */
    public Demand(int batch, Latencies grants, LongAdder containers) {
        this.batch = batch;
        this.grants = grants;
        this.containers = containers;
    }

    /** From any thread. A turn that is missed is not made up. */
    public void pace(long everyNanos, long firstNanos) {
        turns = new Turns(everyNanos, firstNanos);
    }

    /** How many more containers to ask for in a call that is about to be sent. */
    public int ask() {
        if (!isMet()) {
            return 0;
        }
        missing = batch;
        askedNanos = System.nanoTime();
        return batch;
    }

    public void granted(int count) {
        missing -= count;
        containers.add(count);
        grants.record(System.nanoTime() - askedNanos, count);
    }

    public boolean isMet() {
        return missing <= 0;
    }

    public long nextAskNanos() {
        Turns now = turns;
        return now.everyNanos() == 0
                ? askedNanos
                : askedNanos + now.everyNanos() - Math.floorMod(askedNanos - now.firstNanos(), now.everyNanos());
    }
}
