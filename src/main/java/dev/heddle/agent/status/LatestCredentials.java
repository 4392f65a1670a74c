package dev.heddle.agent.status;

import dev.heddle.api.AppId;
import dev.heddle.api.NodeReply;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The latest system credentials of running applications. They come again after a restart, so none is stored. */
public final class LatestCredentials {
    /** For applications whose end the node missed. */
    private static final int MAX_APPS = 10_000;

    private final Map<AppId, String> latest = new LinkedHashMap<>(16, 0.75f, true);
    private Consumer<NodeReply.SystemCredentials> listener = renewed -> {};

    /** The listener must not block. */
    public synchronized void onRenewal(Consumer<NodeReply.SystemCredentials> listener) {
        this.listener = listener;
    }

    /** Hadoop's token file, in base64. */
    public synchronized @Nullable String of(AppId app) {
        return latest.get(app);
    }

    synchronized void follow(NodeReply reply) {
        for (NodeReply.SystemCredentials renewed : reply.systemCredentials()) {
            latest.put(renewed.appId(), renewed.credentials());
            listener.accept(renewed);
            if (latest.size() > MAX_APPS) {
                latest.remove(latest.keySet().iterator().next());
            }
        }
        reply.finishedApps().forEach(latest::remove);
    }
}
