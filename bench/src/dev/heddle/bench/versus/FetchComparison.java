package dev.heddle.bench.versus;

import dev.heddle.bench.Rig;
import dev.heddle.bench.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A NodeManager and then an agent fetch the same files from one HDFS, each as the only node of a server of its own. */
public record FetchComparison(int files, int warmUps, int rounds) {
    private static final double GOAL = 0.5;

    /** Prints a table, and returns whether every row meets the goal. */
    public boolean run() throws IOException, InterruptedException {
        YarnJars.prepare();
        Rig rig = new Rig();
        Map<String, String> site = Map.of(
                "fs.defaultFS",
                "hdfs://127.0.0.1:" + Rig.freePort(),
                // The NodeManager starts a JVM for the files that are not public.
                "yarn.nodemanager.container-localizer.java.opts",
                "-Xmx256m -XX:TieredStopAtLevel=1");
        YarnHome home = new YarnHome(rig, "defaults", site);
        rig.addJavaOption(home.hostsOption());
        // HDFS does not start without folders for its web pages, which its jar lacks.
        for (String pages : List.of("hdfs", "datanode", "static")) {
            Files.createDirectories(home.conf().resolve("webapps").resolve(pages));
        }
        Path ready = rig.path("hdfs-ready");
        rig.start(home.java(List.of("dev.heddle.bench.yarn.OneNodeHdfs", ready.toString())));
        rig.await("HDFS", () -> Files.exists(ready));

        Map<String, List<Double>> nodeManager = measure(rig, home, false);
        Map<String, List<Double>> agent = measure(rig, new YarnHome(rig, "defaults", site), true);

        boolean met = true;
        System.out.printf("%d files, submit to first instruction, ms; the goal is a ratio of %.1f%n", files, GOAL);
        for (String visibility : agent.keySet()) {
            List<Double> theirs = nodeManager.get(visibility);
            List<Double> ours = agent.get(visibility);
            double ratio = median(ours) / median(theirs);
            met &= ratio <= GOAL;
            System.out.printf(
                    "%-12s NodeManager %.0f, agent %.0f, ratio %.2f, %s; with warm-up %s and %s%n",
                    visibility, median(theirs), median(ours), ratio, ratio <= GOAL ? "met" : "missed", theirs, ours);
        }
        return met;
    }

    private Map<String, List<Double>> measure(Rig rig, YarnHome home, boolean agent)
            throws IOException, InterruptedException {
        try (Server server = new Server(rig, false, "--yarn-conf=" + home.conf())) {
            Process node = home.startNode(server, agent);
            System.err.println("timing " + (agent ? "the agent" : "the NodeManager"));
            String printed = rig.run(home.java(List.of(
                    "-XX:TieredStopAtLevel=1",
                    "dev.heddle.bench.yarn.YarnSmallFiles",
                    Integer.toString(files),
                    Integer.toString(warmUps + rounds),
                    rig.path("").toString())));
            System.err.print(printed);
            rig.kill(node);
            Map<String, List<Double>> times = new LinkedHashMap<>();
            printed.lines()
                    .map(line -> line.split(" ", -1))
                    .forEach(words -> times.put(
                            words[0],
                            Stream.of(words).skip(1).map(Double::valueOf).toList()));
            return times;
        }
    }

    private double median(List<Double> all) {
        return Rounds.median(all.subList(warmUps, all.size()));
    }
}
