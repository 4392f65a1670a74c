package dev.heddle.agent.auxiliary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.disk.LocalDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.plugin.ApplicationContext;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.ContainerId;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of a YARN site's own services, in a process of its own. If that exits or hangs, another is started and told of the
 * applications and containers again, as after a NodeManager's restart. All state belongs to the one thread.
 */
final class SiteService implements RunningService {
    /**
     * @param call how long a callback may take
     * @param start how long the service may take to load, and again to start
     * @param pause between checks that it answers, and between tries to start it
     */
    record Times(Duration call, Duration start, Duration pause) {
        static final Times USUAL = new Times(Duration.ofSeconds(30), Duration.ofMinutes(5), Duration.ofSeconds(10));
    }

    private static final Logger LOG = LoggerFactory.getLogger(SiteService.class);
    private static final int SHORTEST_SECRET = 8;
    private static final int MOST_OWED = 10_000;

    private final String name;
    private final String className;
    private final ProcessBuilder builder;
    private final LocalDirs disks;
    private final Times times;
    private final TimerThread thread;
    private final Map<ContainerId, List<String>> containers = new LinkedHashMap<>();
    private final Map<String, ApplicationContext> applications = new LinkedHashMap<>();

    /** The applications whose end it has yet to hear of. */
    private final Set<String> owedStops = new LinkedHashSet<>();

    /** Each application's data as text, to keep out of the log. Spark's service prints the secret that it is given. */
    private final Map<String, String> secrets = new ConcurrentHashMap<>();

    private final CompletableFuture<Void> loaded = new CompletableFuture<>();
    private volatile @Nullable ServiceProcess process;
    private volatile @Nullable String metadata;
    private volatile boolean closed;

    /** Why it is down; null while it runs. */
    private volatile @Nullable String outage = "it has not started yet";

    /** Whether it has passed a check since it started. */
    private boolean proven;

    SiteService(String name, String className, ProcessBuilder builder, LocalDirs disks, Times times) {
        this.name = name;
        this.className = className;
        this.builder = builder;
        this.disks = disks;
        this.times = times;
        this.thread = new TimerThread("service-" + name);
    }

    /**
     * The result fails if the service's class cannot be loaded. Otherwise it comes once the service has started or failed
     * to, or has taken longer than a call may; it is then tried until it starts.
     */
    CompletableFuture<?> start(Collection<ApplicationContext> recovered) {
        CompletableFuture<?> first = CompletableFuture.runAsync(
                () -> {
                    recovered.forEach(this::keep);
                    restart();
                },
                thread);
        long pauseMs = times.pause().toMillis();
        thread.repeat(pauseMs, pauseMs, this::check);
        return loaded.thenCompose(
                done -> first.completeOnTimeout(null, times.call().toMillis(), TimeUnit.MILLISECONDS));
    }

    @Override
    public Optional<String> metadata() {
        return Optional.ofNullable(metadata);
    }

    /** As in YARN this comes for each container, since a later attempt of a Spark application brings a new secret. */
    @Override
    public CompletableFuture<?> startApplication(ApplicationContext application, IORunnable record) {
        return submit("start " + application.id(), () -> {
            initialize(application);
            ApplicationContext before = applications.get(application.id());
            if (before == null || !Arrays.equals(before.data(), application.data())) {
                record.run();
                keep(application);
            }
        });
    }

    @Override
    public CompletableFuture<?> stopApplication(String id) {
        return submit("stop " + id, () -> {
            if (applications.remove(id) != null || owedStops.size() < MOST_OWED) {
                owedStops.add(id);
            }
            secrets.remove(id);
            if (outage == null) {
                tellOfStops();
            }
        });
    }

    /** The container does not wait for this. */
    void startContainer(ContainerInfo container, boolean master) {
        List<String> words = List.of(
                container.id().toString(),
                container.user(),
                Long.toString(container.resources().memoryMb()),
                Long.toString(-Math.floorDiv(-container.resources().milliVcores(), 1000)),
                master ? "APPLICATION_MASTER" : "TASK");
        var unused = submit("start " + container.id(), () -> {
            if (!containers.containsKey(container.id())) {
                try {
                    if (outage == null) {
                        call("initializeContainer", words);
                    }
                } finally {
                    containers.put(container.id(), words);
                }
            }
        });
    }

    void stopContainer(ContainerId id) {
        var unused = submit("stop " + id, () -> {
            List<String> words = containers.remove(id);
            if (words != null && outage == null) {
                call("stopContainer", words);
            }
        });
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        Optional.ofNullable(process).ifPresent(ServiceProcess::stop);
    }

    private CompletableFuture<?> submit(String what, IORunnable work) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        thread.execute(() -> {
            try {
                work.run();
                done.complete(null);
            } catch (IOException | RuntimeException e) {
                done.completeExceptionally(e);
            }
        });
        return done.orTimeout(2 * times.call().toMillis(), TimeUnit.MILLISECONDS)
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(new IOException("the auxiliary service "
                        + name + " could not " + what + ": "
                        + (failure instanceof TimeoutException
                                ? Objects.requireNonNullElse(outage, "it is busy with earlier calls")
                                : SafeFiles.describe(failure)))));
    }

    private void keep(ApplicationContext application) {
        applications.put(application.id(), application);
        owedStops.remove(application.id());
    }

    private void initialize(ApplicationContext application) throws IOException {
        byte[] data = application.data();
        if (data.length >= SHORTEST_SECRET) {
            secrets.put(application.id(), new String(data, UTF_8));
        }
        call(
                "initializeApplication",
                List.of(
                        application.id(),
                        application.user(),
                        Base64.getEncoder().encodeToString(data)));
    }

    private void tellOfStops() throws IOException {
        for (String id : List.copyOf(owedStops)) {
            owedStops.remove(id);
            call("stopApplication", List.of(id));
        }
    }

    /** This also finds a process that has frozen. */
    private void check() {
        try {
            if (outage == null) {
                call("disks", diskWords());
                proven = true;
            } else {
                restart();
            }
        } catch (IOException e) {
            LOG.debug("{} failed its check", name, e);
        }
    }

    /** As in YARN, an exception in a callback is only logged. */
    private void call(String what, List<String> arguments) throws IOException {
        ServiceProcess running = process;
        if (outage != null || running == null) {
            throw new IOException("it is down: " + outage);
        }
        try {
            running.call(times.call(), words(what, arguments));
        } catch (ServiceProcess.Thrown e) {
            LOG.warn("The auxiliary service {} failed in {}: {}", name, what, redacted(SafeFiles.describe(e)));
        } catch (IOException e) {
            lost(running, SafeFiles.describe(e));
            throw e;
        }
    }

    /** One that had run for a while is replaced at once. Any other waits for the next check. */
    private void lost(ServiceProcess which, String how) {
        if (which.equals(process) && outage == null && !closed) {
            outage = how;
            LOG.error("The auxiliary service {} is down, and will be started again: {}", name, how);
            if (proven) {
                restart();
            }
        }
    }

    private void restart() {
        Optional.ofNullable(process).ifPresent(ServiceProcess::stop);
        try {
            ServiceProcess fresh = new ServiceProcess(builder, line -> LOG.info("{}: {}", name, redacted(line)));
            process = fresh;
            if (closed) {
                throw new IOException("the agent is stopping");
            }
            load(fresh);
            fresh.call(times.start(), words("disks", diskWords()));
            String told = fresh.call(
                    times.start(),
                    List.of("start", disks.all().stream().map(Path::toString).collect(Collectors.joining(","))));
            metadata = told.isEmpty() ? null : told.substring(1);
            outage = null;
            proven = false;
            var unused = fresh.ended().thenAcceptAsync(how -> lost(fresh, how), thread);
            LOG.info("The auxiliary service {} has started", name);
        } catch (IOException e) {
            Optional.ofNullable(process).ifPresent(ServiceProcess::stop);
            outage = SafeFiles.describe(e);
            if (!loaded.completeExceptionally(e) && !closed) {
                LOG.error("The auxiliary service {} cannot start, and will be tried again: {}", name, outage);
            }
            return;
        }
        replay();
    }

    private void load(ServiceProcess fresh) throws IOException {
        try {
            fresh.call(times.start(), List.of("load", className));
            loaded.complete(null);
        } catch (IOException e) {
            throw new IOException(
                    SafeFiles.describe(e) + (e instanceof ServiceProcess.Thrown ? "" : ": " + fresh.lastWords()), e);
        }
    }

    /** Each is left out until the service has survived it, so that what brings it down does not do so at every start. */
    private void replay() {
        try {
            for (ApplicationContext application : List.copyOf(applications.values())) {
                applications.remove(application.id());
                initialize(application);
                keep(application);
            }
            for (ContainerId id : List.copyOf(containers.keySet())) {
                List<String> words = Objects.requireNonNull(containers.remove(id));
                call("initializeContainer", words);
                containers.put(id, words);
            }
            tellOfStops();
        } catch (IOException e) {
            LOG.debug("{} failed while it was being restored", name, e);
        }
    }

    /** The number of healthy disks, those, and then all that can be read. */
    private List<String> diskWords() {
        List<Path> healthy = disks.usable();
        List<String> words = new ArrayList<>(List.of(Integer.toString(healthy.size())));
        healthy.forEach(disk -> words.add(disk.toString()));
        disks.readable().forEach(disk -> words.add(disk.toString()));
        return words;
    }

    private String redacted(String line) {
        return secrets.values().stream().reduce(line, (text, secret) -> text.replace(secret, "[service data]"));
    }

    private static List<String> words(String what, List<String> arguments) {
        List<String> words = new ArrayList<>(List.of(what));
        words.addAll(arguments);
        return words;
    }
}
