package dev.heddle.hadoop.nm;

import dev.heddle.agent.masters.ContainerCalls;
import dev.heddle.agent.status.KeyRing;
import dev.heddle.hadoop.containers.NodeProtocol;
import dev.heddle.hadoop.records.YarnExceptions;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.PolicyProvider;
import org.apache.hadoop.security.authorize.Service;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.ContainerManagementProtocolPB;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.ipc.HadoopYarnProtoRPC;

/** Serves {@code ContainerManagementProtocol}, to holders of an NMToken only. */
public final class ContainerPort implements Closeable {
    /** Room for the largest launch. */
    private static final int MAX_CALL_BYTES = 3 << 20;

    /** Hadoop allocates a call's claimed length before it knows the caller, so all of these must fit in the heap. */
    private static final int MAX_CONNECTIONS = 96;

    private static final int HANDLERS = 8;
    private static final int QUEUED_FOR_A_HANDLER = 2;

    private final Server server;

    public ContainerPort(InetSocketAddress address, KeyRing keys, ContainerCalls calls) throws IOException {
        YarnConfiguration conf = new YarnConfiguration();
        UserGroupInformation.setConfiguration(conf);
        HadoopTokenVerifier secrets = new HadoopTokenVerifier(keys, InstantSource.system());
        ContainerManagementProtocol protocol = NodeProtocol.open(
                new LocalNodeCalls(calls, secrets), YarnExceptions.retriedIfBusy(YarnExceptions::forTokenHolder));
        try {
            server = new HadoopYarnProtoRPC()
                    .getServer(ContainerManagementProtocol.class, protocol, address, guarded(conf), secrets, HANDLERS);
        } catch (YarnRuntimeException e) {
            throw new IOException(e.getMessage(), e);
        }
        if (conf.getBoolean(CommonConfigurationKeys.HADOOP_SECURITY_AUTHORIZATION, false)) {
            server.refreshServiceAcl(conf, new Policy());
        }
        server.start();
    }

    @Override
    public void close() {
        server.stop();
    }

    /** As on a NodeManager, the name that {@code hadoop-policy.xml} judges is the id of the caller's attempt. */
    private static final class Policy extends PolicyProvider {
        @Override
        public Service[] getServices() {
            return new Service[] {
                new Service(
                        YarnConfiguration.YARN_SECURITY_SERVICE_AUTHORIZATION_CONTAINER_MANAGEMENT_PROTOCOL,
                        ContainerManagementProtocolPB.class)
            };
        }
    }

    private static YarnConfiguration guarded(YarnConfiguration site) {
        YarnConfiguration conf = new YarnConfiguration(site);
        conf.set(CommonConfigurationKeys.HADOOP_SECURITY_AUTHENTICATION, "token");
        conf.setInt(CommonConfigurationKeys.IPC_MAXIMUM_DATA_LENGTH, MAX_CALL_BYTES);
        conf.setInt(CommonConfigurationKeys.IPC_SERVER_MAX_CONNECTIONS_KEY, MAX_CONNECTIONS);
        conf.setInt(CommonConfigurationKeys.IPC_SERVER_HANDLER_QUEUE_SIZE_KEY, QUEUED_FOR_A_HANDLER);
        // By default Hadoop closes idle connections only once there are thousands.
        conf.setInt(CommonConfigurationKeys.IPC_CLIENT_IDLETHRESHOLD_KEY, MAX_CONNECTIONS / 4);
        conf.setInt(CommonConfigurationKeys.IPC_CLIENT_KILL_MAX_KEY, MAX_CONNECTIONS);
        return conf;
    }
}
