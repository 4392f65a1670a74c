package dev.heddle.manager.master;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.Ask;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Placement;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RegisterReply;
import dev.heddle.manager.app.MemoryBudget;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.container.PendingResize;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.ContainerRecord;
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

/**
 * The containers that a master asks for: applies its allocate calls, tells it of grants, exits and warnings, and counts
 * the memory that all this takes. It outlives each attempt.
 */
public final class MasterWorkers {
    /** A master is never paused while its unacknowledged completions take less memory than this. */
    private static final int BACKLOG_BYTES = 64 << 10;

    private final RMContext context;
    private final RMApp app;
    private final MemoryBudget.Charge memory;
    private final MasterNotifications notifications = new MasterNotifications();

    private final MasterResizes resizes;
    private final WorkerFailures failures;
    private AttemptId attempt;
    private MasterAsks asks;
    private @Nullable MasterSession session;
    private boolean overRpc;

    MasterWorkers(RMContext context, RMApp app, AttemptId attempt, MemoryBudget.Charge memory) {
        this.context = context;
        this.app = app;
        this.memory = memory;
        this.resizes = new MasterResizes(context, app, notifications, this::wakeMaster);
        this.failures = new WorkerFailures(app);
        this.attempt = attempt;
        this.asks = new MasterAsks(context, attempt);
    }

    /** Drops the asks of the attempt before. */
    void beginAttempt(AttemptId next) {
        attempt = next;
        asks = new MasterAsks(context, next);
    }

    void recoverAsks(List<AskRecord> stored) {
        stored.stream().filter(ask -> ask.attempt().equals(attempt)).forEach(asks::recover);
    }

    void recoverContainer(ContainerRecord record) {
        if (record.container().state() == Container.State.COMPLETED) {
            notifications.completions().recover(record, context.journal());
        } else {
            RMContainer container =
                    app.containers().recover(record.container(), requestOf(record), asks.workOf(record));
            if (record.resizingTo() != null) {
                PendingResize.recover(context, container, record.resizingTo());
            }
        }
    }

    /** After the grant, the only part of a placement that matters is the gang flag: a gang is preempted whole. */
    private static ResourceRequest requestOf(ContainerRecord record) {
        Container stored = record.container();
        Placement placement = record.gang() ? Placement.ANYWHERE.asGang() : Placement.ANYWHERE;
        return MasterAsks.request(stored.askId(), stored.resources(), record.priority(), placement);
    }

    List<AskRecord> askRecords() {
        return asksInUse().stream().map(MasterAsks.Entry::record).toList();
    }

    /** Null unless a master is registered. */
    public @Nullable MasterImage image() {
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
        return new MasterImage(
                attempt, sent, openIds, context.scheduler().blacklistOf(app.id()), resizes.unanswered(), overRpc);
    }

    public int openAsks() {
        return asks.openCount() + resizes.count();
    }

    MasterResizes resizes() {
        return resizes;
    }

    private List<MasterAsks.Entry> asksInUse() {
        return asks.openOr(app.containers().all().stream()
                .map(container -> container.request().askId())
                .collect(Collectors.toSet()));
    }

    RegisterReply openSession(boolean overRpc) {
        this.overRpc = overRpc;
        session = new MasterSession(context, attempt, notifications);
        app.containers().drainingNodes().forEach(this::nodeChanged);
        List<RMContainer> workers = app.containers().all().stream()
                .filter(container -> !container.request().master())
                .toList();
        return session.registerReply(app, workers, asks.grantedById());
    }

    @Nullable
    MasterSession session() {
        return session;
    }

    void closeSession(ProblemException why) {
        if (session != null) {
            session.close(why);
            session = null;
        }
        notifications.completions().sendAgain();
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
        notifications.completions().acknowledge();
        for (ContainerId id : request.release()) {
            RMContainer container = app.containers().find(id);
            if (container != null && !container.request().master()) {
                container.revoke(ExitReason.RELEASED, "");
            }
        }
        request.asks().forEach(ask -> asks.update(ask, overRpc));
        request.resize().forEach(resizes::request);
        if (session != null && request.asks().stream().anyMatch(ask -> ask.launch() != null)) {
            session.launchArrived();
        }
        countMemory();
    }

    /** Completions cannot be refused, so grants pause for a master whose backlog exceeds its user's memory share. */
    void countMemory() {
        long backlog = notifications.completions().bytes();
        memory.set(
                asks.bytes() + resizes.bytes() + backlog + context.scheduler().blacklistBytes(app.id()));
        asks.setPaused(backlog > BACKLOG_BYTES && memory.isOverShare());
    }

    void granted(ContainerId id, Allocation allocation) {
        MasterAsks.Entry ask = asks.countGrant(allocation.request().askId());
        RMContainer container = app.containers().create(id, allocation, ask.work(), ask.askedAtMs());
        Objects.requireNonNull(session).granted(container);
    }

    void ended(RMContainer worker) {
        resizes.containerEnded(worker.id());
        failures.ended(worker);
        if (app.isOpen()
                && (app.spec().keepContainers() || worker.id().attempt().equals(attempt))) {
            notifications.completions().add(worker);
            countMemory();
            wakeMaster();
        }
    }

    void warn(ContainerId container, Instant deadline) {
        notifications.warn(container, deadline);
        wakeMaster();
    }

    void withdrawWarning(ContainerId container) {
        notifications.withdrawWarning(container);
    }

    void nodeChanged(AllocateReply.NodeUpdate update) {
        if (session != null) {
            session.nodeChanged(update);
        }
    }

    private void wakeMaster() {
        if (session != null) {
            session.wakeUp();
        }
    }

    /** Stops the containers of an attempt that has failed, except those that the spec leaves to the next one. */
    void attemptFailed() {
        resizes.dropAll();
        context.scheduler().cancelAsks(app.id());
        boolean keep = app.spec().keepContainers();
        app.containers().revoke(container -> !keep || !canBeTakenOver(container), attempt + " has failed");
        if (!keep) {
            notifications.completions().discard();
        }
    }

    private static boolean canBeTakenOver(RMContainer container) {
        return !container.request().master()
                && (container.state() == Container.State.LOCALIZING || container.state() == Container.State.RUNNING);
    }

    void appEnded() {
        resizes.dropAll();
        notifications.completions().discard();
        asks = new MasterAsks(context, attempt);
        memory.set(0);
    }
}
