package dev.heddle.cli.serve;

import dev.heddle.agent.logs.LogOptions;
import dev.heddle.api.Sizes;
import dev.heddle.cli.terminal.BadInput;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The agent's flags for containers' logs, and for how long their folders are kept. */
final class LogFlags {
    @Option(
            names = "--log-handler",
            paramLabel = "HANDLER",
            description = "collect sends finished logs to the server, local keeps them here; or a class (experimental)."
                    + " Default: collect.")
    String handler = LogOptions.DEFAULT.handler();

    @Option(
            names = "--log-max-size",
            paramLabel = "SIZE",
            description = "The size limit of one container's logs; beyond it the middle is dropped. Default: 128Mi.")
    String maxSize = LogOptions.DEFAULT.maxBytes() + "B";

    @Option(
            names = "--log-retention",
            paramLabel = "TIME",
            description = "How long the handler local keeps finished logs. Default: 24h.")
    Duration retention = LogOptions.DEFAULT.retention();

    @Option(
            names = "--delete-delay",
            paramLabel = "TIME",
            description = "Keep finished containers' working folders this long, for debugging. Default: 0s.")
    Duration deleteDelay = LogOptions.DEFAULT.deleteDelay();

    @Option(
            names = "--unsent-retention",
            paramLabel = "TIME",
            description = "Keep a working folder this long if its outputs could not all be sent. Default: 24h.")
    Duration unsentRetention = LogOptions.DEFAULT.unsentRetention();

    LogOptions options() {
        long maxBytes = BadInput.in("--log-max-size", () -> Sizes.parseBytes(maxSize));
        return new LogOptions(handler, maxBytes, retention, deleteDelay, unsentRetention);
    }
}
