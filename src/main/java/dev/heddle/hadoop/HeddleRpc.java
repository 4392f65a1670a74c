package dev.heddle.hadoop;

import dev.heddle.api.Env;
import dev.heddle.client.AgentClient;
import dev.heddle.client.ApplicationMaster;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.hadoop.clients.ClientProtocol;
import dev.heddle.hadoop.masters.MasterProtocol;
import dev.heddle.hadoop.records.MinimumAllocations;
import dev.heddle.hadoop.records.ProtocolProxy;
import dev.heddle.hadoop.records.YarnExceptions;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.ipc.HadoopYarnProtoRPC;

/**
 * The value of {@code yarn.ipc.rpc.class}. It answers YARN's protocols from Heddle, and leaves the others, such as that
 * between a MapReduce client and its master, to Hadoop.
 */
public final class HeddleRpc extends HadoopYarnProtoRPC {
    private static final Duration LOOK_UP_TIMEOUT = Duration.ofSeconds(5);

    @Override
    @SuppressWarnings("rawtypes") // As Hadoop declares it.
    public Object getProxy(Class protocol, InetSocketAddress address, Configuration conf) {
        if (protocol == ApplicationClientProtocol.class) {
            return toClients(new SiteConnection(conf).asUser(address), conf);
        }
        if (protocol == ApplicationMasterProtocol.class) {
            return toScheduler(new SiteConnection(conf), address);
        }
        if (protocol == ContainerManagementProtocol.class) {
            return toNode(new SiteConnection(conf), address);
        }
        return super.getProxy(protocol, address, conf);
    }

    static ApplicationClientProtocol toClients(Connection servers, Configuration conf) {
        return ClientProtocol.open(
                new HttpClientCalls(servers),
                conf,
                refusal -> refusal.status() != 401
                        ? YarnExceptions.forClient(refusal)
                        : new AccessControlException(refusal.getMessage() + " (a user's token comes from " + Env.TOKEN
                                + ", or from the file that " + SiteConnection.TOKEN_FILE + " names)"));
    }

    static ApplicationMasterProtocol toScheduler(Connection servers, HadoopTokens.OfAttempt token) {
        HeddleClient nodes = new HeddleClient(
                servers.withToken(token.secret()).withRetryFor(Duration.ZERO).withTimeout(LOOK_UP_TIMEOUT));
        MasterProtocol protocol = new MasterProtocol(
                new ApplicationMaster(servers, token.attempt(), token.secret()),
                nodes::node,
                () -> new HttpClientCalls(servers.withToken(token.secret())).clientKey(token.attempt()),
                new HadoopTokens.Wrapping(),
                new MinimumAllocations());
        return new ProtocolProxy(protocol, YarnExceptions::forMaster).as(ApplicationMasterProtocol.class);
    }

    private static ApplicationMasterProtocol toScheduler(SiteConnection site, InetSocketAddress address) {
        HadoopTokens.OfAttempt token = HadoopTokens.ofAttempt(site)
                .orElseThrow(() -> new YarnRuntimeException("this process is not an application master: "
                        + Env.ATTEMPT_TOKEN + " is not set, and the user has no YARN_AM_RM_TOKEN"));
        return toScheduler(site.servers(address), token);
    }

    private static ContainerManagementProtocol toNode(SiteConnection site, InetSocketAddress address) {
        HadoopTokens.OfNode token = HadoopTokens.ofNode(SecurityUtil.buildTokenService(address))
                .orElseThrow(() -> new YarnRuntimeException("the user has no NMToken for " + address));
        return HttpNodeCalls.open(new AgentClient(site.to(token.url()), token.secret()));
    }
}
