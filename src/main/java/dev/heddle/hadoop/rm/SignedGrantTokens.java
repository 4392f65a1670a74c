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
import dev.heddle.token.ContainerToken;
import dev.heddle.token.Keys;
import dev.heddle.token.NodeToken;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.jspecify.annotations.Nullable;

/** Hadoop's own tokens for one master. Each says what Heddle's token says, under the same generation of the node's key. */
final class SignedGrantTokens implements GrantTokens {
    /** Heddle's tokens are only read here. The node judges their expiry. */
    private static final long BEFORE_ANY_EXPIRY = 0;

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
        TokenTerms terms = TokenTerms.in(grant.token()).orElseGet(() -> termsOfSigned(grant));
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

    private TokenTerms termsOfSigned(Grant grant) {
        AtomicInteger keyId = new AtomicInteger();
        ContainerToken claims = ContainerToken.verify(grant.token(), keysOf(grant.nodeId(), keyId), BEFORE_ANY_EXPIRY);
        return new TokenTerms(keyId.get(), claims.expiresAtMs());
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
        AtomicInteger keyId = new AtomicInteger();
        NodeToken.verify(secret, keysOf(node, keyId), BEFORE_ANY_EXPIRY);
        return keys.of(node, keyId.get()).nmToken(attempt, node, owner.user());
    }

    /** Notes in {@code named} which of the node's keys a token names. */
    private Keys keysOf(NodeId node, AtomicInteger named) {
        return keyId -> {
            named.set(keyId);
            return keys.of(node, keyId).nodeKey();
        };
    }
}
