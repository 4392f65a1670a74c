package dev.heddle.server.metrics;

import dev.heddle.server.engine.ManagerEngine;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/** Registers the engine's gauges. They do not use the dispatcher, so a scrape works even when it is stuck. */
@Component
final class EngineGauges {
    /** @param prometheus there is none if its export is switched off */
    EngineGauges(
            ManagerEngine engine,
            EngineMetrics metrics,
            MeterRegistry registry,
            ObjectProvider<PrometheusRegistry> prometheus) {
        Gauge.builder("heddle.dispatcher.queue.depth", engine::queueDepth)
                .description("Calls that wait for the dispatcher")
                .register(registry);
        Gauge.builder("heddle.dispatcher.stall", () -> engine.stalledMs() / 1000.0)
                .baseUnit("seconds")
                .description("How long the timers of the dispatcher are overdue")
                .register(registry);
        Gauge.builder("heddle.leader", () -> engine.serving() ? 1 : 0)
                .description("1 on the server that leads and serves, 0 on any other")
                .register(registry);
        MultiCollector cluster = () -> engine.serving() ? metrics.clusterGauges() : MetricSnapshots.of();
        prometheus.ifAvailable(exported -> exported.register(cluster));
    }
}
