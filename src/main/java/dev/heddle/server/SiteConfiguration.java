package dev.heddle.server;

import dev.heddle.api.ProblemException;
import dev.heddle.loader.HadoopLoader;
import dev.heddle.server.auth.HadoopTokenIssuer;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.failover.Leadership;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.server.rpc.RpcGuard;
import dev.heddle.server.rpc.ServedPorts;
import dev.heddle.server.yarnsite.FairFileWatcher;
import dev.heddle.server.yarnsite.NodeRacks;
import dev.heddle.server.yarnsite.SitePlan;
import dev.heddle.server.yarnsite.SiteRefresher;
import java.io.IOException;
import java.net.URI;
import java.util.function.Function;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** Serves Hadoop RPC and follows the site's files, if the server is given a site. Otherwise nothing of Hadoop is loaded. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnProperty(StartupSite.FOLDER)
@Import({RpcGuard.class, RpcBackend.class})
class SiteConfiguration {
    @Bean
    SiteRefresher siteRefresher(StartupSite site, ManagerEngine engine, NodeRacks racks) {
        return site.refresher(engine, racks);
    }

    @Bean
    FairFileWatcher fairFileWatcher(SitePlan plan, SiteRefresher refresher, Leadership leadership) {
        return new FairFileWatcher(plan, refresher, leadership::leads).start();
    }

    @Bean
    Function<String, URI> webUrl(Environment settings) {
        boolean tls = settings.getProperty("server.ssl.enabled", Boolean.class, false);
        int port = settings.getRequiredProperty("server.port", Integer.class);
        return host -> URI.create(BindAddress.url(tls, host, port));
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
