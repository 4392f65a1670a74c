package dev.heddle.server.engine;

import dev.heddle.api.Application;
import dev.heddle.api.ExitReason;
import dev.heddle.api.NodeId;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.json.Json;
import dev.heddle.manager.Recovery;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.runtime.ManagerListener;
import dev.heddle.manager.state.RecoveredState;
import java.security.SecureRandom;

/**
 * Recovers a throwaway manager on a standby. Most of a first recovery's time goes into loading classes, so this makes a
 * later takeover faster.
 */
public final class RecoveryWarmUp implements ManagerListener {
    private RecoveryWarmUp() {}

    /** The manager has no thread and no store, so it can only be read. */
    public static ResourceManager of(EngineSettings settings, RecoveredState state, SteadyClock clock) {
        ResourceManager manager = Recovery.of(
                        settings.manager(), clock, new SecureRandom(), state, new RecoveryWarmUp())
                .manager();
        Json.write(manager.views().snapshot().cluster());
        return manager;
    }

    @Override
    public void nudge(NodeId node, String url) {}

    @Override
    public void granted(long waitedMs) {}

    @Override
    public void containerEnded(ExitReason reason, boolean succeeded) {}

    @Override
    public void appEnded(Application app) {}
}
