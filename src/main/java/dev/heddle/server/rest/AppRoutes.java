package dev.heddle.server.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.APPLICATION_YAML_VALUE;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Headers;
import dev.heddle.api.IssuedId;
import dev.heddle.api.KillRequest;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RerunRequest;
import dev.heddle.api.ShownSpec;
import dev.heddle.api.StoredValues;
import dev.heddle.api.Why;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.json.YamlText;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.ClientService;
import dev.heddle.manager.job.RerunSpecs;
import dev.heddle.manager.journal.AppliedChanges;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.server.engine.HistoryReads;
import dev.heddle.server.engine.ManagerEngine;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The routes for one application. They ask the manager first, and the store if the application is not live. */
@Tag(name = "Applications", description = "Jobs, and applications with a master")
@RestController
@RequestMapping(path = "/api/v1/apps", produces = APPLICATION_JSON_VALUE)
public record AppRoutes(ManagerEngine engine, HistoryReads history, SubmissionHandler submissions) {
    private static final Duration MAX_WAIT = Duration.ofMinutes(5);

    @Operation(
            summary = "Submit an application",
            description = "The body may also be `" + APPLICATION_YAML_VALUE + "`. The same `Idempotency-Key` gives the"
                    + " same application, or 409 if the spec differs.")
    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    CompletableFuture<ResponseEntity<Application>> submitApp(
            Caller caller,
            @RequestHeader(name = Headers.IDEMPOTENCY_KEY, required = false) @Nullable String key,
            @RequestHeader(name = Headers.LOG_READER, required = false) @Nullable String logReader,
            @RequestBody AppSpec spec) {
        return submissions.submit(caller, spec, key, logReader).thenApply(AppRoutes::created);
    }

    @Operation(summary = "Take an id beforehand, for a spec's `id`")
    @PostMapping("/ids")
    public CompletableFuture<IssuedId> newAppId(Caller caller) {
        return engine.call(Lane.USER, manager -> manager.submissions().newId(caller));
    }

    @Operation(
            summary = "Show an application",
            description = "With `wait`, the answer is held until it has ended, for five minutes at most.")
    @GetMapping("/{appId}")
    public CompletableFuture<Application> showApp(
            @PathVariable AppId appId, @RequestParam(required = false) @Nullable Duration wait) {
        return liveOrStored(
                appId,
                read(clients -> wait == null || wait.isZero()
                        ? clients.status(appId)
                        : clients.awaitEnd(appId, wait.compareTo(MAX_WAIT) < 0 ? wait : MAX_WAIT)),
                AppRecord::app);
    }

    @Operation(summary = "Change a live application's queue, priority or limits, or hold or release a job")
    @PatchMapping("/{appId}")
    public CompletableFuture<Application> changeApp(
            Caller caller,
            @PathVariable AppId appId,
            @RequestHeader(name = Headers.IDEMPOTENCY_KEY, required = false) @Nullable String key,
            @RequestBody(required = false) @Nullable AppChange body) {
        AppChange change = body == null ? new AppChange(null, null, null) : body;
        AppliedChanges.Call call = IdempotencyKeys.callOf(caller, key, "change", appId, change);
        CompletableFuture<Optional<Application>> live = engine.callOnce(
                call,
                manager -> manager.clients().change(caller, appId, change),
                manager -> manager.clients().show(appId));
        return liveOrStored(appId, live, ended -> {
            throw ProblemException.conflict(appId + " has ended, so it cannot be changed");
        });
    }

    @Operation(
            summary = "Kill an application; one that has ended stays as it is",
            description = "A job whose running tasks have checkpoints stays RUNNING until those have arrived.")
    @PostMapping("/{appId}/kill")
    public CompletableFuture<Application> killApp(
            Caller caller, @PathVariable AppId appId, @RequestBody(required = false) @Nullable KillRequest body) {
        String reason = body == null ? null : body.reason();
        return liveOrStored(appId, call(clients -> clients.kill(caller, appId, reason)), AppRecord::app);
    }

    @Operation(summary = "Kill some of a job's tasks; the others carry on")
    @PostMapping("/{appId}/tasks/kill")
    CompletableFuture<Application> killTasks(
            Caller caller,
            @PathVariable AppId appId,
            @RequestHeader(name = Headers.IDEMPOTENCY_KEY, required = false) @Nullable String key,
            @RequestBody KillTasksRequest body) {
        CompletableFuture<Optional<Application>> live = engine.callOnce(
                IdempotencyKeys.callOf(caller, key, "kill tasks", appId, body),
                manager -> manager.clients().killTasks(caller, appId, body),
                manager -> manager.clients().show(appId));
        return liveOrStored(appId, live, AppRecord::app);
    }

    @Operation(summary = "Submit an ended job again: all its tasks, or those that did not succeed")
    @PostMapping("/{appId}/rerun")
    @ResponseStatus(HttpStatus.CREATED)
    CompletableFuture<ResponseEntity<Application>> rerunApp(
            Caller caller,
            @PathVariable AppId appId,
            @RequestParam(defaultValue = "false") boolean failed,
            @RequestHeader(name = Headers.IDEMPOTENCY_KEY, required = false) @Nullable String key,
            @RequestHeader(name = Headers.LOG_READER, required = false) @Nullable String logReader,
            @RequestBody(required = false) @Nullable RerunRequest body) {
        RerunRequest how = body == null
                ? new RerunRequest(failed, List.of())
                : new RerunRequest(failed || body.failed(), body.files(), body.spec());
        return submissions.rerun(caller, appId, how, key, logReader).thenApply(AppRoutes::created);
    }

    @Operation(
            summary = "Show an application's spec, with the changes made since and without its secrets",
            description =
                    "With `Accept: " + APPLICATION_YAML_VALUE + "`, the answer is the spec alone, to edit and submit.")
    @GetMapping("/{appId}/spec")
    CompletableFuture<ShownSpec> showSpec(@PathVariable AppId appId) {
        return history.read(store -> {
            AppSpec spec = store.requireSubmission(appId).spec();
            AppRecord app = store.requireApp(appId);
            return StoredValues.withoutLimits(() -> RerunSpecs.shown(app, spec));
        });
    }

    @Hidden
    @GetMapping(path = "/{appId}/spec", produces = APPLICATION_YAML_VALUE)
    CompletableFuture<ResponseEntity<String>> showSpecAsYaml(@PathVariable AppId appId) {
        return showSpec(appId).thenApplyAsync(shown -> {
            String omitted = String.join(", ", shown.omitted()).replaceAll("\\R", " ");
            return ResponseEntity.ok()
                    .contentType(new MediaType(MediaType.APPLICATION_YAML, StandardCharsets.UTF_8))
                    .body((omitted.isEmpty() ? "" : "# Left out as secret: " + omitted + "\n")
                            + YamlText.of(shown.spec()));
        });
    }

    @Operation(summary = "Say why an application waits, or why it failed")
    @GetMapping("/{appId}/why")
    CompletableFuture<Why> explainApp(@PathVariable AppId appId) {
        return liveOrStored(
                appId,
                read(clients -> clients.why(appId)),
                ended -> new Why(Stream.ofNullable(ended.failure()).toList()));
    }

    private <T> CompletableFuture<T> read(Function<ClientService, CompletableFuture<T>> operation) {
        return engine.read(Lane.USER, manager -> operation.apply(manager.clients()));
    }

    private <T> CompletableFuture<T> call(Function<ClientService, CompletableFuture<T>> operation) {
        return engine.call(Lane.USER, manager -> operation.apply(manager.clients()));
    }

    private <T> CompletableFuture<T> liveOrStored(
            AppId id, CompletableFuture<Optional<T>> live, Function<AppRecord, T> stored) {
        return live.thenCompose(answer -> answer.map(CompletableFuture::completedFuture)
                .orElseGet(() -> history.read(store -> stored.apply(store.requireApp(id)))));
    }

    private static ResponseEntity<Application> created(Application app) {
        return ResponseEntity.created(URI.create("/api/v1/apps/" + app.id())).body(app);
    }
}
