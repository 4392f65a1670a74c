package dev.heddle.manager.forecast;

import dev.heddle.api.AppId;
import dev.heddle.api.Forecast;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Reason;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.ManualClock;
import dev.heddle.manager.ClusterImage;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.scheduler.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a copy of the manager on a virtual clock, until its scheduler has nothing left to decide. */
public final class DryRun {
    private static final long HORIZON_MS = Duration.ofDays(1).toMillis();
    private static final Caller ADMIN = new Caller("dry-run", List.of(), true);

    record Result(
            boolean complete,
            List<QueueInfo> before,
            List<QueueInfo> after,
            ContainerChanges containers,
            Map<AppId, Reason> stranded) {}

    private final ClusterImage image;
    private final ManualClock clock;
    private final Dispatcher dispatcher;
    private final long startMs;
    private final SimulatedAgents agents = new SimulatedAgents();
    private final SimulatedMasters masters = new SimulatedMasters(agents);
    private final ResourceManager manager;

    private ContainerChanges containers;

    private DryRun(ClusterImage image) {
        this.image = image;
        clock = image.newClock();
        dispatcher = new Dispatcher(clock);
        startMs = clock.millis();
        containers = new ContainerChanges(image);
        manager = image.recover(dispatcher, agents, this::reconnect);
    }

    /**
     * Lets one copy of the cluster settle with the file and another without, and compares them.
     *
     * @param realMs the clock that {@code budget} is spent by
     */
    public static Forecast forecast(ClusterImage image, QueueFile file, LongSupplier realMs, Duration budget) {
        long beganMs = realMs.getAsLong();
        BooleanSupplier hasTime = () -> realMs.getAsLong() - beganMs < budget.toMillis();
        DryRun copy = new DryRun(image);
        Result without = copy.run(null, Duration.ZERO, () -> realMs.getAsLong() - beganMs < budget.toMillis() / 2);
        // A copy in which nothing has happened serves again. Any other is let go before the next takes up memory.
        copy = copy.clock.millis() == copy.startMs && without.containers.isEmpty() ? copy : null;
        Result with = (copy != null ? copy : new DryRun(image)).run(file, without.containers.lastOtherEnd(), hasTime);
        copy = null;
        // Both runs must see the same timeouts and drains, or the file would be blamed for what follows from them.
        if (with.complete && with.containers.lastOtherEnd().compareTo(without.containers.lastOtherEnd()) > 0) {
            without = new DryRun(image).run(null, with.containers.lastOtherEnd(), hasTime);
        }
        return new ForecastBuilder(image, with, without).forecast();
    }

    private void reconnect(ResourceManager copy) {
        agents.register(copy, image, () -> commit(copy));
        image.masters().forEach(master -> masters.register(copy, master, () -> commit(copy)));
    }

    /** @param file null to keep the one in force */
    private Result run(@Nullable QueueFile file, Duration atLeast, BooleanSupplier hasTime) {
        containers = new ContainerChanges(image);
        CompletableFuture<List<QueueInfo>> before = manager.views().queues().thenApply(Supplier::get);
        if (file != null) {
            var unused = manager.admin().applyQueueFile(ADMIN, file, false);
        }
        boolean settled = settle(startMs + atLeast.toMillis(), hasTime);
        CompletableFuture<List<QueueInfo>> after = manager.views().queues().thenApply(Supplier::get);
        Map<AppId, Reason> stranded = new HashMap<>();
        boolean examined = findStranded(stranded, hasTime);
        return new Result(settled && examined, before.join(), after.join(), containers, stranded);
    }

    /** Runs until nothing is left to decide. Returns false if a limit on time or memory stopped it first. */
    private boolean settle(long untilMs, BooleanSupplier hasTime) {
        commit(manager);
        while (hasTime.getAsBoolean() && containers.growth() <= image.spareContainers()) {
            if (dispatcher.nextDeadlineMs() <= clock.millis()) {
                dispatcher.runDueTimers();
                commit(manager);
            } else if (agents.heartbeatNext(manager) || masters.answerNext(manager)) {
                commit(manager);
            } else if (!advanceClock(untilMs)) {
                return !manager.views().schedulerTimers().preemption();
            }
        }
        return false;
    }

    /** Moves to the next timer. Returns false if the scheduler waits for nothing within the horizon. */
    private boolean advanceClock(long untilMs) {
        Scheduler.Timers timers = manager.views().schedulerTimers();
        long dueMs = clock.millis() < untilMs ? Math.min(untilMs, timers.nextMs()) : timers.nextMs();
        if (dueMs > startMs + HORIZON_MS) {
            return false;
        }
        long nextMs = Math.max(clock.millis() + 1, Math.min(dueMs, dispatcher.nextDeadlineMs()));
        long intervalMs = image.heartbeatInterval().toMillis();
        long heartbeatMs = clock.millis() + intervalMs - (clock.millis() - startMs) % intervalMs;
        // Periodic heartbeats matter only to a wait for locality, which counts them.
        if (timers.locality() && heartbeatMs <= nextMs) {
            nextMs = heartbeatMs;
            agents.allAreDue();
        }
        clock.advanceTo(nextMs);
        return true;
    }

    /** Stands in for the store, which takes no time here. */
    private void commit(ResourceManager copy) {
        copy.nextCommit().ifPresent(commit -> {
            containers.note(commit.changes().containers(), Duration.ofMillis(clock.millis() - startMs));
            commit.releaseReplies();
            copy.committed();
        });
    }

    /** Returns false if the time ran out first. */
    private boolean findStranded(Map<AppId, Reason> stranded, BooleanSupplier hasTime) {
        Function<AppId, Optional<Reason>> whyStranded = manager.views().whyStranded();
        for (RecoveredState.App app : image.apps()) {
            if (!hasTime.getAsBoolean()) {
                return false;
            }
            AppId id = app.submission().id();
            whyStranded.apply(id).ifPresent(reason -> stranded.put(id, reason));
        }
        return true;
    }
}
