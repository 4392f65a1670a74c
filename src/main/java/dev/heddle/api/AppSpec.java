package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a user submits: a job ({@code tasks}), an application whose master runs in a container ({@code master}), or one
 * whose master runs elsewhere ({@code unmanaged}).
 *
 * @param id one given out beforehand; a new one if null
 * @param timeout the longest from submission to the end
 * @param pendingTimeout the longest wait for the first container, from when it is neither held nor waits for others
 * @param afterApps the applications that must have ended first
 * @param keepContainers whether containers outlive a failed master, to be taken over by the next attempt
 * @param forgetFailuresAfter how long the failure of a master counts against {@code maxAttempts}; if null, a day, or for
 *     ever for a master of the YARN dialect
 * @param yarn given by a submission over Hadoop RPC, YARN's REST API or the adapter
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record AppSpec(
        @Nullable AppId id,
        @Nullable String name,
        @Nullable String queue,
        @Nullable String type,
        List<String> tags,
        int priority,
        @Nullable Duration timeout,
        @Nullable Duration pendingTimeout,
        List<TaskSpec> tasks,
        OnFailure onFailure,
        @Nullable MasterSpec master,
        boolean unmanaged,
        @Nullable Integer maxAttempts,
        boolean keepContainers,
        @Nullable Duration forgetFailuresAfter,
        List<AppDependency> afterApps,
        @Experimental @Nullable YarnOptions yarn) {
    public static final int MAX_TASKS = 1_000_000;
    public static final int MAX_GROUPS = 10_000;
    public static final int MAX_AFTER_APPS = 1_000;
    public static final int DEFAULT_MAX_ATTEMPTS = 2;

    /** What a job does with its other tasks when one has failed for good. */
    public enum OnFailure {
        @JsonProperty("continue")
        CONTINUE,
        @JsonProperty("abort")
        ABORT
    }

    public AppSpec {
        Checks.name("name", name);
        Checks.name("queue", queue);
        Checks.name("type", type);
        tags = Checks.list("tags", tags).stream().distinct().toList();
        Checks.range("the number of tags", tags.size(), 0, 64);
        tags.forEach(tag -> Checks.name("an entry of tags", tag));
        Checks.positive("timeout", timeout);
        Checks.positive("pendingTimeout", pendingTimeout);
        tasks = Checks.list("tasks", tasks);
        onFailure = Objects.requireNonNullElse(onFailure, OnFailure.CONTINUE);
        Checks.range("maxAttempts", maxAttempts, 1, 100);
        if (forgetFailuresAfter != null && (master == null || forgetFailuresAfter.toMillis() <= 0)) {
            throw new IllegalArgumentException(
                    "forgetFailuresAfter is for a spec with a master, and must be longer than 0s");
        }
        if ((tasks.isEmpty() ? 0 : 1) + (master == null ? 0 : 1) + (unmanaged ? 1 : 0) != 1) {
            throw new IllegalArgumentException(
                    "a spec needs exactly one of tasks (not empty), master and unmanaged: true");
        }
        if (!tasks.isEmpty() && (maxAttempts != null || keepContainers)) {
            throw new IllegalArgumentException(
                    "maxAttempts and keepContainers are for masters; give a job's tasks retries");
        }
        if (tasks.isEmpty() && onFailure == OnFailure.ABORT) {
            throw new IllegalArgumentException("onFailure is for jobs; a master decides for itself");
        }
        afterApps = Checks.list("afterApps", afterApps).stream().distinct().toList();
        Checks.range("the length of afterApps", afterApps.size(), 0, MAX_AFTER_APPS);
        if (unmanaged && !afterApps.isEmpty()) {
            throw new IllegalArgumentException("afterApps cannot hold back an unmanaged master, which starts itself");
        }
        if (yarn != null && !tasks.isEmpty()) {
            throw new IllegalArgumentException("yarn is for masters; a job runs only on agents");
        }
        TaskGraph.check(tasks);
    }

    public static Builder builder() {
        return new Builder();
    }

    public Application.Kind kind() {
        return unmanaged ? Application.Kind.UNMANAGED : master != null ? Application.Kind.MASTER : Application.Kind.JOB;
    }

    /** This spec with a change made to each file of its tasks or its master. */
    public AppSpec withEachFile(UnaryOperator<FileSpec> change) {
        return withEachLaunch((place, launch) ->
                launch.withFiles(launch.files().stream().map(change).toList()));
    }

    /** The change is also given the group's place in {@code tasks}, or 0 for a master. */
    @Internal
    public AppSpec withEachLaunch(BiFunction<Integer, Launch, Launch> change) {
        List<TaskSpec> groups = new ArrayList<>();
        for (TaskSpec group : tasks) {
            groups.add(group.toBuilder()
                    .launch(change.apply(groups.size(), group.launch()))
                    .build());
        }
        Builder changed = toBuilder().tasks(groups);
        if (master != null) {
            Launch launch = change.apply(0, master.launch());
            if (!launch.equals(master.launch())) {
                changed.master(MasterSpec.of(launch, master.size(), master.labels()));
            }
        }
        return changed.build();
    }

    public Builder toBuilder() {
        Builder builder = new Builder();
        builder.master = master;
        builder.unmanaged = unmanaged;
        builder.maxAttempts = maxAttempts;
        builder.forgetFailuresAfter = forgetFailuresAfter;
        builder.yarn = yarn;
        return builder.id(id)
                .name(name)
                .queue(queue)
                .type(type)
                .tags(tags)
                .priority(priority)
                .timeout(timeout)
                .pendingTimeout(pendingTimeout)
                .afterApps(afterApps)
                .tasks(tasks)
                .onFailure(onFailure)
                .keepContainers(keepContainers);
    }

    public static final class Builder {
        private @Nullable AppId id;
        private @Nullable String name;
        private @Nullable String queue;
        private @Nullable String type;
        private List<String> tags = List.of();
        private int priority;
        private @Nullable Duration timeout;
        private @Nullable Duration pendingTimeout;
        private List<AppDependency> afterApps = List.of();
        private List<TaskSpec> tasks = List.of();
        private OnFailure onFailure = OnFailure.CONTINUE;
        private @Nullable MasterSpec master;
        private boolean unmanaged;
        private @Nullable Integer maxAttempts;
        private boolean keepContainers;
        private @Nullable Duration forgetFailuresAfter;
        private @Nullable YarnOptions yarn;

        private Builder() {}

        public Builder id(@Nullable AppId id) {
            this.id = id;
            return this;
        }

        public Builder name(@Nullable String name) {
            this.name = name;
            return this;
        }

        public Builder queue(@Nullable String queue) {
            this.queue = queue;
            return this;
        }

        public Builder type(@Nullable String type) {
            this.type = type;
            return this;
        }

        public Builder tags(List<String> tags) {
            this.tags = tags;
            return this;
        }

        public Builder priority(int priority) {
            this.priority = priority;
            return this;
        }

        public Builder timeout(@Nullable Duration timeout) {
            this.timeout = timeout;
            return this;
        }

        public Builder pendingTimeout(@Nullable Duration pendingTimeout) {
            this.pendingTimeout = pendingTimeout;
            return this;
        }

        public Builder afterApps(List<AppDependency> afterApps) {
            this.afterApps = afterApps;
            return this;
        }

        public Builder tasks(List<TaskSpec> tasks) {
            this.tasks = tasks;
            return this;
        }

        public Builder tasks(TaskSpec... tasks) {
            return tasks(List.of(tasks));
        }

        public Builder onFailure(OnFailure onFailure) {
            this.onFailure = onFailure;
            return this;
        }

        public Builder master(MasterSpec master) {
            this.master = master;
            return this;
        }

        public Builder unmanaged() {
            this.unmanaged = true;
            return this;
        }

        public Builder maxAttempts(int maxAttempts) {
            this.maxAttempts = maxAttempts;
            return this;
        }

        public Builder keepContainers(boolean keepContainers) {
            this.keepContainers = keepContainers;
            return this;
        }

        public Builder forgetFailuresAfter(@Nullable Duration forgetFailuresAfter) {
            this.forgetFailuresAfter = forgetFailuresAfter;
            return this;
        }

        @Experimental
        public Builder yarn(@Nullable YarnOptions yarn) {
            this.yarn = yarn;
            return this;
        }

        public AppSpec build() {
            return new AppSpec(
                    id,
                    name,
                    queue,
                    type,
                    tags,
                    priority,
                    timeout,
                    pendingTimeout,
                    tasks,
                    onFailure,
                    master,
                    unmanaged,
                    maxAttempts,
                    keepContainers,
                    forgetFailuresAfter,
                    afterApps,
                    yarn);
        }
    }
}
