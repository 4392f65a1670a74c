package dev.heddle.agent.auxiliary;

import dev.heddle.agent.plugin.ApplicationContext;
import dev.heddle.agent.plugin.AuxiliaryService;
import dev.heddle.agent.plugin.NodeContext;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.api.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.function.IORunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a plug-in or a built-in service on its own thread, so that it cannot crash or block the agent. */
final class HostedService implements RunningService {

    private static final Logger LOG = LoggerFactory.getLogger(HostedService.class);

    private final String name;
    private final AuxiliaryService service;
    private final Duration timeout;
    private final ExecutorService thread;

    /** Only the service's thread uses it. */
    private final Set<String> applications = new HashSet<>();

    /** True while a call has timed out and not returned. Other calls then fail at once. */
    private volatile boolean stuck;

    private volatile String metadata = "";

    HostedService(String name, AuxiliaryService service, Duration timeout) {
        this.name = name;
        this.service = service;
        this.timeout = timeout;
        this.thread = ThreadPools.pool("service-" + name, 1);
    }

    /** Blocks. */
    void start(NodeContext node) throws IOException {
        byte[] told = await(call("start", () -> Objects.requireNonNull(service.start(node), "start returned null")));
        metadata = Base64.getEncoder().encodeToString(told);
    }

    @Override
    public Optional<String> metadata() {
        return Optional.of(metadata);
    }

    /** Does nothing for an application that it has already. */
    @Override
    public CompletableFuture<?> startApplication(ApplicationContext application, IORunnable record) {
        return call("start " + application.id(), () -> {
            if (!applications.contains(application.id())) {
                try {
                    service.startApplication(application);
                    record.run();
                    applications.add(application.id());
                } catch (Exception | LinkageError e) {
                    undo(application.id(), e);
                    throw e;
                }
            }
            return true;
        });
    }

    /** If the service is stuck, the call stays queued and runs once the service responds again. */
    @Override
    public CompletableFuture<?> stopApplication(String id) {
        CompletableFuture<Boolean> stopped = submit("stop " + id, () -> {
            if (applications.remove(id)) {
                service.stopApplication(id);
            }
            return true;
        });
        return stuck ? CompletableFuture.completedFuture(null) : stopped;
    }

    @Override
    public void close() {
        try {
            await(call("stop", () -> {
                service.stop();
                return true;
            }));
        } catch (IOException e) {
            LOG.warn("{}", e.getMessage(), e.getCause());
        }
        thread.shutdownNow();
    }

    private void undo(String id, Throwable cause) {
        try {
            service.stopApplication(id);
        } catch (Exception | LinkageError e) {
            LOG.debug("{} also failed to stop {}, after {}", name, id, cause, e);
        }
    }

    private <T> CompletableFuture<T> call(String what, Callable<T> work) {
        return stuck
                ? CompletableFuture.failedFuture(
                        new IOException(couldNot(what) + "an earlier call to it has not returned"))
                : submit(what, work);
    }

    private <T> CompletableFuture<T> submit(String what, Callable<T> work) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        thread.execute(() -> {
            Thread.currentThread().setContextClassLoader(service.getClass().getClassLoader());
            try {
                answer.complete(work.call());
            } catch (Throwable e) {
                answer.completeExceptionally(new IOException(couldNot(what) + e, e));
            }
        });
        return answer.orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS).exceptionallyCompose(failure -> {
            if (!(failure instanceof TimeoutException)) {
                return CompletableFuture.failedFuture(failure);
            }
            stuck = true;
            thread.execute(() -> stuck = false);
            return CompletableFuture.failedFuture(
                    new IOException(couldNot(what) + "it did not answer within " + Durations.format(timeout)));
        });
    }

    private static <T> T await(CompletableFuture<T> answer) throws IOException {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e);
        }
    }

    private String couldNot(String what) {
        return "the auxiliary service " + name + " could not " + what + ": ";
    }
}
