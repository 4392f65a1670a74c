package dev.heddle.manager.app;

import static dev.heddle.manager.app.RMApp.State.ACCEPTED;
import static dev.heddle.manager.app.RMApp.State.FAILED;
import static dev.heddle.manager.app.RMApp.State.FINISHED;
import static dev.heddle.manager.app.RMApp.State.FINISHING;
import static dev.heddle.manager.app.RMApp.State.KILLED;
import static dev.heddle.manager.app.RMApp.State.RUNNING;
import static dev.heddle.manager.app.RMApp.Trigger.FAIL;
import static dev.heddle.manager.app.RMApp.Trigger.FINISH;
import static dev.heddle.manager.app.RMApp.Trigger.KILL;
import static dev.heddle.manager.app.RMApp.Trigger.MASTER_DONE;
import static dev.heddle.manager.app.RMApp.Trigger.NEW_ATTEMPT;
import static dev.heddle.manager.app.RMApp.Trigger.RUN;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Durations;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.dispatch.Event;
import dev.heddle.dispatch.StateMachine;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.journal.ChangeSetBuilder;
import dev.heddle.manager.journal.Durable;
import dev.heddle.manager.node.NodeRegistry;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.runtime.StateCounts;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.manager.state.Controls;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.scheduler.queue.Submitter;
import dev.heddle.scheduler.state.Allocation;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An application, from its submission to its end. What it runs is up to its {@link AppDriver}. */
public final class RMApp implements Durable {
    enum State {
        ACCEPTED,
        RUNNING,
        /** The outcome is decided, and users see FINISHED, but the master's process has yet to exit. */
        FINISHING,
        FINISHED,
        FAILED,
        KILLED
    }

    enum Trigger {
        /** A job's first task is granted, or a master registers. */
        RUN,
        NEW_ATTEMPT,
        MASTER_DONE,
        FINISH,
        FAIL,
        KILL
    }

    /** Posted when an application has ended and holds nothing. */
    public record Ended(RMApp app) implements Event {}

    private static final int MAX_REASONS = 5;
    private static final Set<State> OPEN = EnumSet.of(ACCEPTED, RUNNING);
    private static final Set<State> ENDED = EnumSet.of(FINISHED, FAILED, KILLED);

    public static final StateMachine<RMApp, State, Trigger> LIFE_CYCLE = StateMachine.<RMApp, State, Trigger>builder(
                    "RMApp", ACCEPTED, Trigger.class)
            .on(ACCEPTED, RUN, RUNNING, RMApp::running)
            .on(OPEN, NEW_ATTEMPT, ACCEPTED)
            .on(OPEN, MASTER_DONE, FINISHING, RMApp::keepOnlyMaster)
            .on(EnumSet.of(RUNNING, FINISHING), FINISH, FINISHED, RMApp::close)
            .on(OPEN, FAIL, FAILED, RMApp::close)
            .on(OPEN, KILL, KILLED, RMApp::close)
            .on(FINISHING, KILL, FINISHED, RMApp::close)
            .ignore(RUNNING, RUN)
            .ignore(FINISHING, FAIL)
            .ignore(ENDED, FINISH, FAIL, KILL)
            .build();

    private final RMContext context;
    private final SubmissionRecord submission;
    private final Instant submittedAt;
    private final StateMachine.Instance<State, Trigger> life;
    private final StateCounts<Application.State>.Member counted;
    private final Timeline timeline;
    private final AppContainers containers;
    private final TaskStorage.Charge storage;
    private final AppDeadlines deadlines;
    private final AppDriver driver;

    private String queue;
    private int priority;
    private Controls controls;
    private @Nullable Reason tokenTrouble;
    private boolean awaitsTokens;
    private @Nullable Instant startedAt;
    private @Nullable Instant finishedAt;
    private @Nullable AppOutcome outcome;
    private final UnmatchedOutputCounter unmatchedOutputs;

    /** {@code stored} is null for a new application. */
    RMApp(
            RMContext context,
            NodeRegistry nodes,
            TaskStorage storage,
            SubmissionRecord submission,
            String queue,
            @Nullable AppRecord stored,
            Function<RMApp, AppDriver> drivers) {
        this.context = context;
        this.submission = submission;
        this.queue = queue;
        this.submittedAt = stored == null ? context.now() : stored.app().submittedAt();
        this.priority =
                stored == null ? submission.spec().priority() : stored.app().priority();
        this.controls =
                stored == null ? Controls.NONE.awaiting(submission.spec().afterApps()) : stored.controls();
        this.life = LIFE_CYCLE.resume(this, stored == null ? ACCEPTED : liveState(stored.app()));
        this.counted = context.liveAppStates().newMember();
        counted.moveTo(shownState());
        this.timeline = new Timeline(context, submission.id(), this, stored == null ? 0 : stored.events());
        this.storage = storage.new Charge(submission.user(), submission.spec());
        this.containers = new AppContainers(context, nodes, this);
        this.deadlines = new AppDeadlines(context.dispatcher(), this, submittedAt);
        this.unmatchedOutputs =
                new UnmatchedOutputCounter(() -> context.journal().changed(this));
        this.driver = drivers.apply(this);
    }

    private static State liveState(Application stored) {
        return stored.state().ended() ? FINISHING : State.valueOf(stored.state().name());
    }

    TaskStorage.Charge storage() {
        return storage;
    }

    /** The priority and the timeout are the spec's, after the queue's defaults and maxima. */
    void start(int givenPriority, @Nullable Duration timeout) {
        priority = givenPriority;
        context.journal().changed(out -> out.submissions.add(submission));
        timeline.note("SUBMITTED", "submitted by " + user() + " to " + queue, null);
        if (priority != spec().priority()) {
            timeline.noteDetail("CHANGED", "priority set to " + priority + " by the settings of " + queue, null);
        }
        if (timeout != null && !timeout.equals(spec().timeout())) {
            timeline.noteDetail(
                    "CHANGED", "timeout set to " + Durations.format(timeout) + " by the settings of " + queue, null);
        }
        context.scheduler().addApp(id(), user(), queue, priority, false);
        applyReadiness();
        deadlines.limitLife(timeout);
        driver.start();
    }

    void recover(RecoveredState.App stored) {
        Application app = stored.app().app();
        startedAt = app.startedAt();
        finishedAt = app.finishedAt();
        unmatchedOutputs.recover(app.unmatchedOutputs());
        if (life.state() == FINISHING) {
            outcome = new AppOutcome(
                    app.finalStatus(), app.diagnostics(), stored.app().failure(), null);
        }
        context.scheduler().addApp(id(), user(), queue, priority, startedAt != null);
        applyReadiness();
        deadlines.limitLife(app.timeout());
        driver.recover(stored);
        storage.recover(app.tasks() == null ? 0 : app.tasks().failed());
        containers.meter().resume(app.resourceSeconds(), stored.app().meteredAtMs());
    }

    public Controls controls() {
        return controls;
    }

    /** Stores the controls, and tells the driver if they begin or cease to hold the application back. */
    public void control(Controls changed) {
        boolean wasReady = controls.ready();
        controls = !wasReady && changed.ready() ? changed.readySince(context.now()) : changed;
        context.journal().changed(this);
        if (wasReady != controls.ready()) {
            driver.readinessChanged();
            applyReadiness();
        }
    }

    /** Whether it may ask for containers. */
    public boolean isReady() {
        return controls.ready() && !awaitsTokens;
    }

    /** Holds back an application that has asked for nothing yet, until {@link #reportTokens}. */
    public void awaitTokens(Reason reason) {
        awaitsTokens = true;
        showTokens(reason);
    }

    /** @param trouble what goes wrong with the renewal of its tokens; it does not hold the application back */
    public void reportTokens(@Nullable Reason trouble) {
        showTokens(trouble);
        if (awaitsTokens) {
            awaitsTokens = false;
            driver.readinessChanged();
            applyReadiness();
        }
    }

    private void showTokens(@Nullable Reason trouble) {
        if (!Objects.equals(tokenTrouble, trouble)) {
            tokenTrouble = trouble;
            context.journal().changed(this);
        }
    }

    /** One that is held back before its start has no place among its queue's running applications, and no wait to limit. */
    private void applyReadiness() {
        if (startedAt == null) {
            context.scheduler().setDormant(id(), !isReady());
            deadlines.limitWait(controls.ready() ? spec().pendingTimeout() : null, controls.readyAt());
        }
    }

    public void granted(List<Allocation> allocations) {
        if (startedAt == null) {
            startedAt = context.now();
            deadlines.limitWait(null, null);
        }
        driver.granted(allocations);
    }

    public void run() {
        fire(RUN);
    }

    public void newAttempt() {
        fire(NEW_ATTEMPT);
    }

    public void masterDone(AppOutcome outcome) {
        settle(MASTER_DONE, outcome);
    }

    public Instant submittedAt() {
        return submittedAt;
    }

    public void masterExited() {
        fire(FINISH);
    }

    /**
     * Ends it as succeeded, failed or killed. Only the first outcome counts. A job whose tasks have checkpoints to hand
     * over stops them first, so that nothing which follows its end can start from older ones.
     */
    public void end(AppOutcome outcome) {
        if (controls.ending() != null) {
            return;
        }
        if (containers.awaitsCheckpoints()) {
            control(controls.withEnding(new Controls.Ending(
                    outcome.status(), outcome.diagnostics(), outcome.failure(), outcome.exitCode())));
            timeline.noteDetail("STOPPING", "it ends when its tasks have handed over their checkpoints", null);
            containers.stop("its application ended: " + firstLine(outcome));
        } else {
            endNow(outcome);
        }
    }

    void containerEnded(RMContainer container) {
        driver.containerEnded(container);
        Controls.Ending ending = controls.ending();
        if (ending != null && !containers.awaitsCheckpoints()) {
            controls = controls.withEnding(null);
            endNow(new AppOutcome(ending.status(), ending.diagnostics(), ending.failure(), ending.exitCode()));
        }
    }

    private void endNow(AppOutcome outcome) {
        settle(
                switch (outcome.status()) {
                    case SUCCEEDED -> FINISH;
                    case KILLED -> KILL;
                    case FAILED, UNDEFINED -> FAIL;
                },
                outcome);
    }

    private void settle(Trigger trigger, AppOutcome settled) {
        if (isOpen()) {
            outcome = settled;
            finishedAt = context.now();
            // Record the change first, so that any reply made during the transition waits for the commit.
            context.journal().changed(this);
        }
        fire(trigger);
    }

    private void fire(Trigger trigger) {
        life.fire(trigger);
        counted.moveTo(isLive() ? shownState() : null);
    }

    void moveTo(String newQueue, String by) {
        context.scheduler().moveApp(id(), newQueue);
        timeline.noteDetail("MOVED", "moved from " + queue + " to " + newQueue + " by " + by, null);
        queue = newQueue;
        containers.meter().switchTo(account());
        context.journal().changed(this);
    }

    void setPriority(int newPriority, String by) {
        context.scheduler().setPriority(id(), newPriority);
        timeline.noteDetail("CHANGED", "priority set to " + newPriority + " by " + by, null);
        priority = newPriority;
        context.journal().changed(this);
    }

    void setTimeout(Duration timeout, String by) {
        deadlines.limitLife(timeout);
        timeline.noteDetail("CHANGED", "timeout set to " + Durations.format(timeout) + " by " + by, null);
        context.journal().changed(this);
    }

    public UnmatchedOutputCounter unmatchedOutputs() {
        return unmatchedOutputs;
    }

    private void running() {
        timeline.noteDetail("RUNNING", "running", null);
        context.journal().changed(this);
    }

    private void keepOnlyMaster() {
        context.scheduler().cancelAsks(id());
        containers.revoke(container -> !container.request().master(), "its application has finished");
        context.journal().changed(this);
    }

    private void close() {
        AppOutcome ending = Objects.requireNonNull(outcome);
        deadlines.cancel();
        containers.close(
                life.state() == FINISHED
                        ? "its application has finished"
                        : "its application ended: " + firstLine(ending));
        driver.appEnded(ending);
        context.scheduler().removeApp(id());
        timeline.note(
                life.state().name(),
                ending.diagnostics().isBlank() ? ending.status().name() : ending.diagnostics(),
                null);
        context.dispatcher().post(new Ended(this));
    }

    private static String firstLine(AppOutcome outcome) {
        return outcome.diagnostics()
                .lines()
                .findFirst()
                .map(line -> line.substring(0, Math.min(line.length(), 200)))
                .orElse("");
    }

    List<Reason> why() {
        if (outcome != null) {
            return outcome.failure() == null ? List.of() : List.of(outcome.failure());
        }
        return Stream.of(
                        context.scheduler().why(id()).stream(),
                        whyNotAsking().stream(),
                        Stream.ofNullable(awaitsTokens ? null : tokenTrouble))
                .flatMap(reasons -> reasons)
                .toList();
    }

    /** The reasons for waiting that the scheduler does not know. */
    public List<Reason> whyNotAsking() {
        if (controls.ending() != null) {
            return List.of(new Reason(
                    "STOPPING", "it ends when its tasks have stopped and handed over their checkpoints", "wait"));
        }
        Stream<Reason> held = Stream.ofNullable(controls.heldBy())
                .map(by ->
                        new Reason("HELD", by + " holds it, so no task starts", "run `heddle release " + id() + "`"));
        Stream<Reason> awaited = controls.awaited().stream().limit(MAX_REASONS).map(AppDependencies::why);
        Stream<Reason> drivers = controls.awaited().isEmpty() ? driver.why().stream() : Stream.empty();
        Stream<Reason> tokens = Stream.ofNullable(awaitsTokens ? tokenTrouble : null);
        return Stream.of(held, awaited, tokens, drivers)
                .flatMap(reasons -> reasons)
                .toList();
    }

    /** Whether its outcome is still to be decided. */
    public boolean isOpen() {
        return OPEN.contains(life.state());
    }

    boolean isLive() {
        return !ENDED.contains(life.state());
    }

    public Application.State shownState() {
        return life.state() == FINISHING
                ? Application.State.FINISHED
                : Application.State.valueOf(life.state().name());
    }

    public AppId id() {
        return submission.id();
    }

    public String user() {
        return submission.user();
    }

    Submitter owner() {
        return new Submitter(submission.user(), submission.groups());
    }

    public String queue() {
        return queue;
    }

    ChargeRecord.Account account() {
        return new ChargeRecord.Account(queue, user(), spec().tags());
    }

    public AppSpec spec() {
        return submission.spec();
    }

    public SubmissionRecord submission() {
        return submission;
    }

    public Timeline timeline() {
        return timeline;
    }

    public AppContainers containers() {
        return containers;
    }

    public AppDriver driver() {
        return driver;
    }

    public Application view() {
        return view(null, null);
    }

    /** Costs a search, so it is neither stored nor listed. */
    @Nullable
    Instant estimatedStartAt() {
        OptionalLong startMs = context.scheduler().estimatedStartMs(id());
        return startMs.isPresent() ? context.clock().toWallTime(startMs.getAsLong()) : null;
    }

    Application view(@Nullable String attemptToken, @Nullable Instant estimatedStartAt) {
        AppSpec spec = spec();
        FinalStatus status = outcome == null ? FinalStatus.UNDEFINED : outcome.status();
        return new Application(
                id(),
                Objects.requireNonNullElse(
                        spec.name(),
                        spec.tasks().isEmpty() ? "unnamed" : spec.tasks().get(0).name()),
                spec.kind(),
                Objects.requireNonNullElse(spec.type(), spec.tasks().isEmpty() ? "master" : "job"),
                user(),
                queue,
                spec.tags(),
                priority,
                shownState(),
                status,
                status == FinalStatus.SUCCEEDED ? 1 : driver.progress(),
                outcome != null ? outcome.diagnostics() : tokenTrouble != null ? tokenTrouble.message() : "",
                submittedAt,
                startedAt,
                finishedAt,
                deadlines.timeout(),
                spec.pendingTimeout(),
                driver.attempt().id(),
                attemptToken,
                driver.attempt().address(),
                containers.count(),
                containers.meter().held(),
                isLive() ? context.scheduler().pending(id()) : Resources.NONE,
                containers.meter().read(),
                driver.taskCounts(),
                outcome == null ? null : outcome.exitCode(),
                submission.rerunOf(),
                unmatchedOutputs.sum(),
                estimatedStartAt,
                isOpen() ? controls.heldBy() : null);
    }

    @Override
    public void save(ChangeSetBuilder out) {
        Application view = view();
        out.apps.add(record(view, containers.meter().settle(out.charges)));
    }

    private AppRecord record(Application view, long meteredAtMs) {
        return new AppRecord(
                view, isLive(), meteredAtMs, timeline.length(), outcome == null ? null : outcome.failure(), controls);
    }

    /**
     * The records from which {@link #recover} can rebuild it as it is now, for any thread to build later. Unlike
     * {@link #save}, this has no effect on commits.
     */
    public Supplier<RecoveredState.App> snapshot() {
        AppRecord app = record(view(), context.now().toEpochMilli());
        List<AttemptRecord> attempts = driver.attemptRecords();
        List<AskRecord> asks = driver.askRecords();
        List<RMContainer.Snapshot> held = containers.snapshot();
        Iterable<TaskRecord> tasks = driver.taskRecords();
        return () -> new RecoveredState.App(
                submission,
                app,
                attempts,
                asks,
                held.stream().map(RMContainer.Snapshot::record).toList(),
                tasks);
    }

    @Override
    public String toString() {
        return id().toString();
    }
}
