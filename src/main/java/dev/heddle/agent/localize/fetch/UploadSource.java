package dev.heddle.agent.localize.fetch;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ProblemException;
import dev.heddle.client.UnreachableException;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.LoggerFactory;

/** The files that users have uploaded to the server. */
@FunctionalInterface
public interface UploadSource {
    /** Throws {@link ProblemException} or {@link UnreachableException}, like the server's clients. */
    InputStream open(String sha256, String user, ContainerId container) throws IOException;

    /** Retries an unreachable server until the fetch times out: a server restart must not fail a task. */
    default void fetch(String sha256, String user, ContainerId container, DownloadTarget download) throws IOException {
        FetchCancellation cancellation = download.cancellation();
        cancellation.retrying(() -> {
            try (InputStream in = openWithRetries(sha256, user, container, cancellation)) {
                download.save(in, -1);
            }
        });
    }

    private InputStream openWithRetries(
            String sha256, String user, ContainerId container, FetchCancellation cancellation) throws IOException {
        for (long pauseMs = 250; ; pauseMs = Math.min(2 * pauseMs, 10_000)) {
            try {
                return open(sha256, user, container);
            } catch (ProblemException e) {
                if (!e.isBusy()) {
                    throw new IOException("the server answered: " + e.getMessage(), e);
                }
            } catch (UnreachableException e) {
                LoggerFactory.getLogger(UploadSource.class).debug("Waiting for the server: {}", e.getMessage());
            }
            cancellation.pause(pauseMs / 2 + ThreadLocalRandom.current().nextLong(pauseMs));
        }
    }
}
