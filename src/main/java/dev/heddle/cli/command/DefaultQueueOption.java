package dev.heddle.cli.command;

import dev.heddle.api.AppSpec;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** For a command that reads a spec. The user's default queue arrives through this, so that a spec's own wins. */
public final class DefaultQueueOption {
    @Option(names = "--default-queue", paramLabel = "QUEUE", description = "The queue for a spec that names none.")
    @Nullable
    String queue;

    public AppSpec applyTo(AppSpec spec) {
        return spec.queue() != null ? spec : spec.toBuilder().queue(queue).build();
    }
}
