package dev.heddle.manager.container;

import dev.heddle.api.Launch;
import dev.heddle.api.SignalBefore;
import dev.heddle.api.Staging;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a container runs.
 *
 * @param launch builds the launch when it is sent to the node; null if the master starts the container
 * @param timeout the longest that its process may run
 */
public record ContainerWork(
        @Nullable Supplier<Launch> launch,
        @Nullable TaskTry task,
        @Nullable Duration timeout,
        @Nullable Staging staging,
        @Nullable SignalBefore signalBefore,
        boolean service) {
    public static final ContainerWork STARTED_BY_MASTER = new ContainerWork(null, null, null, null, null, false);

    /** One try of one task of a job. */
    public record TaskTry(String group, int index, int number) {
        @Override
        public String toString() {
            return group + "[" + index + "]";
        }
    }

    public static ContainerWork launching(Supplier<Launch> launch) {
        return new ContainerWork(launch, null, null, null, null, false);
    }
}
