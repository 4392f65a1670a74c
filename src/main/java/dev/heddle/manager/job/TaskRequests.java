package dev.heddle.manager.job;

import dev.heddle.api.AppChange;
import dev.heddle.api.Indexes;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Redaction;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.state.Controls;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks what a user asks of some of a job's tasks, against its spec. */
record TaskRequests(RMApp app) {
    private static final int NAMES_SHOWN = 20;
    /** The controls are written again with each change to the application, so they must stay small. */
    private static final int MAX_CHANGED_GROUPS = 100;

    private static final int MAX_INDEX_CHARS = 32 << 10;

    /** The controls with the change's limits. */
    Controls limits(AppChange change) {
        String name = change.task();
        List<TaskSpec> groups = name == null ? app.spec().tasks() : List.of(group(name));
        if (change.maxParallel() != null && groups.stream().allMatch(TaskSpec::gang)) {
            throw ProblemException.conflict("a gang runs all its tasks at once, so it has no maxParallel");
        }
        Controls limited = app.controls()
                .withLimits(name == null ? Controls.EVERY_GROUP : name, change.taskTimeout(), change.maxParallel());
        return bounded(
                change.count() == null
                        ? limited
                        : limited.withCount(serviceAmong(groups).name(), change.count()));
    }

    TaskSpec serviceToResize(AppChange change) {
        return serviceAmong(change.task() == null ? app.spec().tasks() : List.of(group(change.task())));
    }

    private TaskSpec serviceAmong(List<TaskSpec> groups) {
        List<TaskSpec> services = groups.stream().filter(TaskSpec::service).toList();
        if (services.size() > 1) {
            throw ProblemException.invalid(app.id() + " has several services, so name one of " + names());
        }
        if (services.isEmpty() || services.get(0).params() != null) {
            throw ProblemException.conflict("only a service without params can change its count");
        }
        return services.get(0);
    }

    TaskSpec groupToKillIn(KillTasksRequest request) {
        List<TaskSpec> groups = app.spec().tasks();
        if (request.task() == null && groups.size() > 1) {
            throw ProblemException.invalid(app.id() + " has several groups of tasks, so name one of " + names());
        }
        TaskSpec group = request.task() == null ? groups.get(0) : group(request.task());
        if (group.gang()) {
            throw ProblemException.conflict(
                    group.name() + " is a gang, whose tasks run together or not at all; kill the whole job");
        }
        return app.controls().applyTo(group);
    }

    /** A range may span indexes that the group leaves out, but one beyond its count is a likely typo. */
    static BitSet indexes(KillTasksRequest request, TaskSpec group) {
        BitSet indexes = group.indexSet();
        if (request.indexes() != null) {
            BitSet named = Indexes.parse(request.indexes());
            if (named.length() > group.count() || !named.intersects(indexes)) {
                throw ProblemException.invalid(group.name() + " has no task " + (named.length() - 1)
                        + "; its indexes are " + Redaction.excerpt(Indexes.format(indexes)));
            }
            indexes.and(named);
        }
        return indexes;
    }

    static Controls bounded(Controls controls) {
        long chars = controls.groups().values().stream()
                .flatMap(group -> Stream.of(group.cancelled(), group.stopped()))
                .mapToLong(indexes -> indexes == null ? 0 : indexes.length())
                .sum();
        if (controls.groups().size() > MAX_CHANGED_GROUPS || chars > MAX_INDEX_CHARS) {
            throw ProblemException.tooLarge(
                    "a job keeps changes to " + MAX_CHANGED_GROUPS + " groups, and " + MAX_INDEX_CHARS
                            + " characters of killed indexes; kill the job, and submit what should still run");
        }
        return controls;
    }

    private TaskSpec group(String name) {
        return app.spec().tasks().stream()
                .filter(group -> group.name().equals(name))
                .findFirst()
                .orElseThrow(() -> ProblemException.invalid(
                        app.id() + " has no group of tasks named \"" + name + "\"; it has " + names()));
    }

    private String names() {
        return app.spec().tasks().stream()
                .limit(NAMES_SHOWN)
                .map(TaskSpec::name)
                .collect(Collectors.joining(", "));
    }
}
