package dev.heddle.agent.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class PacerTest {
    private static final long HOUR_MS = Duration.ofHours(1).toMillis();

    @Test
    @Timeout(60)
    void theEarliestWakeUpHoldsAndIsNotCutShort() throws InterruptedException {
        long beganNanos = System.nanoTime();
        Pacer pacer = new Pacer();
        pacer.wakeWithin(HOUR_MS);
        pacer.wakeWithin(30);
        pacer.wakeWithin(HOUR_MS);

        pacer.awaitWake(HOUR_MS);

        assertThat(Duration.ofNanos(System.nanoTime() - beganNanos)).isGreaterThanOrEqualTo(Duration.ofMillis(30));
    }

    @Test
    void aFloodOfNudgesGetsItsBurstAndThenTenHeartbeatsASecond() throws InterruptedException {
        long beganNanos = System.nanoTime();
        Pacer pacer = new Pacer();
        for (int heartbeats = 0; heartbeats < 54; heartbeats++) {
            pacer.nudge();
            pacer.awaitWake(HOUR_MS);
            pacer.clear();
            pacer.answered(true);
        }

        // A lower bound, which no load can break.
        assertThat(Duration.ofNanos(System.nanoTime() - beganNanos)).isGreaterThanOrEqualTo(Duration.ofMillis(300));
    }
}
