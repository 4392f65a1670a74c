package dev.heddle.hadoop.masters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AppId;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.NodeUpdateType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MasterRepliesTest {
    @ParameterizedTest
    @CsvSource({
        "DRAINING, DECOMMISSIONING, NODE_DECOMMISSIONING",
        "DRAINED, DECOMMISSIONING, NODE_DECOMMISSIONING",
        "EXCLUDED, DECOMMISSIONED, NODE_UNUSABLE",
        "SHUTDOWN, SHUTDOWN, NODE_UNUSABLE"
    })
    void aNodeIsUnusableOnlyOnceItHasLeft(Node.State state, NodeState reported, NodeUpdateType type) {
        NodeDirectory nodes = new NodeDirectory(id -> {
            throw ProblemException.notFound("no such node");
        });
        MasterReplies replies = new MasterReplies(new AppId(1_700_000_000_000L, 1).attempt(1), nodes, null);
        var updates = List.of(new AllocateReply.NodeUpdate(new NodeId("n1", 8042), state, "", null));
        var reply =
                new AllocateReply(2, List.of(), List.of(), Map.of(), Resources.NONE, 1, List.of(), updates, List.of());

        assertThat(replies.of(reply, List.of()).getUpdatedNodes())
                .singleElement()
                .extracting(NodeReport::getNodeState, NodeReport::getNodeUpdateType)
                .containsExactly(reported, type);
    }
}
