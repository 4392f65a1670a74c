package dev.heddle.sim.trace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Locality;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskGroup;
import dev.heddle.client.Samples;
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
                        new Stage(SMALL, false, List.of(10_000L, 5_000L), null, 1), Stage.of(LARGE, false, 1, 3_000));
    }

    @Test
    void groupsSideBySideHoldTheSameResourceSecondsAsOneStage() {
        groups.add(new TaskGroup("a", 1, List.of(), SMALL, true, Duration.ofHours(1), null, false, null));
        groups.add(new TaskGroup("b", 1, List.of(), LARGE, false, null, null, false, null));
        ran("a", 0, SMALL, 0, 30, ExitReason.EXITED);
        ran("b", 0, LARGE, 5, 15, ExitReason.EXITED);

        assertThat(stages()).containsExactly(new Stage(Resources.of(2000, 1), false, List.of(30_000L, 10_000L)));
    }

    @Test
    void aGangStaysOneAndItsTimeoutNeverCutsItShort() {
        groups.add(new TaskGroup("main", 2, List.of(), SMALL, true, Duration.ofSeconds(10), null, false, null));
        ran("main", 0, SMALL, 0, 12, ExitReason.TIMEOUT);
        ran("main", 1, SMALL, 0, 12, ExitReason.TIMEOUT);

        assertThat(stages()).containsExactly(Stage.of(SMALL, true, 2, 12_000).withTimeout(Duration.ofSeconds(12)));
    }

    @Test
    void theContainersOfAMasterAreOneStage() {
        ran(null, 0, SMALL, 0, 30, ExitReason.EXITED);
        ran(null, 0, SMALL, 5, 15, ExitReason.RELEASED);

        assertThat(stages()).containsExactly(new Stage(SMALL, false, List.of(30_000L, 10_000L)));
    }

    @Test
    void failedTriesLengthenATaskAndPreemptedOnesDoNot() {
        ran("main", 0, SMALL, 0, 4, ExitReason.OUT_OF_MEMORY);
        ran("main", 0, SMALL, 4, 50, ExitReason.PREEMPTED);
        ran("main", 0, SMALL, 60, 70, ExitReason.EXITED);

        assertThat(stages()).containsExactly(Stage.of(SMALL, false, 1, 14_000));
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

    private List<Stage> stages() {
        history.add(Samples.succeeded(1), groups, containers);
        return history.build().jobs().get(0).stages();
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
