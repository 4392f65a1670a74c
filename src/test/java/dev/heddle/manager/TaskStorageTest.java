package dev.heddle.manager;

import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.OutputNote;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class TaskStorageTest {
    private static final String STDERR = "x".repeat(60_000);

    /** One user may have 1,000 tasks. */
    private TestCluster cluster = new TestCluster(1 << 30, 1500);

    @Test
    void aUserHasTwoThirdsOfTheTasksThatOthersLeaveAlsoAfterARestart() {
        refused(413, () -> submit("ana", 1001));
        AppId first = submit("alice", 900);
        cluster.restart();

        refused(429, () -> submit("alice", 101));
        cluster.submit(job(tasks("few", 1_000_000).indexes("0-99")));
        submit("ben", 300);

        cluster.kill(first);
        assertThat(cluster.app(submit("alice", 700)).tasks().total()).isEqualTo(700);
    }

    @Test
    void diagnosticsBeyondAUsersShareAreCutShortUntilTheJobEnds() {
        // One user may have 250 KiB of diagnostics.
        cluster = new TestCluster(1 << 30, 7500);
        TestNode node = cluster.node("n", 10);
        AppId flood = submit("alice", 11);
        fail(node);

        assertThat(whole(flood)).isEqualTo(4);
        assertThat(cluster.containers(flood).stream().map(Container::diagnostics))
                .filteredOn(text -> text.startsWith("xxx") && text.length() < 200 && text.contains("cut short"))
                .hasSize(6);

        AppId other = submit("ben", 1);
        fail(node);
        assertThat(whole(other)).isOne();
        assertThat(cluster.app(flood).state().ended()).isTrue();

        AppId next = submit("alice", 4);
        fail(node);
        assertThat(whole(next)).isEqualTo(4);
    }

    @Test
    void oneJobKeeps16MiBOfDiagnosticsAndARestartCountsItsEarlierFailures() {
        cluster = new TestCluster();
        TestNode node = cluster.node("n", 300);
        AppId id = submit("alice", 601);
        fail(node);
        assertThat(whole(id)).isEqualTo(279);

        cluster.restart();
        fail(node);
        assertThat(whole(id)).isEqualTo(279 + 258);
    }

    @Test
    void diagnosticsThatAreCutShortStillTellOfMissingAndLostOutputs() {
        TestNode node = cluster.node("n", 1);
        String name = "r".repeat(150);
        String padding = "\n" + OutputNote.STDERR + "\n" + STDERR;

        AppId missing = submit("alice", 1);
        end(node, 0, OutputNote.of(List.of(OutputNote.missing(name))).line() + padding);
        AppId lost = submit("alice", 1);
        end(
                node,
                1,
                OutputNote.of(List.of(OutputNote.notKept(name, "too large"))).line() + padding);

        assertThat(cutNote(missing).unmatched()).singleElement().asString().startsWith("rrr");
        assertThat(cutNote(missing).reportsLoss()).isFalse();
        assertThat(cutNote(lost).reportsLoss()).isTrue();
    }

    private OutputNote cutNote(AppId id) {
        String diagnostics = cluster.containers(id).get(0).diagnostics();
        assertThat(diagnostics).contains("cut short").hasSizeLessThan(200);
        return OutputNote.in(diagnostics).orElseThrow();
    }

    private void fail(TestNode node) {
        end(node, 1, STDERR);
    }

    private void end(TestNode node, int code, String diagnostics) {
        cluster.heartbeats();
        for (var id : List.copyOf(node.running.keySet())) {
            node.end(new ContainerStatus(
                    id, ContainerStatus.State.COMPLETED, code, ExitReason.EXITED, diagnostics, null));
        }
        cluster.advance(Duration.ofSeconds(5));
    }

    private long whole(AppId id) {
        return cluster.containers(id).stream()
                .filter(each -> each.diagnostics().equals(STDERR))
                .count();
    }

    private AppId submit(String user, int count) {
        AppSpec spec =
                job(tasks("t", count)).onFailure(AppSpec.OnFailure.CONTINUE).build();
        Caller caller = new Caller(user, List.of(), false);
        return cluster.call(cluster.rm.submissions().submit(Submission.of(caller, spec, "", cluster.clock.millis())))
                .id();
    }

    private static void refused(int status, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining("heddle.max-live-tasks")
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        problem -> assertThat(problem.status()).isEqualTo(status));
    }
}
