package dev.heddle.server.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.dispatch.ManualClock;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.runtime.TestSettings;
import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.RMStateStore;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.server.engine.EngineSettings;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.engine.NoOpEngineListener;
import dev.heddle.store.lease.Lease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Servers with real engines, on a manual clock and a lease in memory. A server that is not stepped is paused. */
class LeadershipTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final long LEASE_MS = 6000;

    private final ManualClock clock = new ManualClock(1_700_000_000_000L);
    private final AtomicInteger epoch = new AtomicInteger();
    private final List<Server> servers = new ArrayList<>();
    private final Server a = new Server("http://a");
    private final Server b = new Server("http://b");
    private volatile String holder;
    private long expiresMs;

    @AfterEach
    void stop() {
        for (Server server : servers) {
            server.gate.complete(null);
            server.jam.complete(true);
            server.leadership.close();
        }
    }

    @Test
    void theFirstToBidLeadsForAsLongAsItRenewsAndTheOtherPointsToIt() {
        lead(a);

        run(10 * LEASE_MS, a, b);

        a.awaitServing();
        assertThat(b.leadership.leads()).isFalse();
        assertThat(b.leadership.otherLeader()).isEqualTo("http://a");
        assertThat(epoch).hasValue(1);
    }

    @Test
    void aLeaderThatWakesFromAPauseAnswersNothingFromMemoryEvenBeforeItsNextBid() {
        lead(a);
        CompletableFuture<String> answer = new CompletableFuture<>();
        CompletableFuture<String> parked = a.engine.call(Lane.USER, manager -> answer);
        a.read().join();

        run(LEASE_MS + 200, b);
        answer.complete("stale");

        assertDeposed(parked);
        assertDeposed(a.read());
        assertThat(a.engine.serving()).isFalse();
        b.awaitServing();
        run(LEASE_MS, a, b);
        assertThat(a.leadership.otherLeader()).isEqualTo("http://b");
        assertThat(epoch).hasValue(2);
        await().atMost(PATIENCE).until(() -> !a.holdsState && b.holdsState);
    }

    @Test
    void aLeaderThatCannotRenewStopsBeforeItsLeasePassesAndRecoversAfreshIfNobodyTookIt() {
        lead(a);
        a.cutOff = true;
        run(LEASE_MS / 2, a);
        assertThat(a.read()).succeedsWithin(PATIENCE);

        run(LEASE_MS / 2 - 400, a);
        assertThat(clock.millis()).isLessThan(expiresMs);
        assertThat(a.engine.serving()).isFalse();

        a.cutOff = false;
        run(300, a);
        a.awaitServing();
        assertThat(epoch).hasValue(2);
    }

    @Test
    void aLongRecoveryOrCommitDoesNotCostTheLease() {
        a.gate = new CompletableFuture<>();
        run(3 * LEASE_MS, a, b);
        a.gate.complete(null);
        a.awaitServing();

        a.gate = new CompletableFuture<>();
        CompletableFuture<?> call =
                a.engine.call(Lane.USER, manager -> manager.submissions().newId(new Caller("alice", List.of(), false)));
        await().until(() -> a.gate.getNumberOfDependents() > 0);
        run(3 * LEASE_MS, a, b);
        a.gate.complete(null);

        assertThat(call).succeedsWithin(PATIENCE);
        assertThat(epoch).hasValue(1);
    }

    @Test
    void aCleanStopHandsOverAtTheNextBid() {
        lead(a);

        a.leadership.close();
        run(100, b);

        b.awaitServing();
    }

    @Test
    void aServerThatCannotRecoverMakesWayForOneThatCan() {
        a.cannotRecover = true;
        run(100, a);
        await().atMost(PATIENCE).until(() -> a.engine.failedRecoveries() >= 5);

        run(300, a, b);

        b.awaitServing();
    }

    @Test
    void aLeaderWhoseDispatcherIsStuckMakesWayAndBidsAgainOnceItIsFree() {
        lead(a);
        CompletableFuture<?> stuck =
                a.engine.call(Lane.USER, manager -> CompletableFuture.completedFuture(a.jam.join()));
        await().until(() -> a.jam.getNumberOfDependents() > 0);

        run(6 * LEASE_MS, a);
        assertThat(holder).isNull();
        lead(b);

        a.jam.complete(true);
        assertDeposed(stuck);
        await().until(() -> a.engine.stalledMs() == 0);
        b.leadership.close();
        lead(a);
    }

    @Test
    void aStandbyForgetsALeaderOfWhichItHasNoNews() {
        run(100, a, b);
        b.cutOff = true;

        run(LEASE_MS, a, b);

        assertThat(b.leadership.otherLeader()).isNull();
    }

    @Test
    void throughAnyPausesAndOutagesOnlyTheHolderOfALiveLeaseLeads() {
        Random random = new Random(Long.getLong("heddle.seed", 1));
        List<Election> elections = servers.stream()
                .map(server -> new Election(server, server.candidate, clock))
                .toList();
        int led = 0;
        for (int turn = 0; turn < 3000; turn++) {
            int next = random.nextInt(servers.size());
            clock.advanceTo(clock.millis() + random.nextInt(1500));
            servers.get(next).cutOff ^= random.nextInt(30) == 0;
            servers.get(next).replyMs = random.nextInt(10) == 0 ? random.nextInt(9000) : 0;
            elections.get(next).step();
            for (int i = 0; i < servers.size(); i++) {
                if (elections.get(i).leaderLease() != null) {
                    led++;
                    assertThat(holder).isEqualTo(servers.get(i).candidate.url());
                    assertThat(clock.millis()).isLessThan(expiresMs);
                }
            }
        }
        assertThat(led).isPositive();
    }

    private void lead(Server server) {
        run(100, server);
        server.awaitServing();
    }

    private void run(long ms, Server... awake) {
        for (long passed = 0; passed < ms; passed += Election.STEP_MS) {
            for (Server server : awake) {
                server.runDueTimers();
                server.leadership.step();
            }
            clock.advanceTo(clock.millis() + Election.STEP_MS);
        }
    }

    private static void assertDeposed(CompletableFuture<?> call) {
        assertThat(call)
                .failsWithin(PATIENCE)
                .withThrowableOfType(ExecutionException.class)
                .havingCause()
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        problem -> assertThat(problem.code()).isEqualTo(Problem.STANDBY));
    }

    private final class Server implements Lease, RMStateStore {
        final Candidate candidate;
        final ManagerEngine engine;
        final Leadership leadership;
        final CompletableFuture<Boolean> jam = new CompletableFuture<>();
        volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
        volatile boolean cannotRecover;
        volatile boolean holdsState;
        boolean cutOff;
        long replyMs;

        Server(String url) {
            candidate = new Candidate(url, null, Duration.ofMillis(LEASE_MS));
            EngineSettings settings = new EngineSettings(TestSettings.DEFAULTS, 64, Duration.ofHours(1));
            engine = new ManagerEngine(settings, this, clock, new NoOpEngineListener(), manager -> {});
            leadership = new Leadership(engine, this, clock);
            leadership.enter(this, candidate);
            servers.add(this);
        }

        void awaitServing() {
            await().atMost(PATIENCE).pollInterval(Duration.ofMillis(5)).until(engine::serving);
        }

        /** The dispatcher sleeps by the real clock, so it must be woken to see the manual one. */
        void runDueTimers() {
            if (jam.getNumberOfDependents() == 0) {
                engine.call(Lane.INTERNAL, manager -> CompletableFuture.completedFuture(true))
                        .exceptionally(noTerm -> false)
                        .join();
            }
        }

        CompletableFuture<?> read() {
            return engine.call(Lane.USER, manager -> manager.views().cluster());
        }

        @Override
        public ClaimResult claim(Candidate self) {
            if (cutOff) {
                throw new IllegalStateException("the test cut this server off");
            }
            if (self.url().equals(holder) || clock.millis() >= expiresMs) {
                holder = self.url();
                expiresMs = clock.millis() + LEASE_MS;
            }
            clock.advanceTo(clock.millis() + replyMs);
            return new ClaimResult(self.url().equals(holder), holder);
        }

        @Override
        public void release() {
            if (candidate.url().equals(holder)) {
                holder = null;
                expiresMs = 0;
            }
        }

        @Override
        public void standBy() {
            holdsState = false;
        }

        @Override
        public RecoveredState recover() {
            gate.join();
            holdsState = true;
            if (cannotRecover) {
                throw new IllegalStateException("the test broke this server");
            }
            return new RecoveredState(epoch.incrementAndGet(), null, List.of(), List.of(), List.of(), List.of());
        }

        @Override
        public void commit(int fence, ChangeSet changes) {
            gate.join();
        }
    }
}
