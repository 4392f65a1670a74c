package dev.heddle.server.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.journal.BackPressure;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SubmissionGateTest {
    private Instant now = Instant.EPOCH;
    private final SubmissionGate gate = new SubmissionGate(() -> now);
    private final List<CompletableFuture<String>> waiting = Stream.generate(CompletableFuture<String>::new)
            .limit(BackPressure.MAX_CALLS)
            .toList();

    SubmissionGateTest() {
        waiting.forEach(submission -> assertThat(gate.pass(() -> submission)).isNotDone());
    }

    @Test
    void oneTooManyIsRefusedAtOnceUntilAnotherHasEndedInAnyWay() {
        assertThat(gate.pass(() -> CompletableFuture.completedFuture("late"))
                        .handle((value, failure) -> failure)
                        .join())
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining("faster than they can be stored");
        assertThat(gate.isFull()).isTrue();

        waiting.get(0).completeExceptionally(ProblemException.invalid("no such queue"));

        assertThat(gate.isFull()).isFalse();
        assertThat(gate.pass(() -> CompletableFuture.completedFuture("late"))).isCompletedWithValue("late");
    }

    @Test
    void aCrowdIsToldToComeBackBitByBit() {
        List<Integer> waits = Stream.generate(() -> (int) gate.nextRetryAfterSeconds())
                .limit(40 * SubmissionGate.RETURNS_A_SECOND)
                .toList();

        assertThat(waits).isSorted().startsWith(1).endsWith(SubmissionGate.MAX_RETRY_AFTER_SECONDS);
        assertThat(waits).filteredOn(wait -> wait == 2).hasSize(SubmissionGate.RETURNS_A_SECOND);
        now = now.plusSeconds(SubmissionGate.MAX_RETRY_AFTER_SECONDS);
        assertThat(gate.nextRetryAfterSeconds()).isEqualTo(1);
    }
}
