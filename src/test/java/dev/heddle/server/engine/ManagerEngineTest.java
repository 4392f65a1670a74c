package dev.heddle.server.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Cluster;
import dev.heddle.api.IssuedId;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.dispatch.ManualClock;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.manager.ClusterSnapshot;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.runtime.TestSettings;
import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.RMStateStore;
import dev.heddle.manager.state.RecoveredState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ManagerEngineTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final int CAPACITY = 64;

    private final FaultyStore store = new FaultyStore();
    private ManagerEngine engine;

    @AfterEach
    void stop() {
        store.resume();
        engine.close();
    }

    @Test
    void repliesWaitForTheirCommitAndThoseThatGatherMeanwhileShareOne() {
        start(PATIENCE);
        CompletableFuture<IssuedId> first = stalledCall();
        List<CompletableFuture<IssuedId>> later = List.of(newId(), newId(), newId());
        settle();
        assertThat(first).isNotDone();
        assertThat(later).noneMatch(CompletableFuture::isDone);

        store.resume();

        later.forEach(call -> assertThat(call).succeedsWithin(PATIENCE));
        assertThat(store.lastAppNumbers).endsWith(2, 5);
    }

    @Test
    void aCommitThatManyCallsWaitedForPutsOffTheNext() {
        ManualClock clock = startAPauseOf10Ms();
        CompletableFuture<IssuedId> next = newId();
        clock.advanceTo(clock.millis() + 9);
        settle();
        CompletableFuture<IssuedId> later = newId();
        settle();

        clock.advanceTo(clock.millis() + 1);

        assertThat(List.of(next, later)).allSatisfy(call -> assertThat(call).succeedsWithin(PATIENCE));
        assertThat(store.lastAppNumbers).endsWith(22, 24);
        assertThat(newId()).as("after a commit for few calls").succeedsWithin(PATIENCE);
    }

    @Test
    void aStopDuringThePauseBetweenCommitsRefusesWhatIsNotStored() {
        startAPauseOf10Ms();
        CompletableFuture<IssuedId> next = newId();
        settle();

        engine.close();

        assertUnavailable(next);
        assertThat(store.lastAppNumbers).endsWith(22);
    }

    @Test
    void aFailedCommitAcknowledgesNothingAndTheEngineRecoversOnceTheStoreDoes() {
        start(PATIENCE);
        store.broken = true;

        assertUnavailable(newId());
        assertThat(engine.serving()).isFalse();
        assertUnavailable(newId());
        await().until(() -> store.failedRecoveries.get() >= 2);

        store.broken = false;
        await().until(engine::serving);
        assertThat(newId().join().id().number()).isEqualTo(2);
        assertThat(epoch()).isEqualTo(2);
    }

    @Test
    void aStalledCommitCountsAsFailedAndWhatItWroteIsRecovered() {
        start(Duration.ofMillis(500));

        assertUnavailable(stalledCall());
        assertThat(engine.serving()).isFalse();

        store.resume();
        await().until(engine::serving);
        assertThat(newId().join().id().number()).isEqualTo(3);
    }

    @Test
    void whatAManagerChangedBeforeItThrewIsNeverCommitted() {
        start(PATIENCE);

        assertUnavailable(engine.call(Lane.USER, manager -> {
            var unused = manager.submissions().newId(new Caller("alice", List.of(), false));
            throw new IllegalStateException("planted by the test");
        }));

        await().until(engine::serving);
        assertThat(epoch()).isEqualTo(2);
        assertThat(store.lastAppNumbers).doesNotContain(2);
    }

    @Test
    void aReadThatThrowsFailsAloneAndTheStateStays() {
        start(PATIENCE);
        IllegalStateException bug = new IllegalStateException("planted by the test");
        CompletableFuture<IssuedId> underWay = stalledCall();

        assertThat(engine.read(Lane.USER, manager -> {
                    throw bug;
                }))
                .failsWithin(PATIENCE)
                .withThrowableOfType(ExecutionException.class)
                .withCause(bug);
        assertThat(new CoalescedRead<>(engine, manager -> {
                            throw bug;
                        })
                        .get())
                .failsWithin(PATIENCE)
                .withThrowableOfType(ExecutionException.class)
                .withCause(bug);

        store.resume();
        assertThat(underWay).succeedsWithin(PATIENCE);
        assertThat(epoch()).isEqualTo(1);
    }

    @Test
    void aSnapshotThatThrowsLeavesTheStateAlone() {
        EngineSettings settings = new EngineSettings(TestSettings.DEFAULTS, CAPACITY, PATIENCE);
        engine = ManagerEngine.start(settings, store, SteadyClock.steadyClock(), new NoOpEngineListener() {
            @Override
            public void published(ClusterSnapshot snapshot) {
                throw new IllegalStateException("planted by the test");
            }
        });

        assertThat(epoch()).isEqualTo(1);
    }

    @Test
    void aRefusalDoesNotDisturbTheManager() {
        start(PATIENCE);

        assertThat(engine.call(Lane.USER, manager -> manager.views().node(new NodeId("absent", 1))))
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withMessageContaining("absent:1");
        assertThat(epoch()).isEqualTo(1);
    }

    @Test
    void aFullQueueRefusesUsersBeforeTheCluster() {
        start(PATIENCE);
        settle();
        Semaphore entered = new Semaphore(0);
        Semaphore leave = new Semaphore(0);
        var unused = engine.call(Lane.USER, manager -> {
            entered.release();
            leave.acquireUninterruptibly();
            return CompletableFuture.completedFuture(true);
        });
        entered.acquireUninterruptibly();
        List<CompletableFuture<IssuedId>> users = new ArrayList<>();
        for (int i = 0; i <= CAPACITY / 2; i++) {
            users.add(newId());
        }
        CompletableFuture<Cluster> node =
                engine.call(Lane.CLUSTER, manager -> manager.views().cluster());
        leave.release();

        assertUnavailable(users.get(CAPACITY / 2));
        assertThat(users.get(0)).succeedsWithin(PATIENCE);
        assertThat(node).succeedsWithin(PATIENCE);
    }

    @Test
    void aStopFinishesTheCommitInFlightAndRefusesParkedCalls() {
        start(PATIENCE);
        AppSpec spec = AppSpec.builder().unmanaged().build();
        Submission submission = Submission.of(new Caller("u", List.of(), true), spec, "d", engine.nowMs());
        AppId app = engine.call(Lane.USER, manager -> manager.submissions().submit(submission))
                .join()
                .id();
        CompletableFuture<?> parked =
                engine.call(Lane.USER, manager -> manager.clients().awaitEnd(app, Duration.ofHours(1)));
        CompletableFuture<IssuedId> inFlight = stalledCall();

        CompletableFuture<Void> stopped = CompletableFuture.runAsync(engine::close);
        await().until(() -> !engine.serving());
        assertThat(stopped).isNotDone();
        store.resume();

        assertThat(stopped).succeedsWithin(PATIENCE);
        assertThat(inFlight).isCompleted();
        assertUnavailable(parked);
        assertUnavailable(newId());
    }

    @Test
    void aStopDoesNotWaitForEverOnAStuckDispatcher() {
        start(Duration.ofMillis(500));
        Semaphore leave = new Semaphore(0);
        var unused = engine.call(Lane.USER, manager -> {
            leave.acquireUninterruptibly();
            return CompletableFuture.completedFuture(true);
        });
        await().until(leave::hasQueuedThreads);

        try {
            assertThat(CompletableFuture.runAsync(engine::close)).succeedsWithin(PATIENCE);
        } finally {
            leave.release();
        }
    }

    /** Leaves application number 1 issued and durable. */
    private void start(Duration commitTimeout) {
        start(commitTimeout, SteadyClock.steadyClock());
    }

    private void start(Duration commitTimeout, SteadyClock clock) {
        EngineSettings settings = new EngineSettings(TestSettings.DEFAULTS, CAPACITY, commitTimeout);
        engine = ManagerEngine.start(settings, store, clock, new NoOpEngineListener());
        newId().join();
    }

    /** Leaves 22 ids issued, of which the last 20 shared a commit. */
    private ManualClock startAPauseOf10Ms() {
        ManualClock clock = new ManualClock(1_700_000_000_000L);
        start(PATIENCE, clock);
        var unused = stalledCall();
        List<CompletableFuture<IssuedId>> calls =
                Stream.generate(this::newId).limit(20).toList();
        settle();
        store.resume();
        calls.forEach(call -> assertThat(call).succeedsWithin(PATIENCE));
        return clock;
    }

    private CompletableFuture<IssuedId> newId() {
        return engine.call(Lane.USER, manager -> manager.submissions().newId(new Caller("alice", List.of(), false)));
    }

    private int epoch() {
        return engine.call(Lane.USER, manager -> manager.views().cluster())
                .join()
                .epoch();
    }

    /** A call whose commit has reached the store, and hangs there. */
    private CompletableFuture<IssuedId> stalledCall() {
        store.gate = new CompletableFuture<>();
        CompletableFuture<IssuedId> call = newId();
        await().until(() -> store.gate.getNumberOfDependents() > 0);
        return call;
    }

    /** Returns once the dispatcher has handled all earlier calls. */
    private void settle() {
        engine.call(Lane.USER, manager -> CompletableFuture.completedFuture(true))
                .join();
    }

    private static void assertUnavailable(CompletableFuture<?> call) {
        assertThat(call)
                .failsWithin(PATIENCE)
                .withThrowableOfType(ExecutionException.class)
                .havingCause()
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        problem -> assertThat(problem.status()).isEqualTo(503));
    }

    /** Keeps only the cluster's counters, which is enough to tell what was committed. */
    private static final class FaultyStore implements RMStateStore {
        final List<Integer> lastAppNumbers = new CopyOnWriteArrayList<>();
        final AtomicInteger failedRecoveries = new AtomicInteger();
        volatile boolean broken;
        volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
        private int epoch;
        private ClusterRecord cluster;

        @Override
        public RecoveredState recover() {
            if (broken) {
                failedRecoveries.incrementAndGet();
                throw new IllegalStateException("the test broke the store");
            }
            return new RecoveredState(++epoch, cluster, List.of(), List.of(), List.of(), List.of());
        }

        @Override
        public void commit(int fence, ChangeSet changes) {
            gate.join();
            if (broken || fence != epoch) {
                throw new IllegalStateException("the test broke the store");
            }
            if (changes.cluster() != null) {
                cluster = changes.cluster();
                lastAppNumbers.add(cluster.lastAppNumber());
            }
        }

        void resume() {
            gate.complete(null);
        }
    }
}
