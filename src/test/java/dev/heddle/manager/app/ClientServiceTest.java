package dev.heddle.manager.app;

import static dev.heddle.manager.TestCluster.ALICE;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Cluster;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskCounts;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.state.Commit;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClientServiceTest {
    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("n1", 1);
    private final AppSpec spec = job(tasks("a", 1)).build();

    @Test
    void aSubmissionIsNotAcknowledgedOrShownBeforeItsCommit() {
        CompletableFuture<Application> reply = cluster.rm.submissions().submit(cluster.submission(spec, null));
        Commit commit = cluster.rm.nextCommit().orElseThrow();
        CompletableFuture<NodeReply> launch = node.send(node.responseId);
        CompletableFuture<Cluster> totals = cluster.rm.views().cluster();
        assertThat(List.of(reply, launch, totals)).noneMatch(CompletableFuture::isDone);

        commit.releaseReplies();
        cluster.rm.committed();

        assertThat(reply).isCompleted();
        assertThat(cluster.call(launch).launch()).hasSize(1);
    }

    @Test
    void aCallerWhoWillNotWaitIsRefusedASizeThatNoNodeHas() {
        Resources largest = cluster.call(cluster.rm.views().largestNode());

        assertThat(cluster.call(cluster.rm.submissions().requireNodeFor(largest)))
                .isTrue();
        assertThatThrownBy(() -> cluster.rm.submissions().requireNodeFor(largest.plus(largest)))
                .hasMessageContaining("no node has more than " + largest);
    }

    @Test
    void allThatGathersDuringOneCommitIsTheNext() {
        int before = cluster.store.commits;
        List<CompletableFuture<Application>> replies = Stream.generate(
                        () -> cluster.rm.submissions().submit(cluster.submission(spec, null)))
                .limit(50)
                .toList();

        cluster.commit();

        assertThat(replies).allMatch(CompletableFuture::isDone);
        assertThat(cluster.store.commits).isEqualTo(before + 1);
    }

    @Test
    void abandoningRefusesHeldAndParkedCalls() {
        CompletableFuture<?> parked =
                cluster.rm.clients().awaitEnd(cluster.run(spec.toBuilder()), Duration.ofMinutes(1));
        CompletableFuture<?> inFlight = cluster.rm.submissions().newId(new Caller("alice", List.of(), false));
        assertThat(cluster.rm.nextCommit()).isPresent();
        CompletableFuture<?> held = cluster.rm.submissions().newId(new Caller("alice", List.of(), false));

        cluster.rm.abandon(ProblemException.unavailable("the store failed"));

        assertThat(List.of(parked, inFlight, held)).allMatch(CompletableFuture::isCompletedExceptionally);
    }

    @Test
    void theSameKeyGivesTheSameApplicationAcrossARestart() {
        AppId first = cluster.call(cluster.rm.submissions().submit(cluster.submission(spec, "k")))
                .id();
        cluster.restart();

        assertThat(cluster.call(cluster.rm.submissions().submit(cluster.submission(spec, "k")))
                        .id())
                .isEqualTo(first);
        assertThatThrownBy(() -> cluster.rm
                        .submissions()
                        .submit(cluster.submission(job(tasks("b", 1)).build(), "k")))
                .hasMessageContaining("Idempotency-Key was used for " + first);
    }

    @Test
    void anIdMustHaveBeenGivenOutAndServesOnce() {
        AppId id = cluster.call(cluster.rm.submissions().newId(new Caller("alice", List.of(), false)))
                .id();
        cluster.restart();

        assertThat(cluster.submit(spec.toBuilder()).id()).isGreaterThan(id);
        assertThat(cluster.submit(spec.toBuilder().id(id)).id()).isEqualTo(id);
        assertThatThrownBy(() -> cluster.submit(job(tasks("b", 1)).id(id))).hasMessageContaining("is taken");
        assertThatThrownBy(() -> cluster.submit(spec.toBuilder().id(new AppId(id.cluster(), 99))))
                .hasMessageContaining("not given out");
    }

    @Test
    void anUnknownQueueIsRefusedAndNothingIsStored() {
        assertThatThrownBy(() -> cluster.submit(spec.toBuilder().queue("nowhere")))
                .hasMessageContaining("nowhere");

        assertThat(cluster.rm.nextCommit()).isEmpty();
    }

    @Test
    void killStopsEverythingAndCanBeRepeated() {
        AppId id = cluster.run(job(tasks("a", 3)));

        assertThat(cluster.kill(id).diagnostics()).isEqualTo("killed by alice: enough");
        assertThat(cluster.kill(id).tasks()).isEqualTo(new TaskCounts(3, 0, 0, 0, 0, 1, 2));
        cluster.heartbeats();

        assertThat(node.running).isEmpty();
        cluster.assertNothingIsHeld();
    }

    @Test
    void onlyTheOwnerOrAnAdministratorKills() {
        AppId id = cluster.run(spec.toBuilder());

        assertThatThrownBy(() -> cluster.rm.clients().kill(new Caller("bob", List.of(), false), id, null))
                .hasMessageContaining("belongs to alice");
    }

    @Test
    void aWaitReturnsWhenTheApplicationEndsOrTheTimeIsUp() {
        AppId id = cluster.run(spec.toBuilder());
        CompletableFuture<Optional<Application>> brief = cluster.rm.clients().awaitEnd(id, Duration.ofSeconds(2));
        CompletableFuture<Optional<Application>> patient = cluster.rm.clients().awaitEnd(id, Duration.ofSeconds(30));

        cluster.advance(Duration.ofSeconds(3));
        assertThat(cluster.call(brief).orElseThrow().state()).isEqualTo(Application.State.RUNNING);
        assertThat(patient).isNotDone();

        node.exitAll(0);
        assertThat(cluster.call(patient).orElseThrow().state()).isEqualTo(Application.State.FINISHED);
    }

    @Test
    void anApplicationThatGaveUpWaitingNeverStarts() {
        cluster.run(job(tasks("first", 1)).pendingTimeout(Duration.ofSeconds(5)));
        AppId id = cluster.run(job(tasks("second", 1)).pendingTimeout(Duration.ofSeconds(5)));

        cluster.advance(Duration.ofSeconds(6));
        assertThat(node.runningTasks()).containsExactly("first[0]");
        node.exitAll(0);

        assertThat(cluster.why(id)).extracting(Reason::code).containsExactly("PENDING_TIMEOUT");
        assertThat(node.startedTasks()).containsExactly("first[0]");
        cluster.assertNothingIsHeld();
    }

    @Test
    void aChangedTimeoutAndPriorityTakeEffectAndSurviveARestart() {
        AppId first = cluster.run(job(tasks("first", 1)));
        cluster.run(job(tasks("second", 1)));
        AppId third = cluster.run(job(tasks("third", 1)));

        cluster.call(cluster.rm.clients().change(ALICE, first, new AppChange(null, null, Duration.ofSeconds(5))));
        cluster.call(cluster.rm.clients().change(ALICE, third, new AppChange(null, 9, null)));
        cluster.restart();
        cluster.advance(Duration.ofSeconds(6));

        assertThat(cluster.why(first)).extracting(Reason::code).containsExactly("TIMEOUT");
        assertThat(node.runningTasks()).containsExactly("third[0]");
    }
}
