package dev.heddle.server.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.heddle.api.AppEvent;
import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Page;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.TaskGroup;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.ClusterViews;
import dev.heddle.manager.state.Controls;
import dev.heddle.server.engine.HistoryReads;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.store.history.HistoryReader;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The routes that list from the store. The manager only adds the figures that change too often to be stored. */
@Tag(name = "Applications")
@RestController
@RequestMapping(path = "/api/v1", produces = APPLICATION_JSON_VALUE)
public record HistoryRoutes(ManagerEngine engine, HistoryReads history) {
    @Operation(summary = "List applications, newest first")
    @GetMapping("/apps")
    public CompletableFuture<Page<Application>> listApps(
            @RequestParam(required = false) @Nullable Set<Application.State> state,
            @RequestParam(required = false) @Nullable FinalStatus finalStatus,
            @RequestParam(required = false) @Nullable String user,
            @RequestParam(required = false) @Nullable String queue,
            @RequestParam(required = false) @Nullable String tag,
            @RequestParam(required = false) @Nullable String name,
            @RequestParam(required = false) @Nullable Instant from,
            @RequestParam(required = false) @Nullable Instant to,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable Integer limit) {
        AppFilter filter = new AppFilter(Parameters.set(state), user, queue, tag, name, from, to);
        int size = Parameters.limit(limit);
        return history.read(store -> finalStatus == null
                        ? store.apps(filter, after, size)
                        : store.apps(filter, finalStatus, after, size))
                .thenCompose(page -> freshen(page, ClusterViews::freshenApps));
    }

    @Operation(summary = "List an application's attempts, oldest first")
    @GetMapping("/apps/{appId}/attempts")
    public CompletableFuture<Page<Attempt>> listAttempts(
            @PathVariable AppId appId,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable Integer limit) {
        return parts(appId, store -> store.attempts(appId, after, Parameters.limit(limit)));
    }

    @Operation(summary = "List an application's timeline, oldest first")
    @GetMapping("/apps/{appId}/events")
    CompletableFuture<Page<AppEvent>> listEvents(
            @PathVariable AppId appId,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable Integer limit) {
        return parts(appId, store -> store.events(appId, after, Parameters.limit(limit)));
    }

    @Operation(
            summary = "List a job's groups of tasks, with the limits that are in force",
            description = "It is one page, without commands, variables or files. It is empty for a master.")
    @GetMapping("/apps/{appId}/groups")
    CompletableFuture<Page<TaskGroup>> listGroups(
            @PathVariable AppId appId, @RequestParam(defaultValue = "false") boolean counts) {
        if (!counts) {
            return history.read(store -> groups(store, appId, Map.of()));
        }
        return engine.read(Lane.USER, manager -> manager.views().taskCountsByGroup(appId))
                .thenCompose(live -> history.read(
                        store -> groups(store, appId, live.orElseGet(() -> store.taskCountsByGroup(appId)))));
    }

    @Operation(summary = "List a job's tasks, by group and index")
    @GetMapping("/apps/{appId}/tasks")
    CompletableFuture<Page<Task>> listTasks(
            @PathVariable AppId appId,
            @RequestParam(required = false) @Nullable String name,
            @RequestParam(required = false) Task.@Nullable State state,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable Integer limit) {
        return engine.read(Lane.USER, manager -> manager.views().skippedGroups(appId))
                .thenCompose(groups -> parts(
                        appId,
                        store -> store.tasks(appId, name, state, skipped(groups), after, Parameters.limit(limit))));
    }

    @Operation(summary = "List an application's containers, in the order of granting")
    @GetMapping("/apps/{appId}/containers")
    public CompletableFuture<Page<Container>> listContainers(
            @PathVariable AppId appId,
            @RequestParam(required = false) @Nullable String task,
            @RequestParam(required = false) @Nullable Integer index,
            @RequestParam(defaultValue = "false") boolean stopping,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable Integer limit) {
        return parts(appId, store -> store.containers(appId, task, index, after, Parameters.limit(limit)))
                .thenCompose(page ->
                        freshen(page, stopping ? ClusterViews::stoppingContainers : ClusterViews::freshenContainers));
    }

    @Operation(summary = "Show a container")
    @GetMapping("/containers/{containerId}")
    public CompletableFuture<Container> showContainer(@PathVariable ContainerId containerId) {
        return history.read(store -> store.requireContainer(containerId))
                .thenCompose(stored ->
                        engine.read(Lane.USER, manager -> manager.views().freshenContainers(List.of(stored))))
                .thenApply(fresh -> fresh.get(0));
    }

    private static Page<TaskGroup> groups(HistoryReader store, AppId id, Map<String, TaskCounts> counts) {
        AppSpec spec = store.requireSubmission(id).spec();
        Controls controls = store.requireApp(id).controls();
        return new Page<>(
                spec.tasks().stream()
                        .map(group -> TaskGroup.of(controls.applyTo(group), counts.get(group.name())))
                        .toList(),
                null);
    }

    private <T> CompletableFuture<Page<T>> parts(AppId id, Function<HistoryReader, Page<T>> query) {
        return history.read(store -> {
            Page<T> page = query.apply(store);
            if (page.items().isEmpty()) {
                store.requireApp(id);
            }
            return page;
        });
    }

    private <T> CompletableFuture<Page<T>> freshen(
            Page<T> stored, BiFunction<ClusterViews, List<T>, CompletableFuture<List<T>>> overlay) {
        return engine.read(Lane.USER, manager -> overlay.apply(manager.views(), stored.items()))
                .thenApply(items -> new Page<>(items, stored.next()));
    }

    /** Once a job is over, whatever has not run never will. */
    private static Predicate<String> skipped(Optional<Set<String>> whileLive) {
        return group -> whileLive.map(groups -> groups.contains(group)).orElse(true);
    }
}
