package dev.heddle.agent;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.account.PathPermissions;
import dev.heddle.agent.aggregation.AggregatedFiles;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.RememberedPort;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.localize.fetch.SiteFiles;
import dev.heddle.agent.masters.ContainerCalls;
import dev.heddle.agent.status.KeyRing;
import dev.heddle.api.NodeId;
import dev.heddle.loader.HadoopLoader;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.nio.file.Path;

/** The parts of an agent that need Hadoop's classes. Only an agent that takes a NodeManager's place has them. */
final class HadoopSide {
    private final InetSocketAddress rpcAddress;
    private final HadoopLoader loader;

    /** Chooses the RPC port, which the node's id needs long before the port can be served. */
    HadoopSide(AgentOptions options, YarnNodeOptions yarn, AgentDataDir dataDir) throws IOException {
        // Hadoop's default for these folders is in /tmp. They exist by now, so nobody can make one after the check.
        int uid = Account.ofAgent().uid();
        PathPermissions.requireNotPlanted(options.dataDir(), uid);
        for (Path disk : options.files().localDirs()) {
            PathPermissions.requireNotPlanted(disk, uid);
        }
        InetAddress address = AgentAddresses.toBind(options, "yarn.nodemanager.address", yarn.rpcBind());
        rpcAddress = new InetSocketAddress(address, choosePort(address, yarn.rpcPort(), dataDir.stateFile("rpc-port")));
        loader = HadoopLoader.open(yarn.conf(), dataDir.root());
    }

    InetSocketAddress rpcAddress() {
        return rpcAddress;
    }

    Closeable serve(KeyRing keys, ContainerCalls calls) {
        try {
            return loader.create("dev.heddle.hadoop.nm.ContainerPort", Closeable.class, rpcAddress, keys, calls);
        } catch (IOException e) {
            throw new AgentStartException("cannot serve Hadoop RPC: " + SafeFiles.describe(e), e);
        }
    }

    AggregatedFiles aggregatedFiles(NodeId node) throws IOException {
        return loader.create("dev.heddle.hadoop.nm.SiteLogFolder", AggregatedFiles.class, node);
    }

    NodeKerberos logIn(String host) {
        try {
            return loader.create("dev.heddle.hadoop.nm.NodeManagerLogin", NodeKerberos.class, host);
        } catch (IOException e) {
            throw new AgentStartException(SafeFiles.describe(e), e);
        }
    }

    SiteFiles siteFiles() throws IOException {
        return loader.create("dev.heddle.hadoop.nm.SiteFileFetcher", SiteFiles.class);
    }

    private static int choosePort(InetAddress address, int chosen, Path file) throws IOException {
        try {
            return new RememberedPort(file, "The node gets another id").bind(chosen, port -> probe(address, port));
        } catch (SocketException e) {
            throw new AgentStartException(
                    "cannot listen on " + address.getHostAddress() + ":" + chosen
                            + ", the yarn.nodemanager.address (" + SafeFiles.describe(e)
                            + "); stop the NodeManager that listens there, or check the setting",
                    e);
        }
    }

    private static int probe(InetAddress address, int port) throws IOException {
        try (ServerSocket socket = new ServerSocket(port, 1, address)) {
            return socket.getLocalPort();
        }
    }
}
