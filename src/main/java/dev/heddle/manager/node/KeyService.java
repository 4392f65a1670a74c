package dev.heddle.manager.node;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.KeyStatus;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rolls the nodes' master key over, periodically and on demand. Heartbeat replies carry the new key to the agents. */
public final class KeyService {
    private final RMContext context;
    private final ClusterIdentity identity;
    private final NodeRegistry nodes;
    private final DeadlineTimer timer;

    public KeyService(RMContext context, ClusterIdentity identity, NodeRegistry nodes) {
        this.context = context;
        this.identity = identity;
        this.nodes = nodes;
        this.timer = new DeadlineTimer(context.dispatcher());
        timer.setAt(nextRollAt(), () -> rollOver(Caller.SERVER));
    }

    public ClusterIdentity identity() {
        return identity;
    }

    public CompletableFuture<KeyStatus> status() {
        long behind = present()
                .filter(node -> node.agent().key().id() != identity.newestKeyId())
                .count();
        Instant rolledAt = Instant.ofEpochMilli(identity.rolledAtMs());
        return context.journal()
                .whenDurable(new KeyStatus(identity.newestKeyId(), rolledAt, nextRollAt(), (int) behind));
    }

    public CompletableFuture<KeyStatus> roll(Caller caller) {
        caller.requireAdmin("roll the keys over");
        rollOver(caller);
        return status();
    }

    private void rollOver(Caller caller) {
        Set<Integer> stillSigning =
                present().map(node -> node.agent().key().id()).collect(Collectors.toSet());
        identity.roll(context.now().toEpochMilli(), context.random(), stillSigning);
        context.audit().changed(caller, AuditEntry.ROLL_KEY, identity.newestKeyId(), "");
        timer.setAt(nextRollAt(), () -> rollOver(Caller.SERVER));
    }

    private Stream<RMNode> present() {
        return nodes.all().stream().filter(node -> !node.isGone());
    }

    private Instant nextRollAt() {
        return Instant.ofEpochMilli(identity.rolledAtMs())
                .plus(context.settings().keyRollover());
    }
}
