package dev.heddle.hadoop.rm.nodes;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import dev.heddle.manager.master.AppOwner;
import java.util.Optional;

/** What the launch of a master asks of the manager. A busy manager refuses either call. */
interface LaunchCalls {
    /** Empty if the application has ended. */
    Optional<AppOwner> ownerOf(AppId app);

    void launchFailed(ContainerId master, NodeId node, String why);
}
