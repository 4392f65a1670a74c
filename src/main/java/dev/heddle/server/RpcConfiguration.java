package dev.heddle.server;

import dev.heddle.api.ProblemException;
import dev.heddle.loader.HadoopLoader;
import dev.heddle.peer.TrustedAccounts;
import dev.heddle.server.auth.AuthSettings;
import dev.heddle.server.auth.Authorizer;
import dev.heddle.server.auth.HadoopTokenIssuer;
import dev.heddle.server.auth.LocalPeers;
import dev.heddle.server.auth.SiteUsers;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.failover.Leadership;
import dev.heddle.server.limits.CallLimits;
import dev.heddle.server.logs.AggregationStatuses;
import dev.heddle.server.metrics.HeartbeatTimer;
import dev.heddle.server.rest.AppRoutes;
import dev.heddle.server.rest.ClusterRoutes;
import dev.heddle.server.rest.HistoryRoutes;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.server.rpc.RpcGuard;
import dev.heddle.server.rpc.ServedPorts;
import dev.heddle.server.yarnrest.QueueActivityRoutes;
import dev.heddle.server.yarnsite.NodeRacks;
import dev.heddle.server.yarnsite.SiteRefresher;
import java.io.IOException;
import java.net.URI;
import java.util.Optional;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** Serves Hadoop RPC if the server is given a site's settings. Otherwise nothing of Hadoop is loaded. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnProperty(RpcConfiguration.SITE)
class RpcConfiguration {
    static final String SITE = "heddle.yarn-conf";

    @Bean
    RpcGuard rpcGuard(
            AuthSettings auth,
            Optional<TrustedAccounts> accounts,
            Authorizer authorizer,
            CallLimits limits,
            SiteUsers users) {
        return new RpcGuard(auth.enabled(), accounts.map(LocalPeers::new).orElse(null), authorizer, limits, users);
    }

    @Bean
    RpcBackend rpcBackend(
            Environment settings,
            StartupSite site,
            SiteRefresher refresher,
            SiteUsers users,
            ManagerEngine engine,
            Leadership leadership,
            RpcGuard guard,
            AppRoutes apps,
            HistoryRoutes history,
            ClusterRoutes cluster,
            QueueActivityRoutes activity,
            HeartbeatTimer heartbeats,
            AggregationStatuses aggregation,
            NodeRacks racks) {
        String scheme = settings.getProperty("server.ssl.enabled", Boolean.class, false) ? "https://" : "http://";
        String port = settings.getRequiredProperty("server.port");
        return new RpcBackend(
                engine,
                leadership,
                guard,
                apps,
                apps.submissions(),
                history,
                cluster,
                activity,
                heartbeats,
                aggregation,
                racks,
                refresher,
                site.addresses(),
                site.plan().sizes(),
                users,
                host -> URI.create(scheme + (host.contains(":") ? "[" + host + "]" : host) + ":" + port));
    }

    @Bean
    HadoopTokenIssuer tokenIssuer(ServedPorts ports) {
        return ports.tokenIssuer();
    }

    @Bean
    ServedPorts rpcPorts(ServerDataDir dataDir, RpcBackend backend) {
        try {
            return HadoopLoader.open(backend.site().folder(), dataDir.path())
                    .create("dev.heddle.hadoop.rm.RpcPorts", ServedPorts.class, backend);
        } catch (IOException | IllegalArgumentException | ProblemException e) {
            throw new StartupException("cannot serve YARN's protocols: " + e.getMessage(), e);
        }
    }
}
