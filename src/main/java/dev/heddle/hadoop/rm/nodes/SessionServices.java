package dev.heddle.hadoop.rm.nodes;

import dev.heddle.hadoop.rm.renewal.NodeCredentials;
import dev.heddle.hadoop.tokens.ClusterKeys;
import dev.heddle.loader.HadoopLoader;
import dev.heddle.server.rpc.RpcBackend;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * What the sessions share.
 *
 * @param nodesSetPartitions whether the site takes a node's label from the node
 * @param collectors fetch commands from the manager between heartbeats
 * @param launchers call the nodes, and may wait long for one that is down
 */
record SessionServices(
        ManagerCalls manager,
        ClusterKeys keys,
        MasterLauncher launcher,
        LogAggregationStatuses logs,
        NodeCredentials credentials,
        String webScheme,
        boolean nodesSetPartitions,
        ExecutorService collectors,
        ExecutorService launchers) {
    private static final int COLLECTORS = 32;

    static SessionServices start(RpcBackend server, ClusterKeys keys, NodeCredentials credentials, Configuration conf) {
        int launchers = conf.getInt(
                YarnConfiguration.RM_AMLAUNCHER_THREAD_COUNT, YarnConfiguration.DEFAULT_RM_AMLAUNCHER_THREAD_COUNT);
        return new SessionServices(
                new ManagerCalls(server),
                keys,
                new MasterLauncher(conf),
                new LogAggregationStatuses(conf),
                credentials,
                YarnConfiguration.useHttps(conf) ? "https://" : "http://",
                YarnConfiguration.isDistributedNodeLabelConfiguration(conf),
                pool("heddle-nm-collector", COLLECTORS),
                pool("heddle-nm-launcher", Math.max(1, launchers)));
    }

    void stop() {
        collectors.shutdownNow();
        launchers.shutdownNow();
    }

    /** Each session has at most one task in each pool's queue. */
    private static ExecutorService pool(String name, int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads,
                threads,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(),
                HadoopLoader.threads(name, SessionServices.class),
                new ThreadPoolExecutor.DiscardPolicy());
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
