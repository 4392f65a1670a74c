package dev.heddle.bench.measure;

/**
 * What one master wants, and when: a batch of containers, and the next as soon as that is complete and its turn has come.
 * Both systems' masters follow it, so that they offer the same load.
 */
public final class Demand {
    private final int batch;
    private final long askEveryNanos;
    private final Latencies grants;
    private int missing;
    private long askedNanos;

    /** @param askEveryMs the least time between two asks; zero saturates the server */
    public Demand(int batch, int askEveryMs, Latencies grants) {
        this.batch = batch;
        this.askEveryNanos = askEveryMs * 1_000_000L;
        this.grants = grants;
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

    public void granted(int containers) {
        missing -= containers;
        grants.record(System.nanoTime() - askedNanos, containers);
    }

    public boolean isMet() {
        return missing <= 0;
    }

    public long nextAskNanos() {
        return askedNanos + askEveryNanos;
    }
}
