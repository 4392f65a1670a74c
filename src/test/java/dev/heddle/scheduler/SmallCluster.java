package dev.heddle.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.NodeId;
import dev.heddle.api.Placement;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.config.Share;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.NodeSpec;
import dev.heddle.scheduler.state.ResourceRequest;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A scheduler on a manual clock, audited after every round of scheduling. */
final class SmallCluster implements Scheduler.Listener {
    final Scheduler scheduler;
    final List<Allocation> running = new ArrayList<>();
    /** With their deadlines. */
    final Map<Allocation, Long> warned = new LinkedHashMap<>();
    /** All that were ever told to stop, with the reason. */
    final Map<Allocation, String> preempted = new LinkedHashMap<>();

    long nowMs = 1_000;

    private final List<Allocation> fresh = new ArrayList<>();
    private int apps;

    SmallCluster() {
        this(SchedulerConfig.DEFAULT);
    }

    SmallCluster(QueueConfig... queues) {
        this(SchedulerConfig.of(QueueConfig.of("root", queues)));
    }

    SmallCluster(SchedulerConfig config) {
        scheduler = new Scheduler(config, () -> nowMs, this);
    }

    @Override
    public void granted(List<Allocation> allocations) {
        fresh.addAll(allocations);
    }

    @Override
    public void warn(Allocation allocation, long deadlineMs) {
        assertThat(warned.put(allocation, deadlineMs)).isNull();
    }

    @Override
    public void spare(Allocation allocation) {
        assertThat(warned.remove(allocation)).isNotNull();
    }

    @Override
    public void preempt(Allocation allocation, String why) {
        assertThat(warned.remove(allocation)).isLessThanOrEqualTo(nowMs);
        assertThat(preempted.put(allocation, why)).isNull();
    }

    static Resources size(int gib, int vcores) {
        return Resources.of(gib * 1024L, vcores);
    }

    static ResourceRequest request(String id, Resources size, Placement placement) {
        return new ResourceRequest(id, size, 0, placement, false, ResourceRequest.UNLIMITED);
    }

    static ResourceRequest request(Resources size) {
        return request("work", size, Placement.ANYWHERE);
    }

    static ResourceRequest request(Placement placement) {
        return request("work", size(1, 1), placement);
    }

    static ResourceRequest master(Resources size) {
        return new ResourceRequest("master", size, 0, Placement.ANYWHERE, true, ResourceRequest.UNLIMITED);
    }

    static Share gib(long gib) {
        return Share.of(new ResourceSpec(Map.of(Resources.MEMORY_MB, gib * 1024)));
    }

    static Share percent(double percent) {
        return Share.of(new Share.Fraction(percent / 100));
    }

    static SchedulerConfig file(QueueConfig... queues) {
        return SchedulerConfig.of(QueueConfig.of("root", queues));
    }

    static SchedulerConfig parse(String queueFile) {
        return QueueFile.parse(queueFile.getBytes(StandardCharsets.UTF_8)).config();
    }

    static NodeId id(String host) {
        return new NodeId(host, 8042);
    }

    static List<String> hosts(List<Allocation> allocations) {
        return allocations.stream().map(each -> each.node().host()).toList();
    }

    void node(String host, Resources size) {
        node(host, "/r1", size, Map.of());
    }

    void node(String host, String rack, Resources size, Map<String, String> labels) {
        scheduler.putNode(new NodeSpec(id(host), rack, size, labels, true, "", NodeSpec.NO_DRAIN));
    }

    void drainAt(String host, Resources size, long atMs) {
        scheduler.putNode(new NodeSpec(id(host), "/r1", size, Map.of(), true, "", atMs));
    }

    AppId app(String queue) {
        AppId id = new AppId(1, ++apps);
        scheduler.addApp(id, "alice", queue, 0, false);
        return id;
    }

    AppId app(String queue, ResourceRequest request, int count) {
        AppId id = app(queue);
        scheduler.ask(id, request, count);
        return id;
    }

    AppId appOf(String user, String queue, ResourceRequest request, int count) {
        AppId id = new AppId(1, ++apps);
        scheduler.addApp(id, user, queue, 0, false);
        scheduler.ask(id, request, count);
        return id;
    }

    /** Lets every clock run out. Victims go when they are told to, and ask again, as a job's tasks do. */
    void settle() {
        schedule();
        for (int round = 0; scheduler.nextWakeMs() != Long.MAX_VALUE; round++) {
            assertThat(round).as("rounds of preemption").isLessThan(20);
            advance(scheduler.nextWakeMs() - nowMs);
            stopVictims();
        }
    }

    List<Allocation> stopVictims() {
        for (Allocation victim : running.stream().filter(preempted::containsKey).toList()) {
            int wanted = victim.demand().outstanding() + 1;
            running.remove(victim);
            scheduler.release(victim);
            scheduler.ask(victim.app(), victim.request(), wanted);
        }
        return schedule();
    }

    /** Ends the application and all its containers. */
    List<Allocation> finish(AppId app) {
        of(app).forEach(scheduler::release);
        running.removeAll(of(app));
        scheduler.removeApp(app);
        return schedule();
    }

    AppId app(ResourceRequest request, int count) {
        return app("default", request, count);
    }

    /** The new grants. */
    List<Allocation> schedule() {
        fresh.clear();
        assertThat(scheduler.schedule(Integer.MAX_VALUE)).isFalse();
        assertThat(InvariantChecker.of(scheduler)).isEmpty();
        running.addAll(fresh);
        return List.copyOf(fresh);
    }

    List<Allocation> release(Allocation allocation) {
        running.remove(allocation);
        scheduler.release(allocation);
        return schedule();
    }

    /** Ends the application's oldest container. */
    List<Allocation> releaseOne(AppId app) {
        return release(of(app).get(0));
    }

    List<Allocation> advance(long ms) {
        nowMs += ms;
        return schedule();
    }

    List<Allocation> of(AppId app) {
        return running.stream().filter(each -> each.app().equals(app)).toList();
    }

    List<Integer> counts(AppId... ids) {
        return Arrays.stream(ids).map(app -> of(app).size()).toList();
    }

    QueueInfo queue(String path) {
        return scheduler.queues().get().stream()
                .filter(queue -> queue.path().equals(path))
                .findFirst()
                .orElseThrow();
    }
}
