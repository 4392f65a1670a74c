package dev.heddle.agent.thread;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class TimerThreadTest {
    @Test
    void repeatedWorkGoesOnAfterAnException() throws InterruptedException {
        CountDownLatch runs = new CountDownLatch(2);
        try (TimerThread timer = new TimerThread("test")) {
            timer.repeat(0, 1, () -> {
                runs.countDown();
                if (runs.getCount() == 1) {
                    throw new IllegalStateException("the first run fails");
                }
            });

            assertThat(runs.await(30, TimeUnit.SECONDS)).isTrue();
        }
    }
}
