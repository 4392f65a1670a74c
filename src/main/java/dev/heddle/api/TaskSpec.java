package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A group of identical tasks in a job. The fields from {@code command} to {@code health} are its {@link Launch}, and
 * those from {@code prefer} on its {@link Placement}.
 *
 * @param count how many tasks the whole group has; by default one, or enough to hold {@code indexes}
 * @param indexes which of them run; all if null
 * @param after the groups whose tasks must all have succeeded first
 * @param retries how often a failed task runs again
 * @param retryOnLoss whether a task on a lost node runs again, though it may still be running there
 * @param maxNodeLosses a task fails when it has lost its node this often; {@link #DEFAULT_MAX_NODE_LOSSES} if null
 * @param timeout the longest that one try may run
 * @param service whether its tasks start again whenever they end
 * @param inputs outputs of other groups or jobs that its tasks find in their working folders
 * @param checkpoint paths and patterns that are kept when a try ends, and put back for the next
 * @param params variables for each task, which also give the {@code count}
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record TaskSpec(
        String name,
        Integer count,
        @Nullable String indexes,
        List<String> after,
        @Nullable ResourceSpec resources,
        int retries,
        Boolean retryOnLoss,
        @Nullable Integer maxNodeLosses,
        @Nullable Duration timeout,
        @Nullable Integer maxParallel,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean service,
        List<Input> inputs,
        List<String> checkpoint,
        @Nullable SignalBefore signalBefore,
        @Nullable Params params,
        Command command,
        Map<String, String> env,
        Map<String, String> secrets,
        List<FileSpec> files,
        List<String> outputs,
        @Nullable String credentials,
        Map<String, String> serviceData,
        @Nullable Duration killGrace,
        @Nullable Limits limits,
        @Nullable String image,
        List<String> mounts,
        @Nullable Stdin stdin,
        List<String> ports,
        @Nullable String cwd,
        @Nullable HealthCheck health,
        List<Preference> prefer,
        Boolean relaxLocality,
        Map<String, String> labels,
        boolean gang,
        @Nullable Integer maxPerNode) {
    public static final String DEFAULT_NAME = "main";
    public static final int DEFAULT_MAX_NODE_LOSSES = 3;
    public static final int MAX_SERVICE_COUNT = 1000;
    public static final Resources DEFAULT_RESOURCES = Resources.of(512, 1);

    public TaskSpec {
        name = Objects.requireNonNullElse(name, DEFAULT_NAME);
        TaskChecks.checkName(name);
        int needed = indexes == null ? 1 : Indexes.parse(indexes).length();
        if (params != null && needed > params.size()) {
            throw new IllegalArgumentException(
                    "indexes has " + (needed - 1) + ", but params makes " + params.size() + " tasks");
        }
        count = Objects.requireNonNullElse(count, params == null ? needed : params.size());
        Checks.range("count", count, needed, AppSpec.MAX_TASKS);
        after = Checks.list("after", after);
        ResourceSpec.container(sizeOf(resources));
        Checks.range("retries", retries, 0, 1000);
        retryOnLoss = Objects.requireNonNullElse(retryOnLoss, true);
        Checks.range("maxNodeLosses", maxNodeLosses, 1, 1000);
        Checks.positive("timeout", timeout);
        Checks.range("maxParallel", maxParallel, 1, Integer.MAX_VALUE);
        if (gang && (indexes != null || (maxParallel != null && maxParallel < count))) {
            throw new IllegalArgumentException("a gang runs all its tasks at once; remove indexes and maxParallel");
        }
        if (service) {
            Checks.range("the count of a service", count, 1, MAX_SERVICE_COUNT);
            if (gang || indexes != null || retries > 0) {
                throw new IllegalArgumentException(
                        "each task of a service starts again by itself, without limit; remove gang, indexes and retries");
            }
        }
        Launch launch = new Launch(
                command,
                env,
                secrets,
                files,
                outputs,
                credentials,
                serviceData,
                killGrace,
                null,
                limits,
                image,
                mounts,
                stdin,
                ports,
                cwd,
                health);
        inputs = Checks.list("inputs", inputs);
        checkpoint = Checks.list("checkpoint", checkpoint);
        TaskChecks.checkCheckpoint(checkpoint);
        if (params != null) {
            TaskChecks.checkParams(params, count, launch);
        }
        env = launch.env();
        secrets = launch.secrets();
        files = launch.files();
        outputs = launch.outputs();
        serviceData = launch.serviceData();
        mounts = launch.mounts();
        ports = launch.ports();
        health = launch.health();
        relaxLocality = Objects.requireNonNullElse(relaxLocality, true);
        Placement placement = new Placement(prefer, relaxLocality, labels, gang, maxPerNode);
        prefer = placement.prefer();
        labels = placement.labels();
    }

    public static Builder builder(String name, Launch launch) {
        return new Builder(name, launch);
    }

    public Launch launch() {
        return StoredValues.withoutLimits(() -> new Launch(
                command,
                env,
                secrets,
                files,
                outputs,
                credentials,
                serviceData,
                killGrace,
                null,
                limits,
                image,
                mounts,
                stdin,
                ports,
                cwd,
                health));
    }

    public Placement placement() {
        return StoredValues.withoutLimits(() -> new Placement(prefer, relaxLocality, labels, gang, maxPerNode));
    }

    /** The resources of each task, with the defaults filled in. */
    public Resources size() {
        return sizeOf(resources);
    }

    /** The groups of its own job that it waits for: those in {@code after}, and those whose outputs it takes. */
    @Internal
    public List<String> dependencies() {
        return inputs.isEmpty()
                ? after
                : Stream.concat(
                                after.stream(),
                                inputs.stream()
                                        .filter(input -> input.app() == null)
                                        .map(input -> Objects.requireNonNull(input.group())))
                        .distinct()
                        .toList();
    }

    /** The indexes of the tasks that run. */
    public BitSet indexSet() {
        if (indexes != null) {
            return StoredValues.withoutLimits(() -> Indexes.parse(indexes));
        }
        BitSet all = new BitSet(count);
        all.set(0, count);
        return all;
    }

    public Builder toBuilder() {
        Builder builder = new Builder(name, launch());
        builder.count = count;
        builder.indexes = indexes;
        builder.resources = resources;
        builder.timeout = timeout;
        builder.maxParallel = maxParallel;
        builder.maxNodeLosses = maxNodeLosses;
        builder.service(service)
                .inputs(inputs)
                .checkpoint(checkpoint)
                .signalBefore(signalBefore)
                .params(params);
        return builder.after(after).retries(retries).retryOnLoss(retryOnLoss).placement(placement());
    }

    static Resources sizeOf(@Nullable ResourceSpec resources) {
        return resources == null ? DEFAULT_RESOURCES : resources.over(DEFAULT_RESOURCES);
    }

    /** Leaves out everything that can be secret. */
    @Override
    public String toString() {
        return "TaskSpec[" + name + ": " + command + "]";
    }

    public static final class Builder {
        private final String name;
        private Launch launch;
        private @Nullable Integer count;
        private @Nullable String indexes;
        private List<String> after = List.of();
        private @Nullable ResourceSpec resources;
        private int retries;
        private boolean retryOnLoss = true;
        private @Nullable Integer maxNodeLosses;
        private @Nullable Duration timeout;
        private @Nullable Integer maxParallel;
        private boolean service;
        private List<Input> inputs = List.of();
        private List<String> checkpoint = List.of();
        private @Nullable SignalBefore signalBefore;
        private @Nullable Params params;
        private Placement placement = Placement.ANYWHERE;

        private Builder(String name, Launch launch) {
            this.name = name;
            this.launch = withoutDialect(launch);
        }

        private static Launch withoutDialect(Launch launch) {
            if (launch.dialect() != null) {
                throw new IllegalArgumentException("a job's task has no dialect; only masters and their containers do");
            }
            return launch;
        }

        public Builder launch(Launch launch) {
            this.launch = withoutDialect(launch);
            return this;
        }

        public Builder count(int count) {
            this.count = count;
            return this;
        }

        public Builder indexes(String indexes) {
            this.indexes = indexes;
            return this;
        }

        public Builder after(List<String> groups) {
            this.after = groups;
            return this;
        }

        public Builder after(String... groups) {
            return after(List.of(groups));
        }

        public Builder resources(ResourceSpec resources) {
            this.resources = resources;
            return this;
        }

        public Builder resources(Resources resources) {
            return resources(ResourceSpec.of(resources));
        }

        public Builder retries(int retries) {
            this.retries = retries;
            return this;
        }

        public Builder maxNodeLosses(int maxNodeLosses) {
            this.maxNodeLosses = maxNodeLosses;
            return this;
        }

        public Builder retryOnLoss(boolean retryOnLoss) {
            this.retryOnLoss = retryOnLoss;
            return this;
        }

        public Builder timeout(Duration timeout) {
            this.timeout = timeout;
            return this;
        }

        public Builder maxParallel(int maxParallel) {
            this.maxParallel = maxParallel;
            return this;
        }

        public Builder service(boolean service) {
            this.service = service;
            return this;
        }

        public Builder inputs(List<Input> inputs) {
            this.inputs = inputs;
            return this;
        }

        public Builder inputs(Input... inputs) {
            return inputs(List.of(inputs));
        }

        public Builder checkpoint(List<String> paths) {
            this.checkpoint = paths;
            return this;
        }

        public Builder signalBefore(@Nullable SignalBefore signalBefore) {
            this.signalBefore = signalBefore;
            return this;
        }

        public Builder params(@Nullable Params params) {
            this.params = params;
            return this;
        }

        public Builder placement(Placement placement) {
            this.placement = placement;
            return this;
        }

        public TaskSpec build() {
            int needed = indexes == null ? 1 : Indexes.parse(indexes).length();
            return new TaskSpec(
                    name,
                    count != null ? count : params != null ? params.size() : needed,
                    indexes,
                    after,
                    resources,
                    retries,
                    retryOnLoss,
                    maxNodeLosses,
                    timeout,
                    maxParallel,
                    service,
                    inputs,
                    checkpoint,
                    signalBefore,
                    params,
                    launch.command(),
                    launch.env(),
                    launch.secrets(),
                    launch.files(),
                    launch.outputs(),
                    launch.credentials(),
                    launch.serviceData(),
                    launch.killGrace(),
                    launch.limits(),
                    launch.image(),
                    launch.mounts(),
                    launch.stdin(),
                    launch.ports(),
                    launch.cwd(),
                    launch.health(),
                    placement.prefer(),
                    placement.relaxLocality(),
                    placement.labels(),
                    placement.gang(),
                    placement.maxPerNode());
        }
    }
}
