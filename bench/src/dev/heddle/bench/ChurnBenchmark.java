package dev.heddle.bench;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Command;
import dev.heddle.api.Launch;
import dev.heddle.api.TaskSpec;
import dev.heddle.bench.load.Fleet;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The size of the H2 file and of the heap under steady churn: a real server, simulated nodes whose containers end at
 * once, and jobs at a fixed rate. The arguments are the minutes, the jobs a second, and any settings for the server.
 */
public final class ChurnBenchmark {
    private static final Fleet.Shape NODES = Fleet.Shape.ofAgents(4, 1000);
    private static final int TASKS_PER_JOB = 10;
    private static final int KEPT_APPS = 500;
    private static final Pattern HEAP_TOTAL = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");

    private final Server server;
    private final Fleet fleet;

    private ChurnBenchmark(Server server, Fleet fleet) {
        this.server = server;
        this.fleet = fleet;
    }

    public static void main(String[] args) throws Exception {
        int minutes = args.length > 0 ? Integer.parseInt(args[0]) : 10;
        int jobsPerSecond = args.length > 1 ? Integer.parseInt(args[1]) : 5;
        List<String> settings = new ArrayList<>(
                List.of("--heddle.history.max-apps=" + KEPT_APPS, "--heddle.history.sweep-interval=10s"));
        settings.addAll(List.of(args).subList(Math.min(2, args.length), args.length));
        Rig rig = new Rig();
        try (Server server = new Server(rig, false, settings.toArray(String[]::new));
                Fleet fleet = new Fleet(server.port(), server.nodeToken(), NODES)) {
            rig.await("the nodes", fleet::isInService);
            new ChurnBenchmark(server, fleet).run(minutes, jobsPerSecond);
        }
    }

    private void run(int minutes, int jobsPerSecond) throws IOException, InterruptedException {
        HeddleClient client = new HeddleClient(Connection.to(server.url()));
        Path file = server.dataDir().resolve("store/heddle.mv.db");
        AppSpec job = AppSpec.builder()
                .tasks(TaskSpec.builder("work", Launch.of(Command.shell("true")))
                        .count(TASKS_PER_JOB)
                        .build())
                .build();
        System.out.println("minute   jobs  containers  file MB  heap MB");
        long startNanos = System.nanoTime();
        long jobs = 0;
        for (int minute = 1; minute <= minutes; minute++) {
            while (System.nanoTime() - startNanos < TimeUnit.MINUTES.toNanos(minute)) {
                client.submit(job);
                jobs++;
                TimeUnit.NANOSECONDS.sleep(startNanos + jobs * 1_000_000_000 / jobsPerSecond - System.nanoTime());
            }
            System.out.printf(
                    "%6d %6d %11d %8.1f %8.1f%n",
                    minute, jobs, fleet.tally().forgotten().sum(), Files.size(file) / 1e6, liveHeapBytes() / 1e6);
        }
    }

    /** The histogram forces a full collection first. */
    private long liveHeapBytes() throws IOException, InterruptedException {
        String text = server.jcmd("GC.class_histogram");
        Matcher total = HEAP_TOTAL.matcher(text);
        if (!total.find()) {
            throw new IllegalStateException("jcmd gave no histogram:\n" + text);
        }
        return Long.parseLong(total.group(1));
    }
}
