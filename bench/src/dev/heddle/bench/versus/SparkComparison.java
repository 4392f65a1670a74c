package dev.heddle.bench.versus;

import dev.heddle.bench.Rig;
import dev.heddle.bench.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The same Spark job, with the same client and site files, on one node of each kind of cluster in turn. */
public record SparkComparison(Path sparkHome, int rows, int warmUps, int rounds) {
    private static final Path SOURCES = Path.of("bench/yarn/spark").toAbsolutePath();

    /** Prints a line for each cluster. */
    public void run() throws IOException, InterruptedException {
        YarnJars.prepare();
        Rig rig = new Rig();
        double yarn = report("YARN", onYarn(rig), Double.NaN);
        report("Heddle, NodeManager", onHeddle(rig, false), yarn);
        report("Heddle, agent", onHeddle(rig, true), yarn);
    }

    private List<Double> onYarn(Rig rig) throws IOException, InterruptedException {
        YarnHome home = new YarnHome(rig, "defaults", Map.of());
        try (Cluster cluster = new YarnCluster(rig, home)) {
            cluster.startNode();
            return time(rig, home);
        }
    }

    private List<Double> onHeddle(Rig rig, boolean agent) throws IOException, InterruptedException {
        YarnHome home = new YarnHome(rig, "defaults", Map.of());
        rig.addJavaOption(home.hostsOption());
        try (Server server = new Server(rig, false, "--yarn-conf=" + home.conf())) {
            Process node = home.startNode(server, agent);
            List<Double> seconds = time(rig, home);
            rig.kill(node);
            return seconds;
        }
    }

    /** From the start of {@code spark-submit} to its exit. */
    private List<Double> time(Rig rig, YarnHome home) throws IOException, InterruptedException {
        ProcessBuilder submit = new ProcessBuilder(
                sparkHome.resolve("bin/spark-submit").toString(),
                "--conf=spark.yarn.jars=local:" + sparkHome.resolve("jars/*"),
                "--conf=spark.yarn.stagingDir=" + rig.path("staging").toUri(),
                SOURCES.resolve("query.py").toString(),
                Integer.toString(rows));
        submit.environment().put("HADOOP_CONF_DIR", home.conf().toString());
        submit.environment().put("SPARK_CONF_DIR", SOURCES.toString());
        List<Double> seconds = new ArrayList<>();
        for (int round = 0; round < warmUps + rounds; round++) {
            long began = System.nanoTime();
            rig.run(submit);
            seconds.add(Duration.ofNanos(System.nanoTime() - began).toMillis() / 1e3);
        }
        return seconds;
    }

    private double report(String cluster, List<Double> seconds, double yarn) {
        double median = Rounds.median(seconds.subList(warmUps, seconds.size()));
        String ratio = Double.isNaN(yarn) ? "" : ", %.2f of YARN's".formatted(median / yarn);
        System.out.printf("%-20s %.1f s%s; with warm-up %s%n", cluster, median, ratio, seconds);
        return median;
    }
}
