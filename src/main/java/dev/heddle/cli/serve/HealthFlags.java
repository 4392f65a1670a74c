package dev.heddle.cli.serve;

import dev.heddle.agent.health.DiskLimits;
import dev.heddle.agent.health.HealthOptions;
import dev.heddle.api.Sizes;
import dev.heddle.cli.terminal.BadInput;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The agent's flags for its disk checks and health script. */
final class HealthFlags {
    @Option(
            names = "--disk-max-used",
            paramLabel = "PERCENT",
            description = "A disk counts as full above this use; 100 for no limit. Default: 99.")
    double maxUsed = HealthOptions.DEFAULT.limits().maxUsedPercent();

    @Option(
            names = "--disk-min-free",
            paramLabel = "SIZE",
            description = "A disk counts as full with less free space than this; 0 for no limit. Default: 256Mi.")
    String minFree = HealthOptions.DEFAULT.limits().minFreeMb() + "Mi";

    @Option(
            names = "--min-good-dirs",
            paramLabel = "PERCENT",
            description = "The share of the local directories that a healthy node needs. Default: 25.")
    int minGoodDirs = HealthOptions.DEFAULT.minGoodDirsPercent();

    @Option(
            names = "--disk-check-interval",
            paramLabel = "TIME",
            description = "The time between disk checks. Default: 10s.")
    Duration diskInterval = HealthOptions.DEFAULT.diskInterval();

    @Option(
            names = "--disk-check-timeout",
            paramLabel = "TIME",
            description = "A disk whose check takes longer than this counts as hung. Default: 1m.")
    Duration diskTimeout = HealthOptions.DEFAULT.diskTimeout();

    @Option(
            names = "--health-script",
            paramLabel = "FILE",
            description = "The node is unhealthy while this fails, or prints a line that starts with ERROR.")
    @Nullable
    Path script;

    @Option(
            names = "--health-script-interval",
            paramLabel = "TIME",
            description = "The time between runs of the health script. Default: 1m.")
    Duration scriptInterval = HealthOptions.DEFAULT.scriptInterval();

    @Option(
            names = "--health-script-timeout",
            paramLabel = "TIME",
            description = "The time limit for the health script. Default: 30s.")
    Duration scriptTimeout = HealthOptions.DEFAULT.scriptTimeout();

    HealthOptions options() {
        long minFreeMb = BadInput.in("--disk-min-free", () -> Sizes.parseMb(minFree));
        return new HealthOptions(
                new DiskLimits(maxUsed, minFreeMb),
                minGoodDirs,
                diskInterval,
                diskTimeout,
                script,
                scriptInterval,
                scriptTimeout,
                List.of());
    }
}
