package dev.heddle.sim;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.api.Why;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;

/** The users of a replay. They submit jobs, and withdraw those that can never run, which would block others. */
final class SimulatedUsers {
    /** The reasons that would hold on an idle cluster too. */
    private static final Set<String> IMPOSSIBLE = Set.of("NO_NODES", "TOO_LARGE", "NO_MATCHING_NODE");

    private static final String NOT_ADMITTED = "MAX_RUNNING_APPS";
    private static final Reason NO_REASON = new Reason("UNKNOWN", "the scheduler gives no reason", "");

    private final SimulatedManager manager;
    private final ReplayStatistics statistics;
    private final ReplayPlacement placement;
    private final Map<AppId, LiveJob> live = new LinkedHashMap<>();
    private final Queue<Begun> atNewStage = new ArrayDeque<>();

    /** Needs that are known to be satisfiable, cached because asking the scheduler is costly on a busy cluster. */
    private final Set<Need> possible = new HashSet<>();

    private record Begun(LiveJob job, Stage stage) {}

    private record Need(String queue, Resources size, int atOnce) {
        static Need of(LiveJob job, Stage stage) {
            return new Need(job.queue, stage.size(), stage.gang() ? stage.tasks() : 1);
        }
    }

    SimulatedUsers(SimulatedManager manager, ReplayStatistics statistics, ReplayPlacement placement) {
        this.manager = manager;
        this.statistics = statistics;
        this.placement = placement;
    }

    int liveJobs() {
        return live.size();
    }

    LiveJob job(AppId id) {
        return Objects.requireNonNull(live.get(id));
    }

    void submit(WorkloadJob job) {
        AppSpec spec;
        try {
            spec = LiveJob.specOf(job, placement.queueOf(job));
        } catch (IllegalArgumentException invalid) {
            statistics.refused(job, Objects.requireNonNullElse(invalid.getMessage(), "its spec is invalid"));
            return;
        }
        Submission submission = Submission.of(callerOf(job), spec, "", manager.epochMs());
        try {
            Application app = manager.call(rm -> rm.submissions().submit(submission));
            LiveJob accepted = new LiveJob(job, app.id(), app.queue(), manager.nowMs());
            live.put(app.id(), accepted);
            accepted.firstStages().forEach(stage -> atNewStage.add(new Begun(accepted, stage)));
        } catch (ProblemException refusal) {
            statistics.refused(job, refusal.problem().detail());
        }
    }

    void taskSucceeded(LiveJob job, int stage, long startMs) {
        statistics.held(job, job.stage(stage).size(), startMs, manager.nowMs());
        job.taskSucceeded(stage).forEach(next -> atNewStage.add(new Begun(job, next)));
    }

    void taskFailed(LiveJob job, int stage, long startMs) {
        statistics.failed(job, job.stage(stage).size(), startMs, manager.nowMs());
    }

    void taskStopped(LiveJob job, int stage, long startMs, ExitReason reason) {
        if (reason == ExitReason.PREEMPTED) {
            statistics.preempted(job, job.stage(stage).size(), startMs, manager.nowMs());
        } else {
            statistics.held(job, job.stage(stage).size(), startMs, manager.nowMs());
        }
    }

    void collectEnded() {
        for (Application app = manager.ended.poll(); app != null; app = manager.ended.poll()) {
            LiveJob job = live.remove(app.id());
            if (job == null) {
                continue; // It was withdrawn, and counted then.
            }
            if (app.finalStatus() != FinalStatus.SUCCEEDED) {
                statistics.unfinished(job, new Reason(ReplayResult.Unfinished.FAILED, app.diagnostics(), ""));
                continue;
            }
            long waitMs = Duration.between(app.submittedAt(), Objects.requireNonNull(app.startedAt()))
                    .toMillis();
            statistics.finished(job, job.submitMs + waitMs, manager.nowMs());
        }
    }

    /** Withdraws a job whose new stage would not run even on an idle cluster. Returns false if there is none. */
    boolean withdrawImpossible() {
        for (Begun begun = atNewStage.poll(); begun != null; begun = atNewStage.poll()) {
            LiveJob job = begun.job;
            Need need = Need.of(job, begun.stage);
            if (live.containsKey(job.id) && !possible.contains(need)) {
                Reason reason = why(job);
                if (IMPOSSIBLE.contains(reason.code())) {
                    withdraw(job, reason);
                    return true;
                }
                possible.add(need);
            }
        }
        return false;
    }

    /** For when all jobs wait on an idle cluster. Those that only wait for admission may get it once the rest are gone. */
    void withdrawBlocked() {
        Map<LiveJob, Reason> blocked = new LinkedHashMap<>();
        live.values().forEach(job -> blocked.put(job, why(job)));
        if (!blocked.values().stream().allMatch(SimulatedUsers::awaitsAdmission)) {
            blocked.values().removeIf(SimulatedUsers::awaitsAdmission);
        }
        blocked.forEach(this::withdraw);
    }

    private static boolean awaitsAdmission(Reason reason) {
        return reason.code().equals(NOT_ADMITTED);
    }

    /** The most binding reason, unless another of its stages can never run. */
    private Reason why(LiveJob job) {
        List<Reason> reasons =
                manager.call(rm -> rm.clients().why(job.id)).map(Why::reasons).orElse(List.of());
        return reasons.stream()
                .filter(reason -> IMPOSSIBLE.contains(reason.code()))
                .findFirst()
                .orElse(reasons.isEmpty() ? NO_REASON : reasons.get(0));
    }

    private void withdraw(LiveJob job, Reason reason) {
        live.remove(job.id);
        manager.call(rm -> rm.clients().kill(callerOf(job.job), job.id, reason.code()));
        statistics.unfinished(job, reason);
    }

    /** An admin, since its groups are unknown and {@code priority.allowed} would refuse it. */
    private Caller callerOf(WorkloadJob job) {
        return new Caller(job.user(), placement.groupsOf(job), true);
    }
}
