package dev.heddle.manager.container;

import static dev.heddle.api.Container.State.ACQUIRED;
import static dev.heddle.api.Container.State.ALLOCATED;
import static dev.heddle.api.Container.State.COMPLETED;
import static dev.heddle.api.Container.State.LOCALIZING;
import static dev.heddle.api.Container.State.RUNNING;
import static dev.heddle.api.Container.State.STOPPING;
import static dev.heddle.manager.container.RMContainer.Trigger.ACQUIRE;
import static dev.heddle.manager.container.RMContainer.Trigger.FINISH;
import static dev.heddle.manager.container.RMContainer.Trigger.LAUNCH;
import static dev.heddle.manager.container.RMContainer.Trigger.LOCALIZE;
import static dev.heddle.manager.container.RMContainer.Trigger.LOSE;
import static dev.heddle.manager.container.RMContainer.Trigger.REVOKE;
import static dev.heddle.manager.container.RMContainer.Trigger.STOP;

import dev.heddle.api.AvoidedGpus;
import dev.heddle.api.Container;
import dev.heddle.api.Container.State;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ContainerUsage;
import dev.heddle.api.Diagnostics;
import dev.heddle.api.Durations;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Launch;
import dev.heddle.api.Locality;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.api.Signal;
import dev.heddle.api.Staging;
import dev.heddle.dispatch.Event;
import dev.heddle.dispatch.StateMachine;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.FailureSite;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.ResourceRequest;
import dev.heddle.token.ContainerToken;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A container: resources on one node, from their grant until their release. */
public final class RMContainer {
    enum Trigger {
        /** Its master or its node is told of it. */
        ACQUIRE,
        LOCALIZE,
        LAUNCH,
        /** Its node reports its end. */
        FINISH,
        /** Stop it, and hold its resources until the node confirms, so that a retry never overlaps it. */
        STOP,
        /** Stop it, and release its resources at once. */
        REVOKE,
        /** Its node no longer has it. */
        LOSE
    }

    /** Posted when a container has completed. */
    public record Ended(RMContainer container) implements Event {}

    /** What can change in a live container, at one moment. Any thread may build the record from it later. */
    public record Snapshot(
            RMContainer container,
            State state,
            Resources resources,
            @Nullable Resources resizingTo,
            @Nullable ContainerExit exit,
            @Nullable ContainerUsage usage,
            @Nullable Instant startedAt) {
        public ContainerRecord record() {
            return container.record(container.view(state, resources, exit, usage, startedAt, null), false, resizingTo);
        }
    }

    /** How long past the kill grace a node may take to confirm a stop. */
    private static final long STOP_CONFIRMATION_MS = 30_000;

    /** And how much longer to hand over a checkpoint, which the next try must not start without. */
    private static final long CHECKPOINT_UPLOAD_MS = 600_000;

    private static final Set<State> HANDED_OUT = EnumSet.of(ACQUIRED, LOCALIZING, RUNNING, STOPPING);

    public static final StateMachine<RMContainer, State, Trigger> LIFE_CYCLE =
            StateMachine.<RMContainer, State, Trigger>builder("RMContainer", ALLOCATED, Trigger.class)
                    .on(ALLOCATED, ACQUIRE, ACQUIRED, RMContainer::startExpiry)
                    .on(ALLOCATED, STOP, COMPLETED, RMContainer::giveBack)
                    .on(ALLOCATED, REVOKE, COMPLETED, RMContainer::giveBack)
                    .on(ALLOCATED, LOSE, COMPLETED, RMContainer::giveBack)
                    .on(ACQUIRED, LOCALIZE, LOCALIZING, RMContainer::reachedNode)
                    .on(EnumSet.of(ACQUIRED, LOCALIZING), LAUNCH, RUNNING, RMContainer::started)
                    .on(EnumSet.of(ACQUIRED, LOCALIZING, RUNNING), STOP, STOPPING, RMContainer::awaitStop)
                    .on(HANDED_OUT, FINISH, COMPLETED, RMContainer::giveBack)
                    .on(HANDED_OUT, REVOKE, COMPLETED, RMContainer::stopAndGiveBack)
                    .on(HANDED_OUT, LOSE, COMPLETED, RMContainer::giveBack)
                    .ignore(HANDED_OUT, ACQUIRE)
                    .ignore(EnumSet.of(LOCALIZING, RUNNING, STOPPING), LOCALIZE)
                    .ignore(EnumSet.of(RUNNING, STOPPING), LAUNCH)
                    .ignore(STOPPING, STOP)
                    .ignore(COMPLETED, Trigger.values())
                    .build();

    private final RMContext context;
    private final ContainerId id;
    private final ContainerOwner app;
    private final ContainerHost node;
    private final Allocation allocation;
    private final ContainerWork work;
    private final Locality locality;
    private final Instant grantedAt;
    private final ContainerRow row;
    private final LatestUsage usage = new LatestUsage();
    private final StateMachine.Instance<State, Trigger> life;

    /** The deadline of the current state: to start, to finish, or to confirm a stop. */
    private final DeadlineTimer deadline;

    private @Nullable Duration timeout;
    private final @Nullable StopWarning warning;

    private boolean seenByNode;

    private boolean stopUnconfirmed;
    private boolean awaitsNode;
    private boolean lostUnsent;
    private boolean diagnosticsCut;
    private @Nullable Instant startedAt;
    private @Nullable Instant finishedAt;
    private @Nullable ContainerExit exit;
    private @Nullable AvoidedGpus avoidedGpus;
    private List<String> gpus = List.of();
    private @Nullable PendingResize pendingResize;
    private @Nullable String healthNote;

    /** Set once, when it starts to run. */
    private volatile Map<String, Integer> ports = Map.of();

    /** {@code stored} is null for a new grant. */
    public RMContainer(
            RMContext context,
            ContainerId id,
            ContainerOwner app,
            ContainerHost node,
            Allocation allocation,
            ContainerWork work,
            Instant grantedAt,
            @Nullable Container stored) {
        this.context = context;
        this.id = id;
        this.app = app;
        this.node = node;
        this.allocation = allocation;
        this.work = work;
        this.timeout = work.timeout();
        this.locality = stored == null ? allocation.locality() : stored.locality();
        this.grantedAt = grantedAt;
        this.row = new ContainerRow(context.journal(), this);
        this.life = LIFE_CYCLE.resume(this, stored == null ? ALLOCATED : recoveredState(stored));
        this.deadline = new DeadlineTimer(context.dispatcher());
        this.warning = work.signalBefore() == null ? null : new StopWarning(context, this, work.signalBefore());
        if (stored == null) {
            row.changed();
        } else {
            recover(stored);
        }
    }

    /** Acquiring causes no write, so a grant stored as ALLOCATED may already be known to its master or node. */
    private static State recoveredState(Container stored) {
        return stored.state() == ALLOCATED ? ACQUIRED : stored.state();
    }

    private void recover(Container stored) {
        row.recovered();
        seenByNode = state() != ACQUIRED;
        startedAt = stored.startedAt();
        ports = stored.ports();
        usage.set(stored.usage());
        switch (state()) {
            case ACQUIRED -> startExpiry();
            case RUNNING -> startTimeout();
            case STOPPING -> {
                exit = ContainerExit.because(Objects.requireNonNull(stored.exitReason()), stored.diagnostics());
                awaitStop();
            }
            default -> {}
        }
    }

    public void acquire() {
        life.fire(ACQUIRE);
    }

    public void report(ContainerStatus status) {
        usage.set(status.usage());
        switch (status.state()) {
            case LOCALIZING -> life.fire(LOCALIZE);
            case RUNNING -> {
                healthNote = status.diagnostics() == null ? null : Diagnostics.bound(status.diagnostics());
                running(status.ports());
            }
            case COMPLETED -> {
                gpus = status.gpus();
                finish(ContainerExit.reported(status));
            }
            case UNKNOWN -> {}
        }
    }

    private void running(Map<String, Integer> chosenPorts) {
        State before = state();
        if (before == ACQUIRED || before == LOCALIZING) {
            ports = chosenPorts;
        }
        life.fire(LAUNCH);
        if (state() != before && !runsTask()) {
            app.containerStarted(this);
        }
    }

    /**
     * Whether the node's report of the exit can be deferred. The node repeats it or is lost within the node expiry; a
     * deadline before then would end the container for the wrong reason.
     */
    public boolean exitCanWait() {
        long heardByMs = context.nowMs() + context.settings().nodeExpiry().toMillis();
        return state() != STOPPING && deadline.atMs() > heardByMs;
    }

    public void stop(ExitReason reason, String why) {
        end(STOP, reason, why);
    }

    /**
     * For a stopping container whose node may have ended it first. The stop is not given up while the node is silent, and
     * a loss or a shutdown of the node replaces its reason.
     */
    public void awaitNode() {
        awaitsNode = true;
    }

    /** Sends a signal, as {@link NodeReply.Signalling} describes. The node drops it unless the process is running. */
    public void signal(Signal signal, boolean force) {
        if (HANDED_OUT.contains(state())) {
            node.mailbox().signal(new NodeReply.Signalling(id, signal, force));
        }
    }

    public void revoke(ExitReason reason, String why) {
        end(REVOKE, reason, why);
    }

    public void lose(String why) {
        lostUnsent |= state() == ALLOCATED;
        if (awaitsNode && state() == STOPPING) {
            exit = null;
        }
        end(LOSE, ExitReason.NODE_LOST, why);
    }

    /** The first reason to end a container is the one that it keeps. */
    private void end(Trigger trigger, ExitReason reason, String why) {
        if (exit == null) {
            exit = ContainerExit.because(reason, Diagnostics.bound(why));
        }
        life.fire(trigger);
    }

    private void finish(ContainerExit report) {
        if (HANDED_OUT.contains(state())) {
            seenByNode = true;
            stopUnconfirmed = false;
            exit = exit == null || (awaitsNode && report.wasCausedByNode()) ? report : exit.confirmedBy(report);
            if (!runsTask()) {
                app.exitReported(this, report);
            }
            if (startedAt == null && report.code() != null) {
                // It started and exited between two heartbeats.
                startedAt = grantedAt;
            }
        }
        life.fire(FINISH);
    }

    /** A launch by the server needs no expiry: it stays queued until the node takes it or is lost. */
    private void startExpiry() {
        if (!launchedByServer()) {
            Duration expiry = context.settings().grantExpiry();
            deadline.setIn(
                    expiry.toMillis(),
                    () -> revoke(ExitReason.EXPIRED, "its master did not start it within " + Durations.format(expiry)));
        }
    }

    private void reachedNode() {
        seenByNode = true;
        deadline.cancel();
        row.changed();
    }

    private void started() {
        reachedNode();
        startedAt = context.now();
        startTimeout();
    }

    /** It counts from the start of the process, so a container that has run for longer is stopped at once. */
    public void setTimeout(Duration newTimeout) {
        timeout = newTimeout;
        if (state() == RUNNING) {
            startTimeout();
        }
    }

    private void startTimeout() {
        Duration limit = timeout;
        if (limit != null && startedAt != null) {
            deadline.setAt(
                    startedAt.plus(limit),
                    () -> stop(ExitReason.TIMEOUT, "it ran for longer than its timeout of " + Durations.format(limit)));
        }
        if (warning != null) {
            warning.update(deadline.atMs());
        }
    }

    /** Null withdraws it. */
    public void expectPreemption(@Nullable Instant at) {
        if (warning != null) {
            warning.expectPreemption(at);
            reviewWarning();
        }
    }

    /** For when the deadline of its node's drain has changed. */
    public void reviewWarning() {
        if (warning != null && state() == RUNNING) {
            warning.update(deadline.atMs());
        }
    }

    private void cancelWarning() {
        if (warning != null) {
            warning.cancel();
        }
    }

    private void awaitStop() {
        stopUnconfirmed = true;
        cancelWarning();
        sendStop();
        Duration grace = launchedByServer() ? launch().killGrace() : null;
        long graceMs =
                Objects.requireNonNullElse(grace, Launch.DEFAULT_KILL_GRACE).toMillis();
        long uploadMs = keepsCheckpoint() ? CHECKPOINT_UPLOAD_MS : 0;
        deadline.setIn(graceMs + uploadMs + STOP_CONFIRMATION_MS, this::giveUpStop);
        row.changed();
    }

    private void giveUpStop() {
        if (awaitsNode) {
            node.afterNextHeartbeat(() -> life.fire(REVOKE));
        } else {
            life.fire(REVOKE);
        }
    }

    private void stopAndGiveBack() {
        if (mayHaveRun()) {
            sendStop();
        } else {
            node.mailbox().tombstone(id, exit().reason());
        }
        giveBack();
    }

    public void sendStop() {
        node.mailbox().stop(id, exit().reason(), mayHaveRun());
    }

    private void giveBack() {
        deadline.cancel();
        pendingResize = null;
        cancelWarning();
        long nowMs = context.nowMs();
        finishedAt = context.clock().toWallTime(nowMs);
        context.scheduler().release(allocation);
        node.remove(this);
        app.remove(this, nowMs);
        row.changed();
        context.listener().containerEnded(exit().reason(), exit().succeeded());
        context.dispatcher().post(new Ended(this));
    }

    /** Shortens what is shown and stored. Its job still gets the whole {@link #exit}. */
    public void cutDiagnostics() {
        diagnosticsCut = true;
    }

    boolean mayHaveRun() {
        return seenByNode || launchedByServer();
    }

    public ContainerId id() {
        return id;
    }

    public State state() {
        return life.state();
    }

    public ContainerOwner app() {
        return app;
    }

    public ContainerHost node() {
        return node;
    }

    public ContainerRow row() {
        return row;
    }

    public Allocation allocation() {
        return allocation;
    }

    public ResourceRequest request() {
        return allocation.request();
    }

    public Resources resources() {
        return request().resources();
    }

    /** Null unless its node has a new size to confirm. */
    public @Nullable PendingResize pendingResize() {
        return pendingResize;
    }

    void setPendingResize(@Nullable PendingResize resize) {
        pendingResize = resize;
    }

    @Nullable
    Resources resizingTo() {
        return pendingResize == null ? null : pendingResize.target();
    }

    public boolean launchedByServer() {
        return work.launch() != null;
    }

    public Launch launch() {
        return Objects.requireNonNull(work.launch()).get();
    }

    public @Nullable Staging staging() {
        return work.staging();
    }

    public boolean keepsCheckpoint() {
        Staging staging = work.staging();
        return staging != null && !staging.checkpoint().isEmpty();
    }

    public boolean runsService() {
        return work.service();
    }

    public boolean runsTask() {
        return work.task() != null;
    }

    public ContainerWork.TaskTry task() {
        return Objects.requireNonNull(work.task());
    }

    /** Whether its node was told to stop it and has not said that it did, so that it may still be running. */
    public boolean stopUnconfirmed() {
        return stopUnconfirmed;
    }

    /** Whether its node was lost before the container was sent to the node or a master, so it cannot have run. */
    public boolean lostUnsent() {
        return lostUnsent;
    }

    /** Whether it may have been running when its node was lost. Only once it has completed. */
    public boolean wasLostWithNode() {
        return exit().reason() == ExitReason.NODE_LOST && !lostUnsent;
    }

    /** The GPUs are known once the node has reported its end. */
    public FailureSite site() {
        return new FailureSite(node.id(), gpus);
    }

    /** Takes effect if its launch has yet to be sent. */
    public void avoid(@Nullable AvoidedGpus avoided) {
        avoidedGpus = avoided;
    }

    public @Nullable AvoidedGpus avoidedGpus() {
        return avoidedGpus;
    }

    /** Only once it is stopping or has completed. */
    public ContainerExit exit() {
        return Objects.requireNonNull(exit);
    }

    /** The grant for its master, with a token that expires when the grant does. */
    public UnsignedGrant toGrant() {
        long expiresAtMs = state() == ACQUIRED && !launchedByServer()
                ? deadline.atMs()
                : context.nowMs() + context.settings().grantExpiry().toMillis();
        ContainerToken claims = new ContainerToken(
                context.clock().toWallTime(expiresAtMs).toEpochMilli(), node.id(), id, app.user(), resources());
        return new UnsignedGrant(claims, node.signer(), request(), node.url(), locality);
    }

    /** What its node says while it runs and its health check does not pass. It is not stored; the node repeats it. */
    public @Nullable String healthNote() {
        return state() == RUNNING ? healthNote : null;
    }

    public Instant grantedAt() {
        return grantedAt;
    }

    public Container view() {
        return view(state(), resources(), exit, usage.get(), startedAt, finishedAt);
    }

    public Snapshot snapshot() {
        return new Snapshot(this, state(), resources(), resizingTo(), exit, usage.get(), startedAt);
    }

    ContainerRecord record(Container view, boolean undelivered, @Nullable Resources resizingTo) {
        return new ContainerRecord(
                view, request().priority(), request().placement().gang(), launchedByServer(), undelivered, resizingTo);
    }

    /** Besides its arguments, it reads only what never changes. */
    private Container view(
            State state,
            Resources resources,
            @Nullable ContainerExit exit,
            @Nullable ContainerUsage usage,
            @Nullable Instant startedAt,
            @Nullable Instant finishedAt) {
        ContainerWork.TaskTry task = work.task();
        return new Container(
                id,
                state,
                node.id(),
                resources,
                request().askId(),
                locality,
                request().master(),
                task == null ? null : task.group(),
                task == null ? null : task.index(),
                task == null ? null : task.number(),
                exit == null ? null : exit.code(),
                exit == null ? null : exit.reason(),
                exit == null ? "" : diagnosticsCut ? Diagnostics.cutShort(exit.diagnostics()) : exit.diagnostics(),
                usage,
                grantedAt,
                startedAt,
                finishedAt,
                ports);
    }

    @Override
    public String toString() {
        return id.toString();
    }
}
