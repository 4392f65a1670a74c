package dev.heddle.scheduler;

import static dev.heddle.scheduler.SmallCluster.id;
import static dev.heddle.scheduler.SmallCluster.request;
import static dev.heddle.scheduler.SmallCluster.size;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Placement;
import dev.heddle.api.Preference;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.explain.Explainer;
import dev.heddle.scheduler.state.NodeSpec;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The words of the reasons that lie with the nodes. */
class WhyTest {
    private final SmallCluster cluster = new SmallCluster();

    @Test
    void anApplicationThatWantsNothingHasNoReason() {
        cluster.node("n1", size(8, 8));

        assertThat(why(cluster.app(request(size(1, 1)), 2))).isEmpty();
        assertThat(why(new AppId(9, 9))).isEmpty();
    }

    @Test
    void aMasterSubmittedToAClusterWithoutNodesIsToldSo() {
        AppId app = cluster.app(
                new ResourceRequest("", size(2, 1), 0, Placement.ANYWHERE, true, ResourceRequest.UNLIMITED), 1);

        assertThat(why(app))
                .containsExactly(new Reason(
                        "NO_NODES",
                        "the master needs 2 GiB and 1 vcore, but the cluster has no nodes",
                        "add a node with at least 2 GiB and 1 vcore"));
    }

    @Test
    void whenEveryDiskIsFullTheDisksAreNamed() {
        IntStream.rangeClosed(1, 5).forEach(n -> closed("n" + n, size(8, 8), "/data is\n97% full"));

        assertThat(why(cluster.app(request(size(1, 1)), 1)))
                .containsExactly(new Reason(
                        "NODES_UNHEALTHY",
                        "\"work\" needs 1 GiB and 1 vcore, but every node that could run it is out of service: n1:8042 (/data is 97% full),"
                                + " n2:8042 (/data is 97% full), n3:8042 (/data is 97% full) and 2 more",
                        "bring n1:8042 back into service"));
    }

    @Test
    void onlyTheClosedNodesThatWouldHelpAreNamed() {
        cluster.node("small", size(2, 2));
        closed("tiny", size(1, 1), "no disk");
        closed("big", size(64, 8), "it is draining");

        assertThat(why(cluster.app(request(size(32, 1)), 1)))
                .containsExactly(new Reason(
                        "NODES_UNHEALTHY",
                        "\"work\" needs 32 GiB and 1 vcore, but every node that could run it is out of service: big:8042 (it is draining)",
                        "bring big:8042 back into service"));
    }

    @Test
    void aContainerLargerThanEveryNodeIsToldWhatWouldFit() {
        cluster.node("n1", size(4, 8));
        cluster.node("n2", size(8, 8));

        assertThat(why(cluster.app(request(size(12, 1)), 1)))
                .containsExactly(new Reason(
                        "TOO_LARGE",
                        "\"work\" needs 12 GiB and 1 vcore, but no node is that large: the nearest has 8 GiB",
                        "lower the resources of \"work\" to memory: 8Gi, or add a larger node"));
    }

    @Test
    void aResourceThatNoNodeHasIsNamed() {
        cluster.node("n1", size(8, 8));

        assertThat(why(cluster.app(request(size(1, 1).with("gpu", 2)), 1)))
                .containsExactly(new Reason(
                        "TOO_LARGE",
                        "\"work\" needs 1 GiB, 1 vcore and 2 gpu, but no node has any gpu",
                        "add a node with at least 1 GiB, 1 vcore and 2 gpu"));
    }

    @Test
    void aGangLargerThanTheClusterIsTooLarge() {
        cluster.node("n1", size(4, 4));

        assertThat(why(cluster.app(request(Placement.ANYWHERE.asGang()), 6)))
                .containsExactly(new Reason(
                        "TOO_LARGE",
                        "\"work\" needs 6 containers of 1 GiB and 1 vcore at once, but the whole cluster could hold only 4",
                        "add 2 nodes with at least 1 GiB and 1 vcore"));
    }

    @Test
    void aLabelThatNoNodeHasIsNamed() {
        cluster.node("n1", size(8, 8));

        assertThat(why(cluster.app(request(Placement.ANYWHERE.withLabels(Map.of("disk", "ssd"))), 1)))
                .containsExactly(new Reason(
                        "NO_MATCHING_NODE",
                        "\"work\" needs 1 GiB and 1 vcore on a node labelled disk=ssd, but no node of that size is",
                        "add a node with at least 1 GiB and 1 vcore, labelled disk=ssd"));
    }

    @Test
    void theFixForABlacklistNamesItsEntry() {
        cluster.node("n1", size(8, 8));
        AppId app = cluster.app(request(size(1, 1)), 1);
        cluster.scheduler.blacklist(app, List.of("/r1", "elsewhere"), List.of());

        assertThat(why(app))
                .containsExactly(new Reason(
                        "NO_MATCHING_NODE",
                        "\"work\" needs 1 GiB and 1 vcore, but the application has blacklisted n1:8042, and no other node can take it",
                        "take /r1 off the application's blacklist"));
    }

    @Test
    void strictLocalityNamesItsPlaces() {
        cluster.node("n1", size(8, 8));

        assertThat(why(cluster.app(request(Placement.ANYWHERE.onlyOn(Preference.onHost("n7"))), 1)))
                .containsExactly(new Reason(
                        "NO_MATCHING_NODE",
                        "\"work\" needs 1 GiB and 1 vcore on n7 only, where no node can take it",
                        "set relaxLocality of \"work\" to true"));
    }

    @Test
    void maxPerNodeIsRaisedJustEnoughForAGang() {
        cluster.node("n1", size(8, 8));
        cluster.node("n2", size(2, 2));

        assertThat(why(cluster.app(request(Placement.ANYWHERE.asGang().withMaxPerNode(1)), 6)))
                .containsExactly(new Reason(
                        "NO_MATCHING_NODE",
                        "\"work\" needs 6 containers of 1 GiB and 1 vcore at once, but its maxPerNode of 1 leaves only 2 places on"
                                + " the 2 nodes that it can use",
                        "raise maxPerNode of \"work\" to 4"));
    }

    @Test
    void aFullClusterNamesWhatIsShortAndWhoHoldsIt() {
        cluster.node("n1", size(8, 4));
        cluster.app(request(size(1, 1)), 1);
        cluster.app(request(size(1, 1)), 3);
        cluster.schedule();

        assertThat(why(cluster.app(request(size(1, 1)), 1)))
                .containsExactly(new Reason(
                        "CLUSTER_FULL",
                        "\"work\" needs 1 GiB and 1 vcore, but the nodes have no vcores free; application_1_0002 (alice, root.default)"
                                + " holds the most, 3 vcores",
                        "wait for 1 vcore to come free on n1:8042, or add a node"));
    }

    @Test
    void aFullClusterNamesTheNodesOutOfServiceThatWouldHaveRoom() {
        cluster.node("n1", size(2, 1));
        closed("tiny", size(1, 1), "no disk");
        closed("n2", size(8, 8), "drained by ann");

        assertThat(why(cluster.app(request(size(2, 1)), 2)))
                .singleElement()
                .extracting(Reason::message)
                .asString()
                .endsWith("; out of service: n2:8042 (drained by ann)");
    }

    @Test
    void roomThatIsInPiecesIsSaidToBe() {
        cluster.node("n1", size(4, 4));
        cluster.node("n2", size(5, 4));

        assertThat(why(cluster.app(request(size(3, 1)), 3)))
                .containsExactly(new Reason(
                        "CLUSTER_FULL",
                        "\"work\" needs 3 GiB and 1 vcore, but the nodes have 3 GiB free only in pieces of at most 2 GiB; this application"
                                + " holds the most, 6 GiB",
                        "wait for 1 GiB to come free on n2:8042, or add a node"));
    }

    @Test
    void aGangIsToldForHowManyThereIsRoom() {
        cluster.node("n1", size(8, 8));
        cluster.app(request(Placement.ANYWHERE.asGang()), 6);

        assertThat(why(cluster.app(request(Placement.ANYWHERE.asGang()), 6)))
                .containsExactly(new Reason(
                        "GANG_WAIT",
                        "\"work\" needs 6 containers of 1 GiB and 1 vcore at once, but there is room for only 2; application_1_0001"
                                + " (alice, root.default) holds the most, 6 GiB",
                        "wait for 4 GiB and 4 vcores to come free on n1:8042, or add a node"));
    }

    @Test
    void aWaitForLocalitySaysHowLongItMayLast() {
        cluster.node("n1", size(1, 1));
        cluster.node("n2", size(8, 8));
        AppId app = cluster.app(request(Placement.ANYWHERE.preferring(Preference.onHost("n1"))), 2);
        cluster.schedule();
        cluster.advance(1_000);

        assertThat(why(app))
                .containsExactly(new Reason(
                        "LOCALITY_WAIT",
                        "\"work\" could run elsewhere, but prefers to wait for room on n1",
                        "wait up to 5s"));
    }

    @Test
    void betweenTwoSlicesOfSchedulingAnAskIsInLine() {
        cluster.node("n1", size(8, 8));
        AppId app = cluster.app(request(size(1, 1)), 4);
        cluster.scheduler.schedule(1);

        assertThat(cluster.scheduler.why(app))
                .containsExactly(new Reason(
                        "IN_LINE",
                        "\"work\" needs 1 GiB and 1 vcore, and is in line for room that is free",
                        "wait a moment"));
    }

    @Test
    void likeAsksShareAReasonAndTheMostBindingComesFirst() {
        cluster.node("n1", size(1, 1));
        AppId app = cluster.app(request(size(1, 1)), 2);
        IntStream.range(0, 3)
                .forEach(i -> cluster.scheduler.ask(app, request("big" + i, size(2, 1), Placement.ANYWHERE), 1));

        assertThat(why(app)).extracting(Reason::code).containsExactly("TOO_LARGE", "CLUSTER_FULL");
        assertThat(why(app).get(0).message()).startsWith("\"big0\" (and 2 asks like it) needs 2 GiB");
    }

    @Test
    void thereAreOnlySoManyReasons() {
        cluster.node("n1", size(1, 1));
        AppId app = cluster.app("default");
        IntStream.range(2, 100)
                .forEach(i -> cluster.scheduler.ask(app, request("a" + i, size(i, 1), Placement.ANYWHERE), 1));

        assertThat(why(app)).hasSize(Explainer.MAX_REASONS);
    }

    private void closed(String host, Resources size, String report) {
        cluster.scheduler.putNode(new NodeSpec(id(host), "/r1", size, Map.of(), false, report, NodeSpec.NO_DRAIN));
    }

    private List<Reason> why(AppId app) {
        cluster.schedule();
        return cluster.scheduler.why(app);
    }
}
