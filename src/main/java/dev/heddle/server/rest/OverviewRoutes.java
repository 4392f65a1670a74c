package dev.heddle.server.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.heddle.api.ClusterHistory;
import dev.heddle.api.Durations;
import dev.heddle.api.Experimental;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Racks;
import dev.heddle.api.Waiting;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.LoadHistory;
import dev.heddle.server.engine.CoalescedRead;
import dev.heddle.server.engine.ManagerEngine;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The routes that summarize the whole cluster. However many viewers poll them, the dispatcher's work is bounded. */
@Experimental
@Tag(name = "Cluster", description = "Totals, nodes and queues")
@RestController
@RequestMapping(path = "/api/v1/cluster", produces = APPLICATION_JSON_VALUE)
final class OverviewRoutes {
    private static final Duration MIN_SPAN = Duration.ofSeconds(10);
    private static final int MAX_QUEUES_A_REASON = 20;

    private final ManagerEngine engine;
    private final CoalescedRead<Racks> racks;

    OverviewRoutes(ManagerEngine engine) {
        this.engine = engine;
        this.racks = new CoalescedRead<>(
                engine, manager -> manager.views().nodeSummaries().thenApply(nodes -> nodes::racks));
    }

    @Operation(summary = "Show use and demand over the last hour, or another span of up to 24h")
    @GetMapping("/history")
    CompletableFuture<ClusterHistory> showClusterHistory(@RequestParam(required = false) @Nullable Duration span) {
        Duration wanted = Objects.requireNonNullElse(span, Duration.ofHours(1));
        if (wanted.compareTo(MIN_SPAN) < 0 || wanted.compareTo(LoadHistory.MAX_SPAN) > 0) {
            throw ProblemException.invalid("span is " + Durations.format(wanted) + "; it must be from 10s to 24h");
        }
        long nowMs = engine.now().toEpochMilli();
        return engine.peek(Lane.USER, manager -> manager.views().loadHistory().last(wanted, nowMs))
                .thenApplyAsync(Supplier::get);
    }

    @Operation(summary = "Count the applications that wait, by their most binding reason")
    @GetMapping("/waiting")
    CompletableFuture<Waiting> showWaiting() {
        return engine.read(Lane.USER, manager -> manager.views().waiting())
                .thenApply(all -> new Waiting(
                        all.at(),
                        all.reasons().stream().map(OverviewRoutes::brief).toList()));
    }

    @Operation(summary = "Show the state and load of every node, by rack")
    @GetMapping("/racks")
    CompletableFuture<Racks> showRacks() {
        return racks.get();
    }

    private static Waiting.Group brief(Waiting.Group group) {
        Map<String, Integer> first = new LinkedHashMap<>();
        group.queues().entrySet().stream()
                .limit(MAX_QUEUES_A_REASON)
                .forEach(queue -> first.put(queue.getKey(), queue.getValue()));
        return new Waiting.Group(
                group.code(), group.apps(), group.containers(), group.resources(), first, group.examples());
    }
}
