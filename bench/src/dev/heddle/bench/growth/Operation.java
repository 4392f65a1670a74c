package dev.heddle.bench.growth;

import java.lang.management.ManagementFactory;
import java.util.function.IntConsumer;

/**
 * Something to time.
 *
 * @param isScan whether it looks at everything of some kind, and so is judged by its cost for each
 * @param step does it once, given how often it has been done before
 */
public record Operation(String name, boolean isScan, IntConsumer step) {
    static Operation of(String name, IntConsumer step) {
        return new Operation(name, false, step);
    }

    static Operation scan(String name, IntConsumer step) {
        return new Operation(name, true, step);
    }

    /** Times it in this thread's CPU time, which other work on the machine disturbs least. */
    public static final class Timer {
        private final IntConsumer step;
        private int done;

        private Timer(IntConsumer step) {
            this.step = step;
        }

        /** The mean over as many steps as take this long. */
        public double microsEach(long spanNanos) {
            int first = done;
            long start = cpuNanos();
            long spent = 0;
            for (int batch = 1; spent < spanNanos; batch += 1 + batch / 4) {
                for (int i = 0; i < batch; i++) {
                    step.accept(done++);
                }
                spent = cpuNanos() - start;
            }
            return spent / 1e3 / (done - first);
        }
    }

    public Timer timer() {
        return new Timer(step);
    }

    private static long cpuNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
}
