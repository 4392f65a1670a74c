package dev.heddle.hadoop.rm.renewal;

import dev.heddle.api.AppId;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.manager.renewal.TokenRenewal;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.SystemCredentialsForAppsProto;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.utils.YarnServerBuilderUtils;
import org.jspecify.annotations.Nullable;

/**
 * The system credentials of all applications, for NodeManagers. As in YARN each gets all of them, since a master can
 * start a container on any node before that node's next heartbeat.
 */
public final class NodeCredentials implements TokenRenewal.Listener {
    private record Entry(String tokenFile, long version) {}

    private final Map<AppId, Entry> byApp = new HashMap<>();
    private volatile long version;
    private @Nullable List<SystemCredentialsForAppsProto> all;

    /** A removal is no news, and reaches the nodes with the next addition. */
    @Override
    public synchronized void systemCredentials(AppId app, @Nullable String tokenFile) {
        if (tokenFile != null) {
            byApp.put(app, new Entry(tokenFile, version + 1));
            version = version + 1;
            all = null;
        } else if (byApp.remove(app) != null) {
            all = null;
        }
    }

    synchronized void clear() {
        byApp.clear();
        all = null;
    }

    /** The first version that has the application's present credentials; 0 if it has none. */
    public synchronized long versionOf(AppId app) {
        Entry entry = byApp.get(app);
        return entry == null ? 0 : entry.version();
    }

    /** Adds them unless the node has been sent this version, and returns the version. */
    public long addTo(NodeHeartbeatResponse response, long sent) {
        long current = version;
        if (current != sent) {
            response.setSystemCredentialsForApps(all());
        }
        return current;
    }

    private synchronized List<SystemCredentialsForAppsProto> all() {
        if (all == null) {
            all = byApp.entrySet().stream()
                    .map(entry -> YarnServerBuilderUtils.newSystemCredentialsForAppsProto(
                            YarnIds.toYarn(entry.getKey()),
                            ByteBuffer.wrap(
                                    Base64.getDecoder().decode(entry.getValue().tokenFile()))))
                    .toList();
        }
        return all;
    }
}
