package dev.heddle.server.rest;

import dev.heddle.api.DeletedSchedule;
import dev.heddle.api.Headers;
import dev.heddle.api.LaunchLimits;
import dev.heddle.api.Page;
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.journal.AppliedChanges;
import dev.heddle.manager.schedule.CronLine;
import dev.heddle.server.engine.HistoryReads;
import dev.heddle.server.engine.ManagerEngine;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The routes for schedules. Each user has names of their own, and an admin names another's with {@code user}. */
@Tag(name = "Schedules", description = "Specs that are submitted at the ticks of a cron line")
@RestController
@RequestMapping(path = "/api/v1/schedules", produces = MediaType.APPLICATION_JSON_VALUE)
record ScheduleRoutes(ManagerEngine engine, HistoryReads history, SubmissionHandler submissions) {
    @Operation(summary = "Create a schedule")
    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    CompletableFuture<Schedule> createSchedule(
            Caller caller,
            @RequestHeader(name = Headers.IDEMPOTENCY_KEY, required = false) @Nullable String key,
            @RequestBody ScheduleSpec schedule) {
        AppliedChanges.Call call = IdempotencyKeys.callOf(caller, key, "schedule", schedule);
        LaunchLimits.check(schedule.spec());
        // A line that never ticks takes long to find out, and the dispatcher must not spend that time.
        var unused = CronLine.of(schedule);
        return history.read(
                store -> submissions.lookUpForLater(store, caller, schedule.spec()),
                checked -> engine.callOnce(
                        call,
                        manager -> manager.schedules().create(schedule, checked),
                        manager -> manager.schedules().show(caller, null, schedule.name())));
    }

    @Operation(summary = "List the caller's schedules by name; for an admin, everyone's")
    @GetMapping
    CompletableFuture<Page<Schedule>> listSchedules(
            Caller caller,
            @RequestParam(required = false) @Nullable String user,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable Integer limit) {
        int size = Parameters.limit(limit);
        return engine.read(Lane.USER, manager -> manager.schedules().list(caller, user, after, size));
    }

    @Operation(summary = "Pause a schedule")
    @PostMapping("/{name}/pause")
    CompletableFuture<Schedule> pauseSchedule(
            Caller caller,
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String user,
            @RequestHeader(name = Headers.IDEMPOTENCY_KEY, required = false) @Nullable String key) {
        return setPaused(caller, user, name, key, true);
    }

    @Operation(summary = "Resume a schedule, from its next tick")
    @PostMapping("/{name}/resume")
    CompletableFuture<Schedule> resumeSchedule(
            Caller caller,
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String user,
            @RequestHeader(name = Headers.IDEMPOTENCY_KEY, required = false) @Nullable String key) {
        return setPaused(caller, user, name, key, false);
    }

    @Operation(summary = "Delete a schedule; what it has submitted stays")
    @DeleteMapping("/{name}")
    CompletableFuture<DeletedSchedule> deleteSchedule(
            Caller caller,
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String user,
            @RequestHeader(name = Headers.IDEMPOTENCY_KEY, required = false) @Nullable String key) {
        return engine.callOnce(
                        IdempotencyKeys.callOf(caller, key, "delete schedule", Objects.toString(user, ""), name),
                        manager -> manager.schedules().delete(caller, user, name),
                        manager -> manager.schedules().whenStored())
                .thenApply(stored -> new DeletedSchedule(name, user == null ? caller.user() : user));
    }

    private CompletableFuture<Schedule> setPaused(
            Caller caller, @Nullable String user, String name, @Nullable String key, boolean paused) {
        return engine.callOnce(
                IdempotencyKeys.callOf(caller, key, "pause schedule", Objects.toString(user, ""), name, paused),
                manager -> manager.schedules().setPaused(caller, user, name, paused),
                manager -> manager.schedules().show(caller, user, name));
    }
}
