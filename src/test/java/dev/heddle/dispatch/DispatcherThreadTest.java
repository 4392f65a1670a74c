package dev.heddle.dispatch;

import static dev.heddle.dispatch.DispatcherThread.Lane.CLUSTER;
import static dev.heddle.dispatch.DispatcherThread.Lane.INTERNAL;
import static dev.heddle.dispatch.DispatcherThread.Lane.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class DispatcherThreadTest {
    record Step(Runnable action) implements Event {}

    private final Dispatcher dispatcher = new Dispatcher(SteadyClock.steadyClock());
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private final DispatcherThread thread = new DispatcherThread("test", dispatcher, 4, () -> {}, this::noteFailure);

    @AfterEach
    void closeThread() {
        thread.close();
    }

    @Test
    void usersAreRefusedFirstAndOvertaken() {
        assertThat(thread.offer(USER, note("a"))).isTrue();
        assertThat(thread.offer(USER, note("b"))).isTrue();
        assertThat(thread.offer(USER, note("refused"))).isFalse();
        assertThat(thread.offer(INTERNAL, note("c"))).isTrue();
        assertThat(thread.offer(CLUSTER, note("d"))).isTrue();
        assertThat(thread.offer(CLUSTER, note("refused"))).isFalse();
        assertThat(thread.offer(INTERNAL, note("e"))).isTrue();
        assertThat(thread.depth()).isEqualTo(5);

        thread.close();

        assertThat(seen).containsExactly("c", "d", "e", "a", "b");
        assertThat(thread.offer(INTERNAL, note("too late"))).isFalse();
    }

    @Test
    void aFloodOfUrgentWorkStillLetsUsersThrough() {
        for (int i = 0; i < 2 * WorkQueue.MAX_OVERTAKES; i++) {
            thread.offer(i == 0 ? USER : INTERNAL, note(i == 0 ? "user" : "urgent"));
        }

        thread.close();

        assertThat(seen).element(WorkQueue.MAX_OVERTAKES).isEqualTo("user");
    }

    @Test
    void mastersLeaveTheLastQuarterToNodes() {
        for (int i = 0; i < 3; i++) {
            assertThat(thread.offer(DispatcherThread.Lane.MASTER, note("master")))
                    .isTrue();
        }

        assertThat(thread.offer(DispatcherThread.Lane.MASTER, note("refused"))).isFalse();
        assertThat(thread.offer(CLUSTER, note("node"))).isTrue();
    }

    @Test
    void aFailureSkipsNeitherFollowUpsNorTheEndOfTheTurn() {
        dispatcher.register(Step.class, step -> step.action().run());
        try (var observed = new DispatcherThread("test", dispatcher, 4, note("end"), this::noteFailure)) {
            observed.offer(USER, () -> {
                dispatcher.post(new Step(() -> fail("handler")));
                dispatcher.post(new Step(note("follow-up")));
                fail("work");
            });
            observed.offer(USER, note("next"));
        }

        assertThat(seen).containsExactly("work failed", "handler failed", "follow-up", "end", "next", "end");
    }

    @Test
    void anIdleThreadWakesForATimer() {
        thread.start();
        thread.offer(USER, () -> dispatcher.schedule(20, note("timer")));

        await().until(() -> seen.contains("timer"));
    }

    @Test
    void endlessWorkDoesNotStarveTimers() {
        dispatcher.schedule(20, note("timer"));
        requeueForever();
        thread.start();

        await().until(() -> seen.contains("timer"));
    }

    @Test
    void endlessTimersDoNotStarveWork() {
        rearmForever();
        thread.start();
        thread.offer(USER, note("work"));

        await().until(() -> seen.contains("work"));
    }

    @Test
    void theThreadCanCloseItself() {
        thread.start();
        thread.offer(USER, () -> {
            thread.close();
            seen.add("closed");
        });

        await().until(() -> seen.contains("closed"));
    }

    @Test
    void aCallerStandsInForAnIdleThreadAndLeavesItTheTimers() {
        thread.start();
        Thread caller = Thread.currentThread();

        standIn(() -> {
            seen.add("by the caller: " + caller.equals(Thread.currentThread()));
            dispatcher.schedule(
                    20, () -> seen.add("timer on " + Thread.currentThread().getName()));
        });

        await().until(() -> seen.size() == 2);
        assertThat(seen).containsExactly("by the caller: true", "timer on test");
    }

    @Test
    void workThatComesDuringAStandInsTurnRunsAfterIt() {
        thread.start();

        standIn(() -> {
            thread.offer(USER, note("queued"));
            seen.add("second stand-in: " + thread.tryRun(note("out of turn")));
            thread.close();
            seen.add("turn over");
        });
        thread.close();

        assertThat(seen).containsExactly("second stand-in: false", "turn over", "queued");
        assertThat(thread.tryRun(note("too late"))).isFalse();
    }

    @Test
    void standInsAndTheThreadNeverOverlapNorOvertakeQueuedWork() {
        int callers = 4;
        int each = 20_000;
        int[] done = new int[callers];
        int[] total = {0};
        rearmEveryMillisecond();
        thread.start();

        List<CompletableFuture<Void>> running = IntStream.range(0, callers)
                .mapToObj(caller -> CompletableFuture.runAsync(
                        () -> {
                            for (int i = 0; i < each; i++) {
                                int expected = i;
                                Runnable work = () -> {
                                    total[0]++;
                                    if (done[caller]++ != expected) {
                                        fail("order");
                                    }
                                };
                                if (!thread.tryRun(work)) {
                                    thread.offer(INTERNAL, work);
                                }
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();
        running.forEach(CompletableFuture::join);
        thread.close();

        assertThat(seen).isEmpty();
        assertThat(total[0]).isEqualTo(callers * each);
    }

    private void standIn(Runnable work) {
        while (!thread.tryRun(work)) {
            Thread.onSpinWait();
        }
    }

    private void rearmEveryMillisecond() {
        dispatcher.schedule(1, this::rearmEveryMillisecond);
    }

    private Runnable note(String what) {
        return () -> seen.add(what);
    }

    private void noteFailure(Throwable failure) {
        seen.add(failure.getMessage());
    }

    private static void fail(String who) {
        throw new IllegalStateException(who + " failed");
    }

    private void requeueForever() {
        thread.offer(INTERNAL, this::requeueForever);
    }

    private void rearmForever() {
        dispatcher.schedule(0, this::rearmForever);
    }
}
