package dev.heddle.agent.aggregation;

import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.AppId;
import dev.heddle.api.LogAggregationState;
import dev.heddle.api.LogBatch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the server how aggregation goes. The server keeps that in memory, so a new one is told the recent news again. */
final class AggregationReports implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AggregationReports.class);
    private static final int MAX_KEPT = 10_000;
    private static final long RETRY_MS = 2000;

    private final Consumer<List<LogAggregationState>> server;
    private final TimerThread thread = new TimerThread("aggregation-reports");

    // Only that thread uses these.
    private final Map<AppId, LogAggregationState> recent = new LinkedHashMap<>();
    private final Map<AppId, LogAggregationState> unsent = new LinkedHashMap<>();
    private boolean retrying;

    AggregationReports(Consumer<List<LogAggregationState>> server) {
        this.server = server;
    }

    void report(AppId app, LogAggregationState.Status status) {
        thread.execute(() -> {
            LogAggregationState state = new LogAggregationState(app, status);
            recent.remove(app);
            recent.put(app, state);
            unsent.put(app, state);
            if (recent.size() > MAX_KEPT) {
                AppId oldest = recent.keySet().iterator().next();
                recent.remove(oldest);
                unsent.remove(oldest);
            }
            if (!retrying) {
                send();
            }
        });
    }

    void repeat() {
        thread.execute(() -> {
            unsent.putAll(recent);
            if (!retrying) {
                send();
            }
        });
    }

    @Override
    public void close() {
        thread.close();
    }

    private void send() {
        retrying = false;
        try {
            while (!unsent.isEmpty()) {
                List<LogAggregationState> some =
                        unsent.values().stream().limit(LogBatch.MAX_CONTAINERS).toList();
                server.accept(some);
                some.forEach(state -> unsent.remove(state.appId()));
            }
        } catch (RuntimeException e) {
            LOG.debug("Cannot report on log aggregation yet: {}", e.toString());
            retrying = true;
            thread.after(RETRY_MS, this::send);
        }
    }
}
