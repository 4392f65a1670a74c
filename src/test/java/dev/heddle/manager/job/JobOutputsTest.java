package dev.heddle.manager.job;

import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Placement;
import dev.heddle.api.UnmatchedOutputs;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobOutputsTest {
    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("n1", 4);

    /** The diagnostics that agents of 0.1.0 send. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "outputs: \"a \"b\" was not kept: its name is not UTF-8, \"c\" was not kept: it is a link",
                "outputs: \"a\" was not kept: it is a link, 2 more were not kept",
                "outputs: none could be kept: the server cannot store it",
                "outputs: \"c\" is missing, the search stopped after 1000000 files and folders"
            })
    void aSuccessThatDroppedOutputsIsAFailureAndUsesARetry(String diagnostics) {
        AppId id = cluster.run(job(tasks("a", 1).retries(1)));

        exit("a[0]", 0, diagnostics);
        exit("a[0]", 0, diagnostics);

        assertThat(cluster.task(id, 0, 0).exitReason()).isEqualTo(ExitReason.OUTPUTS_FAILED);
        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.FAILED);
        assertThat(cluster.app(id).exitCode()).isNull();
        assertThat(cluster.app(id).diagnostics()).contains(diagnostics);
    }

    @Test
    void outputsThatMatchedNothingInALastTryAreCountedAcrossARestart() {
        AppId id = cluster.run(job(tasks("a", 3).retries(1)));

        exit("a[0]", 1, "exited with code 1\noutputs: \"retried\" is missing");
        exit("a[1]", 0, "outputs: \"x\" is missing");
        cluster.restart();
        cluster.heartbeats();
        exit("a[2]", 0, "outputs: \"x\" is missing, \"*.y\" is missing");
        node.exitAll(0);

        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(cluster.app(id).unmatchedOutputs()).isEqualTo(new UnmatchedOutputs(List.of("x", "*.y"), 2, "a[1]"));
    }

    @Test
    void theLinksThatAnOlderAgentLeftOutFailNothing() {
        AppId id = cluster.run(job(tasks("a", 1)));

        exit("a[0]", 0, "outputs: \"o/a\" was not kept: it is a link, \"o/b\" was not kept: it is a link");

        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
    }

    @Test
    void onlyTheLastTryOfAGangCounts() {
        AppId id = cluster.run(
                job(tasks("a", 2).placement(Placement.ANYWHERE.asGang()).retries(1)));

        exit("a[0]", 0, "outputs: \"early\" is missing");
        exit("a[1]", 1, "exited with code 1");
        cluster.heartbeats();
        exit("a[1]", 0, "outputs: \"x\" is missing");
        exit("a[0]", 0, "outputs: \"x\" is missing");

        assertThat(cluster.app(id).unmatchedOutputs()).isEqualTo(new UnmatchedOutputs(List.of("x"), 2, "a[1]"));
    }

    @Test
    void aKilledJobsContainersAreStoppingUntilTheirNodeReportsEachEnd() {
        AppId id = cluster.run(job(tasks("a", 3)));
        exit("a[0]", 0, "");
        assertThat(stopping(id)).isEmpty();
        node.obeysStops = false;

        cluster.kill(id);
        assertThat(stopping(id)).containsExactly(1, 2);
        cluster.advance(Duration.ofMinutes(2));
        exit("a[1]", 143, "");
        assertThat(stopping(id)).containsExactly(2);
        exit("a[2]", 143, "");
        assertThat(stopping(id)).isEmpty();
    }

    @Test
    void aRestartOfTheServerHidesNoStoppingContainer() {
        AppId id = cluster.run(job(tasks("a", 3)));
        exit("a[0]", 0, "");
        node.obeysStops = false;
        cluster.kill(id);
        exit("a[1]", 143, "");

        cluster.restart();
        assertThat(stopping(id)).as("before the node has said which it has").containsExactly(1, 2);
        cluster.heartbeats();
        assertThat(stopping(id)).containsExactly(2);
        exit("a[2]", 143, "");
        assertThat(stopping(id)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void nothingIsAwaitedFromANodeThatIsLostOrWiped(boolean lost) {
        AppId id = cluster.run(job(tasks("a", 1)));
        node.obeysStops = false;
        cluster.kill(id);
        cluster.heartbeats();
        assertThat(stopping(id)).containsExactly(0);

        if (lost) {
            node.up = false;
            cluster.advance(TestCluster.SETTINGS.nodeExpiry().plusSeconds(1));
        } else {
            node.wipe();
            node.register();
        }

        assertThat(stopping(id)).isEmpty();
    }

    private List<Integer> stopping(AppId id) {
        return cluster.call(cluster.rm.views().stoppingContainers(cluster.containers(id))).stream()
                .map(Container::index)
                .toList();
    }

    private void exit(String task, int code, String diagnostics) {
        ContainerId id = node.containerOf(task);
        node.end(new ContainerStatus(id, ContainerStatus.State.COMPLETED, code, ExitReason.EXITED, diagnostics, null));
        cluster.heartbeats();
    }
}
