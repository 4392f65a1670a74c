package dev.heddle.sim;

import dev.heddle.queuefile.QueueFile;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;

/** Runs a workload to its end. The clock leaps from one event to the next, so idle time costs nothing. */
public final class Replay {
    /** How long jobs may wait on an empty cluster, for a timer of the scheduler, before they count as stuck. */
    private static final long IDLE_LIMIT_MS = 60_000;

    /** Where nodes fail, work may also wait for a suspension or an avoidance to end, which takes up to 64 minutes. */
    private static final long IDLE_LIMIT_WITH_FAILURES_MS = 70 * 60_000;

    private final long idleLimitMs;
    private final List<WorkloadJob> jobs;
    private final IntConsumer progress;
    private final ReplayStatistics statistics;
    private final SimulatedManager manager;
    private final SimulatedUsers users;
    private final ReplayAgents agents;
    private int submitted;
    private int reportedOver;
    private long lastActiveMs;

    private Replay(
            List<WorkloadJob> jobs, SimulatedCluster cluster, QueueFile queueFile, long seed, IntConsumer progress) {
        Random random = new Random(seed);
        this.jobs = jobs.stream()
                .sorted(Comparator.comparingLong(WorkloadJob::submitMs))
                .toList();
        this.progress = progress;
        this.idleLimitMs = cluster.failing() > 0 ? IDLE_LIMIT_WITH_FAILURES_MS : IDLE_LIMIT_MS;
        this.statistics = new ReplayStatistics(cluster.capacity());
        ReplayPlacement placement = new ReplayPlacement(queueFile);
        this.manager = new SimulatedManager(placement.queueFile(), random);
        this.users = new SimulatedUsers(manager, statistics, placement);
        this.agents = new ReplayAgents(cluster, manager, users, random);
    }

    /**
     * The same arguments give an equal outcome.
     *
     * @param jobs in any order; those submitted at the same time keep the order they are given in
     * @param queueFile with {@link QueueFile#DEFAULT}, every job goes to the one queue, whichever it names
     * @param seed decides the order in which nodes report what happens in the same millisecond
     * @param progress is told how many jobs are over; it is called often, so it must throttle its own output
     */
    public static ReplayResult run(
            List<WorkloadJob> jobs, SimulatedCluster cluster, QueueFile queueFile, long seed, IntConsumer progress) {
        return new Replay(jobs, cluster, queueFile, seed, progress).run();
    }

    private ReplayResult run() {
        while (submitted < jobs.size() || users.liveJobs() > 0) {
            manager.advanceTo(Math.min(
                    Math.min(nextSubmitMs(), agents.nextEndMs()), Math.min(manager.nextTimerMs(), giveUpMs())));
            step();
            reportProgress();
        }
        return statistics.outcome(manager.suspensions);
    }

    /** Ends come first, so that a job finds the room that is freed at the moment of its submission. */
    private void step() {
        if (agents.areBusy()) {
            lastActiveMs = manager.nowMs();
        }
        agents.endDueTasks();
        settle();
        while (nextSubmitMs() <= manager.nowMs()) {
            users.submit(jobs.get(submitted++));
            lastActiveMs = manager.nowMs();
            settle();
        }
        manager.runDueTimers();
        settle();
        while (giveUpMs() <= manager.nowMs()) {
            users.withdrawBlocked();
            settle();
        }
    }

    private void settle() {
        do {
            agents.report();
            users.collectEnded();
        } while (users.withdrawImpossible());
    }

    private long nextSubmitMs() {
        return submitted < jobs.size()
                ? jobs.get(submitted).submitMs() - jobs.get(0).submitMs()
                : Long.MAX_VALUE;
    }

    private long giveUpMs() {
        return users.liveJobs() > 0 && !agents.areBusy() ? lastActiveMs + idleLimitMs : Long.MAX_VALUE;
    }

    private void reportProgress() {
        int over = submitted - users.liveJobs();
        if (over != reportedOver || agents.areBusy()) {
            reportedOver = over;
            progress.accept(over);
        }
    }
}
