package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.HostLists;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.UsageQuery;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.UnreachableException;
import dev.heddle.json.Json;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Users who keep a cluster busy while a test breaks it, and remember all that it acknowledges. They repeat only what was
 * not answered, so nothing they do later can hide a loss. Any refusal but a 503 fails the test.
 */
final class Workload implements AutoCloseable {
    private static final int JOB_USERS = 3;
    private static final int WORKERS = 3;
    private static final Duration PAUSE = Duration.ofMillis(100);

    private final TestCluster cluster;
    private final HeddleClient client;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> users = new ArrayList<>();
    private final AtomicInteger keys = new AtomicInteger();
    private final AtomicInteger settings = new AtomicInteger();
    private final Map<AppId, AppSpec> submitted = new ConcurrentHashMap<>();
    private final Map<AppId, Application> results = new ConcurrentHashMap<>();
    private final Map<AppId, Application> kills = new ConcurrentHashMap<>();
    private final AppId longJob;
    private final AppId longMaster;
    private final List<AppId> bulkJobs = new ArrayList<>();
    private Future<?> bulkNode = new CompletableFuture<>();
    private volatile boolean stopping;

    /** Returns when a job and a master are running that last until {@link #finishAndCheck}. */
    Workload(TestCluster cluster) {
        this.cluster = cluster;
        client = new HeddleClient(Connection.to(cluster.url()).withRetryFor(Duration.ZERO));
        longJob = submit(job("note $HEDDLE_TASK_INDEX; hold"));
        longMaster = submit(master("note ran; hold"));
        cluster.probe().awaitNotes(longJob, 2);
        cluster.probe().awaitNotes(longMaster, WORKERS);
        for (int i = 0; i < JOB_USERS; i++) {
            repeat(() -> awaitResult(submit(job("note $HEDDLE_TASK_INDEX; echo out; sleep 0.$(($$ % 4))"))));
        }
        repeat(() -> awaitResult(submit(master("note ran; sleep 0.$(($$ % 9))"))));
        repeat(this::submitAndKill);
        repeat(this::changeASetting);
    }

    /** Adds a {@link BulkLoad}, whose jobs follow one another. */
    BulkLoad addBulkLoad() {
        BulkLoad bulk = new BulkLoad(cluster.http());
        // The node outlasts the users, whose last job needs it.
        bulkNode = threads.submit(() -> {
            while (!threads.isShutdown()) {
                bulk.report();
                pause(PAUSE);
            }
        });
        repeat(() -> {
            AppId id = submit(BulkLoad.JOB);
            bulkJobs.add(id);
            Application app = untilAnswered(() -> client.awaitEnd(id, Patience.LIMIT));
            assertThat(app.finalStatus()).as("%s", app).isEqualTo(FinalStatus.SUCCEEDED);
        });
        return bulk;
    }

    List<AppId> bulkJobs() {
        return bulkJobs;
    }

    /** Returns when more work has been submitted, run and reported. */
    void awaitProgress() {
        int wanted = results.size() + JOB_USERS + 2;
        awaitUnlessFailed("more results", () -> results.size() >= wanted);
    }

    void awaitUnlessFailed(String what, BooleanSupplier condition) {
        await(what).until(() -> {
            if (bulkNode.isDone()) {
                bulkNode.get();
            }
            for (Future<?> user : users) {
                if (user.isDone()) {
                    user.get();
                }
            }
            return condition.getAsBoolean();
        });
    }

    void finishAndCheck() throws ExecutionException, InterruptedException {
        stopping = true;
        for (Future<?> user : users) {
            user.get();
        }
        for (AppId id : List.of(longJob, longMaster)) {
            cluster.probe().letGo(id);
            awaitResult(id);
        }
        cluster.awaitNothingHeld(longJob);
        checkTheSetting();

        Map<AppId, Application> stored =
                cluster.client().apps(AppFilter.ALL).stream().collect(Collectors.toMap(Application::id, app -> app));
        assertThat(stored.keySet()).as("one application for each key").isEqualTo(submitted.keySet());
        submitted.forEach((id, spec) ->
                assertThat(cluster.client().submit(spec, spec.name()).id()).isEqualTo(id));
        results.forEach((id, shown) -> checkResult(shown, stored.get(id)));
        kills.forEach((id, shown) -> checkKill(shown, stored.get(id)));
        assertThat(kills).isNotEmpty();
        checkUsage(stored.values());
        System.out.printf(
                "All there: %d submits, %d results, %d kills, %d settings%n",
                submitted.size(), results.size(), kills.size(), settings.get());
    }

    @Override
    public void close() {
        stopping = true;
        threads.shutdownNow();
    }

    /** An application's record has its own total, but each charge is added to the cluster's usage, and only once. */
    private void checkUsage(Collection<Application> apps) {
        double ofApps = apps.stream()
                .mapToDouble(app -> app.resourceSeconds().getOrDefault(Resources.MEMORY_MB, 0.0))
                .sum();
        BigDecimal charged =
                cluster.client().usage(UsageQuery.of(null, null)).total().get(Resources.MEMORY_MB);
        assertThat(charged.doubleValue()).as("the usage").isPositive().isCloseTo(ofApps, within(0.01));
    }

    private void checkResult(Application shown, Application stored) {
        assertThat(stored).usingRecursiveComparison().isEqualTo(shown);
        checkRanOnce(stored);
        if (stored.kind() == Application.Kind.JOB && !stored.id().equals(longJob)) {
            assertThat(cluster.containers(stored.id()))
                    .extracting(container -> cluster.stdout(container.id()))
                    .containsExactly("out\n", "out\n");
        }
    }

    private void checkRanOnce(Application app) {
        assertThat(app.finalStatus()).as("%s", app).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(cluster.probe().notes(app.id()))
                .as("the runs of %s", app)
                .containsExactlyInAnyOrderElementsOf(
                        app.kind() == Application.Kind.JOB ? List.of("0", "1") : Collections.nCopies(WORKERS, "ran"));
    }

    private void checkKill(Application shown, Application stored) {
        assertThat(stored)
                .extracting(Application::state, Application::finishedAt, Application::diagnostics)
                .containsExactly(Application.State.KILLED, shown.finishedAt(), shown.diagnostics());
        List<String> runs = cluster.probe().notes(stored.id());
        assertThat(runs).extracting(run -> run.split(" ")[0]).doesNotHaveDuplicates();
        // A process id may have been used again since, so the command line must tell.
        assertThat(runs)
                .flatMap(run -> ProcessHandle.of(Long.parseLong(run.split(" ")[1])).stream()
                        .toList())
                .as("the processes of %s", stored)
                .noneMatch(process -> process.info().commandLine().orElse("").contains("$$; hold"));
    }

    private AppId submit(String fields) {
        String key = "key-" + keys.incrementAndGet();
        AppSpec spec = Json.mapper().readValue("{\"name\": \"" + key + "\", " + fields + "}", AppSpec.class);
        AppId id = untilAnswered(() -> client.submit(spec, key)).id();
        assertThat(submitted.put(id, spec)).as("an earlier owner of %s", id).isNull();
        return id;
    }

    private void awaitResult(AppId id) {
        Application app = untilAnswered(() -> client.awaitEnd(id, Patience.LIMIT));
        checkRanOnce(app);
        results.put(id, app);
    }

    /** Kills it before, while or after its tasks start. */
    private void submitAndKill() {
        AppId id = submit(job("note $HEDDLE_TASK_INDEX $$; hold"));
        pause(PAUSE.multipliedBy(kills.size() % 6));
        kills.put(id, untilAnswered(() -> client.kill(id, "no longer wanted")));
    }

    /** The pause makes it likely that a crash falls between the answer and the check. */
    private void changeASetting() {
        HostLists next = hostLists(settings.get() + 1);
        untilAnswered(() -> client.setHostLists(next));
        settings.incrementAndGet();
        pause(PAUSE);
        checkTheSetting();
    }

    private void checkTheSetting() {
        assertThat(untilAnswered(client::hostLists)).isEqualTo(hostLists(settings.get()));
    }

    private void repeat(Runnable step) {
        users.add(threads.submit(() -> {
            while (!stopping) {
                step.run();
            }
        }));
    }

    private <T> T untilAnswered(Supplier<T> call) {
        long deadline = System.nanoTime() + Patience.LIMIT.multipliedBy(2).toNanos();
        while (true) {
            try {
                return call.get();
            } catch (ProblemException e) {
                if (e.status() != 503 || System.nanoTime() - deadline > 0) {
                    throw e;
                }
            } catch (UnreachableException e) {
                if (System.nanoTime() - deadline > 0) {
                    throw e;
                }
            }
            pause(PAUSE);
        }
    }

    private static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("the test is over", e);
        }
    }

    private static HostLists hostLists(int version) {
        return new HostLists(List.of(), List.of("version-" + version + ".invalid"));
    }

    private static String job(String script) {
        return "\"tasks\": [{\"count\": 2, \"resources\": {\"memory\": \"128Mi\", \"vcores\": 0.5}, \"command\": "
                + Json.text(script) + "}]";
    }

    private static String master(String script) {
        return "\"master\": {\"resources\": {\"memory\": \"128Mi\", \"vcores\": 0.5}, \"command\": "
                + Json.text(ExampleMasters.python(WORKERS, script)) + "}";
    }
}
