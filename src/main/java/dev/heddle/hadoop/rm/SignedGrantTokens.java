package dev.heddle.hadoop.rm;

import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Grant;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.hadoop.masters.GrantTokens;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.records.YarnRecords;
import dev.heddle.hadoop.rm.nodes.ConnectedNodes;
import dev.heddle.hadoop.tokens.ClusterKeys;
import dev.heddle.hadoop.tokens.ContainerClaims;
import dev.heddle.manager.master.AppOwner;
import dev.heddle.token.TokenTerms;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.jspecify.annotations.Nullable;

/** Hadoop's own tokens for one master. Each says what Heddle's token says, under the same generation of the node's key. */
final class SignedGrantTokens implements GrantTokens {
    private final ClusterKeys keys;
    private final ConnectedNodes nodes;
    private final AttemptId attempt;
    private final AppOwner owner;

    // The grants of one ask come one after another. A master's calls are served one at a time.
    private Resources lastSize = Resources.NONE;
    private @Nullable Resource lastRecord;

    SignedGrantTokens(ClusterKeys keys, ConnectedNodes nodes, AttemptId attempt, AppOwner owner) {
        this.keys = keys;
        this.nodes = nodes;
        this.attempt = attempt;
        this.owner = owner;
    }

    @Override
    public Token forContainer(Grant grant, Container container) {
        TokenTerms terms = TokenTerms.in(grant.token());
        ContainerClaims claims = claims(
                grant.containerId(),
                grant.nodeId(),
                container.getResource(),
                container.getPriority(),
                container.getAllocationRequestId());
        return keys.of(grant.nodeId(), terms.keyId()).sign(claims, 0, terms.expiresAtMs());
    }

    @Override
    public Resource size(Resources resources) {
        if (lastRecord == null || !resources.equals(lastSize)) {
            lastSize = resources;
            lastRecord = new FixedResource(YarnRecords.toYarn(resources));
        }
        return lastRecord;
    }

    @Override
    public Token forResized(Container before, Resource size) {
        return nodes.tokenAfterResize(claims(
                        YarnIds.fromYarn(before.getId()),
                        YarnIds.fromYarn(before.getNodeId()),
                        size,
                        before.getPriority(),
                        before.getAllocationRequestId()))
                .orElseGet(before::getContainerToken);
    }

    private ContainerClaims claims(ContainerId id, NodeId node, Resource size, Priority priority, long requestId) {
        return new ContainerClaims(id, node, owner, size, keys.rmIdentifier(), ContainerType.TASK, priority, requestId);
    }

    @Override
    public Token forNode(NodeId node, String url, String secret) {
        return keys.of(node, TokenTerms.in(secret).keyId()).nmToken(attempt, node, owner.user());
    }
}
