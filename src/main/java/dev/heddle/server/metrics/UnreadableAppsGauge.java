package dev.heddle.server.metrics;

import dev.heddle.manager.state.UnreadableApp;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names the applications that are set aside, in a gauge and once in the log. */
final class UnreadableAppsGauge {
    private static final Logger LOG = LoggerFactory.getLogger(UnreadableAppsGauge.class);
    private static final int MAX_NAMED = 100;

    private final MultiGauge gauge;
    private Set<UnreadableApp> logged = Set.of();

    UnreadableAppsGauge(MeterRegistry registry) {
        gauge = MultiGauge.builder("heddle.unreadable.apps")
                .description("Applications that are set aside because their rows cannot be read")
                .register(registry);
        show(List.of());
    }

    synchronized void show(List<UnreadableApp> apps) {
        List<MultiGauge.Row<?>> rows = new ArrayList<>();
        for (UnreadableApp app : apps) {
            if (!logged.contains(app)) {
                LOG.error(
                        "Setting {} aside: {}. Kill it; or repair its rows and restart the server",
                        app.id(),
                        app.cause());
            }
            if (rows.size() < MAX_NAMED) {
                rows.add(MultiGauge.Row.of(Tags.of("app", app.id().toString()), 1));
            }
        }
        rows.add(MultiGauge.Row.of(Tags.of("app", ""), apps.size() - rows.size()));
        gauge.register(rows, true);
        logged = new HashSet<>(apps);
    }
}
