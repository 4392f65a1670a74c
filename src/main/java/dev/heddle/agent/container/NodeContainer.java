package dev.heddle.agent.container;

import static dev.heddle.agent.container.NodeContainer.State.ABORTING;
import static dev.heddle.agent.container.NodeContainer.State.COMPLETED;
import static dev.heddle.agent.container.NodeContainer.State.FINISHING;
import static dev.heddle.agent.container.NodeContainer.State.LAUNCHING;
import static dev.heddle.agent.container.NodeContainer.State.NEW;
import static dev.heddle.agent.container.NodeContainer.State.PREPARING;
import static dev.heddle.agent.container.NodeContainer.State.QUEUED;
import static dev.heddle.agent.container.NodeContainer.State.RUNNING;
import static dev.heddle.agent.container.NodeContainer.State.STOPPING;
import static dev.heddle.agent.container.NodeContainer.Trigger.ADMIT;
import static dev.heddle.agent.container.NodeContainer.Trigger.ADOPT;
import static dev.heddle.agent.container.NodeContainer.Trigger.EXIT;
import static dev.heddle.agent.container.NodeContainer.Trigger.FAIL;
import static dev.heddle.agent.container.NodeContainer.Trigger.LAUNCHED;
import static dev.heddle.agent.container.NodeContainer.Trigger.PREPARE;
import static dev.heddle.agent.container.NodeContainer.Trigger.PREPARED;
import static dev.heddle.agent.container.NodeContainer.Trigger.RECORDED;
import static dev.heddle.agent.container.NodeContainer.Trigger.STOP;

import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.journal.JournalEntry;
import dev.heddle.agent.journal.NodeContainerRecord;
import dev.heddle.agent.process.Boot;
import dev.heddle.agent.process.ProcessExit;
import dev.heddle.api.AvoidedGpus;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Footprint;
import dev.heddle.api.Launch;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.Signal;
import dev.heddle.dispatch.StateMachine;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The state machine of one container on this node, from its arrival until the server has stored its end. */
final class NodeContainer {
    enum State {
        NEW,
        /** Its launch is being put on disk, and its files fetched. */
        PREPARING,
        /** It waits for other containers' processes to free resources. */
        QUEUED,
        LAUNCHING,
        /** It was stopped during a step, and waits for that step to end. */
        ABORTING,
        RUNNING,
        STOPPING,
        /** Nothing of it runs; its end is being recorded. */
        FINISHING,
        COMPLETED
    }

    enum Trigger {
        PREPARE,
        PREPARED,
        ADMIT,
        LAUNCHED,
        ADOPT,
        FAIL,
        STOP,
        EXIT,
        RECORDED
    }

    static final StateMachine<NodeContainer, State, Trigger> TABLE =
            StateMachine.<NodeContainer, State, Trigger>builder("NodeContainer", NEW, Trigger.class)
                    .on(NEW, PREPARE, PREPARING, NodeContainer::prepare)
                    .on(PREPARING, PREPARED, QUEUED, NodeContainer::queue)
                    .on(Set.of(NEW, QUEUED), ADMIT, LAUNCHING, NodeContainer::launch)
                    .on(LAUNCHING, LAUNCHED, RUNNING, NodeContainer::run)
                    .on(NEW, ADOPT, RUNNING, NodeContainer::adopt)
                    .on(Set.of(NEW, QUEUED), STOP, FINISHING, NodeContainer::finish)
                    .on(Set.of(PREPARING, LAUNCHING), STOP, ABORTING, NodeContainer::abort)
                    .on(RUNNING, STOP, STOPPING, NodeContainer::terminate)
                    .on(ABORTING, LAUNCHED, STOPPING, NodeContainer::runAndTerminate)
                    .on(ABORTING, PREPARED, FINISHING, NodeContainer::finish)
                    .on(Set.of(NEW, PREPARING, LAUNCHING, ABORTING), FAIL, FINISHING, NodeContainer::finish)
                    .on(Set.of(RUNNING, STOPPING), EXIT, FINISHING, NodeContainer::finish)
                    .on(FINISHING, RECORDED, COMPLETED, NodeContainer::complete)
                    .build();

    /** The states in which a stop has an effect. The reason of the first stop is kept. */
    private static final Set<State> STOPPABLE = EnumSet.of(NEW, PREPARING, QUEUED, LAUNCHING, RUNNING);

    private final LifeCycleContext context;
    private final StateMachine.Instance<State, Trigger> life;
    private NodeContainerRecord record;

    /** Held only until the process starts, since it has the secrets. It is on disk while it waits for memory. */
    private @Nullable Launch launch;

    private CompletableFuture<Void> memory = CompletableFuture.completedFuture(null);

    private @Nullable CompletableFuture<Void> localization;
    private @Nullable ContainerProcess process;
    private @Nullable ContainerStatus outcome;
    private boolean takesAvoidedGpus;

    NodeContainer(LifeCycleContext context, NodeContainerRecord record, @Nullable Launch launch) {
        this.context = context;
        this.record = record;
        this.launch = launch;
        this.life = TABLE.resume(this, record.end() == null ? NEW : COMPLETED);
    }

    ContainerId id() {
        return record.info().id();
    }

    NodeContainerRecord record() {
        return record;
    }

    State state() {
        return life.state();
    }

    /** A container that has no files and fits on the node, which is the usual case, is launched at once. */
    void start() {
        context.steps().arrived(record.info());
        context.statuses().show(ContainerStatus.of(id(), ContainerStatus.State.LOCALIZING));
        claimMemory();
        boolean ready = memory.isDone() && !needsFiles() && fits();
        life.fire(ready ? ADMIT : PREPARE);
    }

    private boolean needsFiles() {
        return !pendingLaunch().files().isEmpty() || record.info().hasInputs();
    }

    boolean fits() {
        return context.resourcePool().fits(record.info().resources(), takesAvoidedGpus ? List.of() : avoidedGpus());
    }

    /** Ends its wait for other GPUs than those on which its work has failed. */
    void takeAnyGpus() {
        takesAvoidedGpus = true;
    }

    private List<String> avoidedGpus() {
        AvoidedGpus avoided = record.info().avoidGpus();
        return avoided == null ? List.of() : avoided.ids();
    }

    void admit() {
        life.fire(ADMIT);
    }

    void stop(NodeContainerRecord.Stop why) {
        if (STOPPABLE.contains(state())) {
            save(record.stoppedFor(why));
            life.fire(STOP);
        }
    }

    /** Does nothing unless its process runs, or for a signal that only a later release knows. */
    void signal(Signal signal, boolean force) {
        if (process != null && (state() == RUNNING || state() == STOPPING) && signal != Signal.UNKNOWN) {
            process.signal(signal, force);
        }
    }

    /** Only while it is {@code RUNNING}. */
    CompletableFuture<Resources> changeLimits(Resources size) {
        return context.steps().resize(record.info(), Objects.requireNonNull(process), size);
    }

    /** Records the size that its limits have been changed to. Returns false if it has exited meanwhile. */
    boolean resized(Resources size) {
        if (state() != RUNNING && state() != STOPPING) {
            return false;
        }
        context.resourcePool().adjust(size.minus(record.info().resources()));
        save(record.resizedTo(size));
        return true;
    }

    /** Resumes from the state that the journal recorded before the restart. */
    void recover() {
        if (record.end() != null) {
            context.statuses().report(record.end());
            return;
        }
        context.statuses().show(ContainerStatus.of(id(), ContainerStatus.State.LOCALIZING));
        if (record.started()) {
            life.fire(ADOPT);
        } else if (record.stop() == null) {
            recoverLaunch();
        }
        if (record.stop() != null) {
            stop(record.stop());
        }
    }

    private void recoverLaunch() {
        try {
            launch = context.steps().recoverLaunch(id());
        } catch (IOException e) {
            outcome = ExitStatuses.missedItsStart(record);
            life.fire(FAIL);
            return;
        } catch (ProblemException tooLarge) {
            fail(tooLarge.problem().detail());
            return;
        }
        context.steps().arrived(record.info());
        claimMemory();
        if (!memory.isDone()) {
            launch = null;
        }
        life.fire(PREPARE);
    }

    private void claimMemory() {
        memory = context.memory().claim(record.info(), Footprint.of(pendingLaunch()));
    }

    private void prepare() {
        save(record);
        CompletableFuture<?> saved = launch == null
                ? CompletableFuture.completedFuture(null)
                : context.steps().saveLaunch(id(), launch);
        if (!memory.isDone()) {
            launch = null;
            context.memory().writing(saved);
        }
        context.after(saved, dirs -> launchSaved(), this::fail);
    }

    /** A container is reported only once its launch is on disk: the server sends an unreported one again. */
    private void launchSaved() {
        context.statuses().report(ContainerStatus.of(id(), ContainerStatus.State.LOCALIZING));
        if (launch != null) {
            localize();
        } else {
            ContainerId id = id();
            context.after(memory.thenCompose(turn -> context.steps().reload(id)), this::reloaded, this::fail);
        }
    }

    private void reloaded(Launch loaded) {
        launch = loaded;
        localize();
    }

    private void localize() {
        if (state() == ABORTING || !needsFiles()) {
            life.fire(PREPARED);
        } else {
            localization = context.steps().localize(record.info(), pendingLaunch());
            context.after(localization, done -> life.fire(PREPARED), this::fail);
        }
    }

    private void queue() {
        context.post(new NodeEvent.Queued(this));
    }

    /** The record is synced before the process exists, which is what makes a container run at most once. */
    private void launch() {
        record = record.startedWith(
                context.resourcePool().freeGpusFor(record.info().resources(), avoidedGpus()), Boot.ID);
        context.resourcePool().take(record);
        context.journal().appendDurably(JournalEntry.of(record));
        NodeContainerRecord started = record;
        Launch what = pendingLaunch();
        launch = null;
        context.after(
                context.journal().written().thenCompose(done -> context.steps().launch(started, what)),
                this::launched,
                this::fail);
    }

    private void launched(ContainerProcess started) {
        process = started;
        context.memory().release(id());
        life.fire(LAUNCHED);
    }

    private void adopt() {
        context.resourcePool().take(record);
        if (context.steps().preventStart(record)) {
            outcome = ExitStatuses.missedItsStart(record);
        }
        process = context.steps().adopt(record.info());
        run();
    }

    private void run() {
        context.statuses().report(context.steps().runningStatus(id()));
        context.after(
                Objects.requireNonNull(process).exit(), this::exited, failure -> exited(new ProcessExit(null, false)));
    }

    private void abort() {
        memory.cancel(false);
        if (localization != null) {
            localization.cancel(false);
        }
    }

    private void runAndTerminate() {
        run();
        save(record);
        terminate();
    }

    /** The reason is written before the signal is sent, so that the next agent can tell why the process ended. */
    private void terminate() {
        ContainerProcess running = Objects.requireNonNull(process);
        context.afterJournalWrite(
                () -> running.stop(Duration.ofMillis(record.info().killGraceMs())));
    }

    private void exited(ProcessExit exit) {
        if (outcome == null) {
            outcome = ExitStatuses.exited(record, exit);
        }
        life.fire(EXIT);
    }

    private void fail(String why) {
        outcome = ExitStatuses.neverRan(record, why);
        life.fire(FAIL);
    }

    private void finish() {
        launch = null;
        context.memory().release(id());
        if (record.started()) {
            context.resourcePool().giveBack(record);
        }
        context.post(new NodeEvent.Released(this));
        ContainerStatus plain = outcome != null ? outcome : ExitStatuses.neverRan(record, "");
        context.after(
                context.steps().finalStatus(record.info(), plain, process != null),
                this::recordEnd,
                failure -> recordEnd(plain));
    }

    /** An end is reported even if it cannot be written: a full disk must not hide it. */
    private void recordEnd(ContainerStatus end) {
        record = record.endedAs(end.withGpus(record.gpus()));
        if (record.started()) {
            save(record);
        } else {
            // Synced, since no other record on disk keeps this id from starting.
            context.journal().appendDurably(JournalEntry.of(record));
        }
        context.afterJournalWrite(() -> life.fire(RECORDED));
    }

    private void complete() {
        context.statuses().report(Objects.requireNonNull(record.end()));
        context.steps().cleanUp(id());
        context.post(new NodeEvent.Completed(this));
    }

    private void save(NodeContainerRecord changed) {
        record = changed;
        context.journal().append(JournalEntry.of(changed));
    }

    private Launch pendingLaunch() {
        return Objects.requireNonNull(launch);
    }

    @Override
    public String toString() {
        return id().toString();
    }
}
