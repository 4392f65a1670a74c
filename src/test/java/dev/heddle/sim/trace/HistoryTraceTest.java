package dev.heddle.sim.trace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Locality;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskGroup;
import dev.heddle.client.Samples;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.sim.Replay;
import dev.heddle.sim.ReplayResult;
import dev.heddle.sim.SimulatedCluster;
import dev.heddle.sim.Stage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HistoryTraceTest {
    private static final Resources SMALL = Resources.of(1000, 1);
    private static final Resources LARGE = Resources.of(5000, 1);

    private final HistoryTrace history = new HistoryTrace();
    private final List<TaskGroup> groups = new ArrayList<>();
    private final List<Container> containers = new ArrayList<>();

    @Test
    void aGroupThatComesAfterAnotherIsTheNextStage() {
        groups.add(new TaskGroup("reduce", 1, List.of("map"), LARGE, false, null, null, false, null));
        groups.add(new TaskGroup("map", 2, List.of(), SMALL, false, null, 1, false, null));
        ran("map", 0, SMALL, 0, 10, ExitReason.EXITED);
        ran("map", 1, SMALL, 10, 15, ExitReason.EXITED);
        ran("reduce", 0, LARGE, 15, 18, ExitReason.EXITED);

        assertThat(stages())
                .containsExactly(
                        new Stage(SMALL, false, List.of(10_000L, 5_000L), null, 1, List.of()),
                        new Stage(LARGE, false, List.of(3_000L), null, null, List.of(0)));
    }

    @Test
    void groupsSideBySideKeepTheirOwnSizesAndSettings() {
        groups.add(new TaskGroup("a", 1, List.of(), SMALL, true, Duration.ofHours(1), null, false, null));
        groups.add(new TaskGroup("b", 1, List.of(), LARGE, false, null, null, false, null));
        ran("a", 0, SMALL, 0, 30, ExitReason.EXITED);
        ran("b", 0, LARGE, 5, 15, ExitReason.EXITED);

        assertThat(stages())
                .containsExactly(
                        new Stage(SMALL, true, List.of(30_000L), Duration.ofHours(1), null, List.of()),
                        first(LARGE, false, 10_000L));
    }

    @Test
    void oneTaskWithAGpuGivesNoneToTheOthers() {
        Resources withGpu = SMALL.with(Resources.GPU, 1);
        ran(null, 0, withGpu, 0, 30, ExitReason.EXITED);
        for (int i = 0; i < 7; i++) {
            ran(null, 0, SMALL, 0, 30, ExitReason.EXITED);
        }

        assertThat(replayOn(SMALL.times(8).with(Resources.GPU, 1)).spanMs()).isEqualTo(30_000);
    }

    @Test
    void aGroupWaitsOnlyForThoseThatItComesAfter() {
        groups.add(new TaskGroup("long", 1, List.of(), SMALL, false, null, null, false, null));
        groups.add(new TaskGroup("first", 1, List.of(), SMALL, false, null, null, false, null));
        groups.add(new TaskGroup("second", 1, List.of("first"), SMALL, false, null, null, false, null));
        groups.add(new TaskGroup("last", 1, List.of("long", "second"), SMALL, false, null, null, false, null));
        ran("long", 0, SMALL, 0, 30, ExitReason.EXITED);
        ran("first", 0, SMALL, 0, 10, ExitReason.EXITED);
        ran("second", 0, SMALL, 10, 25, ExitReason.EXITED);
        ran("last", 0, SMALL, 30, 40, ExitReason.EXITED);

        assertThat(replayOn(SMALL.times(2)).spanMs()).isEqualTo(40_000);
        assertThat(history.build().jobs().get(0).idealMs()).isEqualTo(40_000);
    }

    @Test
    void aJobIsWithdrawnAtOnceIfAnyOfItsStagesCanNeverRun() {
        ran(null, 0, SMALL, 0, 30, ExitReason.EXITED);
        ran(null, 0, LARGE, 0, 30, ExitReason.EXITED);

        ReplayResult outcome = replayOn(SMALL);

        assertThat(outcome.unfinished())
                .extracting(ReplayResult.Unfinished::code)
                .containsExactly("TOO_LARGE");
        assertThat(outcome.spanMs()).isZero();
    }

    @Test
    void aGangStaysOneAndItsTimeoutNeverCutsItShort() {
        groups.add(new TaskGroup("main", 2, List.of(), SMALL, true, Duration.ofSeconds(10), null, false, null));
        ran("main", 0, SMALL, 0, 12, ExitReason.TIMEOUT);
        ran("main", 1, SMALL, 0, 12, ExitReason.TIMEOUT);

        assertThat(stages())
                .containsExactly(first(SMALL, true, 12_000L, 12_000L).withTimeout(Duration.ofSeconds(12)));
    }

    @Test
    void aMastersContainersOfOneSizeAreOneStage() {
        ran(null, 0, SMALL, 0, 30, ExitReason.EXITED);
        ran(null, 0, SMALL, 5, 15, ExitReason.RELEASED);

        assertThat(stages()).containsExactly(first(SMALL, false, 30_000L, 10_000L));
    }

    @Test
    void failedTriesLengthenATaskAndPreemptedOnesDoNot() {
        ran("main", 0, SMALL, 0, 4, ExitReason.OUT_OF_MEMORY);
        ran("main", 0, SMALL, 4, 50, ExitReason.PREEMPTED);
        ran("main", 0, SMALL, 60, 70, ExitReason.EXITED);

        assertThat(stages()).containsExactly(first(SMALL, false, 14_000L));
    }

    @Test
    void whatNeverRanIsLeftOutAndCounted() {
        ran("main", 0, SMALL, 0, 4, ExitReason.EXITED);
        history.add(Samples.succeeded(1), groups, List.of());
        history.add(Samples.succeeded(1), groups, List.of());

        assertThat(stages()).hasSize(1);
        assertThat(history.build().warnings())
                .containsExactly(
                        "left out 2 jobs without a container that ran to its end (first: " + Samples.APP + ")");
    }

    private static Stage first(Resources size, boolean gang, Long... durationsMs) {
        return new Stage(size, gang, List.of(durationsMs), null, null, List.of());
    }

    private List<Stage> stages() {
        history.add(Samples.succeeded(1), groups, containers);
        return history.build().jobs().get(0).stages();
    }

    private ReplayResult replayOn(Resources node) {
        history.add(Samples.succeeded(1), groups, containers);
        return Replay.run(history.build().jobs(), SimulatedCluster.of(1, node), QueueFile.DEFAULT, 1, over -> {});
    }

    private void ran(String task, int index, Resources size, long fromSecond, long toSecond, ExitReason reason) {
        Instant granted = Instant.ofEpochSecond(fromSecond);
        containers.add(new Container(
                Samples.containerId(containers.size()),
                Container.State.COMPLETED,
                Samples.NODE,
                size,
                "ask",
                Locality.OFF_SWITCH,
                false,
                task,
                index,
                1,
                0,
                reason,
                "",
                null,
                granted,
                granted,
                Instant.ofEpochSecond(toSecond),
                Map.of()));
    }
}
