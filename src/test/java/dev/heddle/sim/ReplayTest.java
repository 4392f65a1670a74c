package dev.heddle.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.heddle.api.Resources;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.sim.ReplayResult.Figures;
import dev.heddle.sim.ReplayResult.Finished;
import dev.heddle.sim.ReplayResult.Spread;
import dev.heddle.sim.ReplayResult.Unfinished;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest {
    private static final Resources SLOT = Resources.of(1024, 1);
    private static final String FIFO = "queues: [{name: default, policy: fifo}]";
    private static final String PREEMPTING = """
            queues: [{name: prod, min: 50%, preemption: {belowMinFor: 30s}}, default]
            cluster: {preemptionGrace: 10s}
            """;

    @Test
    void figuresOfJobsInALine() {
        WorkloadJob[] jobs = IntStream.range(0, 4)
                .mapToObj(n -> job("j" + n, 5000, "default", tasks(1, 100)))
                .toArray(WorkloadJob[]::new);

        ReplayResult outcome = replay(SimulatedCluster.of(1, Resources.of(4096, 1)), FIFO, jobs);

        Figures all = outcome.all();
        assertThat(outcome.spanMs()).isEqualTo(400_000);
        assertThat(all.waitSeconds()).isEqualTo(new Spread(150, 100, 300, 300, 300));
        assertThat(all.slowdown()).isEqualTo(new Spread(2.5, 2, 4, 4, 4));
        assertThat(all.fairness()).isCloseTo(25.0 * 25 / (4 * (144 + 36 + 16 + 9)), within(1e-9));
        assertThat(outcome.resource()).isEqualTo("vcores");
        assertThat(all.utilization()).isEqualTo(1);
        assertThat(outcome.stepMs()).isEqualTo(2000);
        assertThat(all.utilizationSeries()).hasSize(200).containsOnly(1.0);
        assertThat(all.waitingSeries()).startsWith(3.0).endsWith(0.0);
    }

    @Test
    void noJobIsRefusedBecauseItsUsersGroupsAreUnknown() {
        String queues = """
                queues:
                  - {name: etl, submit: ["@etl"]}
                  - {name: oncall, priority: {allowed: [{users: "@ops", max: 10}]}}
                """;

        ReplayResult outcome = replay(
                SimulatedCluster.of(2, SLOT),
                queues,
                job("a", 0, "etl", tasks(1, 5)),
                job("b", 0, "oncall", tasks(1, 5)));

        assertThat(outcome.unfinished()).isEmpty();
        assertThat(outcome.finished()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            specified, {rule: group, create: true}, default                   | root.eng        | root.eng
            {rule: user, parent: "team-%primaryGroup", create: true}, default | root.team-a.alice | root.team-a.alice
            {rule: user, parent: "%primaryGroup", create: true}, default      | root.eng.bob    | root.default
            {rule: secondaryGroup, parent: prod}, default                     | root.prod.etl   | root.prod.etl
            {rule: queue, queue: etl, users: "@etl"}, default                 | root.prod.etl   | root.prod.etl
            {rule: queue, queue: etl, users: [alice, "@etl"]}, default        | root.default    | root.prod.etl
            {rule: queue, queue: etl, users: "@etl"}, {rule: user, create: true} | root.default | root.alice
            {rule: queue, queue: etl, users: alice}, {rule: group, create: true} | root.eng     | root.prod.etl
            group, default                                                    | root.gone       | root.default
            {rule: group, create: true}, default                              | root.prod       | root.default
            """)
    void aRuleForGroupsYieldsTheRecordedQueueIfSomeGroupLeadsThere(String rules, String recorded, String expected) {
        String queues = "queues: [{name: prod, queues: [etl]}, default]\nplacement: [" + rules + "]";

        ReplayResult outcome = replay(SimulatedCluster.of(1, SLOT), queues, job("a", 0, recorded, tasks(1, 5)));

        assertThat(outcome.finished()).extracting(Finished::queue).containsExactly(expected);
    }

    @Test
    void aGangThatWaitsForHoursWakesNothingMeanwhile() {
        long hourMs = 3_600_000;
        List<WorkloadJob> jobs = new ArrayList<>();
        for (int n = 0; n < 2; n++) {
            jobs.add(job("runs" + n, 0, "default", gang(32, 3 * hourMs, hourMs * 4)));
        }
        jobs.add(job("ends meanwhile", 0, "default", gang(32, 600_000, 600_000)));
        jobs.add(job("waits", 1000, "default", gang(128, hourMs, hourMs)));
        jobs.add(job("overtakes", 2000, "default", gang(32, hourMs, hourMs * 9)));
        // Usage is charged from a timer, which takes a few hundred steps. Reviews from a timer would take 100,000.
        AtomicInteger steps = new AtomicInteger();

        ReplayResult outcome = Replay.run(
                jobs,
                SimulatedCluster.of(128, SLOT),
                QueueFile.DEFAULT,
                1,
                over -> assertThat(steps.incrementAndGet()).as("steps").isLessThan(2000));

        assertThat(outcome.finished()).hasSize(5);
        assertThat(outcome.spanMs()).isEqualTo(5 * hourMs);
    }

    @Test
    void aFailingNodeIsSuspendedAndFailsNoJob() {
        WorkloadJob[] jobs = IntStream.range(0, 40)
                .mapToObj(n -> job("j" + n, n * 300_000L, "default", tasks(32, 100)))
                .toArray(WorkloadJob[]::new);

        ReplayResult outcome = replay(SimulatedCluster.of(5, SLOT.times(4)).withFailing(1), FIFO, jobs);

        assertThat(outcome.finished()).hasSize(40);
        assertThat(outcome.suspensions()).isPositive();
        assertThat(outcome.failedTries()).isPositive();
    }

    @Test
    void jobsFailAndNoNodeIsSuspendedWhereEveryNodeFails() {
        ReplayResult outcome = replay(
                SimulatedCluster.of(3, SLOT.times(4)).withFailing(3), FIFO, job("j", 0, "default", tasks(32, 100)));

        assertThat(outcome.unfinished())
                .extracting(ReplayResult.Unfinished::code)
                .containsExactly("FAILED");
        assertThat(outcome.suspensions()).isZero();
    }

    private static Stage gang(int members, long runMs, long timeoutMs) {
        return Stage.of(SLOT, true, members, runMs).withTimeout(Duration.ofMillis(timeoutMs));
    }

    @Test
    void utilizationIsOfTheBusiestResource() {
        Stage training = Stage.of(SLOT.with("gpu", 1), false, 1, 60_000);

        ReplayResult outcome =
                replay(SimulatedCluster.of(1, SLOT.times(8).with("gpu", 2)), FIFO, job("a", 0, "default", training));

        assertThat(outcome.resource()).isEqualTo("gpu");
        assertThat(outcome.all().utilization()).isEqualTo(0.5);
    }

    @Test
    void stagesRunInOrderWithinTheirOwnLimits() {
        Stage uneven = new Stage(SLOT, false, List.of(10_000L, 30_000L, 0L));
        Stage narrow = new Stage(SLOT, false, Collections.nCopies(4, 10_000L), null, 2, null);
        Stage cutShort = tasks(1, 500).withTimeout(Duration.ofSeconds(7));

        ReplayResult outcome =
                replay(SimulatedCluster.of(8, SLOT), FIFO, job("a", 0, "default", uneven, narrow, cutShort));

        assertThat(outcome.finished()).containsExactly(new Finished("a", "root.default", "alice", 0, 0, 57_000, 1, 87));
    }

    @Test
    void aJobLargerThanASliceOrAReplyStartsAtOnce() {
        ReplayResult outcome =
                replay(SimulatedCluster.of(2, SLOT.times(600)), FIFO, job("a", 0, "default", tasks(1200, 60)));

        assertThat(outcome.spanMs()).isEqualTo(60_000);
    }

    @Test
    void preemptedWorkIsChargedToItsQueueAndRunsAgain() {
        ReplayResult outcome = replay(
                SimulatedCluster.of(4, SLOT),
                PREEMPTING,
                job("hog", 0, "default", tasks(4, 1000)),
                job("urgent", 100, "prod", tasks(2, 60)));

        assertThat(outcome.finished())
                .extracting(Finished::id, Finished::startMs, Finished::endMs)
                .containsExactly(tuple("hog", 0L, 1_200_000L), tuple("urgent", 140_000L, 200_000L));
        assertThat(outcome.queues())
                .extracting(Figures::queue, Figures::preemptedTasks, Figures::preemptedVcoreSeconds)
                .containsExactly(tuple("root.default", 2L, 280.0), tuple("root.prod", 0L, 0.0));
        assertThat(outcome.all().utilization()).isCloseTo((4000 + 280 + 120) / 4800.0, within(1e-9));
    }

    @Test
    void onlyAJobWithATimeoutIsBackfilled() {
        WorkloadJob first = job("first", 0, "default", gang(3, 600).withTimeout(Duration.ofMinutes(10)));
        WorkloadJob wide = job("wide", 1, "default", gang(4, 100));
        Stage brief = tasks(1, 60);

        ReplayResult without =
                replay(SimulatedCluster.of(4, SLOT), FIFO, first, wide, job("small", 2, "default", brief));
        ReplayResult with = replay(
                SimulatedCluster.of(4, SLOT),
                FIFO,
                first,
                wide,
                job("small", 2, "default", brief.withTimeout(Duration.ofMinutes(2))));

        assertThat(without.finished()).extracting(Finished::startMs).containsExactly(0L, 600_000L, 700_000L);
        assertThat(with.finished()).extracting(Finished::startMs).containsExactly(0L, 2000L, 600_000L);
    }

    @Test
    void jobsThatCannotRunAreNamedAndBlockNobody() {
        ReplayResult outcome = replay(
                SimulatedCluster.of(2, SLOT),
                "queues: [{name: default, maxRunningApps: 1}]",
                job("astray", 0, "nowhere", tasks(1, 10)),
                job("weightless", 0, "default", Stage.of(Resources.NONE, false, 1, 10)),
                job("wide", 0, "default", gang(3, 10)),
                job("grows", 0, "default", tasks(1, 10), Stage.of(SLOT.times(2), false, 1, 10)),
                job("fine", 0, "default", tasks(1, 10)));

        assertThat(outcome.unfinished())
                .extracting(Unfinished::id, Unfinished::code)
                .containsExactly(
                        tuple("astray", "REFUSED"),
                        tuple("weightless", "REFUSED"),
                        tuple("wide", "TOO_LARGE"),
                        tuple("grows", "TOO_LARGE"));
        assertThat(outcome.unfinished().get(0).message()).contains("nowhere");
        assertThat(outcome.all())
                .extracting(Figures::jobs, Figures::refused, Figures::stuck)
                .containsExactly(1, 2, 2);
        assertThat(outcome.finished()).extracting(Finished::startMs).containsExactly(10_000L);
    }

    @Test
    void jobsThatAreNeverAdmittedDoNotHangTheReplay() {
        ReplayResult outcome = replay(
                SimulatedCluster.of(1, SLOT),
                "queues: [{name: shut, maxRunningApps: 0}, default]",
                job("barred", 0, "shut", tasks(1, 10)),
                job("fine", 0, "default", tasks(1, 10)));

        assertThat(outcome.unfinished())
                .extracting(Unfinished::id, Unfinished::queue, Unfinished::code)
                .containsExactly(tuple("barred", "root.shut", "MAX_RUNNING_APPS"));
        assertThat(outcome.spanMs()).isEqualTo(10_000);
    }

    @Test
    void idleYearsLoseNoNodeAndProgressReachesTheEnd() {
        List<Integer> over = new ArrayList<>();
        List<WorkloadJob> workload = List.of(
                job("late", Duration.ofDays(3000).toSeconds(), "any", tasks(1, 10)),
                job("early", 0, "any", tasks(1, 10)));

        ReplayResult outcome = Replay.run(workload, SimulatedCluster.of(1, SLOT), QueueFile.DEFAULT, 1, over::add);

        assertThat(outcome.finished())
                .extracting(Finished::id, Finished::queue, Finished::waitMs)
                .containsExactly(tuple("early", "root.default", 0L), tuple("late", "root.default", 0L));
        assertThat(over).isSorted().endsWith(2).hasSizeLessThan(10);
    }

    @Test
    void noJobsGiveEmptyFigures() {
        assertThat(replay(SimulatedCluster.of(1, SLOT), FIFO).all())
                .extracting(Figures::jobs, Figures::utilization, Figures::utilizationSeries)
                .containsExactly(0, 0.0, List.of());
    }

    @Test
    void theSameSeedGivesTheSameOutcomeAndAllWorkIsDone() {
        Random random = new Random(3);
        WorkloadJob[] jobs = IntStream.range(0, 120)
                .mapToObj(n -> job(
                        "j" + n,
                        10L * random.nextInt(300),
                        random.nextInt(4) == 0 ? "prod" : "default",
                        Stage.of(
                                SLOT.times(1 + random.nextInt(3)),
                                random.nextBoolean(),
                                1 + random.nextInt(4),
                                10_000L * (1 + random.nextInt(20)))))
                .toArray(WorkloadJob[]::new);
        SimulatedCluster fleet = SimulatedCluster.of(5, SLOT.times(4));

        ReplayResult outcome = replay(fleet, PREEMPTING, jobs);

        assertThat(replay(fleet, PREEMPTING, jobs)).isEqualTo(outcome);
        assertThat(outcome.all().jobs()).isEqualTo(jobs.length);
        assertThat(outcome.all().preemptedTasks()).isPositive();
        double work = List.of(jobs).stream()
                .map(job -> job.stages().get(0))
                .mapToDouble(stage -> stage.size().vcores() * stage.tasks() * stage.runMs(0) / 1000)
                .sum();
        assertThat(outcome.all().utilization() * 20 * outcome.spanMs() / 1000)
                .isCloseTo(work + outcome.all().preemptedVcoreSeconds(), within(1e-3));
    }

    /** The manager answers only so many nodes, ends and launches with one commit, and leaves the rest for later. */
    @ParameterizedTest
    @CsvSource({"300, 1", "200, 40", "4, 1000"})
    void aClusterThatIsFilledAndEmptiedAtOneMomentLosesNoTime(int nodes, int slots) {
        Stage wave = tasks(nodes * slots, 10);

        ReplayResult outcome =
                replay(SimulatedCluster.of(nodes, SLOT.times(slots)), FIFO, job("a", 0, "default", wave, wave));

        assertThat(outcome.all().jobs()).isEqualTo(1);
        assertThat(outcome.spanMs()).isEqualTo(20_000);
    }

    private static ReplayResult replay(SimulatedCluster fleet, String queues, WorkloadJob... jobs) {
        return Replay.run(List.of(jobs), fleet, QueueFile.parse(queues.getBytes(UTF_8)), 1, over -> {});
    }

    private static WorkloadJob job(String id, long submitSeconds, String queue, Stage... stages) {
        return new WorkloadJob(id, submitSeconds * 1000, "alice", queue, 0, List.of(stages));
    }

    private static Stage tasks(int count, long seconds) {
        return Stage.of(SLOT, false, count, seconds * 1000);
    }

    private static Stage gang(int count, long seconds) {
        return Stage.of(SLOT, true, count, seconds * 1000);
    }
}
