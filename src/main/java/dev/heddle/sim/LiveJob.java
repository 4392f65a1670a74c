package dev.heddle.sim;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Command;
import dev.heddle.api.Launch;
import dev.heddle.api.Placement;
import dev.heddle.api.TaskSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A job that the manager has accepted, and how far it has come. */
final class LiveJob {
    private static final String STAGE = "stage ";
    private static final Launch LAUNCH = Launch.of(Command.shell("replay"));
    private static final Placement GANG = new Placement(List.of(), true, Map.of(), true, null);

    final WorkloadJob job;
    final AppId id;
    final String queue;
    final long submitMs;

    double vcoreSeconds;

    /** For each stage: its tasks that have yet to succeed, the stages that it waits for, and those that wait for it. */
    private final int[] tasksLeft;

    private final int[] stagesAwaited;
    private final Map<Integer, List<Integer>> followers = new HashMap<>();

    LiveJob(WorkloadJob job, AppId id, String queue, long submitMs) {
        this.job = job;
        this.id = id;
        this.queue = queue;
        this.submitMs = submitMs;
        this.tasksLeft = job.stages().stream().mapToInt(Stage::tasks).toArray();
        this.stagesAwaited = new int[tasksLeft.length];
        for (int place = 0; place < tasksLeft.length; place++) {
            for (int earlier : job.before(place)) {
                stagesAwaited[place]++;
                followers.computeIfAbsent(earlier, unused -> new ArrayList<>()).add(place);
            }
        }
    }

    /** @throws IllegalArgumentException if no server would accept such a spec */
    static AppSpec specOf(WorkloadJob job, @Nullable String queue) {
        return AppSpec.builder()
                .queue(queue)
                .priority(job.priority())
                .tasks(IntStream.range(0, job.stages().size())
                        .mapToObj(place -> groupOf(job, place))
                        .toList())
                .build();
    }

    private static TaskSpec groupOf(WorkloadJob job, int place) {
        Stage stage = job.stages().get(place);
        TaskSpec.Builder group = TaskSpec.builder(STAGE + (place + 1), LAUNCH)
                .count(stage.tasks())
                .resources(stage.size())
                .placement(stage.gang() ? GANG : Placement.ANYWHERE);
        group.after(
                job.before(place).stream().map(earlier -> STAGE + (earlier + 1)).toList());
        if (stage.timeout() != null) {
            group.timeout(stage.timeout());
        }
        if (stage.maxParallel() != null) {
            group.maxParallel(stage.maxParallel());
        }
        return group.build();
    }

    static int stageOf(String taskName) {
        return Integer.parseInt(taskName, STAGE.length(), taskName.length(), 10) - 1;
    }

    Stage stage(int place) {
        return job.stages().get(place);
    }

    /** Those that wait for no other. */
    List<Stage> firstStages() {
        return IntStream.range(0, tasksLeft.length)
                .filter(place -> job.before(place).isEmpty())
                .mapToObj(this::stage)
                .toList();
    }

    /** Returns the stages that this lets begin. */
    List<Stage> taskSucceeded(int place) {
        if (--tasksLeft[place] != 0) {
            return List.of();
        }
        List<Stage> begun = new ArrayList<>();
        for (int next : followers.getOrDefault(place, List.of())) {
            if (--stagesAwaited[next] == 0) {
                begun.add(stage(next));
            }
        }
        return begun;
    }
}
