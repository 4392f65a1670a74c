package dev.heddle.manager.master;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Attempt;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Durations;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.FinishRequest;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Reason;
import dev.heddle.api.RegisterReply;
import dev.heddle.api.ResizeResult;
import dev.heddle.dispatch.LivenessMonitor;
import dev.heddle.manager.app.AppDriver;
import dev.heddle.manager.app.AppOutcome;
import dev.heddle.manager.app.MemoryBudget;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.app.RMAppAttempt;
import dev.heddle.manager.container.ContainerExit;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.ManagerSettings;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.scheduler.state.Allocation;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Drives an application that has a master of its own: starts its attempts, watches the current one, and decides what
 * its end means. {@link MasterWorkers} has the containers that the master asks for.
 */
public final class MasterDriver implements AppDriver {
    private final RMContext context;
    private final RMApp app;
    private final MasterLaunch launch;
    private final LivenessMonitor<MasterDriver> liveness;
    private final DeadlineTimer exitDeadline;
    private final MasterWorkers workers;
    private final MasterFailures failures;

    private RMAppAttempt attempt;

    private long scheduledAtMs;
    private double progress;

    MasterDriver(
            RMContext context,
            RMApp app,
            MasterLaunch launch,
            LivenessMonitor<MasterDriver> liveness,
            MemoryBudget.Charge memory) {
        this.context = context;
        this.app = app;
        this.launch = launch;
        this.failures = new MasterFailures(context, app, launch);
        this.liveness = liveness;
        this.exitDeadline = new DeadlineTimer(context.dispatcher());
        this.attempt = new RMAppAttempt(context, this, app.id().attempt(1));
        this.workers = new MasterWorkers(context, app, attempt.id(), memory);
    }

    @Override
    public void start() {
        if (app.spec().unmanaged()) {
            attempt.launch(null);
            liveness.watch(this);
        } else {
            attempt.schedule();
            askForMaster(false);
        }
    }

    @Override
    public void recover(RecoveredState.App stored) {
        failures.recover(stored.attempts());
        attempt = RMAppAttempt.recover(
                context,
                this,
                stored.attempts().get(stored.attempts().size() - 1).attempt());
        workers.beginAttempt(attempt.id());
        workers.recoverAsks(stored.asks());
        stored.containers().forEach(this::recoverContainer);
        progress = stored.app().app().progress();
        workers.countMemory();
        switch (attempt.state()) {
            case SCHEDULED -> askForMaster(true);
            case FINISHING -> awaitExit();
            default -> liveness.watch(this, ManagerSettings.RESTART_GRACE_MS);
        }
    }

    private void recoverContainer(ContainerRecord record) {
        Container stored = record.container();
        if (stored.master() && stored.state() != Container.State.COMPLETED) {
            failures.granted(app.containers().recover(stored, launch.request(), launch.work(attempt.id())));
        } else {
            workers.recoverContainer(record);
        }
    }

    @Override
    public List<AttemptRecord> attemptRecords() {
        return Stream.concat(failures.records(), Stream.of(attempt.record())).toList();
    }

    @Override
    public List<AskRecord> askRecords() {
        return workers.askRecords();
    }

    private void askForMaster(boolean recovering) {
        if (app.isReady()) {
            scheduledAtMs = context.nowMs();
            failures.askForMaster(recovering);
        }
    }

    @Override
    public void readinessChanged() {
        askForMaster(false);
    }

    private boolean mayBePlainCommand() {
        return !launch.mustRegister() && attempt.state() == Attempt.State.LAUNCHED;
    }

    @Override
    public void granted(List<Allocation> allocations) {
        for (Allocation allocation : allocations) {
            if (allocation.request().master()) {
                RMContainer master = app.containers()
                        .create(attempt.nextContainerId(), allocation, launch.work(attempt.id()), scheduledAtMs);
                failures.granted(master);
                attempt.launch(master);
                liveness.watch(this);
                app.timeline()
                        .noteDetail("ATTEMPT_LAUNCHED", attempt.id() + " starts on " + allocation.node(), master.id());
            } else if (allocation.request().growth() != null) {
                workers.resizes().granted(allocation.request().growth(), allocation);
            } else {
                workers.granted(attempt.nextContainerId(), allocation);
            }
        }
    }

    RegisterReply register(MasterAddress address, boolean overRpc) {
        workers.closeSession(
                new ProblemException(409, Problem.RESYNC, "the master has registered again; use the new responseId"));
        attempt.register(address);
        app.run();
        context.journal().changed(app);
        liveness.watch(this);
        return workers.openSession(overRpc);
    }

    /** The request must have passed {@link MasterWorkers#check}. */
    void allocate(AllocateRequest request) {
        liveness.watch(this);
        progress = Objects.requireNonNullElse(request.progress(), progress);
        workers.apply(request);
    }

    void finish(FinishRequest request) {
        attempt.finish(request.diagnostics());
        if (request.finalStatus() == FinalStatus.SUCCEEDED) {
            failures.succeededOn(attempt.record().attempt().nodeId());
        }
        workers.closeSession(ended(app.id()));
        liveness.forget(this);
        app.masterDone(
                request.finalStatus() == FinalStatus.SUCCEEDED
                        ? AppOutcome.succeeded(request.diagnostics())
                        : AppOutcome.unsuccessful(
                                request.finalStatus(),
                                "MASTER_REPORTED",
                                request.diagnostics().isBlank()
                                        ? "its master finished with " + request.finalStatus()
                                        : request.diagnostics(),
                                "read the master's log"));
        awaitExit();
    }

    private void awaitExit() {
        if (app.spec().unmanaged()) {
            attempt.masterGone("", false);
        } else {
            exitDeadline.setIn(context.settings().finishGrace().toMillis(), () -> attempt.masterGone("", false));
        }
    }

    /** Fails the attempt, unless its master is still localizing or is a plain command, which never registers. */
    void livenessExpired() {
        ContainerId masterId = attempt.masterContainerId();
        RMContainer master = masterId == null ? null : app.containers().find(masterId);
        if (master != null
                && (master.state() == Container.State.LOCALIZING
                        || (master.state() == Container.State.RUNNING && mayBePlainCommand()))) {
            liveness.watch(this);
            return;
        }
        String expiry = Durations.format(context.settings().masterExpiry());
        boolean registered = attempt.state() == Attempt.State.RUNNING;
        attempt.masterGone(
                registered ? "its master was silent for " + expiry : "its master did not register within " + expiry,
                true);
    }

    @Override
    public void containerEnded(RMContainer container) {
        workers.withdrawWarning(container.id());
        if (container.id().equals(attempt.masterContainerId())) {
            ContainerExit exit = container.exit();
            if (exit.succeeded() && mayBePlainCommand()) {
                finish(new FinishRequest(FinalStatus.SUCCEEDED, ""));
            }
            boolean countsAsFailure =
                    (exit.reason().usesRetry() && !container.node().isSuspended())
                            || exit.reason() == ExitReason.RELEASED;
            String why = exit.succeeded() ? "exited with code 0 without calling finish" : exit.phraseWithDiagnostics();
            attempt.masterEnded(container, "its master " + why, countsAsFailure);
        } else if (!container.request().master()) {
            workers.ended(container);
        }
    }

    @Override
    public void containerStarted(RMContainer container) {
        workers.resizes().containerStarted(container);
    }

    @Override
    public void resizeEnded(RMContainer container, ResizeResult result) {
        workers.resizes().nodeAnswered(result);
    }

    @Override
    public void warned(RMContainer container, Instant deadline) {
        workers.warn(container.id(), deadline);
    }

    @Override
    public void spared(RMContainer container) {
        workers.withdrawWarning(container.id());
    }

    @Override
    public void preempt(RMContainer container, String why) {
        app.timeline().noteDetail("PREEMPTED", why, container.id());
        container.revoke(ExitReason.PREEMPTED, why);
    }

    @Override
    public void attemptEnded(RMAppAttempt ended) {
        if (!app.isOpen()) {
            app.masterExited();
            return;
        }
        failures.add(ended.record());
        app.timeline()
                .noteDetail(
                        "ATTEMPT_FAILED", ended.id() + " failed: " + ended.diagnostics(), ended.masterContainerId());
        int maxAttempts = app.spec().unmanaged()
                ? 1
                : Objects.requireNonNullElse(app.spec().maxAttempts(), AppSpec.DEFAULT_MAX_ATTEMPTS);
        if (failures.counted() >= maxAttempts) {
            app.end(AppOutcome.failed(
                    "MASTER_FAILED",
                    "attempt " + failures.counted() + " of " + maxAttempts + " failed: " + ended.diagnostics(),
                    "read the master's log, or raise maxAttempts"));
        } else if (failures.losses() >= MasterFailures.MAX_NODE_LOSSES) {
            app.end(AppOutcome.failed(
                    "MASTER_FAILED",
                    "its master lost its node " + failures.losses() + " times, and may be the cause; the last time, "
                            + ended.diagnostics(),
                    "find out why those nodes were lost, then submit it again"));
        } else {
            startNextAttempt();
        }
    }

    private void startNextAttempt() {
        AttemptId failed = attempt.id();
        workers.closeSession(superseded(failed));
        liveness.forget(this);
        workers.attemptFailed();
        attempt = new RMAppAttempt(context, this, app.id().attempt(failed.number() + 1));
        workers.beginAttempt(attempt.id());
        workers.countMemory();
        progress = 0;
        app.newAttempt();
        context.journal().changed(app);
        if (app.spec().keepContainers()) {
            app.containers().all().forEach(kept -> kept.node().mailbox().attemptBegan(attempt.id()));
        }
        start();
    }

    @Override
    public void nodeChanged(AllocateReply.NodeUpdate update) {
        workers.nodeChanged(update);
    }

    @Override
    public void appEnded(AppOutcome outcome) {
        workers.closeSession(ended(app.id()));
        liveness.forget(this);
        exitDeadline.cancel();
        failures.stopAsking();
        workers.appEnded();
        attempt.appEnded(outcome);
    }

    static ProblemException superseded(AttemptId attempt) {
        return new ProblemException(
                403, Problem.SUPERSEDED, attempt + " is not the current attempt; its master should exit");
    }

    static ProblemException ended(AppId app) {
        return new ProblemException(410, Problem.ENDED, app + " has ended; its master should exit");
    }

    @Override
    public List<Reason> why() {
        if (attempt.state() == Attempt.State.LAUNCHED) {
            return List.of(new Reason(
                    "MASTER_STARTING",
                    "its master has not registered yet",
                    app.spec().unmanaged()
                            ? "start the master with the attempt's token"
                            : "wait, or read the log of " + attempt.masterContainerId()));
        }
        return failures.why();
    }

    public MasterWorkers workers() {
        return workers;
    }

    @Override
    public RMAppAttempt attempt() {
        return attempt;
    }

    @Override
    public double progress() {
        return progress;
    }
}
