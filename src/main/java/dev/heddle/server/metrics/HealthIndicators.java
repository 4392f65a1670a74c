package dev.heddle.server.metrics;

import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.failover.Leadership;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The components of {@code /actuator/health}, which application.yaml puts into groups. */
@Configuration(proxyBeanMethods = false)
class HealthIndicators {
    private static final long READY_STALL_MS = 15_000;

    /** Far longer than any normal operation, since a restart is costly. */
    private static final long ALIVE_STALL_MS = 60_000;

    /** Part of liveness: only a restart fixes a dispatcher that is stuck or dead. */
    @Bean
    static HealthIndicator dispatcherHealthIndicator(ManagerEngine engine) {
        return () -> (engine.stalledMs() < ALIVE_STALL_MS ? Health.up() : Health.down()).build();
    }

    /** Part of readiness but not of liveness: the engine recovers by itself, and a restart would not fix the store. */
    @Bean
    static HealthIndicator engineHealthIndicator(ManagerEngine engine, Leadership leadership) {
        return () -> {
            boolean serves = engine.serving() && engine.stalledMs() < READY_STALL_MS;
            // A standby that knows the leader is ready, or a rolling update would wait for it for ever.
            return (serves || leadership.otherLeader() != null ? Health.up() : Health.down()).build();
        };
    }

    /** Up only on the serving leader. Only the health group {@code leader} counts STANDBY as a failure. */
    @Bean
    static HealthIndicator leadershipHealthIndicator(ManagerEngine engine) {
        return () -> (engine.serving() ? Health.up() : Health.status("STANDBY")).build();
    }
}
