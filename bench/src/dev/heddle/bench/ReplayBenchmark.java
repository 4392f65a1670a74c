package dev.heddle.bench;

import com.sun.management.OperatingSystemMXBean;
import dev.heddle.api.Resources;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.sim.Replay;
import dev.heddle.sim.ReplayResult;
import dev.heddle.sim.SimulatedCluster;
import dev.heddle.sim.Stage;
import dev.heddle.sim.WorkloadJob;
import dev.heddle.sim.trace.TraceFile;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One replay of a trace in a cold JVM, as a user would run it. The arguments are its path and the number of nodes. */
public final class ReplayBenchmark {
    private static final double GOAL_SECONDS = 20;
    private static final Resources NODE = Resources.of(32 * 1024, 8);

    private ReplayBenchmark() {}

    public static void main(String[] args) throws IOException {
        if (args.length == 0) {
            System.err.println("usage: bench/run replay TRACE [NODES]");
            System.exit(2);
        }
        int nodes = args.length > 1 ? Integer.parseInt(args[1]) : 600;
        long began = System.nanoTime();
        List<WorkloadJob> workload;
        try (InputStream file = Files.newInputStream(Path.of(args[0]))) {
            workload = TraceFile.read(file).jobs();
        }
        ReplayResult outcome = Replay.run(workload, SimulatedCluster.of(nodes, NODE), QueueFile.DEFAULT, 1, over -> {});
        double seconds = (System.nanoTime() - began) / 1e9;

        System.out.printf(
                "%,d of %,d jobs finished, with %,d tasks on %,d nodes, in %.1f virtual hours%n",
                outcome.all().jobs(),
                workload.size(),
                workload.stream()
                        .flatMap(job -> job.stages().stream())
                        .mapToLong(Stage::tasks)
                        .sum(),
                nodes,
                outcome.spanMs() / 3.6e6);
        System.out.printf(
                "%.1f s, with %.1f s of CPU in the replay's thread and %.1f s in the JVM: %s the goal of %.0f s%n",
                seconds,
                ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9,
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime() / 1e9,
                seconds < GOAL_SECONDS ? "within" : "OVER",
                GOAL_SECONDS);
        System.exit(seconds < GOAL_SECONDS ? 0 : 1);
    }
}
