package dev.heddle.manager;

import static dev.heddle.manager.TestCluster.SLOT;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AppChange;
import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Ask;
import dev.heddle.api.ContainerId;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Forecast;
import dev.heddle.api.Grant;
import dev.heddle.api.Health;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.Placement;
import dev.heddle.api.Preference;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskSpec;
import dev.heddle.json.Json;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.forecast.DryRun;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.queuefile.QueueFile;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * A random cluster with a past: jobs, gangs and masters in several queues, tasks that have ended, nodes that are drained
 * or unhealthy, and files that have replaced one another. It is often caught in the middle of a preemption.
 */
final class BusyScene {
    static final Caller ADMIN = new Caller("root", List.of(), true);

    final TestCluster cluster = new TestCluster();
    String inForce = "";

    private final Random random;
    /** With an odd seed, jobs also wait for others, are held or changed, and lose tasks to kills. */
    private final boolean controlled;

    private final List<Master> masters = new ArrayList<>();
    private final List<AppId> jobs = new ArrayList<>();

    BusyScene(long seed) {
        controlled = seed % 2 != 0;
        random = new Random(new SplittableRandom(seed).nextLong());
        replaceFile();
        for (int n = 0, count = 2 + random.nextInt(4); n < count; n++) {
            cluster.node("n" + n, 4 + 2 * random.nextInt(3));
        }
        for (int step = 0; step < 16; step++) {
            act();
            pass(random.nextInt(2));
        }
        pass(1 + random.nextInt(3));
    }

    static QueueFile file(String yaml) {
        return QueueFile.parse(yaml.getBytes(StandardCharsets.UTF_8));
    }

    static void apply(TestCluster cluster, String yaml) {
        cluster.call(cluster.rm.admin().applyQueueFile(ADMIN, file(yaml), false));
    }

    static Forecast dryRun(TestCluster cluster, String yaml) {
        return DryRun.forecast(cluster.call(cluster.rm.views().image()), file(yaml), () -> 0, Duration.ofSeconds(1));
    }

    /** Nodes heartbeat each second, and masters start what they are granted and ask again for what they lose. */
    void pass(long seconds) {
        for (long second = 0; second < seconds; second++) {
            cluster.advance(Duration.ofSeconds(1));
            masters.forEach(Master::poll);
        }
    }

    /** Runs for longer than any delay in its queue files, and than a reservation's first timeout. */
    void settle(Duration foretold) {
        pass(foretold.toSeconds() + 1);
        for (int leap = 0; leap < 3; leap++) {
            cluster.leap(Duration.ofSeconds(25));
            pass(1);
        }
    }

    Set<ContainerId> containers() {
        return cluster.store.containers.values().stream()
                .filter(ContainerRecord::live)
                .map(ContainerRecord::container)
                .filter(container -> container.finishedAt() == null)
                .map(container -> container.id())
                .collect(Collectors.toSet());
    }

    List<QueueInfo> queues() {
        return cluster.call(cluster.rm.views().queues()).get();
    }

    String randomFile() {
        return """
                queues:
                  - {name: a, min: %s, %s}
                  - {name: b, %s}
                  - {name: team, min: %s, queues: [{name: c, min: 50%%, %s}%s]}
                  - {name: users, children: {%s}}
                placement: [{rule: specified}, {rule: user, parent: users, create: true}]
                cluster: {preemptionGrace: %s, nodeChoice: %s, maxRunningAppsByUser: {bob: %s}}
                """.formatted(
                        pick("10%", "30%", "50%"),
                        settings(),
                        settings(),
                        pick("20%", "50%"),
                        settings(),
                        pick("", ", {name: d, " + settings() + "}"),
                        settings(),
                        pick("2s", "10s"),
                        pick("spread", "pack"),
                        pick("1", "9"));
    }

    private String settings() {
        return "weight: " + pick("1", "1", "4") + ", policy: " + pick("drf", "fair", "fifo")
                + pick("", "", "", ", max: 60%")
                + pick("", "", ", maxRunningApps: 1")
                + pick("", "", "", ", userLimit: {minPercent: 50}")
                + pick("", "", "", "", ", maxContainer: {vcores: 2}")
                + pick("", "", ", fairness: {between: applications}", ", fairness: {userWeights: {alice: 3}}")
                + pick("", "", "", ", priority: {acrossUsers: true, max: 1}")
                + pick(
                        "",
                        ", preemption: {belowMinFor: 4s, belowFairShareFor: 20s}",
                        ", preemption: {belowFairShareFor: 8s, fairShareThreshold: 0.9}",
                        ", preemption: {belowMinFor: 12s, belowUserShareFor: 6s, belowUserLimitFor: 3s}");
    }

    private void act() {
        TestNode node = cluster.nodes.get(random.nextInt(cluster.nodes.size()));
        switch (random.nextInt(controlled ? 20 : 16)) {
            case 0 -> replaceFile();
            case 1 -> {
                node.health = node.health.healthy() ? new Health(false, "its disk is full") : Health.HEALTHY;
                cluster.heartbeats();
            }
            case 2 -> {
                if (node.equals(cluster.nodes.get(0))) {
                    cluster.call(cluster.rm.nodeAdmin().drain(ADMIN, node.id, new DrainRequest(null, null)));
                } else if (node.equals(cluster.nodes.get(1))) {
                    cluster.call(cluster.rm
                            .nodeAdmin()
                            .drain(ADMIN, node.id, new DrainRequest(null, null, null, Duration.ofMinutes(150))));
                }
            }
            case 3, 4 -> node.running.keySet().stream().findFirst().ifPresent(container -> node.exit(container, 0));
            case 5, 6, 7 -> submitMaster();
            case 16, 17, 18, 19 -> controlAJob();
            default -> submitJob();
        }
    }

    private void replaceFile() {
        inForce = randomFile();
        apply(cluster, inForce);
    }

    private void submitJob() {
        Placement placement = placement();
        TaskSpec.Builder group = tasks("work", 1 + random.nextInt(placement.gang() ? 3 : 8))
                .resources(size())
                .placement(placement);
        if (!placement.gang() && random.nextInt(5) == 0) {
            group.maxParallel(2);
        }
        AppSpec.Builder spec = job(group);
        if (controlled && !jobs.isEmpty() && random.nextInt(8) == 0) {
            spec.afterApps(List.of(new AppDependency(jobs.get(random.nextInt(jobs.size())), AppDependency.On.END)));
        }
        AppId id = submit(spec).id();
        if (!placement.gang()) {
            jobs.add(id);
        }
    }

    private void controlAJob() {
        AppId id = jobs.isEmpty() ? null : jobs.get(random.nextInt(jobs.size()));
        if (id != null && !cluster.app(id).state().ended()) {
            cluster.call(
                    switch (random.nextInt(3)) {
                        case 0 -> cluster.rm.clients().change(ADMIN, id, AppChange.ofHold(true));
                        case 1 ->
                            cluster.rm
                                    .clients()
                                    .change(ADMIN, id, AppChange.ofTasks(null, null, 1 + random.nextInt(3)));
                        default -> {
                            int index = random.nextInt(cluster.app(id).tasks().total());
                            yield cluster.rm
                                    .clients()
                                    .killTasks(ADMIN, id, new KillTasksRequest(null, "" + index, null));
                        }
                    });
        }
    }

    private void submitMaster() {
        Application app = submit(AppSpec.builder().unmanaged());
        Placement placement = placement();
        Ask ask = Ask.of("work", 1 + random.nextInt(placement.gang() ? 3 : 6), size())
                .withPlacement(placement);
        masters.add(new Master(new TestMaster(cluster, app.attemptId(), app.attemptToken()), ask));
    }

    private Application submit(AppSpec.Builder builder) {
        String queue = pick("a", "a", "b", "c", inForce.contains("name: d") ? "d" : "b", "default");
        AppSpec spec = builder.queue(queue).priority(random.nextInt(4) / 3).build();
        Caller user = new Caller(pick("alice", "bob", "carol"), List.of(), false);
        Submission submission = Submission.of(user, spec, Json.text(spec), cluster.clock.millis());
        return cluster.call(cluster.rm.submissions().submit(submission));
    }

    /** Exceeds the maxContainer of some queue files, but only while the current one has none and so accepts it. */
    private Resources size() {
        return SLOT.times(1 + random.nextInt(inForce.contains("maxContainer") ? 2 : 4));
    }

    private Placement placement() {
        Preference host = Preference.onHost("n" + random.nextInt(cluster.nodes.size()));
        return switch (random.nextInt(10)) {
            case 0, 1 -> Placement.ANYWHERE.asGang();
            case 2 -> Placement.ANYWHERE.withMaxPerNode(1);
            case 3 -> Placement.ANYWHERE.preferring(host);
            case 4 -> Placement.ANYWHERE.onlyOn(host);
            default -> Placement.ANYWHERE;
        };
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private final class Master {
        private final TestMaster session;
        private Ask ask;

        Master(TestMaster session, Ask ask) {
            this.session = session;
            this.ask = ask;
            AllocateRequest.Blacklist blacklist = new AllocateRequest.Blacklist(List.of(pick("n1", "none")), List.of());
            take(session.receive(session.send(
                    new AllocateRequest(session.responseId, null, 0, List.of(ask), List.of(), blacklist))));
        }

        void poll() {
            take(session.allocate());
        }

        private void take(AllocateReply reply) {
            int lost = (int) reply.completed().stream()
                    .filter(status -> status.exitReason() == ExitReason.PREEMPTED)
                    .count();
            reply.allocated().forEach(this::start);
            if (lost > 0) {
                ask = ask.withTotal(ask.total() + lost);
                take(session.allocate(ask));
            }
        }

        private void start(Grant grant) {
            cluster.nodes.stream()
                    .filter(node -> node.id.equals(grant.nodeId()))
                    .forEach(node -> node.start(grant));
        }
    }
}
