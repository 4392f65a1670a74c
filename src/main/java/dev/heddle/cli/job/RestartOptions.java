package dev.heddle.cli.job;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Command;
import dev.heddle.api.HealthCheck;
import dev.heddle.api.TaskSpec;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make a job a service, and check its health. */
final class RestartOptions {
    @Option(
            names = "--service",
            description = "Start each task again whenever it ends, until the job is killed. Implies --detach.")
    boolean service;

    @Option(
            names = "--health",
            paramLabel = "[PORT][/PATH]",
            description = "Stop a task whose --port stops taking connections or, with a path, answering a GET.")
    @Nullable
    String health;

    @Option(names = "--health-command", paramLabel = "SCRIPT", description = "Stop a task in which this keeps failing.")
    @Nullable
    String healthCommand;

    /** The spec has one group, which has its ports already. */
    AppSpec applyTo(AppSpec spec) {
        if (!service && health == null && healthCommand == null) {
            return spec;
        }
        TaskSpec group = spec.tasks().get(0);
        return spec.toBuilder()
                .tasks(group.toBuilder()
                        .service(service)
                        .launch(group.launch().withHealth(check()))
                        .build())
                .build();
    }

    private @Nullable HealthCheck check() {
        if (health != null && healthCommand != null) {
            throw new IllegalArgumentException("give --health or --health-command, not both");
        }
        if (health == null) {
            return healthCommand == null ? null : HealthCheck.ofCommand(Command.shell(healthCommand));
        }
        String[] parts = health.split("/", 2);
        return HealthCheck.ofPort(parts[0].isEmpty() ? null : parts[0], parts.length == 1 ? null : "/" + parts[1]);
    }
}
