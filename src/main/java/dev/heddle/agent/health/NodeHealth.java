package dev.heddle.agent.health;

import dev.heddle.agent.disk.LocalDirs;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.Health;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the disk checks and the script, and combines their results. Reading the health never blocks. */
public final class NodeHealth implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NodeHealth.class);
    private static final long FIRST_RESULTS_MS = 3000;

    private final HealthOptions options;
    private final List<Path> essentialDirs;
    private final LocalDirs localDirs;
    private final List<ScriptCheck> scripts = new ArrayList<>();
    private final Map<Path, DiskCheck> disks = new LinkedHashMap<>();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final TimerThread diskTimer = new TimerThread("health");
    private volatile Health health = Health.HEALTHY;

    /** Marks each of {@code localDirs} bad or good as its checks turn out. All {@code essentialDirs} must be good. */
    public NodeHealth(HealthOptions options, List<Path> essentialDirs, LocalDirs localDirs) {
        this(options, essentialDirs, localDirs, DiskProbe.REAL);
    }

    NodeHealth(HealthOptions options, List<Path> essentialDirs, LocalDirs localDirs, DiskProbe probe) {
        this.options = options;
        this.essentialDirs = essentialDirs;
        this.localDirs = localDirs;
        if (options.script() != null) {
            scripts.add(new ScriptCheck(
                    new HealthScript(options.script(), options.scriptTimeout()), options.scriptInterval()));
        }
        options.siteScripts().forEach(site -> scripts.add(new ScriptCheck(new HealthScript(site), site.interval())));
        Stream.concat(essentialDirs.stream(), localDirs.all().stream())
                .forEach(dir ->
                        disks.computeIfAbsent(dir, key -> new DiskCheck(dir, options, probe, this::updateHealth)));
    }

    /** Waits a moment for the first results, so that a bad node does not register as a good one. */
    public void start() {
        CompletableFuture<Void> first = checkDisks();
        long pauseMs = options.diskInterval().toMillis();
        diskTimer.repeat(pauseMs, pauseMs, () -> {
            var unused = checkDisks();
        });
        for (ScriptCheck script : scripts) {
            first = CompletableFuture.allOf(first, script.start(this::updateHealth));
        }
        first.completeOnTimeout(null, FIRST_RESULTS_MS, TimeUnit.MILLISECONDS).join();
        updateHealth();
    }

    public Health current() {
        return health;
    }

    /** The data directory first. */
    public List<DiskStatus> disks() {
        return disks.values().stream().map(DiskCheck::status).toList();
    }

    /** The listener must not block. */
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    @Override
    public void close() {
        diskTimer.interrupt();
        disks.values().forEach(DiskCheck::close);
        scripts.forEach(ScriptCheck::close);
    }

    CompletableFuture<Void> checkDisks() {
        return CompletableFuture.allOf(
                disks.values().stream().map(DiskCheck::run).toArray(CompletableFuture<?>[]::new));
    }

    private synchronized void updateHealth() {
        List<String> problems = new ArrayList<>();
        boolean disksSuffice = enoughGoodDisks(problems);
        List<String> scripted =
                scripts.stream().flatMap(script -> script.problem().stream()).toList();
        problems.addAll(scripted);
        Health now = new Health(disksSuffice && scripted.isEmpty(), String.join("; ", problems));
        if (!now.equals(health)) {
            health = now;
            log(now);
            listeners.forEach(Runnable::run);
        }
    }

    /** A bad local directory is named even while enough others are good. */
    private boolean enoughGoodDisks(List<String> problems) {
        boolean essentialGood = true;
        for (var disk : disks.entrySet()) {
            DiskStatus status = disk.getValue().status();
            if (!status.good()) {
                problems.add(status.problem());
                essentialGood &= !essentialDirs.contains(disk.getKey());
            }
            switch (status.state()) {
                case GOOD -> localDirs.markGood(disk.getKey());
                case FULL, UNWRITABLE -> localDirs.markBad(disk.getKey());
                case HUNG -> localDirs.markHung(disk.getKey());
            }
        }
        int goodDirs = localDirs.good().size();
        return essentialGood
                && goodDirs > 0
                && goodDirs * 100
                        >= options.minGoodDirsPercent() * localDirs.all().size();
    }

    private void log(Health now) {
        if (now.report().isEmpty()) {
            LOG.info("The node is healthy");
        } else if (now.healthy()) {
            LOG.warn("The node takes work, but {}", now.report());
        } else if (scripts.stream().allMatch(ScriptCheck::hasAnswered)) {
            LOG.warn("The node is unhealthy, and takes no new work: {}", now.report());
        }
    }
}
