package dev.heddle.bench;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Launch;
import dev.heddle.api.TaskSpec;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;

/**
 * Real {@code true} tasks a second through a server and one agent, beside {@code xargs -P} at the same parallelism, and
 * the latency of small jobs. The arguments are the tasks of a round, the parallelism, the number of rounds and the samples of each latency.
 */
public final class TasksBenchmark {
    private static final int SMALL_JOB = 20;
    private static final long REST_MS = 50;
    private static final Command TRUE = Command.exec("true");

    private final Rig rig = new Rig();
    private final int parallelism;
    private final Process server;
    private final Process agent;
    private final HeddleClient client;

    private TasksBenchmark(int parallelism) throws IOException, InterruptedException {
        this.parallelism = parallelism;
        int serverPort = Rig.freePort();
        int agentPort = Rig.freePort();
        String url = "http://127.0.0.1:" + serverPort;
        server = rig.heddle("server", "--port=" + serverPort, "--data-dir=" + rig.path("server"));
        agent = rig.heddle(
                "agent",
                "--server=" + url,
                "--port=" + agentPort,
                "--memory=" + parallelism + "Gi",
                "--vcores=" + parallelism,
                "--data-dir=" + rig.path("agent"));
        rig.await(URI.create("http://127.0.0.1:" + agentPort + "/metrics"), "\nheddle_agent_server_connected 1");
        client = new HeddleClient(Connection.to(url));
    }

    public static void main(String[] args) throws Exception {
        int tasks = args.length > 0 ? Integer.parseInt(args[0]) : 5000;
        int parallelism = args.length > 1 ? Integer.parseInt(args[1]) : SMALL_JOB;
        int rounds = args.length > 2 ? Integer.parseInt(args[2]) : 5;
        TasksBenchmark benchmark = new TasksBenchmark(parallelism);
        benchmark.throughput(tasks, rounds);
        benchmark.latencies(args.length > 3 ? Integer.parseInt(args[3]) : 100);
        System.exit(0);
    }

    /** The two take turns, after one job that warms the server and the agent. */
    private void throughput(int tasks, int rounds) throws IOException, InterruptedException {
        run(TRUE, tasks);
        double[] ours = new double[rounds];
        double[] limit = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            Duration serverBefore = cpu(server);
            Duration agentBefore = cpu(agent);
            ours[round] = tasks * 1000 / run(TRUE, tasks);
            double serverMs = (double) cpu(server).minus(serverBefore).toMillis() / tasks;
            double agentMs = (double) cpu(agent).minus(agentBefore).toMillis() / tasks;
            awaitLogsCollected();
            limit[round] = tasks * 1000 / xargs(tasks);
            System.out.printf(
                    "round %d: %.0f tasks/s, with %.2f ms of the server's CPU and %.2f ms of the agent's each;"
                            + " xargs %.0f/s%n",
                    round + 1, ours[round], serverMs, agentMs, limit[round]);
        }
        double rate = quantile(ours, 0.5);
        double xargsRate = quantile(limit, 0.5);
        System.out.printf(
                "%d tasks, %d at a time: %.0f/s; xargs -P %.0f/s; ratio %.2f%n",
                tasks, parallelism, rate, xargsRate, rate / xargsRate);
    }

    private void latencies(int samples) throws IOException, InterruptedException {
        report("submit to the first instruction", samples, this::firstInstructionMs);
        report(SMALL_JOB + " x true, submit to finish", samples, () -> run(TRUE, SMALL_JOB));
    }

    private interface Sample {
        double takeMs() throws IOException;
    }

    /** As many samples again come first, and are dropped. */
    private static void report(String what, int samples, Sample sample) throws IOException, InterruptedException {
        double[] ms = new double[samples];
        for (int i = 0; i < 2 * samples; i++) {
            Thread.sleep(REST_MS);
            ms[i % samples] = sample.takeMs();
        }
        System.out.printf("%s: p50 %.1f ms, p90 %.1f ms%n", what, quantile(ms, 0.5), quantile(ms, 0.9));
    }

    /** The task reads the clock with bash's own variable, so no second program has to start first. */
    private double firstInstructionMs() throws IOException {
        Path stamp = rig.path("stamp");
        Instant submitted = Instant.now();
        run(Command.shell("echo ${EPOCHREALTIME/[.,]} > '" + stamp + "'"), 1);
        Instant began =
                Instant.EPOCH.plus(Long.parseLong(Files.readString(stamp).strip()), ChronoUnit.MICROS);
        return Duration.between(submitted, began).toNanos() / 1e6;
    }

    /** Milliseconds from the submission to the answer that tells of the end. */
    private double run(Command command, int count) throws IOException {
        AppSpec job = AppSpec.builder()
                .tasks(TaskSpec.builder("main", Launch.of(command)).count(count).build())
                .build();
        long began = System.nanoTime();
        Application ended = client.awaitEnd(client.submit(job).id());
        double ms = (System.nanoTime() - began) / 1e6;
        if (ended.finalStatus() != FinalStatus.SUCCEEDED) {
            throw rig.failure(ended.toString());
        }
        return ms;
    }

    private double xargs(int count) throws IOException, InterruptedException {
        long began = System.nanoTime();
        Process xargs = new ProcessBuilder("xargs", "-n", "1", "-P", Integer.toString(parallelism), "true").start();
        try (OutputStream input = xargs.getOutputStream()) {
            input.write("x\n".repeat(count).getBytes(StandardCharsets.UTF_8));
        }
        if (xargs.waitFor() != 0) {
            throw rig.failure("xargs failed");
        }
        return (System.nanoTime() - began) / 1e6;
    }

    /** What the agent still has to do for a job must not slow {@code xargs}. */
    private void awaitLogsCollected() throws IOException, InterruptedException {
        Path logs = rig.path("agent").resolve("logs");
        rig.await("the collection of logs", () -> {
            String[] apps = logs.toFile().list((folder, name) -> name.startsWith("application_"));
            return apps != null && apps.length == 0;
        });
    }

    private static Duration cpu(Process process) {
        return process.info().totalCpuDuration().orElseThrow();
    }

    private static double quantile(double[] values, double share) {
        return Arrays.stream(values).sorted().toArray()[(int) (share * values.length)];
    }
}
