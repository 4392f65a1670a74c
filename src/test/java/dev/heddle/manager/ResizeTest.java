package dev.heddle.manager;

import static dev.heddle.manager.BusyScene.apply;
import static dev.heddle.manager.BusyScene.dryRun;
import static dev.heddle.manager.TestCluster.SLOT;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AppId;
import dev.heddle.api.Ask;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Grant;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Reason;
import dev.heddle.api.ResizeRequest;
import dev.heddle.api.ResizeResult;
import dev.heddle.api.ResizeResult.Refusal;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResizeTest {
    private final TestCluster cluster = new TestCluster();
    private final List<ResizeResult> results = new ArrayList<>();
    private TestNode node;
    private TestMaster master;
    private ContainerId worker;

    @Test
    void growthIsHeldAtOnceAndReportedWhenTheNodeHasIt() {
        start(4, SLOT);
        resize(SLOT.times(3));

        assertThat(node.view().used()).isEqualTo(SLOT.times(3));
        assertThat(results()).isEmpty();
        confirm();

        assertThat(results()).containsExactly(success(SLOT.times(3)));
        assertThat(cluster.containers(app())).extracting(Container::resources).containsExactly(SLOT.times(3));
        cluster.kill(app());
        cluster.heartbeats();
        cluster.assertNothingIsHeld();
    }

    @Test
    void roomFromAShrinkGoesToOthersOnlyOnceTheNodeConfirms() {
        start(2, SLOT.times(2));
        cluster.run(job(tasks("next", 1)));
        resize(SLOT);
        cluster.advance(Duration.ofSeconds(3));
        assertThat(node.started).isEmpty();

        refuse(SLOT.times(2));
        assertThat(results())
                .containsExactly(new ResizeResult(worker, SLOT.times(2), Refusal.NODE_REFUSED, "it is in use"));
        assertThat(node.started).isEmpty();

        resize(SLOT);
        confirm();
        assertThat(node.startedTasks()).containsExactly("next[0]");
    }

    @Test
    void moreOfOneAndLessOfTheOtherHoldsBothUntilTheNodeAnswers() {
        start(4, SLOT.times(2));
        resize(Resources.of(4096, 1));
        assertThat(node.view().used()).isEqualTo(Resources.of(4096, 2));

        refuse(SLOT.times(2));
        assertThat(node.view().used()).isEqualTo(SLOT.times(2));
    }

    @Test
    void growthWaitsForItsOwnNodeEvenIfItsHostHasAnotherAndIsBlacklisted() {
        start(2, SLOT);
        cluster.run(job(tasks("neighbour", 1)));
        cluster.call(cluster.rm.nodes().register(NodeRegistration.of(new NodeId("n1", 9), SLOT.times(8))));
        hear(master.receive(master.send(new AllocateRequest(
                master.responseId,
                null,
                0,
                List.of(),
                List.of(),
                new AllocateRequest.Blacklist(List.of("n1"), List.of())))));
        resize(SLOT.times(2));

        assertThat(node.resizes).isEmpty();
        assertThat(cluster.why(app())).singleElement().satisfies(reason -> {
            assertThat(reason.code()).isEqualTo("CLUSTER_FULL");
            assertThat(reason.message())
                    .startsWith("the growth of " + worker + " needs 1 GiB and 1 vcore, but its node has");
            assertThat(reason.fix()).isEqualTo("wait for room on n1:8042, or ask for a new container of the full size");
        });
        node.exit(node.containerOf("neighbour[0]"), 0);
        confirm();
        assertThat(results()).containsExactly(success(SLOT.times(2)));
    }

    @Test
    void aStreamOfSmallTasksDoesNotStarveGrowth() {
        start(4, SLOT);
        cluster.run(job(tasks("small", 50)));
        resize(SLOT.times(3));
        for (int ended = 0; ended < 4 && node.resizes.isEmpty(); ended++) {
            node.exit(
                    node.running.keySet().stream()
                            .filter(id -> !id.equals(worker))
                            .findFirst()
                            .orElseThrow(),
                    0);
        }
        confirm();
        assertThat(results()).containsExactly(success(SLOT.times(3)));
    }

    @Test
    void growthKeepsToTheQueuesMaxAndADryRunShowsWhatAHigherOneGives() {
        String file = "queues: [{name: default, max: {vcores: %d}}]";
        apply(cluster, file.formatted(2));
        start(4, SLOT);
        resize(SLOT.times(3));

        assertThat(cluster.why(app())).extracting(Reason::code).containsExactly("QUEUE_MAX");
        assertThat(dryRun(cluster, file.formatted(3)).queues()).last().satisfies(queue -> {
            assertThat(queue.anyway().used()).isEqualTo(SLOT);
            assertThat(queue.after().used()).isEqualTo(SLOT.times(3));
        });
        apply(cluster, file.formatted(3));
        confirm();
        assertThat(results()).containsExactly(success(SLOT.times(3)));
    }

    @Test
    void growthKeepsToTheUsersLimit() {
        apply(cluster, "queues: [{name: default, min: 50%, userLimit: {factor: 1}}]");
        start(4, SLOT);
        resize(SLOT.times(3));

        assertThat(node.resizes).isEmpty();
        assertThat(cluster.why(app())).extracting(Reason::code).containsExactly("USER_LIMIT");
    }

    @Test
    void theLargestContainerIsCheckedAtTheRequestAndAgainAtTheGrantButNeverStopsAShrink() {
        String file = "queues: [{name: default, maxContainer: {vcores: %d}}]";
        apply(cluster, file.formatted(4));
        start(5, SLOT.times(3));
        cluster.run(job(tasks("neighbour", 2)));
        resize(SLOT.times(5));
        resize(SLOT.times(4));
        apply(cluster, file.formatted(1));
        node.exit(node.containerOf("neighbour[0]"), 0);
        node.exit(node.containerOf("neighbour[1]"), 0);

        assertThat(results()).extracting(ResizeResult::refusal).containsExactly(Refusal.TOO_LARGE, Refusal.TOO_LARGE);
        assertThat(node.view().used()).isEqualTo(SLOT.times(3));
        resize(SLOT.times(2));
        confirm();
        assertThat(results()).containsExactly(success(SLOT.times(2)));
    }

    @Test
    void whatCanNeverBeDoneIsRefusedInTheSameCall() {
        start(2, SLOT);
        resize(SLOT.times(3));
        resize(SLOT.with(Resources.GPU, 1));
        resize(Resources.of(0, 1));
        request(ResizeRequest.of(new ContainerId(1, master.attempt, 99), SLOT));
        node.labels = Map.of();
        node.register();
        resize(SLOT.times(2));

        assertThat(results)
                .extracting(ResizeResult::refusal)
                .containsExactly(
                        Refusal.TOO_LARGE, Refusal.INVALID, Refusal.INVALID, Refusal.NOT_LIVE, Refusal.UNSUPPORTED);
        assertThat(results.get(4).diagnostics()).contains("n1:8042", "0.1.0");
        assertThat(node.resizes).isEmpty();
    }

    @Test
    void theMastersOwnContainerKeepsItsSize() {
        addNode(2);
        cluster.run(TestCluster.withMaster());
        master = node.master();
        worker = node.containerOf(master);
        resize(SLOT.times(2));

        assertThat(results()).extracting(ResizeResult::refusal).containsExactly(Refusal.INVALID);
    }

    @Test
    void aRequestBeforeTheStartWaitsForItAndKeepsWhatItLeavesOut() {
        addNode(2);
        master = cluster.unmanagedMaster();
        Grant grant = master.ask(1).get(0);
        worker = grant.containerId();
        request(new ResizeRequest(worker, ResourceSpec.parse(Map.of("memory", "2Gi"))));
        assertThat(node.resizes).isEmpty();

        node.start(grant);
        confirm();
        assertThat(results()).containsExactly(success(Resources.of(2048, 1)));
    }

    @Test
    void aLaterRequestReplacesAnEarlierOneAndOnlyItIsAnswered() {
        start(4, SLOT);
        resize(SLOT.times(2));
        resize(SLOT.times(4));
        resize(SLOT.times(3));
        confirm();
        confirm();
        assertThat(results()).containsExactly(success(SLOT.times(3)));

        cluster.run(job(tasks("neighbour", 1)));
        resize(SLOT.times(4));
        resize(SLOT.times(3));
        assertThat(results()).containsExactly(success(SLOT.times(3)));
        assertThat(master.app().pending()).isEqualTo(Resources.NONE);
    }

    @Test
    void theContainersEndAnswersItsRequestAndLeavesNothingWaiting() {
        start(2, SLOT);
        AppId neighbour = cluster.run(job(tasks("neighbour", 1)));
        resize(SLOT.times(2));
        node.exit(worker, 0);

        assertThat(results()).extracting(ResizeResult::refusal).containsExactly(Refusal.NOT_LIVE);
        assertThat(master.app().pending()).isEqualTo(Resources.NONE);
        cluster.kill(neighbour);
        assertThat(node.view().used()).isEqualTo(Resources.NONE);
    }

    @Test
    void aRestartedServerAsksTheNodeAgainAndIgnoresTheAnswerToTheOlderCommand() {
        start(4, SLOT.times(2));
        resize(Resources.of(4096, 1));
        cluster.restart();
        cluster.heartbeats();
        master.register();
        resize(Resources.of(4096, 1));

        refuse(SLOT.times(2));
        assertThat(node.view().used()).isEqualTo(Resources.of(4096, 2));
        confirm();
        assertThat(results()).containsExactly(success(Resources.of(4096, 1)));

        cluster.restart();
        cluster.heartbeats();
        assertThat(node.resizes).isEmpty();
        assertThat(node.view().used()).isEqualTo(Resources.of(4096, 1));
    }

    @Test
    void eachSizeIsChargedForItsTimeAcrossARestart() {
        start(4, SLOT);
        cluster.advance(Duration.ofSeconds(10));
        resize(SLOT.times(4));
        confirm();
        cluster.advance(Duration.ofSeconds(5));
        cluster.restart();
        master.register();
        cluster.advance(Duration.ofSeconds(5));
        resize(SLOT.times(2));
        confirm();
        cluster.advance(Duration.ofSeconds(10));

        assertThat(master.app().resourceSeconds()).containsEntry(Resources.VCORES, 10.0 + 40 + 20);
    }

    private void addNode(int slots) {
        node = cluster.node("n1", slots);
        node.labels = Capabilities.withAgentV2(Map.of());
        node.register();
    }

    private void start(int slots, Resources size) {
        addNode(slots);
        master = cluster.unmanagedMaster();
        Grant grant = master.allocate(Ask.of("work", 1, size)).allocated().get(0);
        node.start(grant);
        worker = grant.containerId();
    }

    private AppId app() {
        return master.attempt.app();
    }

    private void resize(Resources size) {
        request(ResizeRequest.of(worker, size));
    }

    private void request(ResizeRequest request) {
        hear(master.receive(master.send(
                new AllocateRequest(master.responseId, null, 0, List.of(), List.of(), null, List.of(request)))));
        cluster.heartbeats();
    }

    private void hear(AllocateReply reply) {
        results.addAll(reply.resized());
    }

    /** Those since the last call. */
    private List<ResizeResult> results() {
        hear(master.allocate());
        List<ResizeResult> heard = List.copyOf(results);
        results.clear();
        return heard;
    }

    private ResizeResult success(Resources size) {
        return new ResizeResult(worker, size, null, null);
    }

    /** The node carries out its oldest command. */
    private void confirm() {
        cluster.heartbeats();
        NodeReply.Resize command = node.resizes.remove(0);
        node.resized.add(new Heartbeat.Resized(worker, command.id(), command.resources(), null));
        cluster.heartbeats();
    }

    private void refuse(Resources kept) {
        node.resized.add(new Heartbeat.Resized(worker, node.resizes.remove(0).id(), kept, "it is in use"));
        cluster.heartbeats();
    }
}
