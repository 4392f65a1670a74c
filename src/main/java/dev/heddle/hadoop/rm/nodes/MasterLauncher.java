package dev.heddle.hadoop.rm.nodes;

import dev.heddle.api.AttemptId;
import dev.heddle.api.Launch;
import dev.heddle.hadoop.records.LaunchContexts;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.tokens.ContainerClaims;
import dev.heddle.hadoop.tokens.HadoopNodeKeys;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.client.NMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.HadoopYarnProtoRPC;
import org.apache.hadoop.yarn.util.ConverterUtils;

/** Starts and stops masters on NodeManagers. Each call blocks, for a bounded time. */
final class MasterLauncher {
    /** Enough for a NodeManager to restart. Hadoop's own default of three minutes would outlast the master's expiry. */
    private static final long CONNECT_WAIT_MS = 20_000;

    private static final long RETRY_MS = 500;

    private final Configuration conf;

    private interface Call {
        Map<?, SerializedException> failuresOn(ContainerManagementProtocol node) throws IOException, YarnException;
    }

    MasterLauncher(Configuration site) {
        conf = new Configuration(site);
        long siteWaitMs = site.getLong(YarnConfiguration.CLIENT_NM_CONNECT_MAX_WAIT_MS, CONNECT_WAIT_MS);
        conf.setLong(
                YarnConfiguration.CLIENT_NM_CONNECT_MAX_WAIT_MS,
                siteWaitMs > 0 ? Math.min(siteWaitMs, CONNECT_WAIT_MS) : CONNECT_WAIT_MS);
        conf.setLong(YarnConfiguration.CLIENT_NM_CONNECT_RETRY_INTERVAL_MS, RETRY_MS);
        // Each attempt has a connection of its own, with a thread, which would otherwise linger.
        conf.setInt(CommonConfigurationKeysPublic.IPC_CLIENT_CONNECTION_MAXIDLETIME_KEY, 0);
    }

    /** Returns the node's refusal, if it refuses. */
    Optional<String> start(HadoopNodeKeys keys, ContainerClaims master, Launch launch, long expiresAtMs)
            throws IOException, YarnException {
        StartContainerRequest request = StartContainerRequest.newInstance(
                LaunchContexts.toYarn(launch, master.owner().yarn()), keys.sign(master, 0, expiresAtMs));
        return call(
                keys,
                master,
                node -> node.startContainers(StartContainersRequest.newInstance(List.of(request)))
                        .getFailedRequests());
    }

    void stop(HadoopNodeKeys keys, ContainerClaims master) throws IOException, YarnException {
        StopContainersRequest request = StopContainersRequest.newInstance(List.of(YarnIds.toYarn(master.container())));
        // A refusal means that it has ended already.
        var unused = call(keys, master, node -> node.stopContainers(request).getFailedRequests());
    }

    private Optional<String> call(HadoopNodeKeys keys, ContainerClaims master, Call call)
            throws IOException, YarnException {
        AttemptId attempt = master.container().attempt();
        InetSocketAddress address = NetUtils.createSocketAddrForHost(
                master.node().host(), master.node().port());
        UserGroupInformation caller =
                UserGroupInformation.createRemoteUser(YarnIds.toYarn(attempt).toString());
        caller.addToken(ConverterUtils.convertFromYarn(
                keys.nmToken(attempt, master.node(), master.owner().user()), address));
        ContainerManagementProtocol node = NMProxy.createNMProxy(
                conf, ContainerManagementProtocol.class, caller, new HadoopYarnProtoRPC(), address);
        try {
            return call.failuresOn(node).values().stream()
                    .findAny()
                    .map(failure -> String.valueOf(failure.getMessage()));
        } finally {
            RPC.stopProxy(node);
        }
    }
}
