package dev.heddle.manager.simulation;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Command;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Launch;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.TaskRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A user who runs services and changes their counts. A service is killed only once it has shown that it outlived the faults. */
final class ModelServices {
    private static final Caller OWNER = new Caller("cy", List.of(), false);
    private static final String GROUP = "web";

    private final Simulation simulation;
    private final ModelUsers users;
    private final World world;
    private final List<AppId> submitted = new ArrayList<>();
    private int keys;

    ModelServices(Simulation simulation, ModelUsers users) {
        this.simulation = simulation;
        this.users = users;
        this.world = simulation.world;
    }

    void submit() {
        TaskSpec group = TaskSpec.builder(
                        GROUP, Launch.of(Command.shell("serve")).withEnv(Map.of(ModelAgent.FAILURES_IN_TEN, "5")))
                .service(true)
                .maxNodeLosses(TaskSpec.DEFAULT_MAX_NODE_LOSSES)
                .count(world.between(1, 3))
                .resources(Workload.SLOT)
                .retryOnLoss(!world.oneIn(4))
                .build();
        AppSpec spec = AppSpec.builder()
                .queue(world.pick(List.of("prod", "default")))
                .tasks(group)
                .build();
        String key = "service" + keys++;
        users.call(
                List.of("submit", key),
                manager -> manager.submissions()
                        .submit(users.lookUp(OWNER, spec, key))
                        .thenApply(simulation.promises::shown),
                app -> submitted.add(app.id()));
    }

    void changeCount() {
        if (submitted.isEmpty()) {
            return;
        }
        AppId id = world.pick(submitted);
        int count = world.between(1, 4);
        users.call(
                List.of("count", id, count),
                manager -> simulation.promises.setting(
                        List.of("count", id),
                        manager.clients().change(OWNER, id, AppChange.ofCount(null, count)),
                        app -> app.isEmpty() || countOf(id) == count),
                app -> world.meetIf(app.isPresent(), Occurrence.SERVICE_RESIZED));
    }

    /** A task that never starts again keeps its service alive, which the simulation reports as unfinished work. */
    void killThoseThatStartedAgainSince(long calmMs) {
        for (AppId id : submitted) {
            if (simulation.store.apps.get(id).live() && hasSettled(id, calmMs)) {
                TaskCounts counts = simulation.store.apps.get(id).app().tasks();
                world.check(
                        counts.total() == countOf(id) && counts.succeeded() + counts.killed() == 0,
                        "a service has as many tasks as its count",
                        counts);
                checkPauses(id);
                world.met.add(Occurrence.SERVICE_OUTLIVED_FAULTS);
                users.call(List.of("kill", id), manager -> manager.clients().kill(OWNER, id, null), app -> {});
            }
        }
    }

    private boolean hasSettled(AppId id, long calmMs) {
        List<Task> tasks = simulation.store.tasks.values().stream()
                .filter(row -> row.app().equals(id))
                .map(TaskRecord::task)
                .toList();
        int count = countOf(id);
        return tasks.size() >= count
                && tasks.stream()
                        .allMatch(task -> task.index() >= count
                                ? task.state() == Task.State.KILLED
                                : task.state() == Task.State.FAILED
                                        || container(task.containerId())
                                                        .grantedAt()
                                                        .toEpochMilli()
                                                > calmMs);
    }

    /** A task that was removed and added again starts at once, so this judges services whose count never changed. */
    private void checkPauses(AppId id) {
        if (simulation.store.apps.get(id).controls().of(GROUP).count() != null) {
            return;
        }
        Map<Integer, Container> latest = new HashMap<>();
        simulation.store.containers.values().stream()
                .map(ContainerRecord::container)
                .filter(each -> each.id().app().equals(id))
                .sorted(Comparator.comparing(Container::id))
                .forEach(next -> {
                    Container before = latest.put(next.index(), next);
                    if (before != null && before.exitReason() == ExitReason.EXITED) {
                        world.check(
                                !next.grantedAt().isBefore(before.finishedAt().plusSeconds(1)),
                                "a service pauses between its tries",
                                before,
                                next);
                        world.met.add(Occurrence.SERVICE_PAUSED);
                    }
                });
    }

    private Container container(ContainerId id) {
        return simulation.store.containers.get(id).container();
    }

    private int countOf(AppId id) {
        return simulation
                .store
                .apps
                .get(id)
                .controls()
                .applyTo(simulation.store.submissions.get(id).spec().tasks().get(0))
                .count();
    }
}
