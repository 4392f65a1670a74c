package dev.heddle.bench;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Input;
import dev.heddle.api.Launch;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskSpec;
import dev.heddle.bench.measure.Options;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;

/**
 * Times a stage that takes many inputs, and a sweep of many rows, each beside a tenth of its size, on one real agent.
 * The options are {@code inputs} and {@code rows}, of which 0 leaves that part out; {@code tasks}, how many tasks of each
 * sweep run; {@code rounds}; {@code jar}; and {@code jvm}.
 */
public final class PipelineBenchmark {
    private final Rig rig = new Rig();
    private final Options options;
    private final String url;
    private final HeddleClient client;

    private PipelineBenchmark(Options options) throws IOException, InterruptedException {
        this.options = options;
        int serverPort = Rig.freePort();
        int agentPort = Rig.freePort();
        url = "http://127.0.0.1:" + serverPort;
        rig.launchAs(options);
        rig.heddle("server", "--port=" + serverPort, "--data-dir=" + rig.path("server"));
        rig.heddle(
                "agent",
                "--server=" + url,
                "--port=" + agentPort,
                "--data-dir=" + rig.path("agent"),
                "--memory=20Gi",
                "--vcores=20");
        rig.await(URI.create("http://127.0.0.1:" + agentPort + "/metrics"), "\nheddle_agent_server_connected 1");
        client = new HeddleClient(Connection.to(url));
    }

    public static void main(String[] args) throws Exception {
        Options options = new Options("inputs=10000 rows=100000 tasks=1000 rounds=3 jar= jvm=", args);
        PipelineBenchmark benchmark = new PipelineBenchmark(options);
        int inputs = options.number("inputs");
        if (inputs > 0) {
            double small = benchmark.inputs(inputs / 10);
            System.out.printf("ten times the inputs take %.1f times as long%n", benchmark.inputs(inputs) / small);
        }
        int rows = options.number("rows");
        if (rows > 0) {
            double[] small = benchmark.sweep(rows / 10);
            double[] large = benchmark.sweep(rows);
            System.out.printf(
                    "ten times the rows take %.1f times as long to submit, %.1f to list, and %.1f for a task%n",
                    large[0] / small[0], large[1] / small[1], large[2] / small[2]);
        }
        System.exit(0);
    }

    /** From the stage's submission to its end, beside {@code tar} unpacking the same files from a local archive. */
    private double inputs(int count) throws Exception {
        Launch making =
                Launch.of(Command.shell("echo $HEDDLE_TASK_INDEX > part")).withOutputs(List.of("part"));
        long began = System.nanoTime();
        AppId made = succeed(TaskSpec.builder("make", making).count(count));
        System.out.printf(
                "%d tasks with an output each: %.0f a second%n", count, count * 1e9 / (System.nanoTime() - began));
        Path archive = rig.path("inputs.tar");
        String check = "test $(find inputs -type f | wc -l) = " + count;
        succeed(taking(made, check + " && tar -cf " + archive + " inputs"));
        double ours = median(() -> succeed(taking(made, "test -s inputs/make/" + (count - 1) + "/part")));
        double tar = median(() -> rig.run(new ProcessBuilder(
                "tar",
                "-xf",
                archive.toString(),
                "-C",
                Files.createTempDirectory(rig.path(""), "tar").toString())));
        System.out.printf("%d inputs: the stage takes %.2f s; tar %.2f s; ratio %.2f%n", count, ours, tar, tar / ours);
        return ours;
    }

    private static TaskSpec.Builder taking(AppId made, String script) {
        return TaskSpec.builder("take", Launch.of(Command.shell(script))).inputs(Input.of(made));
    }

    /** The seconds for {@code run --detach}, for listing all tasks, and for each task that runs. */
    private double[] sweep(int rows) throws Exception {
        StringBuilder csv = new StringBuilder("ROW,LR,SEED,MODEL,DATA\n");
        for (int row = 0; row < rows; row++) {
            csv.append("%d,0.00%d,%d,resnet%d,/data/shard-%06d\n".formatted(row, row % 97, row % 5, row % 3, row));
        }
        Path file = Files.writeString(rig.path("rows.csv"), csv);
        double submit = median(() -> submit(file, "--label=node=none"));
        AppId waiting = submit(file, "--label=node=none");
        double list = median(() -> {
            if (client.tasks(waiting).stream()
                            .filter(task -> task.params().size() == 5)
                            .count()
                    != rows) {
                throw rig.failure("some tasks were listed without their parameters");
            }
            return true;
        });
        AppId running = submit(file, "--memory=64Mi");
        int before = succeeded(running);
        int wanted = Math.min(rows, before + options.number("tasks"));
        long began = System.nanoTime();
        rig.await("the sweep's tasks", () -> succeeded(running) >= wanted);
        double each = (System.nanoTime() - began) / 1e9 / (succeeded(running) - before);
        client.kill(running, null);
        System.out.printf(
                "%d rows (%.1f MB): run --detach %.2f s; listing %.2f s; %.0f tasks a second%n",
                rows, csv.length() / 1e6, submit, list, 1 / each);
        return new double[] {submit, list, each};
    }

    private AppId submit(Path csv, String flag) throws IOException, InterruptedException {
        ProcessBuilder run = new ProcessBuilder(
                "./heddle",
                "run",
                "--detach",
                "--server=" + url,
                "--params=" + csv,
                "--on-failure=abort",
                flag,
                "--",
                "test $ROW = $HEDDLE_TASK_INDEX");
        if (!options.text("jar").isEmpty()) {
            run.environment().put("HEDDLE_JAR", options.text("jar"));
        }
        return AppId.parse(rig.run(run).strip());
    }

    private int succeeded(AppId id) {
        return Objects.requireNonNull(client.app(id).tasks()).succeeded();
    }

    private AppId succeed(TaskSpec.Builder group) throws IOException {
        AppSpec spec = AppSpec.builder()
                .tasks(group.resources(Resources.of(256, 1)).build())
                .build();
        Application app = client.awaitEnd(client.submit(spec).id());
        if (app.finalStatus() != FinalStatus.SUCCEEDED) {
            throw rig.failure(app.diagnostics());
        }
        return app.id();
    }

    private double median(Callable<?> work) throws Exception {
        double[] seconds = new double[options.number("rounds")];
        for (int round = 0; round < seconds.length; round++) {
            long began = System.nanoTime();
            work.call();
            seconds[round] = (System.nanoTime() - began) / 1e9;
        }
        Arrays.sort(seconds);
        return seconds[seconds.length / 2];
    }
}
