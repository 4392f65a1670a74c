package dev.heddle.server;

import dev.heddle.dispatch.SteadyClock;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.state.RMStateStore;
import dev.heddle.server.auth.AdminTokenFile;
import dev.heddle.server.auth.AuthSettings;
import dev.heddle.server.auth.Spnego;
import dev.heddle.server.engine.EngineListener;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.engine.RecoveryWarmUp;
import dev.heddle.server.failover.Leadership;
import dev.heddle.server.rest.BrowserGuard;
import dev.heddle.server.space.DiskBudget;
import dev.heddle.server.yarnsite.NodeRacks;
import dev.heddle.site.HadoopSite;
import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.database.Database;
import dev.heddle.store.state.SharedStore;
import dev.heddle.store.state.StoredCluster;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.ContextClosedEvent;

/** The beans that take settings. Only this class and {@link BlobConfiguration} read {@link HeddleProperties}. */
@SpringBootApplication(proxyBeanMethods = false)
// Jackson would read every class below this package a second time, in search of mix-ins.
@AutoConfigurationPackage(basePackages = "dev.heddle.server.settings")
@Import(StoreConfiguration.class)
class ServerConfiguration {

    @Bean
    ManagerEngine engine(
            HeddleProperties properties,
            RMStateStore store,
            EngineListener listener,
            StartupQueues queues,
            Optional<StartupSite> site,
            DiskBudget disk,
            Database database,
            Optional<SharedStore> shared) {
        try {
            StoredCluster.readChecked(database);
        } catch (RuntimeException e) {
            throw database.explained(e);
        }
        if (shared.isPresent()) {
            SteadyClock clock = SteadyClock.steadyClock();
            ResourceManager atStart =
                    shared.get().peek(state -> RecoveryWarmUp.of(properties.engine(disk), state, clock));
            Consumer<ResourceManager> afterRecovery = queues.forTakeover(atStart)
                    .andThen(site.map(given -> given.forTakeover(atStart)).orElse(manager -> {}));
            return new ManagerEngine(properties.engine(disk), store, clock, listener, afterRecovery);
        }
        ManagerEngine engine = ManagerEngine.start(properties.engine(disk), store, SteadyClock.steadyClock(), listener);
        try {
            // Applied here, because the web server opens its port as soon as all beans exist.
            queues.applyTo(engine);
            site.ifPresent(given -> given.applyTo(engine));
        } catch (RuntimeException e) {
            engine.close();
            throw e;
        }
        return engine;
    }

    @Bean
    @Nullable
    Spnego spnego(Optional<StartupSite> site, AuthSettings auth, ManagerEngine engine) {
        return site.flatMap(given -> given.spnego(auth.enabled(), engine::now)).orElse(null);
    }

    @Bean
    NodeRacks nodeRacks(Optional<HadoopSite> site) {
        NodeRacks racks = new NodeRacks();
        site.ifPresent(racks::use);
        return racks;
    }

    @Bean
    Leadership leadership(ManagerEngine engine, Optional<SharedStore> shared) {
        return new Leadership(engine, shared.map(SharedStore::lease).orElse(null), SteadyClock.steadyClock());
    }

    /** Stops the engine first, which answers parked calls. The web server would wait for them before it stops. */
    @Bean
    ApplicationListener<ContextClosedEvent> stopEngineFirst(Leadership leadership) {
        return event -> leadership.close();
    }

    @Bean
    AdminTokenFile adminTokenFile(AuthSettings settings, ManagerEngine engine, ServerDataDir dataDir) {
        return AdminTokenFile.keep(settings, engine, dataDir.path());
    }

    @Bean
    BrowserGuard browserGuard(HeddleProperties properties) {
        return new BrowserGuard(properties.allowedHosts());
    }
}
