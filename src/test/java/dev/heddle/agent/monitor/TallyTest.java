package dev.heddle.agent.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.cgroup.Cgroup.OomKill;
import dev.heddle.agent.exec.Reading;
import dev.heddle.api.ContainerUsage;
import org.junit.jupiter.api.Test;

class TallyTest {
    private final Tally tally = new Tally(100, Tally.Saved.NOTHING, false, 0);

    @Test
    void aLittleOverTheLimitIsBelievedOnlyTwiceInARow() {
        tally.add(reading(150, 0), 1000);
        tally.add(reading(100, 0), 2000);
        tally.add(reading(150, 0), 3000);
        assertThat(tally.verdict()).isEmpty();

        tally.add(reading(101, 0), 4000);
        assertThat(tally.verdict().orElseThrow()).contains("101 MiB", "limit of 100 MiB");
    }

    @Test
    void moreThanDoubleIsBelievedAtOnce() {
        tally.add(reading(201, 0), 1000);
        assertThat(tally.verdict()).isPresent();
    }

    @Test
    void cpuTimeDoesNotFallWhenAnOrphanEnds() {
        tally.add(reading(30, 1500), 1000);
        tally.add(reading(20, 200), 2000);
        tally.add(reading(10, 700), 3000);
        assertThat(tally.usage()).isEqualTo(new ContainerUsage(10, 0.5, 30, 1.5, 2000));
    }

    @Test
    void timeFromBeforeAnAdoptionIsNoPeak() {
        Tally adopted = new Tally(100, new Tally.Saved(80, 1, 5000, null), true, 0);
        adopted.add(reading(10, 60_000), 1000);
        assertThat(adopted.usage()).isEqualTo(new ContainerUsage(10, 0, 80, 1, 60_000));
    }

    @Test
    void aShortageOfTheNodeIsNotBlamedOnTheContainer() {
        tally.end(new Reading(20 << 20, 0, true, OomKill.BELOW_ITS_LIMIT), 1000);
        assertThat(tally.verdict().orElseThrow()).contains("the node ran short", "20 MiB");
    }

    private static Reading reading(long memoryMb, long cpuMs) {
        return new Reading(memoryMb << 20, cpuMs, false, OomKill.NONE);
    }
}
