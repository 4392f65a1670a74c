package dev.heddle.cli.serve;

import dev.heddle.agent.limit.LimitOptions;
import dev.heddle.api.Limits;
import dev.heddle.api.Sizes;
import dev.heddle.cli.command.NameValuePairs;
import dev.heddle.cli.terminal.BadInput;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The agent's flags for limiting containers' disk, processes and devices, and fetchers' memory. */
final class LimitFlags {
    @Option(
            names = "--default-disk-limit",
            paramLabel = "SIZE",
            description =
                    "The limit of a container's files, unless it sets its own. Default: nine tenths of the largest disk.")
    @Nullable
    String disk;

    @Option(
            names = "--max-disk-limit",
            paramLabel = "SIZE",
            description = "The highest disk limit that a container gets. Default: none.")
    @Nullable
    String maxDisk;

    @Option(
            names = "--default-process-limit",
            paramLabel = "N",
            description =
                    "The limit of a container's processes and threads, unless it sets its own. Default: half of what the node can have.")
    @Nullable
    Integer processes;

    @Option(
            names = "--max-process-limit",
            paramLabel = "N",
            description =
                    "The highest process limit that a container gets. Default: nine tenths of what the node can have.")
    @Nullable
    Integer maxProcesses;

    @Option(
            names = "--fetch-memory",
            paramLabel = "SIZE",
            description = "The memory limit of a program that fetches or unpacks a file. Default: 2Gi.")
    String fetchMemory = LimitOptions.DEFAULT.fetchMemoryMb() + "Mi";

    @Option(
            names = "--gpu-device",
            paramLabel = "ID=PATH,...",
            description =
                    "The device nodes of one of --gpus, like 0=/dev/nvidia2. Repeatable. Default: as NVIDIA's driver lists them.")
    List<String> gpuDevices = new ArrayList<>();

    LimitOptions options() {
        Map<String, List<Path>> nodes = new HashMap<>();
        NameValuePairs.parse("--gpu-device", gpuDevices)
                .forEach((id, paths) -> nodes.put(
                        id,
                        Arrays.stream(paths.split(",", -1))
                                .map(path -> Path.of(path).toAbsolutePath())
                                .toList()));
        return new LimitOptions(
                limits("--default", disk, processes),
                limits("--max", maxDisk, maxProcesses),
                BadInput.in("--fetch-memory", () -> Sizes.parseMb(fetchMemory)),
                nodes);
    }

    private static Limits limits(String prefix, @Nullable String disk, @Nullable Integer processes) {
        BadInput.in(prefix + "-disk-limit", () -> new Limits(disk, null));
        return BadInput.in(prefix + "-process-limit", () -> new Limits(disk, processes));
    }
}
