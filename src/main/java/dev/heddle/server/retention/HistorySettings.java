package dev.heddle.server.retention;

import dev.heddle.store.HistoryLimits;
import java.time.Duration;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code heddle.history.}, which docs/storage.md explains. */
public record HistorySettings(
        @DefaultValue("30d") Duration retention,
        @DefaultValue("100000") int maxApps,
        @DefaultValue("2000000") int maxContainers,
        @DefaultValue("100000") int maxContainersPerApp,
        @DefaultValue("7d") Duration nodeRetention,
        @DefaultValue("400d") Duration auditRetention,
        @DefaultValue("5000000") int maxAuditEntries,
        @DefaultValue("800d") Duration usageRetention,
        @DefaultValue("1m") Duration sweepInterval) {

    public HistorySettings {
        positive("retention", retention.toMillis());
        positive("max-apps", maxApps);
        positive("max-containers", maxContainers);
        positive("max-containers-per-app", maxContainersPerApp);
        positive("node-retention", nodeRetention.toMillis());
        positive("audit-retention", auditRetention.toMillis());
        positive("max-audit-entries", maxAuditEntries);
        positive("usage-retention", usageRetention.toMillis());
        positive("sweep-interval", sweepInterval.toMillis());
    }

    public HistoryLimits limits() {
        return new HistoryLimits(retention, maxApps, maxContainers, maxContainersPerApp);
    }

    private static void positive(String name, long value) {
        if (value <= 0) {
            throw new IllegalArgumentException("heddle.history." + name + " must be more than 0");
        }
    }
}
