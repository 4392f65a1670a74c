package dev.heddle.server.yarnrest;

import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.server.engine.Pages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Loads what YARN's application reports need, a page of applications at a time. */
final class AppReportLoader {
    private static final int PAGE = 250;

    private final YarnBackend backend;
    private final UnaryOperator<Application> redaction;
    private final AppJson json;
    private final QueueSnapshot queues;
    private final Map<String, Resources> capacities;

    AppReportLoader(YarnBackend backend, UnaryOperator<Application> redaction, AppJson json) {
        this.backend = backend;
        this.redaction = redaction;
        this.json = json;
        this.queues = backend.queues();
        this.capacities = queues.capacities();
    }

    /** Newest first. */
    Stream<ObjectNode> matching(AppQuery query) {
        if (query.queue != null && !queues.has(query.queue) && !wasUsed(query.queue)) {
            throw ProblemException.invalid("Unknown queue: " + query.queue);
        }
        Optional<AppFilter> narrowing = backend.read(query::narrowing);
        if (narrowing.isEmpty()) {
            return Stream.empty();
        }
        return Pages.items(after -> {
                    Page<Application> page = backend.read(store -> store.apps(narrowing.get(), after, PAGE));
                    List<Application> found = fresh(
                                    page.items().stream().filter(query::matches).toList())
                            .stream()
                            .filter(query::matches)
                            .limit(query.limit)
                            .toList();
                    return new Page<>(of(found), page.next());
                })
                .limit(query.limit);
    }

    List<ObjectNode> of(List<Application> apps) {
        if (apps.isEmpty()) {
            return List.of();
        }
        Map<AppId, Attempt> attempts = backend.read(
                store -> store.latestAttempts(apps.stream().map(Application::id).toList()));
        List<ContainerId> masters = attempts.values().stream()
                .filter(attempt -> attempt.finishedAt() == null)
                .flatMap(attempt -> Stream.ofNullable(attempt.masterContainerId()))
                .toList();
        Map<AppId, Resources> sizes = new HashMap<>();
        if (!masters.isEmpty()) {
            backend.view(manager -> manager.views().liveContainers(masters))
                    .forEach(master -> sizes.put(master.id().app(), master.resources()));
        }
        List<AppId> waiting = apps.stream()
                .filter(app -> !app.pending().isZero())
                .map(Application::id)
                .toList();
        Map<AppId, Long> pending = waiting.isEmpty()
                ? Map.of()
                : backend.view(manager -> manager.views().pendingContainers(waiting));
        return apps.stream()
                .map(app -> json.app(
                        redaction.apply(app),
                        new AppJson.Context(
                                attempts.get(app.id()),
                                sizes.getOrDefault(app.id(), Resources.NONE),
                                pending.getOrDefault(app.id(), 0L),
                                capacities.getOrDefault(app.queue(), Resources.NONE),
                                queues.cluster())))
                .toList();
    }

    private List<Application> fresh(List<Application> stored) {
        return stored.isEmpty()
                ? stored
                : backend.view(manager -> manager.views().freshenApps(stored));
    }

    /** Whether any stored application ran in the queue. A queue that was created on demand is removed when idle. */
    private boolean wasUsed(String queue) {
        AppFilter inQueue = new AppFilter(Set.of(), null, queue, null, null, null, null);
        return !backend.read(store -> store.apps(inQueue, null, 1)).items().isEmpty();
    }
}
