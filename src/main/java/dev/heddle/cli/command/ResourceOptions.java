package dev.heddle.cli.command;

import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for an amount of resources: what a task needs, or what a node offers. */
public final class ResourceOptions {
    @Option(names = "--memory", paramLabel = "SIZE", description = "Memory, like 512Mi or 2Gi.")
    @Nullable
    String memory;

    @Option(names = "--vcores", paramLabel = "N", description = "Cores, like 4 or 0.5.")
    @Nullable
    String vcores;

    @Option(names = "--resource", paramLabel = "NAME=N", description = "Any other resource, like gpu=1. Repeatable.")
    List<String> others = new ArrayList<>();

    public ResourceSpec spec() {
        return specWithGpus(null);
    }

    /** For a command whose {@code --gpus} is a number; on an agent that flag lists devices. */
    public ResourceSpec specWithGpus(@Nullable Integer gpus) {
        Map<String, String> amounts = NameValuePairs.parse("--resource", others);
        if (gpus != null && amounts.put(Resources.GPU, gpus.toString()) != null) {
            throw new IllegalArgumentException("give --gpus or --resource gpu=N, not both");
        }
        if (memory != null) {
            amounts.put("memory", memory);
        }
        if (vcores != null) {
            amounts.put(Resources.VCORES, vcores);
        }
        return ResourceSpec.parse(amounts);
    }
}
