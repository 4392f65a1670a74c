package dev.heddle.agent.auxiliary;

import dev.heddle.agent.plugin.ApplicationContext;
import dev.heddle.agent.plugin.AuxiliaryService;
import dev.heddle.agent.plugin.NodeContext;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.api.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.function.IORunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one auxiliary service on its own thread, so that it cannot crash or block the agent. */
final class HostedService implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(HostedService.class);

    private final String name;
    private final AuxiliaryService service;
    private final Duration timeout;
    private final ExecutorService thread;

    /** Only the service's thread uses it. */
    private final Set<String> applications = new HashSet<>();

    /** True while a call has timed out and not returned. Other calls then fail at once and block no worker. */
    private volatile boolean stuck;

    HostedService(String name, AuxiliaryService service, Duration timeout) {
        this.name = name;
        this.service = service;
        this.timeout = timeout;
        this.thread = ThreadPools.pool("service-" + name, 1);
    }

    byte[] start(NodeContext node) throws IOException {
        return call("start", () -> Objects.requireNonNull(service.start(node), "start returned null"));
    }

    /** Runs {@code record} once the service has taken the application on. Does nothing for one that it has already. */
    void startApplication(ApplicationContext application, IORunnable record) throws IOException {
        call("start " + application.id(), () -> {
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
    void stopApplication(String id) {
        Future<Boolean> stopped = submit(() -> {
            if (applications.remove(id)) {
                service.stopApplication(id);
            }
            return true;
        });
        try {
            refuseIfStuck("stop " + id);
            await("stop " + id, stopped);
        } catch (IOException e) {
            LOG.warn("{}", e.getMessage(), e.getCause());
        }
    }

    @Override
    public void close() {
        try {
            call("stop", () -> {
                service.stop();
                return true;
            });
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

    private <T> T call(String what, Callable<T> work) throws IOException {
        refuseIfStuck(what);
        return await(what, submit(work));
    }

    private void refuseIfStuck(String what) throws IOException {
        if (stuck) {
            throw new IOException(couldNot(what) + "an earlier call to it has not returned");
        }
    }

    private <T> Future<T> submit(Callable<T> work) {
        return thread.submit(() -> {
            Thread.currentThread().setContextClassLoader(service.getClass().getClassLoader());
            return work.call();
        });
    }

    private <T> T await(String what, Future<T> answer) throws IOException {
        try {
            return answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw new IOException(couldNot(what) + e.getCause(), e.getCause());
        } catch (TimeoutException e) {
            stuck = true;
            thread.execute(() -> stuck = false);
            throw new IOException(couldNot(what) + "it did not answer within " + Durations.format(timeout), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(couldNot(what) + "the agent is stopping", e);
        }
    }

    private String couldNot(String what) {
        return "the auxiliary service " + name + " could not " + what + ": ";
    }
}
