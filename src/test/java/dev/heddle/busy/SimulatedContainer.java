package dev.heddle.busy;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ContainerUsage;
import dev.heddle.api.ExitReason;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A container that runs nothing. Its launch's variables say how it goes: {@code SECONDS} it takes on average, the share
 * of its {@code MEMORY} that it uses, and the share of containers that {@code FAIL}.
 */
record SimulatedContainer(
        ContainerId id, Instant end, boolean fails, Resources size, ContainerUsage usage, Map<String, Integer> ports) {
    static SimulatedContainer of(NodeReply.Start start) {
        Map<String, String> env = start.launch().env();
        SplittableRandom random =
                new SplittableRandom(start.containerId().toString().hashCode());
        long millis = (long) (number(env, "SECONDS", 1) * random.nextDouble(500, 1500));
        Resources size = start.resources();
        long memoryMb = (long) (size.memoryMb() * number(env, "MEMORY", 0.6) * random.nextDouble(0.75, 1.25));
        double vcores = size.vcores() * random.nextDouble(0.4, 1);
        List<String> names = start.launch().ports();
        return new SimulatedContainer(
                start.containerId(),
                Instant.now().plusMillis(millis),
                random.nextDouble() < number(env, "FAIL", 0),
                size,
                new ContainerUsage(memoryMb, vcores, memoryMb, vcores, (long) (millis * vcores)),
                names.stream()
                        .collect(Collectors.toMap(name -> name, name -> BusyCluster.FIRST_PORT + names.indexOf(name))));
    }

    private static double number(Map<String, String> env, String name, double otherwise) {
        return env.containsKey(name) ? Double.parseDouble(env.get(name)) : otherwise;
    }

    ContainerStatus running() {
        return new ContainerStatus(id, ContainerStatus.State.RUNNING, null, null, null, usage).withPorts(ports);
    }

    ContainerStatus ended() {
        if (usage.peakMemoryMb() > size.memoryMb()) {
            return completed(137, ExitReason.OUT_OF_MEMORY, "used " + usage.peakMemoryMb() + " MiB");
        }
        return fails
                ? completed(1, ExitReason.EXITED, "ValueError: row 18211 has 7 columns, expected 9")
                : completed(0, ExitReason.EXITED, null);
    }

    private ContainerStatus completed(int code, ExitReason reason, @Nullable String diagnostics) {
        return new ContainerStatus(id, ContainerStatus.State.COMPLETED, code, reason, diagnostics, usage);
    }
}
