package dev.heddle.cli.simulate;

import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.cli.command.NameValuePairs;
import dev.heddle.cli.queue.QueuesCommand;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.InputFile;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.sim.SimulatedCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for the simulated cluster. An option given twice makes two scenarios; given once, it is shared. */
final class ScenarioOptions {
    private static final String CURRENT = "current";
    private static final String NONE = "none";
    private static final Resources DEFAULT_SIZE = Resources.of(32 * 1024, 8);
    private static final int MAX_NODES = 100_000;

    record Scenario(SimulatedCluster fleet, QueueFile queues, String queuesName) {}

    private record Queues(QueueFile file, String name) {}

    @Option(
            names = "--nodes",
            paramLabel = "N",
            description = "How many nodes, or `current` for the cluster's own, which is the default for its history.")
    List<String> nodes = new ArrayList<>();

    @Option(
            names = "--node-size",
            paramLabel = "SIZE",
            description = "Like memory=64Gi,vcores=16,gpu=2. Default: memory=32Gi,vcores=8, or for the history the"
                    + " cluster's commonest size.")
    List<String> sizes = new ArrayList<>();

    @Option(
            names = "--queues",
            paramLabel = "FILE",
            description = "A queue file; `none` for one queue, the default for a trace; or `current` for the file in"
                    + " force, the default for the history.")
    List<String> queueFiles = new ArrayList<>();

    @Option(
            names = "--failing-nodes",
            paramLabel = "N",
            description = "How many of the nodes fail every task after a second. Default: 0.")
    List<Integer> failing = new ArrayList<>();

    List<Scenario> scenarios(LiveCluster live, boolean fromHistory, Terminal terminal) {
        int count = Collections.max(List.of(1, nodes.size(), sizes.size(), failing.size(), queueFiles.size()));
        if (count > 2) {
            throw new IllegalArgumentException(
                    "give --nodes, --node-size, --failing-nodes and --queues at most twice each");
        }
        if (nodes.isEmpty() && !fromHistory) {
            throw new IllegalArgumentException("say how many nodes run the trace, as in --nodes 100");
        }
        List<Queues> queues = queueFiles.isEmpty()
                ? List.of(defaultQueues(live, fromHistory, terminal))
                : queueFiles.stream().map(name -> queues(name, live, terminal)).toList();
        List<Scenario> scenarios = new ArrayList<>();
        for (int run = 0; run < count; run++) {
            String number = nodes.isEmpty() ? CURRENT : forRun(nodes, run);
            SimulatedCluster fleet = fleet(number, sizes.isEmpty() ? null : forRun(sizes, run), live, fromHistory)
                    .withFailing(failing.isEmpty() ? 0 : forRun(failing, run));
            scenarios.add(new Scenario(fleet, forRun(queues, run).file, forRun(queues, run).name));
        }
        return scenarios;
    }

    private static <T> T forRun(List<T> given, int run) {
        return given.get(Math.min(run, given.size() - 1));
    }

    private static SimulatedCluster fleet(String number, @Nullable String size, LiveCluster live, boolean fromHistory) {
        if (number.equals(CURRENT)) {
            List<Resources> own = live.nodes().orElseThrow(() -> noNodes("you may not read the cluster's nodes"));
            if (own.isEmpty()) {
                throw noNodes("the cluster has no node in service");
            }
            return new SimulatedCluster(
                    own.stream().map(node -> sized(size, node)).toList(), 0);
        }
        int count = number.matches("\\d{1,9}") ? Integer.parseInt(number) : 0;
        if (count < 1 || count > MAX_NODES) {
            throw new IllegalArgumentException(
                    "--nodes is " + number + "; it must be from 1 to " + MAX_NODES + ", or " + CURRENT);
        }
        List<Resources> own = fromHistory ? live.nodes().orElse(List.of()) : List.of();
        return SimulatedCluster.of(count, sized(size, own.isEmpty() ? DEFAULT_SIZE : commonest(own)));
    }

    private static IllegalArgumentException noNodes(String cause) {
        return new IllegalArgumentException(cause + "; give --nodes N and --node-size");
    }

    private static Resources commonest(List<Resources> sizes) {
        Map<Resources, Long> counts =
                sizes.stream().collect(Collectors.groupingBy(size -> size, LinkedHashMap::new, Collectors.counting()));
        return Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    private static Resources sized(@Nullable String size, Resources defaults) {
        if (size == null) {
            return defaults;
        }
        try {
            Map<String, String> amounts =
                    NameValuePairs.parse("a part", List.of(size.strip().split("\\s*,\\s*", -1)));
            Resources node = ResourceSpec.parse(amounts).over(defaults);
            if (node.memoryMb() == 0 || node.milliVcores() == 0) {
                throw new IllegalArgumentException("a node needs some memory and vcores");
            }
            return node;
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("--node-size is like memory=64Gi,vcores=16, but " + e.getMessage(), e);
        }
    }

    private static Queues defaultQueues(LiveCluster live, boolean fromHistory, Terminal terminal) {
        Optional<QueueFile> own = fromHistory ? live.queueFile() : Optional.empty();
        if (fromHistory && own.isEmpty()) {
            terminal.note("warning: you may not read the queue file, so all jobs share one queue; give --queues FILE");
        }
        return own.map(file -> new Queues(file, CURRENT)).orElse(new Queues(QueueFile.DEFAULT, NONE));
    }

    private static Queues queues(String name, LiveCluster live, Terminal terminal) {
        QueueFile file = switch (name) {
            case NONE -> QueueFile.DEFAULT;
            case CURRENT ->
                live.queueFile()
                        .orElseThrow(
                                () -> new CommandException("only administrators may read the queue file in force"));
            default -> QueuesCommand.read(name);
        };
        file.warnings().forEach(warning -> terminal.note("warning: " + name + ": " + warning));
        return new Queues(file, InputFile.label(name));
    }
}
