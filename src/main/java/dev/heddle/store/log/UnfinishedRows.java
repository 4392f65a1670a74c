package dev.heddle.store.log;

import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Task;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.store.format.ContainerCodec;
import dev.heddle.store.format.NodeIds;
import dev.heddle.store.format.RowKey.Kind;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.format.TaskCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The attempts, containers and tasks that a set-aside application leaves unfinished, as they are once it is killed. */
public record UnfinishedRows(List<AttemptRecord> attempts, List<ContainerRecord> containers, List<TaskRecord> tasks) {
    public static final int TASK_MARKS = TaskCodec.markOf(Task.State.RUNNING) | TaskCodec.markOf(Task.State.PENDING);

    private static final Set<Attempt.State> ENDED =
            Set.of(Attempt.State.FINISHED, Attempt.State.FAILED, Attempt.State.KILLED);
    private static final String WHY = "its application could not be read from the store, and was killed";

    /** Leaves out the rows that cannot be read. */
    static UnfinishedRows ended(Application killed, Tables.Reader tables, Backlog backlog) {
        int app = killed.id().number();
        RowSet stored = tables.unfinishedRows(app);
        backlog.applyTo(stored, app);
        UnfinishedRows rows = new UnfinishedRows(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        NodeIds nodes = new NodeIds();
        stored.json(app, Kind.ATTEMPT)
                .values()
                .forEach(json -> StoredJson.ifReadable(json, AttemptRecord.class)
                        .ifPresent(record -> rows.end(record.attempt(), killed)));
        stored.blocks(app, Kind.CONTAINERS)
                .forEach((key, block) -> block.only(ContainerCodec.LIVE)
                        .forEach((slot, record) ->
                                rows.end(ContainerCodec.read(killed.id(), key, slot, record, nodes), killed)));
        stored.blocks(app, Kind.TASKS)
                .forEach((key, block) -> block.only(TASK_MARKS)
                        .forEach((slot, record) -> rows.end(TaskCodec.read(killed.id(), key, slot, record, nodes))));
        return rows;
    }

    private void end(Attempt old, Application killed) {
        if (old.id() != null && old.state() != null && !ENDED.contains(old.state())) {
            Attempt ended = new Attempt(
                    old.id(),
                    Attempt.State.KILLED,
                    old.masterContainerId(),
                    old.nodeId(),
                    old.master(),
                    killed.diagnostics(),
                    old.createdAt(),
                    killed.finishedAt());
            attempts.add(new AttemptRecord(ended, false, false, List.of()));
        }
    }

    private void end(ContainerRecord record, Application killed) {
        Container old = record.container();
        if (old.state() != Container.State.COMPLETED) {
            Container ended = new Container(
                    old.id(),
                    Container.State.COMPLETED,
                    old.nodeId(),
                    old.resources(),
                    old.askId(),
                    old.locality(),
                    old.master(),
                    old.task(),
                    old.index(),
                    old.tryNumber(),
                    null,
                    ExitReason.KILLED,
                    WHY,
                    old.usage(),
                    old.grantedAt(),
                    old.startedAt(),
                    killed.finishedAt(),
                    old.ports());
            containers.add(new ContainerRecord(
                    ended, record.priority(), record.gang(), record.launchedByServer(), false, null));
        }
    }

    private void end(TaskRecord record) {
        Task old = record.task();
        Task ended = new Task(
                old.name(),
                old.index(),
                Task.State.KILLED,
                old.tries(),
                old.failures(),
                old.containerId(),
                old.nodeId(),
                old.exitCode(),
                old.state() == Task.State.RUNNING ? ExitReason.KILLED : old.exitReason());
        tasks.add(new TaskRecord(record.app(), record.group(), ended));
    }
}
