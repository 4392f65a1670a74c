package dev.heddle.agent.auxiliary;

import dev.heddle.agent.plugin.ApplicationContext;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.function.IORunnable;

/** One auxiliary service. No call blocks, and each result comes in bounded time whatever the service does. */
sealed interface RunningService extends AutoCloseable permits HostedService, SiteService {
    /** What masters and containers are told, in base64. */
    Optional<String> metadata();

    /** Runs {@code record} once the service has taken on new data. A failure's message is for the container's owner. */
    CompletableFuture<?> startApplication(ApplicationContext application, IORunnable record);

    /** Also comes for an application that it has not been told of. */
    CompletableFuture<?> stopApplication(String id);

    /** Blocks. */
    @Override
    void close();
}
