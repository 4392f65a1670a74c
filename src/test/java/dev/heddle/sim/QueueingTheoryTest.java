package dev.heddle.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.heddle.api.Resources;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.sim.ReplayResult.Figures;
import dev.heddle.sim.ReplayResult.Finished;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One node with room for one task, Poisson arrivals, and first come first served. */
class QueueingTheoryTest {
    private static final Resources SLOT = Resources.of(1024, 1);
    private static final int JOBS = 10_000;
    private static final double SERVICE_SECONDS = 100;
    private static final double LOAD = 0.5;

    /** About two standard errors of the mean wait of this many jobs. */
    private static final double PERCENT = 10;

    private final Random random = new Random(1);

    @Test
    void everyWaitFollowsLindleysRecursion() {
        assertThat(replay(300, () -> exponentialMs(SERVICE_SECONDS))
                        .waitSeconds()
                        .p95())
                .isPositive();
    }

    @Test
    @Tag("full")
    void exponentialServiceWaitsAsMM1() {
        Figures figures = replay(JOBS, () -> exponentialMs(SERVICE_SECONDS));

        assertThat(figures.utilization()).isCloseTo(LOAD, withinPercentage(3));
        double scale = SERVICE_SECONDS / (1 - LOAD);
        assertThat(figures.waitSeconds().mean()).isCloseTo(LOAD * scale, withinPercentage(PERCENT));
        // P(wait > t) = load * exp(-t / scale)
        assertThat(figures.waitSeconds().p95()).isCloseTo(scale * Math.log(LOAD / 0.05), withinPercentage(PERCENT));
    }

    @Test
    @Tag("full")
    void constantServiceWaitsAsMD1() {
        Figures figures = replay(JOBS, () -> (long) (SERVICE_SECONDS * 1000));

        assertThat(figures.waitSeconds().mean())
                .isCloseTo(LOAD * SERVICE_SECONDS / (2 * (1 - LOAD)), withinPercentage(PERCENT));
    }

    /** Also checks each job's wait, to the millisecond, against Lindley's recursion. */
    private Figures replay(int count, LongSupplier serviceMs) {
        List<WorkloadJob> jobs = new ArrayList<>();
        List<Long> waitsMs = new ArrayList<>();
        long nowMs = 0;
        long freeAtMs = 0;
        for (int n = 0; n < count; n++) {
            long runMs = serviceMs.getAsLong();
            jobs.add(new WorkloadJob("j" + n, nowMs, "alice", null, 0, List.of(Stage.of(SLOT, false, 1, runMs))));
            waitsMs.add(Math.max(0, freeAtMs - nowMs));
            freeAtMs = Math.max(freeAtMs, nowMs) + runMs;
            nowMs += exponentialMs(SERVICE_SECONDS / LOAD);
        }
        QueueFile fifo = QueueFile.parse("queues: [{name: default, policy: fifo}]".getBytes(UTF_8));

        ReplayResult outcome = Replay.run(jobs, SimulatedCluster.of(1, SLOT), fifo, 1, over -> {});

        assertThat(outcome.finished().stream().map(Finished::waitMs).toList()).isEqualTo(waitsMs);
        return outcome.all();
    }

    private long exponentialMs(double meanSeconds) {
        return Math.round(-1000 * meanSeconds * StrictMath.log(1 - random.nextDouble()));
    }
}
