package dev.heddle.bench.load;

import dev.heddle.bench.measure.Latencies;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Users who submit jobs, each on a connection of their own. One who is refused waits as long as the server says. */
public final class Submitters implements AutoCloseable {
    private static final long NEVER = Long.MAX_VALUE / 2;

    private final Tally tally =
            new Tally(new Latencies(), new LongAdder(), new LongAdder(), new LongAdder(), new LongAdder());
    private final IntFunction<String> specs;
    private final int total;
    private final long intervalNanos;
    private final Switchboard switchboard;
    private int begun;

    /**
     * @param times of the accepted, from sending to the answer
     * @param refused with 503 and {@code Retry-After}
     * @param faults every other answer, and broken connections
     */
    public record Tally(Latencies times, LongAdder sent, LongAdder accepted, LongAdder refused, LongAdder faults) {}

    /**
     * @param intervalNanos the least time from one of a user's submissions to the next
     * @param total how many jobs there are
     * @param specs each job's JSON, by its number from 0
     */
    public Submitters(int port, String token, int users, long intervalNanos, int total, IntFunction<String> specs)
            throws IOException {
        this.specs = specs;
        this.total = total;
        this.intervalNanos = intervalNanos;
        long start = System.nanoTime();
        List<User> all = IntStream.range(0, users)
                .mapToObj(user -> new User(start + intervalNanos * user / users))
                .toList();
        this.switchboard = new Switchboard(port, token, all);
    }

    /** A job of tasks that take 1 GiB and 1 vcore each. */
    public static String job(String queue, int tasks) {
        return "{\"queue\":\"" + queue + "\",\"tasks\":[{\"command\":\"true\",\"count\":" + tasks
                + ",\"resources\":{\"memoryMb\":1024,\"vcores\":1}}]}";
    }

    public Tally tally() {
        return tally;
    }

    @Override
    public void close() throws IOException {
        switchboard.close();
    }

    private final class User implements Caller {
        private int job;
        private long dueNanos;
        private long sentNanos;

        User(long firstNanos) {
            takeNextJob(firstNanos);
        }

        private void takeNextJob(long atNanos) {
            job = begun++;
            dueNanos = job < total ? atNanos : NEVER;
        }

        @Override
        public long dueNanos() {
            return dueNanos;
        }

        @Override
        public Post next() {
            tally.sent().increment();
            sentNanos = System.nanoTime();
            return new Post("/api/v1/apps", specs.apply(job));
        }

        @Override
        public void answered(int status, int retryAfterSeconds, Reply reply) {
            long now = System.nanoTime();
            if (status / 100 == 2) {
                tally.accepted().increment();
                tally.times().record(now - sentNanos);
                takeNextJob(Math.max(now, sentNanos + intervalNanos));
            } else if (status == 503 && retryAfterSeconds > 0) {
                tally.refused().increment();
                dueNanos = now + TimeUnit.SECONDS.toNanos(retryAfterSeconds);
            } else {
                fault(status + ": " + reply.text());
            }
        }

        @Override
        public void unanswered() {
            fault("no answer");
        }

        private void fault(String what) {
            if (tally.faults().sum() == 0) {
                System.err.println("a submission got " + what);
            }
            tally.faults().increment();
            dueNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
        }
    }
}
