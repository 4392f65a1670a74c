package dev.heddle.bench;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Task;
import dev.heddle.bench.load.Submitters;
import dev.heddle.bench.load.WideFleet;
import dev.heddle.bench.measure.Claims;
import dev.heddle.bench.measure.Cores;
import dev.heddle.bench.measure.Options;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Containers a second through their whole cycle: granted, launched by a simulated node, reported running, reported
 * ended, and recorded. A round lasts from the first submission to the end of the last job. The server is then killed, and
 * the run fails unless every task and container is in its store as a success. A first argument that is a JDBC URL names an
 * empty database, in place of H2; one that begins with {@code --} is a setting for the server.
 *
 * <pre>
 * nodes=200    each on its own connection
 * slots=32     containers that a node holds
 * jobs=20      in a round, all at once
 * tasks=2000   in a job; each ends as soon as it has been reported running
 * warmup=1     rounds that are not shown
 * rounds=3     rounds that are
 * jfr=         a file for a flight recording of the server during those
 * </pre>
 */
public final class CycleBenchmark {
    private static final String DEFAULTS = "nodes=200 slots=32 jobs=20 tasks=2000 warmup=1 rounds=3 jfr=";

    private final Options options;
    private final Rig rig = new Rig();
    private final Server server;
    private final HeddleClient client;
    private final List<AppId> jobs = new ArrayList<>();

    private CycleBenchmark(String[] args) throws IOException, InterruptedException {
        options = new Options(DEFAULTS, Server.withoutSettings(args));
        server = new Server(rig, false, Server.settings(args));
        client = server.client();
    }

    public static void main(String[] args) throws Exception {
        new CycleBenchmark(Arrays.stream(args)
                        .map(arg -> arg.startsWith("jdbc:") ? "--spring.datasource.url=" + arg : arg)
                        .toArray(String[]::new))
                .run();
    }

    private void run() throws IOException, InterruptedException {
        int containers = options.number("jobs") * options.number("tasks");
        try (WideFleet fleet =
                new WideFleet(server.port(), "", options.number("nodes"), options.number("slots"), () -> 0)) {
            rig.await("the nodes", fleet::isInService);
            for (int round = 0; round < options.number("warmup"); round++) {
                runJobs();
            }
            server.startRecording(options.text("jfr"));
            System.out.println("containers/s  server CPU each  cores: server  driver  others");
            for (int round = 0; round < options.number("rounds"); round++) {
                Cores.Mark mark = Cores.mark(server.pid());
                runJobs();
                Cores cores = mark.since();
                double rate = containers / cores.seconds();
                System.out.printf(
                        "%,12.0f %13.0f us %14.2f %7.2f %7.2f%n",
                        rate, 1e6 * cores.server() / rate, cores.server(), cores.driver(), cores.others());
            }
            server.stopRecording(options.text("jfr"));
        }
        checkRecords();
    }

    private void runJobs() {
        AppSpec spec = Json.mapper().readValue(Submitters.job("default", options.number("tasks")), AppSpec.class);
        int first = jobs.size();
        for (int job = 0; job < options.number("jobs"); job++) {
            jobs.add(client.submit(spec).id());
        }
        jobs.subList(first, jobs.size()).forEach(client::awaitEnd);
    }

    private void checkRecords() throws IOException, InterruptedException {
        server.kill();
        server.start();
        long succeeded = 0;
        long tasks = 0;
        long containers = 0;
        for (AppId job : jobs) {
            Application app = client.app(job);
            succeeded += app.finalStatus() == FinalStatus.SUCCEEDED ? 1 : 0;
            tasks += client.tasks(job, null, Task.State.SUCCEEDED).stream().count();
            containers += client.containers(job).stream()
                    .filter(CycleBenchmark::ranAndSucceeded)
                    .count();
        }
        server.close();
        long expected = (long) jobs.size() * options.number("tasks");
        Claims claims = new Claims();
        claims.check(
                succeeded == jobs.size() && tasks == expected && containers == expected,
                "after kill -9, the store has as successes %d of %d jobs, and %,d tasks and %,d containers of %,d",
                succeeded,
                jobs.size(),
                tasks,
                containers,
                expected);
        claims.exit();
    }

    private static boolean ranAndSucceeded(Container container) {
        return container.state() == Container.State.COMPLETED
                && container.startedAt() != null
                && Integer.valueOf(0).equals(container.exitCode());
    }
}
