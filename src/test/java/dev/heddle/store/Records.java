package dev.heddle.store;

import dev.heddle.api.AppEvent;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Command;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Drain;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Health;
import dev.heddle.api.Launch;
import dev.heddle.api.Locality;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeOverrides;
import dev.heddle.api.Resources;
import dev.heddle.api.Suspension;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.AuditRecord;
import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.Controls;
import dev.heddle.manager.state.EventRecord;
import dev.heddle.manager.state.NodeRecord;
import dev.heddle.manager.state.NodeSecrets;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.manager.state.TaskRecord;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Short ways to make the records of one cluster. */
final class Records {
    /** Keeps no application from expiring. */
    static final BiConsumer<List<AppId>, Consumer<List<AppId>>> HIDE_ALL = (beyond, hide) -> hide.accept(beyond);

    static final long CLUSTER = 1_700_000_000_000L;
    static final Instant START = Instant.ofEpochMilli(CLUSTER);
    static final NodeId NODE = new NodeId("n1", 8042);
    static final Resources SIZE = Resources.of(512, 0.5);
    static final Launch LAUNCH = Launch.of(Command.shell("true")).withSecrets(Map.of("KEY", "s3cret"));

    private Records() {}

    static AppId id(int number) {
        return new AppId(CLUSTER, number);
    }

    static ContainerId containerId(int app, int epoch, int attempt, long number) {
        return new ContainerId(epoch, id(app).attempt(attempt), number);
    }

    static TaskSpec group(String name, int count) {
        return TaskSpec.builder(name, LAUNCH).count(count).build();
    }

    static SubmissionRecord submission(int app, String... tags) {
        return submission(
                app,
                "ann",
                null,
                AppSpec.builder().tags(List.of(tags)).tasks(group("main", 1)).build());
    }

    static SubmissionRecord submission(int app, String user, String key, AppSpec spec) {
        return new SubmissionRecord(id(app), user, List.of("eng"), spec, key, "digest", null, null);
    }

    static AppRecord app(int number, Application.State state) {
        return app(number, state, "ann", "root.default", "job");
    }

    /** Submitted {@code number} seconds after the start. */
    static AppRecord app(int number, Application.State state, String user, String queue, String name) {
        Instant submitted = START.plusSeconds(number);
        Application app = new Application(
                id(number),
                name,
                Application.Kind.JOB,
                "job",
                user,
                queue,
                List.of(),
                0,
                state,
                FinalStatus.UNDEFINED,
                0.5,
                "",
                submitted,
                submitted,
                state.ended() ? submitted.plusSeconds(1) : null,
                null,
                null,
                id(number).attempt(1),
                null,
                null,
                1,
                SIZE,
                Resources.NONE,
                Map.of("vcores", 1.5),
                new TaskCounts(1, 0, 1, 0, 0, 0, 0),
                null,
                null,
                null,
                null,
                null);
        return new AppRecord(app, !state.ended(), submitted.toEpochMilli(), 1, null, Controls.NONE);
    }

    static AttemptRecord attempt(int app, int number, Attempt.State state) {
        return new AttemptRecord(
                new Attempt(id(app).attempt(number), state, null, NODE, null, "", START, null), true, false, List.of());
    }

    static AskRecord ask(int app, int attempt, String id, int granted) {
        return new AskRecord(id(app).attempt(attempt), id, SIZE, 0, granted, LAUNCH);
    }

    static ContainerRecord container(ContainerId id, Container.State state) {
        return container(id, state, null, null);
    }

    static ContainerRecord container(ContainerId id, Container.State state, String task, Integer index) {
        return container(id, state, task, index, 1);
    }

    static ContainerRecord container(ContainerId id, Container.State state, String task, Integer index, int tryNumber) {
        Container container = new Container(
                id,
                state,
                NODE,
                SIZE,
                "ask",
                Locality.OFF_SWITCH,
                false,
                task,
                index,
                tryNumber,
                null,
                null,
                "",
                null,
                START,
                null,
                null,
                Map.of());
        return new ContainerRecord(container, 0, false, true, false, null);
    }

    static TaskRecord task(int app, int group, String name, int index, Task.State state) {
        return new TaskRecord(
                id(app), group, new Task(name, index, state, 1, 0, containerId(app, 1, 1, index), NODE, null, null));
    }

    static EventRecord event(int app, int number, String message) {
        return new EventRecord(id(app), new AppEvent(number, START, "NOTE", message, null));
    }

    static NodeRecord node(Node.State state) {
        Node node = new Node(
                NODE,
                state,
                null,
                "/r1",
                Map.of("disk", "ssd"),
                SIZE,
                SIZE,
                1,
                Health.HEALTHY,
                null,
                "",
                new Drain("ada", "new disk", START, null, START, null),
                NodeOverrides.NONE,
                START,
                START,
                List.of("0", "1"),
                new Suspension(START, START, 2, List.of("ada"), List.of("0"), START),
                Node.Kind.AGENT);
        return new NodeRecord(
                node, "instance", 1, SIZE, Map.of(), NodeSecrets.NONE.withNewAgent("secret", Instant.EPOCH));
    }

    static ChangeSet changes(Object... records) {
        return changes(Arrays.asList(records));
    }

    /** Sorts records by their type. A container's id drops the container, and an attempt's id ends the attempt. */
    static ChangeSet changes(List<?> records) {
        return new ChangeSet(
                only(ClusterRecord.class, records).stream().findFirst().orElse(null),
                only(SettingRecord.class, records),
                only(NodeRecord.class, records),
                only(SubmissionRecord.class, records),
                only(AppRecord.class, records),
                only(AttemptRecord.class, records),
                only(AskRecord.class, records),
                only(ContainerRecord.class, records),
                only(TaskRecord.class, records),
                only(EventRecord.class, records),
                only(AuditRecord.class, records),
                only(ChargeRecord.class, records),
                only(ContainerId.class, records),
                only(AttemptId.class, records),
                only(NodeId.class, records),
                only(Application.class, records));
    }

    private static <T> List<T> only(Class<T> type, List<?> records) {
        return records.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
