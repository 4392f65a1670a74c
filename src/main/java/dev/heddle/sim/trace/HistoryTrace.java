package dev.heddle.sim.trace;

import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskGroup;
import dev.heddle.sim.Stage;
import dev.heddle.sim.WorkloadJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes a trace of a cluster's applications, from the containers that each one held. Add the oldest first. */
public final class HistoryTrace {
    private final TraceBuilder trace = new TraceBuilder("history");

    /** For an application that has ended. Its containers are in the order of granting; with a master, it has no groups. */
    public void add(Application app, List<TaskGroup> groups, List<Container> containers) {
        List<Stage> stages = stages(groups, containers);
        if (stages.isEmpty()) {
            leaveOut(app, "without a container that ran to its end");
            return;
        }
        trace.add(new WorkloadJob(
                app.id().toString(),
                app.submittedAt().toEpochMilli(),
                app.user(),
                app.queue(),
                app.priority(),
                stages));
    }

    /** The reason completes "left out 3 jobs ...". */
    public void leaveOut(Application app, String reason) {
        trace.leaveOut(app.id().toString(), reason);
    }

    public Trace build() {
        return trace.build();
    }

    /** One for each task group, or for each size of a master's containers, in the order of their first grants. */
    private static List<Stage> stages(List<TaskGroup> groups, List<Container> containers) {
        Map<String, TaskGroup> byName = groups.stream().collect(Collectors.toMap(TaskGroup::name, group -> group));
        Map<Object, List<Container>> alike = containers.stream()
                .filter(HistoryTrace::isWork)
                .collect(Collectors.groupingBy(
                        container -> container.task() == null ? container.resources() : container.task(),
                        LinkedHashMap::new,
                        Collectors.toList()));
        Map<String, Integer> places = new HashMap<>();
        List<Stage> stages = new ArrayList<>();
        for (List<Container> members : alike.values()) {
            Resources size = members.get(0).resources();
            List<Long> durationsMs = durationsMs(members);
            TaskGroup group = byName.get(members.get(0).task());
            if (group == null) {
                stages.add(new Stage(size, false, durationsMs, null, null, List.of()));
            } else {
                List<Integer> after = group.after().stream()
                        .map(places::get)
                        .filter(Objects::nonNull)
                        .toList();
                places.put(group.name(), stages.size());
                Integer maxParallel = group.gang() ? null : group.maxParallel();
                stages.add(new Stage(size, group.gang(), durationsMs, timeout(group, durationsMs), maxParallel, after));
            }
        }
        return stages;
    }

    /** Leaves out tries that the cluster interrupted: they were run again, and the replay does its own preempting. */
    private static boolean isWork(Container container) {
        ExitReason reason = container.exitReason();
        return container.finishedAt() != null
                && reason != ExitReason.PREEMPTED
                && reason != ExitReason.NODE_LOST
                && reason != ExitReason.DRAINED;
    }

    /** The tries of a task ran one after another, so they add up. */
    private static List<Long> durationsMs(List<Container> containers) {
        Map<String, Long> msByTask = new LinkedHashMap<>();
        for (Container container : containers) {
            String task = container.task() == null
                    ? container.id().toString()
                    : container.task() + "[" + container.index() + "]";
            msByTask.merge(task, heldMs(container), Long::sum);
        }
        return List.copyOf(msByTask.values());
    }

    /** Never shorter than a task really took, since the replay would cut that task short. */
    private static @Nullable Duration timeout(TaskGroup group, List<Long> durationsMs) {
        return group.timeout() == null
                ? null
                : Duration.ofMillis(Math.max(group.timeout().toMillis(), Collections.max(durationsMs)));
    }

    private static long heldMs(Container container) {
        return Math.max(
                1,
                Duration.between(container.grantedAt(), Objects.requireNonNull(container.finishedAt()))
                        .toMillis());
    }
}
