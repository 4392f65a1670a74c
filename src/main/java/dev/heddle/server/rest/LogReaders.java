package dev.heddle.server.rest;

import dev.heddle.api.ProblemException;
import dev.heddle.server.logs.LogSettings;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.stereotype.Component;
import org.springframework.web.context.request.async.WebAsyncTask;

/**
 * The threads that stream logs to callers. They are separate from Tomcat's, so that followers and slow agents cannot
 * delay a heartbeat. Followers may take half of them.
 */
@Component
public final class LogReaders implements AutoCloseable {
    private final ThreadPoolTaskExecutor threads = new ThreadPoolTaskExecutor();
    private final Semaphore followers;

    LogReaders(LogSettings settings) {
        int maxReaders = settings.maxReaders();
        followers = new Semaphore((maxReaders + 1) / 2);
        threads.setThreadNamePrefix("heddle-logs-");
        threads.setDaemon(true);
        threads.setCorePoolSize(0);
        threads.setMaxPoolSize(maxReaders);
        threads.setQueueCapacity(0);
        threads.initialize();
    }

    <T> WebAsyncTask<T> read(Callable<T> work) {
        return new WebAsyncTask<>(null, threads, work);
    }

    <T> WebAsyncTask<T> follow(Callable<T> work) {
        return read(() -> {
            if (!followers.tryAcquire()) {
                throw ProblemException.unavailable(
                        "too many logs are being followed; poll with offset and waitMs instead");
            }
            try {
                return work.call();
            } finally {
                followers.release();
            }
        });
    }

    @Override
    public void close() {
        threads.shutdown();
    }
}
