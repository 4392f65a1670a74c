package dev.heddle.scheduler;

import static dev.heddle.scheduler.SmallCluster.file;
import static dev.heddle.scheduler.SmallCluster.gib;
import static dev.heddle.scheduler.SmallCluster.master;
import static dev.heddle.scheduler.SmallCluster.percent;
import static dev.heddle.scheduler.SmallCluster.request;
import static dev.heddle.scheduler.SmallCluster.size;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.Placement;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.config.UserLimit;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ReconfigurationTest {
    private static final ResourceRequest ONE = request(size(1, 1));
    private static final QueueConfig A = QueueConfig.of("a");
    private static final QueueConfig B = QueueConfig.of("b");

    private static SmallCluster cluster(QueueConfig... queues) {
        SmallCluster cluster = new SmallCluster(queues);
        cluster.node("n", size(8, 8));
        return cluster;
    }

    @Test
    void newLimitsHoldAtOnceAndTakeNothingAway() {
        SmallCluster cluster = cluster(A.with(queue -> queue.max = gib(2)));
        AppId app = cluster.app("a", ONE, 8);
        cluster.schedule();
        cluster.scheduler.reconfigure(file(A.with(queue -> queue.max = gib(4))));
        assertThat(cluster.schedule()).hasSize(2);

        cluster.scheduler.reconfigure(file(A.with(queue -> queue.max = gib(1))));
        assertThat(cluster.releaseOne(app)).isEmpty();
        assertThat(cluster.of(app)).hasSize(3);
    }

    @Test
    void aQueueThatLeavesTheFileDrainsAndThenGoes() {
        SmallCluster cluster = cluster(A, B, QueueConfig.of("idle"));
        AppId app = cluster.app("b", ONE, 1);
        assertThat(cluster.scheduler.checkReconfigure(file(A)))
                .containsExactly("root.b is not in the file; it stays until its 1 application ends");
        assertThat(cluster.queue("root.b").stopped()).isFalse();

        cluster.scheduler.reconfigure(file(A));
        assertThat(cluster.schedule()).hasSize(1);
        assertThat(cluster.queue("root.b").stopped()).isTrue();
        cluster.finish(app);
        assertThat(cluster.scheduler.queues().get()).extracting(QueueInfo::path).containsExactly("root", "root.a");
    }

    @Test
    void aQueueWithApplicationsCannotTurnFromLeafToParentOrBack() {
        SmallCluster cluster = cluster(A, QueueConfig.of("p", B));
        cluster.app("a");
        cluster.app("b");
        List<QueueInfo> before = cluster.scheduler.queues().get();

        assertThatThrownBy(() -> cluster.scheduler.reconfigure(file(QueueConfig.of("a", B))))
                .hasMessageStartingWith("root.a has 1 application, so it cannot become a parent");
        assertThatThrownBy(() -> cluster.scheduler.reconfigure(file(QueueConfig.of("p"))))
                .hasMessageStartingWith("root.p has 1 application, so it cannot become a leaf");
        assertThat(cluster.scheduler.queues().get()).isEqualTo(before);
    }

    @Test
    void anAskThatHasBecomeTooLargeWaits() {
        SmallCluster cluster = cluster(A, B.with(queue -> queue.maxContainer = ResourceSpec.of(size(1, 1))));
        AppId app = cluster.app("a", request(size(2, 1)), 1);
        cluster.scheduler.moveApp(app, "root.b");
        assertThat(cluster.schedule()).isEmpty();

        cluster.scheduler.reconfigure(file(A, B));
        assertThat(cluster.schedule()).hasSize(1);
    }

    @Test
    void afterARestartApplicationsReturnToTheirOwnLeavesThoughTheseShareAName() {
        SmallCluster cluster = cluster(QueueConfig.of("x", A), QueueConfig.of("y", A));
        cluster.app("root.x.a", ONE, 1);
        cluster.app("root.y.a", ONE, 2);
        cluster.app("root.gone.a", ONE, 3);
        cluster.schedule();

        assertThat(List.of("root.x.a", "root.y.a", "root.gone.a"))
                .map(path -> cluster.queue(path).containers())
                .containsExactly(1, 2, 3);
    }

    @Test
    void aRecoveredApplicationRunsThoughItsPathCanNoLongerBeALeaf() {
        SmallCluster cluster = cluster(QueueConfig.of("p", A), B);
        cluster.app("root.p", ONE, 1);
        cluster.app("root.b.below", ONE, 1);

        assertThat(cluster.schedule()).hasSize(2);
        assertThat(cluster.queue("root.p._recovered").stopped()).isTrue();
        assertThat(cluster.queue("root.b").containers()).isEqualTo(1);
    }

    @Property(tries = 150, seed = "3")
    void theBooksStaySoundAndAllWorkEndsHoweverLimitsChange(@ForAll long seed) {
        Random random = new Random(seed);
        SmallCluster cluster = new SmallCluster(randomFile(random));
        cluster.node("n", size(8, 8));
        cluster.node("g", "/r1", size(8, 8), Map.of("pool", "gpu"));
        List<AppId> apps = new ArrayList<>();
        for (int step = 0; step < 80; step++) {
            String queue =
                    List.of("root.p.a", "root.p.b", "root.c", "root.made.d").get(random.nextInt(4));
            AppId app = apps.isEmpty() ? null : apps.get(random.nextInt(apps.size()));
            switch (app == null ? 0 : random.nextInt(10)) {
                case 0, 1, 2 -> apps.add(cluster.appOf("u" + random.nextInt(4), queue, master(size(1, 1)), 1));
                case 3, 4 -> cluster.scheduler.ask(app, randomWork(random), random.nextInt(6));
                case 5 -> cluster.scheduler.moveApp(app, queue);
                case 6 -> cluster.scheduler.setPriority(app, random.nextInt(3));
                case 7 -> cluster.scheduler.reconfigure(randomFile(random));
                case 8 -> cluster.of(app).stream().findFirst().ifPresent(cluster::release);
                default -> cluster.finish(apps.remove(apps.indexOf(app)));
            }
            cluster.schedule();
        }
        cluster.scheduler.reconfigure(file(A));
        apps.forEach(app -> cluster.scheduler.moveApp(app, "root.a"));
        for (cluster.schedule(); !cluster.running.isEmpty(); ) {
            cluster.release(cluster.running.get(0));
        }

        assertThat(cluster.scheduler.pending()).isEqualTo(Resources.NONE);
    }

    private static ResourceRequest randomWork(Random random) {
        Map<String, String> labels = random.nextInt(3) == 0 ? Map.of("pool", "gpu") : Map.of();
        return request("w" + random.nextInt(2), size(1 + random.nextInt(2), 1), Placement.ANYWHERE.withLabels(labels));
    }

    private static SchedulerConfig randomFile(Random random) {
        QueueConfig parent = QueueConfig.of("p", limited(A, random), limited(B, random));
        return file(limited(parent, random), limited(QueueConfig.of(random.nextBoolean() ? "c" : "e"), random))
                .withCluster(all -> {
                    all.exclusiveLabels = random.nextBoolean() ? List.of("pool") : List.of();
                    all.maxRunningAppsByUser = Map.of("*", 1 + random.nextInt(5));
                });
    }

    private static QueueConfig limited(QueueConfig config, Random random) {
        return config.with(queue -> {
            queue.min = percent(random.nextInt(50));
            queue.max = percent(50 + random.nextInt(51));
            queue.maxRunningApps = random.nextBoolean() ? null : random.nextInt(5);
            queue.userLimit = random.nextBoolean() ? null : new UserLimit(random.nextInt(50), 1.0 + random.nextInt(4));
            queue.defaultLabels = random.nextInt(4) == 0 ? Map.of("pool", "gpu") : null;
            queue.allowedLabels = random.nextInt(4) == 0 ? List.of() : null;
        });
    }
}
