package dev.heddle.server.yarnrest;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Page;
import dev.heddle.api.YarnVcores;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.ResourceManager;
import dev.heddle.server.auth.BoundedWaits;
import dev.heddle.server.engine.HistoryReads;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.engine.Pages;
import dev.heddle.server.logs.AggregationStatuses;
import dev.heddle.server.yarnsite.SitePlan;
import dev.heddle.store.history.HistoryReader;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.support.ServletUriComponentsBuilder;

/** Blocking calls to the manager and the store, for YARN's routes. Lists are fetched a page at a time. */
@Component
final class YarnBackend {
    private static final int MAX_WAITING = 128;

    private final ManagerEngine engine;
    private final HistoryReads history;
    private final AggregationStatuses aggregation;
    private final YarnVcores vcores;
    private final BoundedWaits managerWaits = new BoundedWaits("the manager", MAX_WAITING);
    private final BoundedWaits storeWaits = new BoundedWaits("the store", MAX_WAITING);

    YarnBackend(ManagerEngine engine, HistoryReads history, AggregationStatuses aggregation, Optional<SitePlan> site) {
        this.vcores = site.map(plan -> plan.sizes().vcores()).orElse(YarnVcores.SCHEDULED);
        this.aggregation = aggregation;
        this.engine = engine;
        this.history = history;
    }

    <T> T call(Function<ResourceManager, CompletableFuture<T>> operation) {
        return await(() -> engine.call(Lane.USER, operation));
    }

    /** For an operation that changes nothing. */
    <T> T view(Function<ResourceManager, CompletableFuture<T>> operation) {
        return await(() -> engine.read(Lane.USER, operation));
    }

    <T> T await(Supplier<CompletableFuture<T>> call) {
        return managerWaits.join(call);
    }

    <T> T read(Function<HistoryReader, T> query) {
        return storeWaits.join(() -> history.read(query));
    }

    YarnVcores vcores() {
        return vcores;
    }

    long nowMs() {
        return engine.now().toEpochMilli();
    }

    AppJson appJson(HttpServletRequest request) {
        return new AppJson(
                ServletUriComponentsBuilder.fromContextPath(request).toUriString(),
                nowMs(),
                vcores,
                aggregation,
                SingletonSupplier.of(() -> view(manager -> manager.views().separateUrls()))::obtain);
    }

    Application app(AppId id) {
        return view(manager -> manager.clients().show(id))
                .orElseGet(() -> read(store -> store.requireApp(id).app()));
    }

    Stream<Node> nodes() {
        return Pages.items(after ->
                view(manager -> manager.views().nodes(after == null ? null : NodeId.parse(after), Page.MAX_LIMIT)));
    }

    QueueSnapshot queues() {
        Supplier<QueueSnapshot> snapshot = view(manager -> manager.views()
                .queueDetails()
                .thenCombine(
                        manager.views().largestNode(),
                        (queues, largest) -> () -> new QueueSnapshot(queues.get(), largest, vcores)));
        return snapshot.get();
    }
}
