package dev.heddle.manager.master;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Ask;
import dev.heddle.api.Attempt;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Durations;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.FinishRequest;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.Placement;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Reason;
import dev.heddle.api.RegisterReply;
import dev.heddle.dispatch.LivenessMonitor;
import dev.heddle.manager.access.ClusterIdentity;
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
import dev.heddle.scheduler.state.ResourceRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Drives an application that has a master of its own: starts its attempts, and serves the current one. */
public final class MasterDriver implements AppDriver {

    /** A master is never paused while its unacknowledged completions take less memory than this. */
    private static final int BACKLOG_BYTES = 64 << 10;

    private final RMContext context;
    private final RMApp app;
    private final MasterLaunch launch;
    private final LivenessMonitor<MasterDriver> liveness;
    private final MasterNotifications notifications = new MasterNotifications();
    private final DeadlineTimer exitDeadline;
    private final MemoryBudget.Charge memory;

    private RMAppAttempt attempt;
    private MasterAsks asks;
    private @Nullable MasterSession session;
    private int failures;
    private long scheduledAtMs;
    private double progress;

    MasterDriver(
            RMContext context,
            RMApp app,
            ClusterIdentity identity,
            LivenessMonitor<MasterDriver> liveness,
            MemoryBudget.Charge memory) {
        this.memory = memory;
        this.context = context;
        this.app = app;
        this.launch = new MasterLaunch(app, identity);
        this.liveness = liveness;
        this.exitDeadline = new DeadlineTimer(context.dispatcher());
        this.attempt = new RMAppAttempt(context, this, app.id().attempt(1));
        this.asks = new MasterAsks(context, attempt.id());
    }

    @Override
    public void start() {
        if (app.spec().unmanaged()) {
            attempt.launch(null);
            liveness.watch(this);
        } else {
            attempt.schedule();
            askForMaster();
        }
    }

    @Override
    public void recover(RecoveredState.App stored) {
        failures =
                (int) stored.attempts().stream().filter(AttemptRecord::counted).count();
        attempt = RMAppAttempt.recover(
                context,
                this,
                stored.attempts().get(stored.attempts().size() - 1).attempt());
        asks = new MasterAsks(context, attempt.id());
        stored.asks().stream().filter(ask -> ask.attempt().equals(attempt.id())).forEach(asks::recover);
        stored.containers().forEach(this::recoverContainer);
        progress = stored.app().app().progress();
        countMemory();
        switch (attempt.state()) {
            case SCHEDULED -> askForMaster();
            case FINISHING -> awaitExit();
            default -> liveness.watch(this, ManagerSettings.RESTART_GRACE_MS);
        }
    }

    private void recoverContainer(ContainerRecord record) {
        Container stored = record.container();
        if (stored.state() == Container.State.COMPLETED) {
            notifications.completions().recover(record, context.journal());
        } else if (stored.master()) {
            app.containers().recover(stored, launch.request(), launch.work(attempt.id()));
        } else {
            app.containers().recover(stored, requestOf(stored, record.priority(), record.gang()), asks.workOf(record));
        }
    }

    /** After the grant, the only part of a placement that matters is the gang flag: a gang is preempted whole. */
    private static ResourceRequest requestOf(Container stored, int priority, boolean gang) {
        Placement placement = gang ? Placement.ANYWHERE.asGang() : Placement.ANYWHERE;
        return MasterAsks.request(stored.askId(), stored.resources(), priority, placement);
    }

    @Override
    public List<AskRecord> askRecords() {
        return asksInUse().stream().map(MasterAsks.Entry::record).toList();
    }

    /** Null unless a master is registered. */
    @Nullable
    public MasterImage image() {
        if (session == null) {
            return null;
        }
        List<Ask> sent = new ArrayList<>();
        Set<String> openIds = new HashSet<>();
        for (MasterAsks.Entry entry : asksInUse()) {
            Ask ask = entry.asSent();
            sent.add(ask);
            if (entry.isOpen()) {
                openIds.add(ask.id());
            }
        }
        return new MasterImage(attempt.id(), sent, openIds, context.scheduler().blacklistOf(app.id()));
    }

    public int openAsks() {
        return asks.openCount();
    }

    private List<MasterAsks.Entry> asksInUse() {
        return asks.openOr(app.containers().all().stream()
                .map(container -> container.request().askId())
                .collect(Collectors.toSet()));
    }

    private void askForMaster() {
        scheduledAtMs = context.nowMs();
        context.scheduler().ask(app.id(), launch.request(), 1);
    }

    /** YARN's clients submit plain commands as masters, and those never register. */
    private boolean mayBePlainCommand() {
        return launch.isYarn() && attempt.state() == Attempt.State.LAUNCHED;
    }

    @Override
    public void granted(List<Allocation> allocations) {
        for (Allocation allocation : allocations) {
            if (allocation.request().master()) {
                RMContainer master = app.containers()
                        .create(attempt.nextContainerId(), allocation, launch.work(attempt.id()), scheduledAtMs);
                attempt.launch(master);
                liveness.watch(this);
                app.timeline()
                        .noteDetail("ATTEMPT_LAUNCHED", attempt.id() + " starts on " + allocation.node(), master.id());
            } else {
                MasterAsks.Entry ask = asks.countGrant(allocation.request().askId());
                RMContainer container =
                        app.containers().create(attempt.nextContainerId(), allocation, ask.work(), ask.askedAtMs());
                Objects.requireNonNull(session).granted(container);
            }
        }
    }

    RegisterReply register(MasterAddress address) {
        closeSession(
                new ProblemException(409, Problem.RESYNC, "the master has registered again; use the new responseId"));
        attempt.register(address);
        app.run();
        context.journal().changed(app);
        liveness.watch(this);
        session = new MasterSession(context, attempt.id(), notifications);
        app.containers().drainingNodes().forEach(this::nodeChanged);
        List<RMContainer> workers = app.containers().all().stream()
                .filter(container -> !container.request().master())
                .toList();
        return session.registerReply(app.queue(), workers, asks.grantedById());
    }

    /** Throws if {@link #apply} could not accept the whole request, and changes nothing. */
    void check(AllocateRequest request) {
        long more = asks.check(request.asks(), app.queue());
        if (request.blacklist() != null) {
            more += context.scheduler()
                    .blacklistGrowth(app.id(), request.blacklist().add());
        }
        memory.checkGrowth(more, "these asks and blacklist entries");
    }

    void apply(AllocateRequest request) {
        if (request.blacklist() != null) {
            context.scheduler()
                    .blacklist(
                            app.id(),
                            request.blacklist().add(),
                            request.blacklist().remove());
        }
        liveness.watch(this);
        notifications.completions().acknowledge();
        progress = Objects.requireNonNullElse(request.progress(), progress);
        for (ContainerId id : request.release()) {
            RMContainer container = app.containers().find(id);
            if (container != null && !container.request().master()) {
                container.revoke(ExitReason.RELEASED, "");
            }
        }
        request.asks().forEach(asks::update);
        if (session != null && request.asks().stream().anyMatch(ask -> ask.launch() != null)) {
            session.launchArrived();
        }
        countMemory();
    }

    /** Completions cannot be refused, so grants pause for a master whose backlog exceeds its user's memory share. */
    private void countMemory() {
        long backlog = notifications.completions().bytes();
        memory.set(asks.bytes() + backlog + context.scheduler().blacklistBytes(app.id()));
        asks.setPaused(backlog > BACKLOG_BYTES && memory.isOverShare());
    }

    void finish(FinishRequest request) {
        attempt.finish(request.diagnostics());
        closeSession(ended(app.id()));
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
        notifications.withdrawWarning(container.id());
        if (container.id().equals(attempt.masterContainerId())) {
            ContainerExit exit = container.exit();
            if (exit.succeeded() && mayBePlainCommand()) {
                finish(new FinishRequest(FinalStatus.SUCCEEDED, ""));
            }
            boolean countsAsFailure = exit.reason().usesRetry() || exit.reason() == ExitReason.RELEASED;
            String why = exit.succeeded() ? "exited with code 0 without calling finish" : exit.phraseWithDiagnostics();
            attempt.masterGone("its master " + why, countsAsFailure);
        } else if (!container.request().master() && isReportedToMaster(container)) {
            notifications.completions().add(container);
            countMemory();
            wakeMaster();
        }
    }

    @Override
    public void warned(RMContainer container, Instant deadline) {
        notifications.warn(container.id(), deadline);
        wakeMaster();
    }

    @Override
    public void spared(RMContainer container) {
        notifications.withdrawWarning(container.id());
    }

    @Override
    public void preempt(RMContainer container, String why) {
        app.timeline().noteDetail("PREEMPTED", why, container.id());
        container.revoke(ExitReason.PREEMPTED, why);
    }

    private void wakeMaster() {
        if (session != null) {
            session.wakeUp();
        }
    }

    private boolean isReportedToMaster(RMContainer container) {
        return app.isOpen()
                && (app.spec().keepContainers() || container.id().attempt().equals(attempt.id()));
    }

    @Override
    public void attemptEnded(RMAppAttempt ended) {
        if (!app.isOpen()) {
            app.masterExited();
            return;
        }
        failures += ended.counted() ? 1 : 0;
        app.timeline()
                .noteDetail(
                        "ATTEMPT_FAILED", ended.id() + " failed: " + ended.diagnostics(), ended.masterContainerId());
        int maxAttempts = app.spec().unmanaged()
                ? 1
                : Objects.requireNonNullElse(app.spec().maxAttempts(), AppSpec.DEFAULT_MAX_ATTEMPTS);
        if (failures >= maxAttempts) {
            app.end(AppOutcome.failed(
                    "MASTER_FAILED",
                    "attempt " + failures + " of " + maxAttempts + " failed: " + ended.diagnostics(),
                    "read the master's log, or raise maxAttempts"));
        } else {
            startNextAttempt();
        }
    }

    private void startNextAttempt() {
        AttemptId failed = attempt.id();
        closeSession(superseded(failed));
        liveness.forget(this);
        context.scheduler().cancelAsks(app.id());
        boolean keep = app.spec().keepContainers();
        app.containers().revoke(container -> !keep || !canBeTakenOver(container), failed + " has failed");
        if (!keep) {
            notifications.completions().discard();
        }
        attempt = new RMAppAttempt(context, this, app.id().attempt(failed.number() + 1));
        asks = new MasterAsks(context, attempt.id());
        countMemory();
        progress = 0;
        app.newAttempt();
        context.journal().changed(app);
        if (keep) {
            app.containers().all().forEach(kept -> kept.node().sendAttempt(attempt.id()));
        }
        start();
    }

    private static boolean canBeTakenOver(RMContainer container) {
        return !container.request().master()
                && (container.state() == Container.State.LOCALIZING || container.state() == Container.State.RUNNING);
    }

    @Override
    public void nodeChanged(AllocateReply.NodeUpdate update) {
        if (session != null) {
            session.nodeChanged(update);
        }
    }

    @Override
    public void appEnded(AppOutcome outcome) {
        closeSession(ended(app.id()));
        liveness.forget(this);
        exitDeadline.cancel();
        notifications.completions().discard();
        asks = new MasterAsks(context, attempt.id());
        memory.set(0);
        attempt.appEnded(outcome);
    }

    private void closeSession(ProblemException why) {
        if (session != null) {
            session.close(why);
            session = null;
        }
        notifications.completions().sendAgain();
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
        return List.of();
    }

    @Nullable
    MasterSession session() {
        return session;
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
