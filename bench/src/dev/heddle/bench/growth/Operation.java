package dev.heddle.bench.growth;

import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Something to time.
 *
 * @param onDispatcher does the dispatcher's part once, given how often that has been done before; null if it has none
 * @param whole likewise for all of it; null if the dispatcher does all
 * @param isScan whether it is a query of the store that looks at every row, and so is judged by its cost for each
 */
public record Operation(
        String name,
        @Nullable IntConsumer onDispatcher,
        @Nullable IntConsumer whole,
        boolean isScan) {
    static Operation onDispatcher(String name, IntConsumer step) {
        return new Operation(name, step, null, false);
    }

    /** @param step does the dispatcher's part, and returns what another thread would do */
    static Operation split(String name, IntFunction<Supplier<?>> step) {
        // The results are kept, so that the compiler cannot drop the work.
        AtomicReference<Object> result = new AtomicReference<>();
        return new Operation(
                name,
                i -> result.set(step.apply(i)),
                i -> result.set(step.apply(i).get()),
                false);
    }

    static Operation inStore(String name, IntConsumer step) {
        return new Operation(name, null, step, false);
    }

    static Operation scanOfStore(String name, IntConsumer step) {
        return new Operation(name, null, step, true);
    }

    /** Times a step in this thread's CPU time, which other work on the machine disturbs least. */
    public static final class Timer {
        private final IntConsumer step;
        private int done;

        public Timer(IntConsumer step) {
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

    private static long cpuNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
}
