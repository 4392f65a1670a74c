package dev.heddle.cli.job;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Indexes;
import dev.heddle.api.Launch;
import dev.heddle.api.Limits;
import dev.heddle.api.Placement;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.command.NameValuePairs;
import dev.heddle.cli.command.ResourceOptions;
import dev.heddle.client.HeddleClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that {@code run} and {@code rerun} share. One that is not given leaves the spec as it is. */
final class JobOptions {
    @Option(
            names = {"-n", "--count"},
            paramLabel = "N",
            description = "How many tasks. Default: 1, or as many as the parameters make.")
    @Nullable
    Integer count;

    @Option(
            names = "--indexes",
            paramLabel = "LIST",
            description = "Run only the tasks with these indexes, like 3,17,40-45.")
    @Nullable
    String indexes;

    @Mixin
    ResourceOptions resources = new ResourceOptions();

    @Option(
            names = "--disk-limit",
            paramLabel = "SIZE",
            description = "The most that a task's files may take on its node, like 10Gi. Default: the node's.")
    @Nullable
    String diskLimit;

    @Option(
            names = "--process-limit",
            paramLabel = "N",
            description = "The most processes and threads that a task may have at once. Default: the node's.")
    @Nullable
    Integer processLimit;

    @Option(names = "--gpus", paramLabel = "N", description = "GPUs for each task; short for --resource gpu=N.")
    @Nullable
    Integer gpus;

    @Mixin
    VariableOptions variables = new VariableOptions();

    @Mixin
    FolderOptions folder = new FolderOptions();

    @Option(
            names = "--image",
            paramLabel = "IMAGE",
            description = "Run in this OCI image: a name like python:3.12, or a path on the nodes.")
    @Nullable
    String image;

    @Option(
            names = "--mount",
            paramLabel = "SOURCE[:TARGET][:ro]",
            description = "A file or folder of the node to show in the image. Repeatable.")
    List<String> mounts = new ArrayList<>();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "PATH",
            description = "A file, folder or pattern to keep for `heddle fetch`. Repeatable.")
    List<String> outputs = new ArrayList<>();

    @Option(
            names = "--label",
            paramLabel = "NAME=VALUE",
            description = "Run only on nodes with this label. Repeatable.")
    List<String> labels = new ArrayList<>();

    @Option(names = "--retries", paramLabel = "N", description = "How often a failed task runs again. Default: 0.")
    @Nullable
    Integer retries;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "The longest that one try of a task may run, like 10m.")
    @Nullable
    Duration timeout;

    @Option(
            names = "--kill-grace",
            paramLabel = "TIME",
            description = "The time between SIGTERM and SIGKILL. Default: 10s.")
    @Nullable
    Duration killGrace;

    @Option(
            names = "--pending-timeout",
            paramLabel = "TIME",
            description = "Fail if no task has started within this time.")
    @Nullable
    Duration pendingTimeout;

    @Option(names = "--max-parallel", paramLabel = "N", description = "The most tasks that run at once.")
    @Nullable
    Integer maxParallel;

    @Option(names = "--max-per-node", paramLabel = "N", description = "The most tasks that run at once on one node.")
    @Nullable
    Integer maxPerNode;

    @Option(names = "--gang", description = "Start all tasks together, or none.")
    boolean gang;

    @Option(
            names = "--on-failure",
            paramLabel = "continue|abort",
            description = "What the other tasks do when one has failed its last try. Default: continue.")
    AppSpec.@Nullable OnFailure onFailure;

    @Mixin
    PipelineOptions pipeline = new PipelineOptions();

    @Spec
    CommandSpec own = CommandSpec.create();

    @Spec(Spec.Target.MIXEE)
    CommandSpec command = CommandSpec.create();

    boolean isGiven() {
        return own.options().stream().anyMatch(command.commandLine().getParseResult()::hasMatchedOption);
    }

    /** Variables, labels, mounts and outputs are added to those that the chosen groups have. */
    AppSpec applyTo(AppSpec spec, Predicate<TaskSpec> chosen, HeddleClient client) {
        if (spec.tasks().isEmpty() && isGiven()) {
            throw new IllegalArgumentException(
                    "these options are for jobs, and this application has a master; edit its `spec` and submit that");
        }
        return spec.toBuilder()
                .pendingTimeout(pendingTimeout != null ? pendingTimeout : spec.pendingTimeout())
                .onFailure(onFailure != null ? onFailure : spec.onFailure())
                .timeout(
                        timeout != null
                                        && spec.timeout() != null
                                        && spec.timeout().compareTo(timeout) < 0
                                ? timeout
                                : spec.timeout())
                .tasks(spec.tasks().stream()
                        .map(group -> chosen.test(group) ? applyTo(group, client) : group)
                        .toList())
                .build();
    }

    private TaskSpec applyTo(TaskSpec group, HeddleClient client) {
        TaskSpec.Builder tasks =
                pipeline.applyTo(group, client).launch(applyTo(group.launch())).placement(applyTo(group.placement()));
        ResourceSpec asked = resources.specWithGpus(gpus);
        if (!asked.amounts().isEmpty()) {
            tasks.resources(asked.over(group.size()));
        }
        if (count != null) {
            tasks.count(count);
        }
        if (indexes != null) {
            if (count == null && !pipeline.setsParams() && group.params() == null) {
                tasks.count(Math.max(group.count(), Indexes.parse(indexes).length()));
            }
            tasks.indexes(indexes);
        }
        if (retries != null) {
            tasks.retries(retries);
        }
        if (timeout != null) {
            tasks.timeout(timeout);
        }
        if (maxParallel != null) {
            tasks.maxParallel(maxParallel);
        }
        return folder.applyTo(tasks.build(), ((ClientCommand) command.userObject()).tokens());
    }

    private Launch applyTo(Launch launch) {
        Limits before = Objects.requireNonNullElse(launch.limits(), new Limits(null, null));
        return variables
                .applyTo(killGrace == null ? launch : launch.withKillGrace(killGrace))
                .withOutputs(union(launch.outputs(), outputs))
                .withImage(image != null ? image : launch.image())
                .withMounts(union(launch.mounts(), mounts))
                .withLimits(
                        diskLimit == null && processLimit == null
                                ? launch.limits()
                                : new Limits(
                                        diskLimit != null ? diskLimit : before.disk(),
                                        processLimit != null ? processLimit : before.processes()));
    }

    private Placement applyTo(Placement placement) {
        Map<String, String> all = new LinkedHashMap<>(placement.labels());
        all.putAll(NameValuePairs.parse("--label", labels));
        return new Placement(
                placement.prefer(),
                placement.relaxLocality(),
                all,
                gang || placement.gang(),
                maxPerNode != null ? maxPerNode : placement.maxPerNode());
    }

    private static List<String> union(List<String> some, List<String> more) {
        return Stream.concat(some.stream(), more.stream()).distinct().toList();
    }
}
