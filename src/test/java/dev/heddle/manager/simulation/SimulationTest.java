package dev.heddle.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final int DEFAULT_SEEDS = 200;
    private static final int SEEDS = Integer.getInteger("heddle.seeds", DEFAULT_SEEDS);
    private static final long FIRST_SEED = Long.getLong("heddle.firstSeed", 0);
    private static final int EVENTS_SHOWN = Integer.getInteger("heddle.events", 60);

    /** Runs the seeds from the first argument up to the second, without JUnit, and stops at a failure. */
    public static void main(String[] args) {
        long first = Long.parseLong(args[0]);
        long end = Long.parseLong(args[1]);
        for (long seed = first; seed < end; seed++) {
            run(seed);
            if ((seed + 1) % 1000 == 0 || seed + 1 == end) {
                System.out.println("seeds " + first + " to " + seed + " pass");
            }
        }
    }

    @Tag("full")
    @Test
    void everyGuaranteeHoldsUnderFaultsAndAllWorkFinishesAfterThem() {
        EnumSet<Occurrence> met = EnumSet.noneOf(Occurrence.class);
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            met.addAll(run(seed).met);
        }
        if (SEEDS >= DEFAULT_SEEDS) {
            assertThat(EnumSet.complementOf(met))
                    .as("the faults and outcomes that were never met")
                    .isEmpty();
        }
    }

    @Test
    void theSameSeedGivesTheSameTraceAndAnotherSeedAnother() {
        for (long seed = 0; seed < 5; seed++) {
            assertThat(trace(seed)).hasSizeGreaterThan(100).isEqualTo(trace(seed));
        }
        assertThat(trace(0)).isNotEqualTo(trace(1));
    }

    private static List<String> trace(long seed) {
        return run(seed).lastEvents(Integer.MAX_VALUE);
    }

    private static World run(long seed) {
        Simulation simulation = new Simulation(seed);
        try {
            simulation.run();
            return simulation.world;
        } catch (AssertionError | RuntimeException failure) {
            throw new AssertionError(
                    """
                    seed %d: %s
                    repeat it: ./mvnw test -Pfull -Dtest='SimulationTest#every*' -Dheddle.firstSeed=%d -Dheddle.seeds=1 -Dheddle.events=%d
                    the last events, by second:
                    %s""".formatted(
                                    seed,
                                    failure,
                                    seed,
                                    EVENTS_SHOWN,
                                    String.join("\n", simulation.world.lastEvents(EVENTS_SHOWN))),
                    failure);
        }
    }
}
