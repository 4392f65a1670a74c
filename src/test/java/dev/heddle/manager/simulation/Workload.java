package dev.heddle.manager.simulation;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Command;
import dev.heddle.api.Input;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterSpec;
import dev.heddle.api.Placement;
import dev.heddle.api.Resources;
import dev.heddle.api.Signal;
import dev.heddle.api.SignalBefore;
import dev.heddle.api.TaskSpec;
import dev.heddle.queuefile.QueueFile;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Random specs and queue files. Every spec fits its queue and the cluster, so all work can finish. */
final class Workload {
    static final Resources SLOT = Resources.of(1024, 1);

    /** These two queues keep their limits in every file, and nothing is moved into them, so the limits always hold. */
    static final String CAPPED = "root.capped";

    static final String NARROW = "root.narrow";
    static final Resources CAPPED_MAX = SLOT.times(4);
    static final int NARROW_MAX_APPS = 1;

    /** The one node of the partition, and its exclusive label. */
    static final String POOL_HOST = "pool";

    static final Map<String, String> POOL = Map.of("pool", "a");
    static final Resources CAPPED_MAX_IN_POOL = SLOT.times(2);

    static final String BRIEF = "root.brief";
    static final Duration BRIEF_LIFETIME = Duration.ofSeconds(10);

    private static final int MANY_LOSSES = 1000;

    private static final String QUEUES = """
            cluster: {preemptionGrace: 2s, nodeChoice: %s, exclusiveLabels: [pool]}
            fairness: {userWeights: {bo: 2}, queueHalfLife: 20s}
            queues:
              - {name: prod, min: %d%%, preemption: {belowMinFor: 2s}, partitions: {pool=a: {min: 100%%}}}
              - {name: brief, timeout: {max: 10s}}
              - {name: capped, max: {memory: 4Gi, vcores: 4}, priority: {acrossUsers: true, max: 2},
                 partitions: {pool=a: {max: {vcores: 2}}}}
              - {name: narrow, maxRunningApps: 1}
              - {name: default, policy: %s, userLimit: {minPercent: %d},
                 preemption: {belowUserShareFor: 4s, belowUserLimitFor: 2s}}
            %s
            """;

    static final List<QueueFile> QUEUE_FILES = List.of(
            queueFile("spread", 50, "drf", 100, "  - {name: spare, weight: 2}"),
            queueFile("pack", 70, "fifo", 50, ""),
            queueFile("spread", 30, "fair", 100, "  - {name: spare, preemption: {belowFairShareFor: 3s}}"));

    private final World world;

    Workload(World world) {
        this.world = world;
    }

    private static QueueFile queueFile(
            String nodeChoice, int minPercent, String policy, int userPercent, String spare) {
        return QueueFile.parse(QUEUES.formatted(nodeChoice, minPercent, policy, userPercent, spare)
                .getBytes(StandardCharsets.UTF_8));
    }

    AppSpec spec() {
        AppSpec.Builder spec = AppSpec.builder()
                .queue(world.pick(
                        List.of("prod", "prod", "default", "default", "spare", BRIEF, CAPPED, CAPPED, NARROW, NARROW)))
                .priority(world.between(0, 2))
                .timeout(world.oneIn(12) ? seconds(5, 60) : null)
                .pendingTimeout(world.oneIn(12) ? seconds(2, 20) : null);
        switch (world.random.nextInt(6)) {
            case 0 -> spec.unmanaged();
            case 1, 2 ->
                spec.master(MasterSpec.of(Launch.of(Command.shell("lead")), SLOT))
                        .maxAttempts(world.between(1, 3))
                        .forgetFailuresAfter(world.oneIn(2) ? seconds(2, 15) : null)
                        .keepContainers(world.oneIn(2));
            default ->
                spec.tasks(groups()).onFailure(world.oneIn(4) ? AppSpec.OnFailure.ABORT : AppSpec.OnFailure.CONTINUE);
        }
        return spec.build();
    }

    private List<TaskSpec> groups() {
        List<TaskSpec> groups = new ArrayList<>();
        for (int place = 0, count = world.between(1, 4); place < count; place++) {
            TaskSpec group = group(place);
            if (place > 0 && world.oneIn(2)) {
                TaskSpec source = world.pick(groups);
                if (!group.gang() || source.count() <= 3) {
                    List<Input> twins = groups.stream()
                            .filter(each ->
                                    each.equals(source) || (each.count().equals(source.count()) && world.oneIn(2)))
                            .map(each -> Input.twinIn(each.name()))
                            .toList();
                    group = group.toBuilder()
                            .count(source.count())
                            .inputs(twins)
                            .after(world.oneIn(4) ? group.after() : List.of())
                            .build();
                }
            }
            groups.add(group);
        }
        return groups;
    }

    private TaskSpec group(int place) {
        Launch launch = Launch.of(Command.shell("work")).withOutputs(List.of("result"));
        TaskSpec.Builder group = TaskSpec.builder(
                        "g" + place, world.oneIn(4) ? launch.withEnv(Map.of(ModelAgent.FAILURES_IN_TEN, "3")) : launch)
                .resources(world.oneIn(3) ? SLOT.with(Resources.GPU, 1) : SLOT)
                .retries(world.between(0, 2))
                .retryOnLoss(!world.oneIn(3))
                .maxNodeLosses(world.oneIn(4) ? 1 : MANY_LOSSES);
        if (place > 0 && !world.oneIn(3)) {
            group.after("g" + world.random.nextInt(place));
        }
        if (world.oneIn(4)) {
            group.timeout(seconds(3, 12));
        }
        if (world.oneIn(3)) {
            group.checkpoint(List.of("state")).signalBefore(new SignalBefore(Signal.USR1, seconds(1, 2)));
        }
        switch (world.random.nextInt(6)) {
            case 0 -> group.count(world.between(2, 3)).placement(Placement.ANYWHERE.asGang());
            case 1 -> group.count(world.between(3, 5)).maxParallel(2);
            case 2 -> group.count(world.between(1, 3)).resources(SLOT.times(2));
            case 3 -> group.count(world.between(1, 7)).placement(Placement.ANYWHERE.withLabels(POOL));
            default -> group.count(world.between(1, 7));
        }
        return group.build();
    }

    /** Whether nothing but a kill can keep this job from succeeding, whatever the faults. */
    static boolean cannotFail(AppSpec spec) {
        return !spec.tasks().isEmpty()
                && spec.afterApps().isEmpty()
                && spec.timeout() == null
                && !BRIEF.equals(spec.queue())
                && spec.pendingTimeout() == null
                && spec.tasks().stream()
                        .allMatch(group -> group.retryOnLoss()
                                && group.maxNodeLosses() == MANY_LOSSES
                                && group.timeout() == null
                                && group.env().isEmpty());
    }

    private Duration seconds(int least, int most) {
        return Duration.ofSeconds(world.between(least, most));
    }
}
