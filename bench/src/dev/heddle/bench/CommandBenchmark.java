package dev.heddle.bench;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The time from typing a client command to its exit, through the launcher, beside that of a JVM which does nothing. The
 * commands take turns, so that noise falls on all alike. The argument is the number of rounds.
 */
public final class CommandBenchmark {
    private static final double GOAL_SECONDS = 0.6;
    private static final int WARM_UP_ROUNDS = 2;
    private static final String BARE = "a bare JVM";

    private CommandBenchmark() {}

    /** The program of the bare JVM. */
    public static final class Nothing {
        private Nothing() {}

        public static void main(String[] args) {}
    }

    public static void main(String[] args) throws Exception {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 15;
        Map<String, double[]> seconds = measure(commands(startCluster(new Rig())), rounds);

        double bare = median(seconds.get(BARE));
        System.out.printf("%-12s %9s %9s %12s%n", "command", "median", "worst", "x bare JVM");
        seconds.forEach((name, sorted) -> System.out.printf(
                "%-12s %7.3f s %7.3f s %12.1f%n", name, median(sorted), sorted[rounds - 1], median(sorted) / bare));
        boolean within = seconds.values().stream().allMatch(sorted -> median(sorted) <= GOAL_SECONDS);
        System.out.printf("%s the goal of %.1f s%n", within ? "within" : "OVER", GOAL_SECONDS);
        System.exit(within ? 0 : 1);
    }

    private static String startCluster(Rig rig) throws IOException, InterruptedException {
        int port = Rig.freePort();
        String url = "http://127.0.0.1:" + port;
        rig.heddle("dev", "--port=" + port, "--data-dir=" + rig.path("dev"));
        rig.await(URI.create(url + "/actuator/health/readiness"), "UP");
        return url;
    }

    /** The job of {@code run} comes first, for the others to show. */
    private static Map<String, List<String>> commands(String url) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Path classes = Path.of(Nothing.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        String server = "--server=" + url;
        Map<String, List<String>> commands = new LinkedHashMap<>();
        commands.put(BARE, List.of(java, "-cp", classes.toString(), Nothing.class.getName()));
        commands.put("run -- true", List.of("./heddle", "run", server, "--quiet", "--", "true"));
        commands.put("apps", List.of("./heddle", "apps", server));
        commands.put("status", List.of("./heddle", "status", server, "1"));
        return commands;
    }

    /** Each command's times are sorted. */
    private static Map<String, double[]> measure(Map<String, List<String>> commands, int rounds)
            throws IOException, InterruptedException {
        Map<String, double[]> seconds = new LinkedHashMap<>();
        for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
            for (Map.Entry<String, List<String>> command : commands.entrySet()) {
                long began = System.nanoTime();
                Rig.output(new ProcessBuilder(command.getValue()));
                double took = (System.nanoTime() - began) / 1e9;
                if (round >= 0) {
                    seconds.computeIfAbsent(command.getKey(), name -> new double[rounds])[round] = took;
                }
            }
        }
        seconds.values().forEach(Arrays::sort);
        return seconds;
    }

    private static double median(double[] sorted) {
        return sorted[sorted.length / 2];
    }
}
