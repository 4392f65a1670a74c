package dev.heddle.agent.container;

import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.journal.RecoveredNodeState;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Launch;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * Callbacks at each stage of a container's life. Calls come on worker threads, in order for one container and
 * concurrently for different ones, and the container waits until they return. After a crash, a call may be repeated.
 */
public interface ContainerHook {
    /** Once, before any container is adopted. */
    default void beforeRecovery(RecoveredNodeState found) {}

    /** A launch has been accepted. This call comes on the dispatcher's thread, and it must not block. */
    default void afterArrival(ContainerInfo container) {}

    /** The folders and files are in place. An exception fails the container, with its message as the diagnostics. */
    default void beforeStart(ContainerInfo container, ContainerDirs dirs, Launch launch) throws IOException {}

    /** After every {@link #beforeStart}. The container waits for the result without holding a worker, and fails with it. */
    default CompletableFuture<?> readiness(ContainerInfo container, Launch launch) throws IOException {
        return CompletableFuture.completedFuture(null);
    }

    /** After every {@link #readiness}. Returns the process to start, which is not yet in its image. */
    default ProcessSpec adjust(ProcessSpec spec, Launch launch) throws IOException {
        return spec;
    }

    /** Returns the status with which to report that it runs. It comes on the dispatcher's thread, and must not block. */
    default ContainerStatus whenRunning(ContainerStatus status) {
        return status;
    }

    /** The process has been started, or adopted from an earlier agent. */
    default void afterStart(ContainerInfo container, ContainerProcess process) {}

    /** A running container has been given the size that {@code container} now has. It may end during this call. */
    default void afterResize(ContainerInfo container) {}

    /**
     * The container has ended, perhaps without having started. Its processes are gone, its working folder still exists,
     * and the end has not been reported yet. Returns the status to report.
     */
    default ContainerStatus afterEnd(ContainerInfo container, ContainerDirs dirs, ContainerStatus status) {
        return status;
    }

    /** The upload of its outputs has finished or failed. {@code status} is what will be reported. */
    default void afterOutputs(ContainerStatus status) {}

    /** The application is over and its last container here has ended. Its folder is removed next. */
    default void afterApp(AppId app) {}

    /** After every {@link #afterApp}. The application's folders stay until the result has come. */
    default CompletableFuture<?> releaseApp(AppId app) {
        return CompletableFuture.completedFuture(null);
    }
}
