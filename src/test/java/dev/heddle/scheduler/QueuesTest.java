package dev.heddle.scheduler;

import static dev.heddle.scheduler.SmallCluster.gib;
import static dev.heddle.scheduler.SmallCluster.percent;
import static dev.heddle.scheduler.SmallCluster.request;
import static dev.heddle.scheduler.SmallCluster.size;
import static dev.heddle.scheduler.config.Policy.FAIR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.config.Share;
import dev.heddle.scheduler.queue.Submitter;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueuesTest {
    private static final Submitter ALICE = new Submitter("alice", List.of());
    private static final ResourceRequest BOTH = request(size(1, 1));
    private static final ResourceRequest CORE = request(size(0, 1));
    private static final ResourceRequest MEMORY = request(size(1, 0));
    private static final int PLENTY = 1_000;

    private static QueueConfig queue(String name, QueueConfig... children) {
        return QueueConfig.of(name, children);
    }

    @Test
    void drfEvensOutDominantShares() {
        SmallCluster cluster = new SmallCluster(queue("default"));
        cluster.node("n", size(18, 9));
        AppId a = cluster.app(request(size(4, 1)), PLENTY);
        AppId b = cluster.app(request(size(1, 3)), PLENTY);
        cluster.schedule();

        assertThat(cluster.counts(a, b)).containsExactly(3, 2);
    }

    @Test
    void fairLooksAtMemoryAlone() {
        SmallCluster cluster = new SmallCluster(queue("default").with(q -> q.policy = FAIR));
        cluster.node("n", size(8, 14));
        AppId a = cluster.app(request(size(2, 1)), PLENTY);
        AppId b = cluster.app(request(size(1, 3)), PLENTY);
        cluster.schedule();

        assertThat(cluster.counts(a, b)).containsExactly(2, 4);
    }

    @Test
    void siblingsThatNeedDifferentResourcesEachGetTheirParentsShare() {
        SmallCluster cluster = new SmallCluster(queue("sci"), queue("eng", queue("dev"), queue("prod")));
        cluster.node("n", size(10, 10));
        AppId sci = cluster.app("sci", BOTH, PLENTY);
        AppId dev = cluster.app("dev", CORE, PLENTY);
        AppId prod = cluster.app("prod", MEMORY, PLENTY);
        cluster.schedule();

        assertThat(cluster.counts(sci, dev, prod)).containsExactly(5, 5, 5);
    }

    @Test
    void aBlockedChildDoesNotStarveItsSiblingAsContainersComeAndGo() {
        SmallCluster cluster =
                new SmallCluster(queue("q1"), queue("q2"), queue("q3", queue("a"), queue("b")), queue("q4"));
        cluster.node("n", size(30, 30));
        AppId[] apps = {
            cluster.app("q1", CORE, PLENTY),
            cluster.app("q2", CORE, PLENTY),
            cluster.app("q3.a", CORE, PLENTY),
            cluster.app("q3.b", MEMORY, PLENTY),
            cluster.app("q4", MEMORY, PLENTY)
        };
        cluster.schedule();

        for (int turn = 0; turn < 50; turn++) {
            assertThat(cluster.counts(apps)).containsExactly(10, 10, 10, 15, 15);
            cluster.releaseOne(apps[turn % apps.length]);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "40, 2 2 2 2, 0 0 0 0,    100 50 11 3,  13 13 11 3",
        "40, 2 2 2 2, 20 18 0 2,  99 99 99 99,  20 18 0 2",
        "45, 4 2 2 1, 0 0 0 0,    10 11 30 20,  10 11 16 8",
        "45, 4 2 2 1, 20 0 5 15,  99 99 99 99,  20 5 5 15",
        "10, 1 0 0 0, 0 0 0 0,    4 99 99 99,   4 2 2 2"
    })
    void grantsAndFairSharesFollowMinMaxAndWeight(int total, String weights, String mins, String maxes, String shares) {
        QueueConfig[] queues = new QueueConfig[4];
        Arrays.setAll(
                queues,
                i -> queue("q" + i)
                        .with(q -> q.weight = numbers(weights).get(i))
                        .with(q -> q.min = gib(numbers(mins).get(i)))
                        .with(q -> q.max = gib(numbers(maxes).get(i))));
        SmallCluster cluster =
                new SmallCluster(SchedulerConfig.of(queue("root", queues).with(q -> q.policy = FAIR)));
        cluster.node("n", size(total, 100));
        AppId[] apps = new AppId[4];
        Arrays.setAll(apps, i -> cluster.app("q" + i, BOTH, PLENTY));
        cluster.schedule();

        assertThat(cluster.counts(apps)).isEqualTo(numbers(shares));
        assertThat(cluster.scheduler.queues().get().subList(1, 5))
                .extracting(queue -> (int) (queue.fairShare().memoryMb() / 1024))
                .isEqualTo(numbers(shares));
    }

    @Test
    void aParentsMaximumBindsItsChildrenAndGrowsWithTheCluster() {
        SmallCluster cluster =
                new SmallCluster(queue("team", queue("a"), queue("b")).with(q -> q.max = percent(50)));
        cluster.node("n1", size(4, 4));
        AppId a = cluster.app("a", BOTH, 2);
        cluster.schedule();
        AppId b = cluster.app("b", BOTH, PLENTY);
        assertThat(cluster.schedule()).isEmpty();
        assertThat(cluster.scheduler.headroom(b)).isEqualTo(Resources.NONE);

        assertThat(cluster.releaseOne(a)).hasSize(1);
        cluster.node("n2", size(4, 4));
        assertThat(cluster.schedule()).hasSize(2);
    }

    @Test
    void aMovedApplicationTakesItsBooksAlongAndMakesRoomBehindIt() {
        SmallCluster cluster = new SmallCluster(
                queue("a").with(q -> q.max = gib(2)), queue("b").with(q -> q.max = gib(1)));
        cluster.node("n", size(8, 8));
        AppId mover = cluster.app("a", BOTH, 3);
        cluster.schedule();
        AppId stayer = cluster.app("a", BOTH, 3);
        cluster.schedule();
        cluster.scheduler.moveApp(mover, "root.b");

        assertThat(cluster.schedule()).extracting(Allocation::app).containsExactly(stayer, stayer);
        assertThat(cluster.queue("root.b"))
                .extracting(QueueInfo::used, QueueInfo::pending, QueueInfo::admittedApps, QueueInfo::containers)
                .containsExactly(size(2, 2), size(1, 1), 1, 2);
    }

    @Test
    void aQueueIsNamedByItsPathOrByAUniqueLeafName() {
        Scheduler scheduler = new SmallCluster(
                        queue("default"), queue("x", queue("ci"), queue("etl")), queue("y", queue("ci")))
                .scheduler;

        assertThat(scheduler.placement().place(ALICE, null)).isEqualTo("root.default");
        assertThat(scheduler.placement().place(ALICE, "etl")).isEqualTo("root.x.etl");
        assertThat(scheduler.placement().place(ALICE, "y.ci")).isEqualTo("root.y.ci");
        assertThatThrownBy(() -> scheduler.placement().place(ALICE, "ci")).hasMessageEndingWith("root.x.ci, root.y.ci");
        assertThatThrownBy(() -> scheduler.placement().place(ALICE, "x")).hasMessageContaining("holds other queues");
        assertThatThrownBy(() -> scheduler.placement().place(ALICE, "prod"))
                .isInstanceOf(ProblemException.class)
                .hasMessage(
                        "queue \"prod\" does not exist; use one of: root.default, root.x.ci, root.x.etl, root.y.ci");
    }

    @Test
    void guaranteesAreAmountsThenFractionsOfTheRestThenWeights() {
        assertThat(guaranteesOf32Gib(gib(16), weight(1), weight(3))).containsExactly(16_384L, 4_096L, 12_288L);
        assertThat(guaranteesOf32Gib(weight(1), percent(25), gib(16))).containsExactly(12_288L, 4_096L, 16_384L);
    }

    @Test
    void guaranteesBeyondTheParentsAreScaledDown() {
        assertThat(guaranteesOf32Gib(gib(48), gib(16), percent(50))).containsExactly(24_576L, 8_192L, 0L);
    }

    @Test
    void fairSharesAreWhatDrfGrants() {
        SmallCluster cluster = new SmallCluster(queue("a"), queue("b"));
        cluster.node("n", size(18, 9));
        cluster.app("a", request(size(4, 1)), PLENTY);
        cluster.app("b", request(size(1, 3)), PLENTY);
        cluster.schedule();

        assertThat(cluster.scheduler.queues().get())
                .allMatch(queue -> queue.fairShare().equals(queue.used()))
                .extracting(QueueInfo::fairShare)
                .containsExactly(size(14, 9), size(12, 3), size(2, 6));
    }

    @Test
    void fairSharesFollowHierarchicalDrf() {
        SmallCluster cluster =
                new SmallCluster(queue("q1"), queue("q2"), queue("q3", queue("a"), queue("b")), queue("q4"));
        cluster.node("n", size(30, 30));
        List.of("q1", "q2", "a").forEach(queue -> cluster.app(queue, CORE, PLENTY));
        List.of("b", "q4").forEach(queue -> cluster.app(queue, MEMORY, PLENTY));
        cluster.scheduler.schedule(0);

        assertThat(cluster.scheduler.queues().get())
                .filteredOn(QueueInfo::leaf)
                .extracting(QueueInfo::fairShare)
                .containsExactly(size(0, 10), size(0, 10), size(0, 10), size(15, 0), size(15, 0));
    }

    @Test
    void theCoresThatAreAskedForAreCountedAndShown() {
        SmallCluster cluster = new SmallCluster(queue("default").with(q -> q.policy = FAIR));
        cluster.node("n", size(64, 6));
        cluster.app(request(size(1, 4)), 2);

        assertThat(cluster.schedule()).hasSize(1);
        assertThat(cluster.queue("root.default"))
                .extracting(QueueInfo::used, QueueInfo::pending)
                .containsExactly(size(1, 4), size(1, 4));
    }

    private static Share weight(double weight) {
        return Share.of(new Share.Weight(weight));
    }

    private static List<Long> guaranteesOf32Gib(Share... mins) {
        QueueConfig[] queues = new QueueConfig[mins.length];
        Arrays.setAll(queues, i -> queue("q" + i).with(q -> q.min = mins[i]));
        SmallCluster cluster = new SmallCluster(queues);
        cluster.node("n", size(32, 32));
        return cluster.scheduler.queues().get().stream()
                .skip(1)
                .map(queue -> queue.min().memoryMb())
                .toList();
    }

    private static List<Integer> numbers(String text) {
        return Arrays.stream(text.split(" ")).map(Integer::valueOf).toList();
    }
}
