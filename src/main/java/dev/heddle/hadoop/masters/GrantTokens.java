package dev.heddle.hadoop.masters;

import dev.heddle.api.Grant;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.hadoop.records.YarnRecords;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;

/** Turns the tokens that come with grants into those that a master shows to a node. */
public interface GrantTokens {
    /** {@code container} is the grant as YARN's record, which lacks only this token. */
    Token forContainer(Grant grant, Container container);

    /** The record of a container's size. */
    default Resource size(Resources resources) {
        return YarnRecords.toYarn(resources);
    }

    /** {@code secret} is Heddle's token for the node, whose routes are at {@code url}. */
    Token forNode(NodeId node, String url, String secret);

    /** The token of a container whose node has put a new size in force. */
    default Token forResized(Container before, Resource size) {
        return before.getContainerToken();
    }
}
