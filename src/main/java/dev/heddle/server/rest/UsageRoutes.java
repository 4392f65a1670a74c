package dev.heddle.server.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.heddle.api.ProblemException;
import dev.heddle.api.UsageQuery;
import dev.heddle.api.UsageReport;
import dev.heddle.server.engine.HistoryReads;
import dev.heddle.server.engine.ManagerEngine;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The route that reports usage. */
@Tag(name = "Usage", description = "Who held what, for chargeback")
@RestController
record UsageRoutes(ManagerEngine engine, HistoryReads history) {
    @Operation(
            summary = "Sum resource-seconds by queue, user or tag",
            description = "`groupBy` is one or more of `queue`, `user` and `tag`. `from` and `to` are rounded up to"
                    + " whole hours, and by default span the last 30 days.")
    @GetMapping(path = "/api/v1/usage", produces = APPLICATION_JSON_VALUE)
    CompletableFuture<UsageReport> showUsage(
            @RequestParam(required = false) @Nullable Instant from,
            @RequestParam(required = false) @Nullable Instant to,
            @RequestParam(defaultValue = "queue") String groupBy,
            @RequestParam(required = false) @Nullable String queue,
            @RequestParam(required = false) @Nullable String user) {
        List<String> groups = List.of(groupBy.split(",", -1));
        UsageQuery query = ProblemException.checked(() -> new UsageQuery(
                from, to, groups.stream().map(UsageQuery.Group::parse).toList(), queue, user));
        return history.read(store -> store.usage(query, engine.now()));
    }
}
