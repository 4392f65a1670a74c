package dev.heddle.manager.app;

import static dev.heddle.api.Attempt.State.FAILED;
import static dev.heddle.api.Attempt.State.FINISHED;
import static dev.heddle.api.Attempt.State.FINISHING;
import static dev.heddle.api.Attempt.State.KILLED;
import static dev.heddle.api.Attempt.State.LAUNCHED;
import static dev.heddle.api.Attempt.State.NEW;
import static dev.heddle.api.Attempt.State.RUNNING;
import static dev.heddle.api.Attempt.State.SCHEDULED;
import static dev.heddle.manager.app.RMAppAttempt.Trigger.APP_FAILED;
import static dev.heddle.manager.app.RMAppAttempt.Trigger.APP_KILLED;
import static dev.heddle.manager.app.RMAppAttempt.Trigger.APP_SUCCEEDED;
import static dev.heddle.manager.app.RMAppAttempt.Trigger.FINISH;
import static dev.heddle.manager.app.RMAppAttempt.Trigger.LAUNCH;
import static dev.heddle.manager.app.RMAppAttempt.Trigger.MASTER_GONE;
import static dev.heddle.manager.app.RMAppAttempt.Trigger.REGISTER;
import static dev.heddle.manager.app.RMAppAttempt.Trigger.SCHEDULE;

import dev.heddle.api.Attempt;
import dev.heddle.api.Attempt.State;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Diagnostics;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.NodeId;
import dev.heddle.dispatch.Event;
import dev.heddle.dispatch.StateMachine;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.journal.ChangeSetBuilder;
import dev.heddle.manager.journal.Durable;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.AttemptRecord;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One run of an application's master. An unmanaged master skips SCHEDULED, and a job's goes straight to RUNNING. */
public final class RMAppAttempt implements Durable {
    enum Trigger {
        SCHEDULE,
        LAUNCH,
        REGISTER,
        FINISH,
        /** The master has exited or expired. */
        MASTER_GONE,
        APP_SUCCEEDED,
        APP_FAILED,
        APP_KILLED
    }

    /** Posted when an attempt has ended. */
    public record Ended(RMAppAttempt attempt, AppDriver driver) implements Event {}

    private static final Set<State> HAS_MASTER = EnumSet.of(LAUNCHED, RUNNING);
    private static final Set<State> OPEN = EnumSet.of(SCHEDULED, LAUNCHED, RUNNING);
    private static final Set<State> ENDED = EnumSet.of(FINISHED, FAILED, KILLED);

    public static final StateMachine<RMAppAttempt, State, Trigger> LIFE_CYCLE =
            StateMachine.<RMAppAttempt, State, Trigger>builder("RMAppAttempt", NEW, Trigger.class)
                    .on(NEW, SCHEDULE, SCHEDULED)
                    .on(EnumSet.of(NEW, SCHEDULED), LAUNCH, LAUNCHED)
                    .on(EnumSet.of(NEW, LAUNCHED, RUNNING), REGISTER, RUNNING)
                    .on(HAS_MASTER, FINISH, FINISHING)
                    .on(HAS_MASTER, MASTER_GONE, FAILED, RMAppAttempt::close)
                    .on(FINISHING, MASTER_GONE, FINISHED, RMAppAttempt::close)
                    .on(EnumSet.of(RUNNING, FINISHING), APP_SUCCEEDED, FINISHED, RMAppAttempt::close)
                    .on(OPEN, APP_FAILED, FAILED, RMAppAttempt::close)
                    .on(OPEN, APP_KILLED, KILLED, RMAppAttempt::close)
                    .ignore(ENDED, MASTER_GONE, APP_SUCCEEDED, APP_FAILED, APP_KILLED)
                    .build();

    private final RMContext context;
    private final AppDriver driver;
    private final AttemptId id;
    private final Instant createdAt;
    private final StateMachine.Instance<State, Trigger> life;

    private long containersCreated;
    private @Nullable ContainerId masterContainerId;
    private @Nullable NodeId masterNode;
    private @Nullable MasterAddress address;
    private @Nullable Instant finishedAt;
    private String diagnostics = "";
    private boolean counted;
    private boolean lost;
    private List<String> gpus = List.of();

    public RMAppAttempt(RMContext context, AppDriver driver, AttemptId id) {
        this(context, driver, id, context.now(), NEW);
    }

    private RMAppAttempt(RMContext context, AppDriver driver, AttemptId id, Instant createdAt, State state) {
        this.context = context;
        this.driver = driver;
        this.id = id;
        this.createdAt = createdAt;
        this.life = LIFE_CYCLE.resume(this, state);
    }

    public static RMAppAttempt recover(RMContext context, AppDriver driver, Attempt stored) {
        RMAppAttempt attempt = new RMAppAttempt(context, driver, stored.id(), stored.createdAt(), stored.state());
        attempt.masterContainerId = stored.masterContainerId();
        attempt.masterNode = stored.nodeId();
        attempt.address = stored.master();
        attempt.diagnostics = stored.diagnostics();
        return attempt;
    }

    public void schedule() {
        fire(SCHEDULE);
    }

    /** The container is null if the master runs outside the cluster. */
    public void launch(@Nullable RMContainer container) {
        if (container != null) {
            masterContainerId = container.id();
            masterNode = container.node().id();
        }
        fire(LAUNCH);
    }

    public void register(@Nullable MasterAddress address) {
        this.address = address;
        fire(REGISTER);
    }

    public void finish(String diagnostics) {
        this.diagnostics = diagnostics;
        fire(FINISH);
    }

    /** {@code countsAsFailure} tells whether this counts against {@code maxAttempts}. */
    public void masterGone(String why, boolean countsAsFailure) {
        if (HAS_MASTER.contains(state())) {
            diagnostics = Diagnostics.bound(why);
            counted = countsAsFailure;
        }
        fire(MASTER_GONE);
    }

    /** As {@link #masterGone}, when the master's container has ended. */
    public void masterEnded(RMContainer container, String why, boolean countsAsFailure) {
        if (HAS_MASTER.contains(state())) {
            lost = container.wasLostWithNode();
            gpus = container.site().gpus();
        }
        masterGone(why, countsAsFailure);
    }

    public void appEnded(AppOutcome outcome) {
        if (OPEN.contains(state())) {
            diagnostics = outcome.diagnostics();
        }
        if (state() == FINISHING) {
            fire(MASTER_GONE);
        } else {
            fire(
                    switch (outcome.status()) {
                        case SUCCEEDED -> APP_SUCCEEDED;
                        case KILLED -> APP_KILLED;
                        case FAILED, UNDEFINED -> APP_FAILED;
                    });
        }
    }

    private void fire(Trigger trigger) {
        if (life.fire(trigger)) {
            context.journal().changed(this);
        }
    }

    private void close() {
        finishedAt = context.now();
        context.journal().changed(out -> out.endedAttempts.add(id));
        context.dispatcher().post(new Ended(this, driver));
    }

    public ContainerId nextContainerId() {
        return context.cluster().containerId(context.epoch(), id, ++containersCreated);
    }

    public AttemptId id() {
        return id;
    }

    public State state() {
        return life.state();
    }

    public @Nullable ContainerId masterContainerId() {
        return masterContainerId;
    }

    @Nullable
    MasterAddress address() {
        return address;
    }

    public String diagnostics() {
        return diagnostics;
    }

    @Override
    public void save(ChangeSetBuilder out) {
        out.attempts.add(record());
    }

    public AttemptRecord record() {
        return new AttemptRecord(
                new Attempt(id, state(), masterContainerId, masterNode, address, diagnostics, createdAt, finishedAt),
                counted,
                lost,
                gpus);
    }

    @Override
    public String toString() {
        return id.toString();
    }
}
