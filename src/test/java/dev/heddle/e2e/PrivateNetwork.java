package dev.heddle.e2e;

import java.util.ArrayList;
import java.util.List;

/**
 * A network namespace that has only loopback. Frameworks listen on 0.0.0.0 with no authentication, which a test must
 * not do on a machine's real network. Every port is free in it, and the host is named {@code localhost}.
 */
public final class PrivateNetwork {
    private static final boolean ROOT = System.getProperty("user.name").equals("root");
    private static final String SET_UP =
            "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && hostname localhost" + " && echo ready && exec sleep 3600";

    private final Program holder;

    public PrivateNetwork(Sandbox sandbox) {
        List<String> command = new ArrayList<>(List.of("unshare", "--net", "--uts"));
        if (!ROOT) {
            command.addAll(List.of("--map-current-user", "--keep-caps"));
        }
        command.addAll(List.of("sh", "-c", SET_UP));
        holder = sandbox.start(command);
        try {
            holder.awaitOutput("ready");
        } catch (AssertionError e) {
            throw new AssertionError(
                    "cannot make a network namespace: install util-linux and iproute2, and run as root or allow user"
                            + " namespaces",
                    e);
        }
    }

    /** The same command, run inside. It keeps its process id, so signals reach it. */
    public List<String> enter(List<String> command) {
        List<String> inside = new ArrayList<>(List.of("nsenter", "--target=" + holder.pid(), "--net", "--uts"));
        if (!ROOT) {
            inside.addAll(List.of("--user", "--preserve-credentials"));
        }
        inside.addAll(command);
        return inside;
    }
}
