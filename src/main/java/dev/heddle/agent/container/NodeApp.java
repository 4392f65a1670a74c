package dev.heddle.agent.container;

import static dev.heddle.agent.container.NodeApp.State.EXPIRED;
import static dev.heddle.agent.container.NodeApp.State.FINISHED;
import static dev.heddle.agent.container.NodeApp.State.FINISHING;
import static dev.heddle.agent.container.NodeApp.State.RUNNING;
import static dev.heddle.agent.container.NodeApp.Trigger.EMPTIED;
import static dev.heddle.agent.container.NodeApp.Trigger.EXPIRE;
import static dev.heddle.agent.container.NodeApp.Trigger.FINISH;

import dev.heddle.agent.journal.ContainerIdSet;
import dev.heddle.agent.journal.JournalEntry;
import dev.heddle.agent.journal.NodeAppRecord;
import dev.heddle.agent.journal.NodeContainerRecord;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerSeries;
import dev.heddle.api.ExitReason;
import dev.heddle.dispatch.StateMachine;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/** An application that has had containers on this node. It owns their shared folder and remembers their ids. */
final class NodeApp {
    enum State {
        RUNNING,
        /** It is over, and its last containers are being stopped. */
        FINISHING,
        /** Its folder is gone. It is remembered so that a late start is refused. */
        FINISHED,
        EXPIRED
    }

    enum Trigger {
        FINISH,
        EMPTIED,
        EXPIRE
    }

    static final StateMachine<NodeApp, State, Trigger> TABLE = StateMachine.<NodeApp, State, Trigger>builder(
                    "NodeApp", RUNNING, Trigger.class)
            .on(RUNNING, FINISH, FINISHING, NodeApp::stopContainers)
            .on(FINISHING, EMPTIED, FINISHED, NodeApp::cleanUp)
            .on(FINISHED, EXPIRE, EXPIRED, NodeApp::expire)
            .ignore(RUNNING, EMPTIED)
            .ignore(Set.of(FINISHING, FINISHED), FINISH)
            .ignore(FINISHED, EMPTIED)
            .ignore(EXPIRED, EMPTIED)
            .build();

    /** Outlasts container tokens that were issued but not used yet, at the server's default expiry. */
    private static final Duration KEPT_AFTER_FINISH = Duration.ofMinutes(15);

    private final LifeCycleContext context;
    private final StateMachine.Instance<State, Trigger> life = TABLE.start(this);
    private final Set<NodeContainer> live = new LinkedHashSet<>();
    private final ContainerIdSet forgotten = new ContainerIdSet();
    private NodeAppRecord record;
    private long lastSeries;

    NodeApp(LifeCycleContext context, NodeAppRecord record) {
        this.context = context;
        this.record = record;
    }

    AppId id() {
        return record.id();
    }

    boolean isOver() {
        return record.finished();
    }

    Stream<JournalEntry> entries() {
        return Stream.concat(
                Stream.of(JournalEntry.of(record)), forgotten.blocks().map(JournalEntry::of));
    }

    boolean hasForgotten(ContainerId id) {
        return forgotten.contains(id);
    }

    /** Once the application is over nothing of it may start, so single ids need not be kept. */
    void remember(ContainerIdSet.Block ids) {
        if (!isOver()) {
            forgotten.add(ids);
        }
    }

    void keepUntil(long timeMs) {
        if (timeMs > record.keepUntilMs()) {
            save(new NodeAppRecord(id(), record.finished(), timeMs));
        }
    }

    void add(NodeContainer container) {
        live.add(container);
        lastSeries = Math.max(lastSeries, ContainerSeries.of(container.id()));
    }

    /** False if this agent has seen none of its containers, since it then has nothing to compare with. */
    boolean endedBefore(ContainerId launched) {
        return life.state() == FINISHED && lastSeries > 0 && lastSeries < ContainerSeries.of(launched);
    }

    NodeApp revived() {
        NodeApp revived = new NodeApp(context, record);
        revived.save(new NodeAppRecord(id(), false, 0));
        return revived;
    }

    void completed(NodeContainer container) {
        live.remove(container);
        checkEmptied();
    }

    void finish() {
        life.fire(FINISH);
        checkEmptied();
    }

    private void checkEmptied() {
        if (live.isEmpty()) {
            life.fire(EMPTIED);
        }
    }

    private void stopContainers() {
        if (!isOver()) {
            long keepUntilMs = Math.max(record.keepUntilMs(), wallTimeMs() + KEPT_AFTER_FINISH.toMillis());
            save(new NodeAppRecord(id(), true, keepUntilMs));
        }
        forgotten.clear();
        live.forEach(container ->
                container.stop(new NodeContainerRecord.Stop(ExitReason.KILLED, "its application has ended")));
    }

    private void cleanUp() {
        context.steps().cleanUp(id());
        Runnable expire = () -> life.fire(EXPIRE);
        context.dispatcher().schedule(record.keepUntilMs() - wallTimeMs(), expire);
    }

    private long wallTimeMs() {
        return context.dispatcher().clock().wallTime().toEpochMilli();
    }

    private void expire() {
        context.post(new NodeEvent.Expired(this));
    }

    private void save(NodeAppRecord changed) {
        record = changed;
        context.journal().append(JournalEntry.of(changed));
    }

    @Override
    public String toString() {
        return id().toString();
    }
}
