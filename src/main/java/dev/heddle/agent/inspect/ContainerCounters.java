package dev.heddle.agent.inspect;

import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Records how long containers take to start, and how they end. */
public final class ContainerCounters implements ContainerHook {

    private final Map<ContainerId, Long> arrivedAtNanos = new HashMap<>();
    private final Counter ended = Counter.builder()
            .name(AgentMetrics.PREFIX + "containers_ended_total")
            .help("Containers that have ended.")
            .labelNames("reason", "succeeded")
            .withoutExemplars()
            .build();
    private final Histogram startSeconds = Histogram.builder()
            .name(AgentMetrics.PREFIX + "container_start_duration_seconds")
            .help("From a launch's arrival to its process, with fetching files and waiting for room.")
            .classicOnly()
            .classicUpperBounds(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120, 600)
            .withoutExemplars()
            .build();

    /** Every outcome starts at 0, so that its first container shows in a rate. */
    public ContainerCounters() {
        ended.initLabelValues(AgentMetrics.label(ExitReason.EXITED), "true");
        for (ExitReason reason : ExitReason.values()) {
            if (reason != ExitReason.UNKNOWN) {
                ended.initLabelValues(AgentMetrics.label(reason), "false");
            }
        }
    }

    @Override
    public synchronized void afterArrival(ContainerInfo container) {

        arrivedAtNanos.put(container.id(), System.nanoTime());
    }

    /** An adopted container has no time of arrival, and is not timed. */
    @Override
    public synchronized void afterStart(ContainerInfo container, ContainerProcess process) {

        Long arrived = arrivedAtNanos.remove(container.id());
        if (arrived != null) {
            startSeconds.observe((System.nanoTime() - arrived) / 1e9);
        }
    }

    @Override
    public synchronized ContainerStatus afterEnd(ContainerInfo container, ContainerDirs dirs, ContainerStatus status) {

        arrivedAtNanos.remove(container.id());
        return status;
    }

    @Override
    public synchronized void afterOutputs(ContainerStatus status) {
        ExitReason reason = Objects.requireNonNullElse(status.exitReason(), ExitReason.EXITED);
        ended.labelValues(AgentMetrics.label(reason), Boolean.toString(status.succeeded()))
                .inc();
    }

    void registerWith(PrometheusRegistry registry) {
        registry.register(ended);
        registry.register(startSeconds);
    }
}
