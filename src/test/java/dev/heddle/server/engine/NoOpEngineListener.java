package dev.heddle.server.engine;

import dev.heddle.api.NodeId;
import dev.heddle.manager.ClusterSnapshot;

/** Ignores every event. A test overrides those that it wants to see. */
public class NoOpEngineListener implements EngineListener {
    @Override
    public void nudge(NodeId node, String url) {}

    @Override
    public void published(ClusterSnapshot snapshot) {}

    @Override
    public void committed(int rows, long nanos) {}

    @Override
    public void overloaded() {}

    @Override
    public void failed() {}
}
