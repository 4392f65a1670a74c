package dev.heddle.manager.simulation;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Env;
import dev.heddle.api.Launch;
import dev.heddle.api.Staging;
import dev.heddle.api.Task;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.MemoryStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What really ran on the nodes, whatever the server believes, and whether each start was allowed. */
final class Runs {
    private final World world;
    private final MemoryStore store;
    private final Map<ContainerId, ModelAgent> places = new HashMap<>();
    private final Map<ContainerId, Integer> exitCodes = new HashMap<>();
    private final Map<List<Object>, List<ContainerId>> triesByTask = new HashMap<>();
    private final Map<ContainerId, List<String>> gpus = new HashMap<>();
    private final Set<ContainerId> saved = new HashSet<>();

    Runs(World world, MemoryStore store) {
        this.world = world;
        this.store = store;
    }

    static TaskSpec group(AppSpec spec, String name) {
        return spec.tasks().stream()
                .filter(group -> group.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    void started(ContainerId id, Launch launch, Staging staging, ModelAgent agent) {
        world.check(places.put(id, agent) == null, "a container starts once", id);
        String name = launch.env().get(Env.TASK_NAME);
        if (name == null) {
            return;
        }
        AppSpec spec = store.submissions.get(id.app()).spec();
        TaskSpec group = group(spec, name);
        group.after().forEach(needed -> checkHasSucceeded(id, group(spec, needed)));
        int index = Integer.parseInt(launch.env().get(Env.TASK_INDEX));
        group.inputs().forEach(input -> checkTwin(id, group(spec, input.group()), index));
        List<ContainerId> tries = triesByTask.computeIfAbsent(
                List.of(id.app(), name, launch.env().get(Env.TASK_INDEX)), task -> new ArrayList<>());
        tries.forEach(earlier -> checkMayFollow(id, earlier, group));
        if (!group.checkpoint().isEmpty()) {
            tries.forEach(earlier -> checkResumes(id, staging, earlier));
        }
        tries.add(id);
    }

    void savedCheckpoint(ContainerId id) {
        saved.add(id);
    }

    void checkCheckpointsHaveArrived(AppId app) {
        triesByTask.forEach((task, tries) -> {
            ContainerId last = Collections.max(tries);
            if (last.app().equals(app)
                    && !group(store.submissions.get(app).spec(), (String) task.get(1))
                            .checkpoint()
                            .isEmpty()) {
                long grantedAtMs =
                        store.containers.get(last).container().grantedAt().toEpochMilli();
                world.check(
                        saved.contains(last) || places.get(last).mayHaveBeenLostSince(grantedAtMs),
                        "a job ends after its checkpoints have arrived, unless their node was lost",
                        last);
            }
        });
    }

    private void checkTwin(ContainerId id, TaskSpec source, int index) {
        List<Integer> succeeded = succeeded(id, source);
        world.check(succeeded.contains(index), "a task starts after its twin has succeeded", id);
        world.meetIf(succeeded.size() < source.count(), Occurrence.TWIN_STARTED_EARLY);
    }

    private void checkResumes(ContainerId id, Staging staging, ContainerId earlier) {
        // A launch that was delayed on its way can start after its own retry.
        if (earlier.compareTo(id) > 0) {
            return;
        }
        long grantedAtMs = store.containers.get(earlier).container().grantedAt().toEpochMilli();
        world.check(staging.inputs(), "a later try asks for the checkpoint", id);
        world.check(
                saved.contains(earlier) || places.get(earlier).mayHaveBeenLostSince(grantedAtMs),
                "a try starts after the last one's checkpoint has arrived, unless that node was lost",
                earlier,
                id);
        world.meetIf(saved.contains(earlier), Occurrence.RESUMED);
    }

    List<String> gpusOf(ContainerId id) {
        return gpus.getOrDefault(id, List.of());
    }

    void ended(ContainerId id, int code, List<String> itsGpus) {
        gpus.put(id, itsGpus);
        exitCodes.put(id, code);
    }

    boolean exitedWith(ContainerId id, Integer code) {
        return code != null && code.equals(exitCodes.get(id));
    }

    private List<Integer> succeeded(ContainerId id, TaskSpec group) {
        return store.tasks.values().stream()
                .filter(row -> row.app().equals(id.app()) && row.task().name().equals(group.name()))
                .filter(row -> row.task().state() == Task.State.SUCCEEDED)
                .map(row -> row.task().index())
                .toList();
    }

    private void checkHasSucceeded(ContainerId id, TaskSpec needed) {
        world.check(
                succeeded(id, needed).size() == needed.count(),
                "a stage starts after those before it have succeeded",
                id);
        world.met.add(Occurrence.LATER_STAGE);
    }

    private void checkMayFollow(ContainerId id, ContainerId earlier, TaskSpec group) {
        world.met.add(group.gang() ? Occurrence.GANG_RETRIED : Occurrence.TASK_RETRIED);
        Container stored = store.containers.get(earlier).container();
        boolean overlaps = places.get(earlier).isRunning(earlier);
        world.meetIf(overlaps, Occurrence.TRIES_OVERLAPPED);
        // A gang runs again whole, its members that succeeded included.
        if (overlaps || (exitedWith(earlier, 0) && !group.gang() && !group.service())) {
            boolean givenUpUnheard = stored.state() == Container.State.COMPLETED && stored.exitCode() == null;
            world.check(givenUpUnheard, "a task runs twice only if its node was out of reach", earlier, id);
            world.check(group.retryOnLoss(), "a task without retryOnLoss never runs twice", stored, id);
        }
    }
}
