package dev.heddle.agent.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.dispatch.ManualClock;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class UsageScheduleTest {
    private static final long START_MS = 1_700_000_000_000L;

    private final ManualClock clock = new ManualClock(START_MS);
    private final UsageSchedule schedule = new UsageSchedule(clock);

    @Test
    void usageGoesInEveryThirdIntervalHoweverOftenTheNodeHeartbeats() {
        schedule.follow(1000);
        schedule.follow(0);

        assertThat(turnsUntil(7000)).containsExactly(0L, 3000L, 6000L);
    }

    @Test
    void itFollowsAnIntervalThatTheServerLengthens() {
        schedule.follow(1000);
        assertThat(turnsUntil(1000)).containsExactly(0L);

        schedule.follow(5000);

        assertThat(turnsUntil(31_000)).containsExactly(15_000L, 30_000L);
    }

    /** Heartbeats ten times a second. */
    private List<Long> turnsUntil(long endMs) {
        List<Long> turns = new ArrayList<>();
        for (; clock.millis() < START_MS + endMs; clock.advanceTo(clock.millis() + 100)) {
            if (schedule.takeTurn()) {
                turns.add(clock.millis() - START_MS);
            }
        }
        return turns;
    }
}
