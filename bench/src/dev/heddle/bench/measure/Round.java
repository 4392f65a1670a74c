package dev.heddle.bench.measure;

import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;

/**
 * The figures of a few seconds of load.
 *
 * @param serverMicros all of the server's CPU time, divided by the containers or, if there were none, the heartbeats
 * @param p50Ms from sending an ask to reading its container
 * @param compilerCores the part of the server's cores that its JIT took, which is near zero once it is warm
 */
public record Round(
        double containersPerSecond,
        double serverMicros,
        double p50Ms,
        double p99Ms,
        double heartbeatsPerSecond,
        double heartbeatP99Ms,
        double serverCores,
        double databaseCores,
        double driverCores,
        double otherCores,
        double compilerCores) {
    public static final String HEADER =
            "containers/s  server-us    p50-ms    p99-ms  heartbeats/s  hb-p99-ms  server  database  driver  others     jit";

    public static Round measure(
            long serverPid, long databasePid, int seconds, LongAdder containers, Latencies grants, Latencies heartbeats)
            throws InterruptedException {
        var compiled = Proc.compilerCpuSeconds(serverPid);
        Cores.Mark start = Cores.mark(serverPid, databasePid);
        long before = containers.sum();
        grants.drain();
        heartbeats.drain();
        Thread.sleep(seconds * 1000L);
        long count = containers.sum() - before;
        Latencies.Sample granted = grants.drain();
        Latencies.Sample beats = heartbeats.drain();
        Cores cores = start.since();
        return new Round(
                count / cores.seconds(),
                cores.server() * cores.seconds() * 1e6 / (count > 0 ? count : beats.count()),
                granted.percentileMs(0.5),
                granted.percentileMs(0.99),
                beats.count() / cores.seconds(),
                beats.percentileMs(0.99),
                cores.server(),
                cores.database(),
                cores.driver(),
                cores.others(),
                Proc.compilerCpuSecondsSince(compiled, serverPid) / cores.seconds());
    }

    /** Reads what {@link #line} wrote. */
    public static Round parse(String line) {
        double[] at = Arrays.stream(line.strip().split(" +"))
                .mapToDouble(Double::parseDouble)
                .toArray();
        return new Round(at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7], at[8], at[9], at[10]);
    }

    /** A line under {@link #HEADER}. */
    public String line() {
        return String.format(
                Locale.ROOT,
                "%12.0f %10.1f %9.3f %9.3f %13.0f %10.3f %7.2f %9.2f %7.2f %7.2f %7.2f",
                containersPerSecond,
                serverMicros,
                p50Ms,
                p99Ms,
                heartbeatsPerSecond,
                heartbeatP99Ms,
                serverCores,
                databaseCores,
                driverCores,
                otherCores,
                compilerCores);
    }
}
