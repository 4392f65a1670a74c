package dev.heddle.manager.simulation;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.Node;
import dev.heddle.api.NodeChange;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.manager.MemoryStore;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.state.Controls;
import dev.heddle.manager.state.Provenance;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.queuefile.QueueFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** Users and an administrator. They repeat each request until it is answered. */
final class ModelUsers {
    private static final String HOST = "laptop";
    private static final Caller OWNER = new Caller("ana", List.of(), false);
    private static final Caller ADMIN = new Caller("root", List.of(), true);

    private final Simulation simulation;
    private final World world;
    private final Workload workload;
    private final List<AppId> submitted = new ArrayList<>();
    private final Map<Object, String> keysById = new HashMap<>();
    private final Set<AppId> issued = new HashSet<>();
    private int keys;
    private final Set<AppId> limited = new HashSet<>();
    private int schedules;
    private int openRequests;

    ModelUsers(Simulation simulation) {
        this.simulation = simulation;
        this.world = simulation.world;
        this.workload = new Workload(world);
    }

    boolean areWaiting() {
        return openRequests > 0;
    }

    void submit() {
        Caller caller = new Caller(world.pick(List.of("ana", "bo")), List.of(), false);
        AppSpec spec = perhapsAfterAnother(workload.spec());
        if (world.oneIn(4)) {
            call(
                    "new id",
                    manager -> manager.submissions().newId(caller).thenApply(reply -> {
                        world.check(
                                issued.add(reply.id()) && !keysById.containsKey(reply.id()),
                                "no id is issued twice",
                                reply);
                        return reply.id();
                    }),
                    id -> submit(caller, spec.toBuilder().id(id).build()));
        } else {
            submit(caller, spec);
        }
    }

    private AppSpec perhapsAfterAnother(AppSpec spec) {
        if (spec.unmanaged() || submitted.isEmpty() || !world.oneIn(5)) {
            return spec;
        }
        AppDependency.On on = world.pick(List.of(AppDependency.On.values()));
        return spec.toBuilder()
                .afterApps(List.of(new AppDependency(world.pick(submitted), on)))
                .build();
    }

    private void submit(Caller caller, AppSpec spec) {
        String key = "key" + keys++;
        call(
                List.of("submit", key, spec.kind(), spec.queue()),
                manager -> manager.submissions()
                        .submit(lookUp(caller, spec, key))
                        .thenApply(app -> {
                            boolean fresh = key.equals(keysById.computeIfAbsent(app.id(), id -> key));
                            world.check(
                                    fresh && (spec.id() != null || !issued.contains(app.id())),
                                    "no id is issued twice",
                                    app.id());
                            return simulation.promises.shown(app);
                        }),
                app -> {
                    submitted.add(app.id());
                    if (app.attemptToken() != null) {
                        simulation.startMaster(HOST, app.attemptId(), app.attemptToken(), code -> {});
                    }
                });
    }

    /** As the route does, since the manager forgets applications that have ended. */
    Submission lookUp(Caller caller, AppSpec spec, String key) {
        SubmissionRecord earlier = simulation.store.submissions.values().stream()
                .filter(each -> key.equals(each.idempotencyKey()))
                .findAny()
                .orElse(null);
        Application earlierApp =
                earlier == null ? null : simulation.store.apps.get(earlier.id()).app();
        return new Submission(
                caller,
                spec,
                key,
                key,
                null,
                earlier,
                earlierApp,
                world.nowMs(),
                MemoryStore.endedOf(spec, simulation.store.apps),
                Provenance.NONE);
    }

    void show() {
        withAnApp(id -> call(
                List.of("show", id),
                manager -> manager.clients().show(id).thenApply(app -> app.map(simulation.promises::shown)),
                app -> {}));
    }

    void kill() {
        withAnApp(id -> call(
                List.of("kill", id),
                manager -> manager.clients().kill(ADMIN, id, null).thenApply(app -> {
                    app.ifPresent(simulation.promises::shown);
                    return simulation.promises.ending(id);
                }),
                done -> world.meet(Occurrence.KILL, id)));
    }

    void move() {
        String queue = world.pick(List.of("root.prod", "root.default"));
        withAnApp(id -> call(
                List.of("move", id, queue),
                manager -> simulation.promises.setting(
                        id,
                        manager.clients().change(ADMIN, id, new AppChange(queue, null, null)),
                        app -> app.isEmpty()
                                || simulation.store.apps.get(id).app().queue().equals(queue)),
                app -> world.meetIf(app.isPresent(), Occurrence.MOVE)));
    }

    void hold() {
        withAnApp(id -> setHeld(id, true));
    }

    void setHeld(AppId id, boolean held) {
        call(
                List.of("hold", id, held),
                manager -> simulation.promises.setting(
                        List.of("hold", id),
                        manager.clients().change(ADMIN, id, AppChange.ofHold(held)),
                        app -> app.isEmpty() || (controlsOf(id).heldBy() != null) == held),
                app -> {
                    if (held && app.isPresent()) {
                        world.meet(Occurrence.HOLD, id);
                        world.after(world.between(1000, 20_000), () -> setHeld(id, false));
                    }
                });
    }

    /** Once for each job, so that the ledger knows the limits in force from the rows before and after a commit. */
    void changeLimits() {
        Duration timeout = world.oneIn(2) ? null : Duration.ofSeconds(world.between(3, 20));
        Integer maxParallel = timeout != null && world.oneIn(2) ? null : Integer.valueOf(world.between(1, 3));
        withAnApp(id -> {
            if (limited.add(id)) {
                call(
                        List.of("change limits", id),
                        manager -> simulation.promises.setting(
                                List.of("limits", id),
                                manager.clients().change(ADMIN, id, AppChange.ofTasks(null, timeout, maxParallel)),
                                app -> app.isEmpty()
                                        || (Objects.equals(
                                                        controlsOf(id).of("g0").timeout(), timeout)
                                                && Objects.equals(
                                                        controlsOf(id).of("g0").maxParallel(), maxParallel))),
                        app -> world.meetIf(app.isPresent(), Occurrence.LIMITS_CHANGED));
            }
        });
    }

    void killTasks() {
        int index = world.between(0, 2);
        KillTasksRequest request = new KillTasksRequest("g" + world.between(0, 1), Integer.toString(index), null);
        withAnApp(id -> call(
                List.of("kill tasks", id, request), manager -> manager.clients().killTasks(ADMIN, id, request), app -> {
                    simulation.ledger.killed(id, request.task(), index);
                    world.meetIf(
                            app.map(Application::tasks)
                                    .filter(tasks -> tasks.killed() > 0)
                                    .isPresent(),
                            Occurrence.TASKS_KILLED);
                }));
    }

    private Controls controlsOf(AppId id) {
        return simulation.store.apps.get(id).controls();
    }

    void createSchedule() {
        boolean overlap = world.oneIn(2);
        AppSpec spec = AppSpec.builder()
                .tasks(TestCluster.tasks("g0", world.oneIn(2) ? 1 : 16)
                        .maxParallel(1)
                        .maxNodeLosses(1)
                        .build())
                .build();
        ScheduleSpec schedule =
                new ScheduleSpec((overlap ? "overlap" : "single") + schedules++, "* * * * *", null, overlap, spec);
        call(
                List.of("create schedule", schedule.name()),
                manager -> simulation.promises.setting(
                        schedule.name(),
                        manager.schedules().create(schedule, Submission.of(OWNER, spec, "", world.nowMs())),
                        created -> simulation.storedSchedules().contains(schedule.name())),
                created -> {});
    }

    /** For when the faults have stopped, and every tick that was due must have fired. */
    void deleteSchedule(String name) {
        call(
                List.of("delete schedule", name),
                manager -> {
                    CompletableFuture<Schedule> last = manager.schedules().show(OWNER, null, name);
                    long askedAtMs = world.nowMs();
                    return simulation
                            .promises
                            .setting(
                                    name,
                                    manager.schedules().delete(OWNER, null, name),
                                    done -> !simulation.storedSchedules().contains(name))
                            .thenCombine(last, (done, schedule) -> checkTicks(schedule, askedAtMs));
                },
                schedule -> {});
    }

    private Schedule checkTicks(Schedule schedule, long nowMs) {
        Schedule.Tick tick = schedule.lastTick();
        long lastMinute = (tick == null ? schedule.createdAt() : tick.at()).toEpochMilli() / 60_000;
        world.check(lastMinute >= (nowMs - 1000) / 60_000, "no tick is lost", schedule);
        world.check(
                schedule.lastAppId() == null || simulation.store.apps.containsKey(schedule.lastAppId()),
                "a tick and its submission are stored together",
                schedule);
        return schedule;
    }

    void drain(NodeId node) {
        Duration timeout = world.oneIn(3) ? null : Duration.ofSeconds(world.between(0, 5));
        Duration after = world.oneIn(2) ? null : Duration.ofSeconds(world.between(1, 25));
        call(
                List.of("drain", node),
                manager -> simulation.promises.setting(
                        node, drain(manager, node, timeout, after), reply -> simulation.isDrained(node)),
                reply -> {
                    world.meet(Occurrence.DRAIN, node);
                    world.after(world.between(1000, 20_000), () -> resume(node));
                });
    }

    /** A later drain is refused if one has begun, and the administrator then repeats that one. */
    private static CompletableFuture<Node> drain(
            ResourceManager manager, NodeId node, Duration timeout, Duration after) {
        try {
            return manager.nodeAdmin().drain(ADMIN, node, new DrainRequest(timeout, null, null, after));
        } catch (ProblemException refused) {
            return manager.nodeAdmin().drain(ADMIN, node, new DrainRequest(timeout, null));
        }
    }

    void resume(NodeId node) {
        call(
                List.of("resume", node),
                manager -> simulation.promises.setting(
                        node, manager.nodeAdmin().resume(ADMIN, node), reply -> !simulation.isDrained(node)),
                reply -> {});
    }

    void setWithdrawn(NodeId node, boolean withdrawn) {
        List<String> gpu = List.of(ModelGpus.IDS.get(1));
        NodeChange change = new NodeChange(
                null, Map.of(), List.of(), false, withdrawn ? gpu : List.of(), withdrawn ? List.of() : gpu);
        call(
                List.of("withdraw a GPU", node, withdrawn),
                manager -> simulation.promises.setting(
                        List.of("GPUs", node),
                        manager.nodeAdmin().override(ADMIN, node, change),
                        reply -> FailureLedger.withdrawnGpus(simulation.store.nodes.get(node))
                                .equals(change.withdrawGpus())),
                reply -> {});
    }

    void applyQueueFile(Runnable then) {
        QueueFile file = world.pick(Workload.QUEUE_FILES);
        call(
                "apply a queue file",
                manager -> simulation.promises.setting(
                        "the queue file",
                        manager.admin().applyQueueFile(ADMIN, file, false),
                        warnings -> simulation.store.settings.values().stream()
                                .anyMatch(each -> each.value().equals(file.text()))),
                warnings -> then.run());
    }

    private void withAnApp(Consumer<AppId> action) {
        if (!submitted.isEmpty()) {
            action.accept(world.pick(submitted));
        }
    }

    /** A refusal is an answer too: the application may have ended, or its queue have left the file. */
    <T> void call(Object label, Function<ResourceManager, CompletableFuture<T>> operation, Consumer<T> onReply) {
        openRequests++;
        simulation.network.send(new Network.Call<>(
                HOST,
                label,
                () -> true,
                operation,
                reply -> {
                    openRequests--;
                    onReply.accept(reply);
                },
                refusal -> openRequests--));
    }
}
