package dev.heddle.hadoop.tokens;

import dev.heddle.api.AttemptId;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.ClusterIdentity;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The keys of the manager that now serves, for the threads of Hadoop RPC. */
public final class ClusterKeys {
    private static final int MAX_NODES = 100_000;

    private final Map<NodeId, HadoopNodeKeys> nodes = new ConcurrentHashMap<>();

    /** Weak, so that a standby does not keep its last term's state in memory. */
    private volatile WeakReference<ClusterIdentity> identity = new WeakReference<>(null);

    public void use(ClusterIdentity current) {
        identity = new WeakReference<>(current);
    }

    /** What container tokens and NodeManagers know the ResourceManager by. It outlasts restarts and failovers. */
    public long rmIdentifier() {
        return identity().id();
    }

    public String attemptToken(AttemptId attempt) {
        return identity().attemptToken(attempt);
    }

    public byte[] clientKey(AttemptId attempt) {
        return identity().clientKey(attempt);
    }

    public HadoopNodeKeys of(NodeId node, int keyId) {
        HadoopNodeKeys keys = nodes.get(node);
        if (keys == null || keys.nodeKey().keyId() != keyId) {
            keys = new HadoopNodeKeys(identity().keyFor(node, keyId));
            if (nodes.size() >= MAX_NODES) {
                nodes.clear();
            }
            nodes.put(node, keys);
        }
        return keys;
    }

    private ClusterIdentity identity() {
        ClusterIdentity current = identity.get();
        if (current == null) {
            throw ProblemException.unavailable("the server is recovering its state; try again");
        }
        return current;
    }
}
