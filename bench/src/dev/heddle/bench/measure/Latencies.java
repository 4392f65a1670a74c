package dev.heddle.bench.measure;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;

/** Counts durations, from any thread: exactly up to 256 microseconds, and to within 1% beyond. */
public final class Latencies {
    private static final int STEP_BITS = 7;

    private final AtomicLongArray counts = new AtomicLongArray((Long.SIZE - STEP_BITS) << STEP_BITS);

    public void record(long nanos) {
        record(nanos, 1);
    }

    public void record(long nanos, int times) {
        long micros = nanos / 1000;
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(micros) - STEP_BITS - 1);
        counts.addAndGet((shift << STEP_BITS) + (int) (micros >> shift), times);
    }

    /** Takes out all that was recorded since the last call. */
    public Sample drain() {
        long[] taken = new long[counts.length()];
        Arrays.setAll(taken, bucket -> counts.getAndSet(bucket, 0));
        return new Sample(taken);
    }

    public static final class Sample {
        private final long[] counts;

        private Sample(long[] counts) {
            this.counts = counts;
        }

        public long count() {
            return Arrays.stream(counts).sum();
        }

        /** The duration that this share, from 0 to 1, did not exceed; NaN if nothing was recorded. */
        public double percentileMs(double share) {
            long left = Math.max(1, (long) Math.ceil(share * count()));
            for (int bucket = 0; bucket < counts.length; bucket++) {
                left -= counts[bucket];
                if (left <= 0) {
                    int shift = Math.max(0, (bucket >> STEP_BITS) - 1);
                    return ((long) (bucket - (shift << STEP_BITS)) << shift) / 1e3;
                }
            }
            return Double.NaN;
        }
    }
}
