package dev.heddle.hadoop.rm;

import dev.heddle.manager.access.Caller;
import org.apache.hadoop.ipc.Server;

/** Who calls a port, and how they are told apart before a handler has looked at the call. */
enum PortCallers {
    USERS,
    MASTERS,
    NODES;

    /** A master's calls are served one after another, so more handlers would only wait. */
    int handlersEach(int handlers) {
        return this == MASTERS ? 2 : handlers / 4;
    }

    /** All NodeManagers may have one name, and a name without proof must not use up the turns of a user elsewhere. */
    String name(Server.Call call) {
        String user = call.getRemoteUser().getUserName();
        return this == MASTERS ? user : user + " " + call.getHostAddress();
    }

    /** The caller without its groups. Throws a {@code ProblemException} if it may not call. */
    Caller sender(Server.Call call, CallerIdentities identities) {
        return switch (this) {
            case USERS -> identities.userWithoutGroups(call);
            case MASTERS -> Caller.master(ConnectedMasters.provenAttempt(call.getRemoteUser()));
            case NODES -> identities.node(call, call.getHostAddress());
        };
    }
}
