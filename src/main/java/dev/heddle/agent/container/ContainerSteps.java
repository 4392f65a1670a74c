package dev.heddle.agent.container;

import dev.heddle.agent.deletion.DeletionService;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.exec.ContainerExecutor;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.image.ImageLauncher;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.journal.NodeContainerRecord;
import dev.heddle.agent.journal.RecoveredNodeState;
import dev.heddle.agent.localize.Localizer;
import dev.heddle.agent.outputs.OutputUploader;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Footprint;
import dev.heddle.api.Launch;
import dev.heddle.api.LaunchLimits;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.Sizes;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.io.function.IOSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The blocking steps of starting and ending a container. They run on workers and use no dispatcher state. */
public final class ContainerSteps implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ContainerSteps.class);
    private static final String LAUNCH_FILE = "launch.json";
    private static final int WORKERS = 4;
    private static final int LARGE_LAUNCH_BYTES = 256 << 10;
    private static final int JSON_FIELD_NAMES_BYTES = 1024;

    private final NodeDescription node;
    private final AgentDataDir dataDir;
    private final ContainerExecutor executor;
    private final ImageLauncher images;
    private final Localizer localizer;
    private final DeletionService deletion;
    private final FailureLogs failureLogs;
    private final OutputUploader outputs;
    private final List<ContainerHook> hooks;
    private final ExecutorService workers = ThreadPools.pool("worker", WORKERS);

    /** Handling a launch takes several times its size in memory, so large ones are handled one at a time. */
    private final ExecutorService largeLaunches = ThreadPools.pool("large-launch", 1);

    public ContainerSteps(
            NodeDescription node,
            AgentDataDir dataDir,
            ContainerExecutor executor,
            ImageLauncher images,
            Localizer localizer,
            DeletionService deletion,
            FailureLogs failureLogs,
            OutputUploader outputs,
            List<ContainerHook> hooks) {
        this.node = node;
        this.dataDir = dataDir;
        this.executor = executor;
        this.images = images;
        this.localizer = localizer;
        this.deletion = deletion;
        this.failureLogs = failureLogs;
        this.outputs = outputs;
        this.hooks = List.copyOf(hooks);
    }

    void recovering(RecoveredNodeState found) {
        tellHooks(hook -> hook.beforeRecovery(found));
    }

    void arrived(ContainerInfo container) {
        tellHooks(hook -> hook.afterArrival(container));
    }

    /** Saves the launch of a container that has to wait, so that it can still start after an agent restart. */
    CompletableFuture<ContainerDirs> saveLaunch(ContainerId id, Launch launch) {
        return on(workersFor(launch), () -> {
            ContainerDirs dirs = dataDir.dirsOf(id);
            deletion.spareFolders().createForFiles(id.app(), dirs);
            dirs.writeControlFile(LAUNCH_FILE, Json.write(launch));
            return dirs;
        });
    }

    /**
     * Reads a saved launch during recovery. Blocks.
     *
     * @throws IOException if the launch is missing or torn
     * @throws ProblemException if it is too large to be started
     */
    Launch recoverLaunch(ContainerId id) throws IOException {
        long bytes = Files.size(launchFile(id));
        if (bytes > LaunchLimits.MAX_SENT_BYTES + JSON_FIELD_NAMES_BYTES) {
            throw ProblemException.invalid(LaunchLimits.tooLarge(bytes));
        }
        Launch launch = readLaunch(id);
        LaunchLimits.objectionToSent(launch, Footprint.of(launch)).ifPresent(why -> {
            throw ProblemException.invalid(why);
        });
        return launch;
    }

    CompletableFuture<Launch> reload(ContainerId id) {
        return on(largeLaunches, () -> readLaunch(id));
    }

    private Launch readLaunch(ContainerId id) throws IOException {
        try {
            return Json.read(Files.readAllBytes(launchFile(id)), Launch.class);
        } catch (ProblemException e) {
            throw new IOException(launchFile(id) + " is damaged", e);
        }
    }

    CompletableFuture<Void> localize(ContainerInfo container, Launch launch) {
        try {
            return localizer.localize(container, dataDir.dirsOf(container.id()), launch);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The inner future is composed.
    CompletableFuture<ContainerProcess> launch(NodeContainerRecord container, Launch given) {
        boolean yarn = given.dialect() == Launch.Dialect.YARN;
        Launch launch = yarn ? YarnLaunch.withTokenFile(given) : given;
        return on(workersFor(launch), () -> {
                    ContainerInfo info = container.info();
                    ContainerDirs dirs = dataDir.dirsOf(info.id());
                    if (Files.isDirectory(dirs.control())) {
                        Files.deleteIfExists(dirs.control().resolve(LAUNCH_FILE));
                        dirs.create();
                    } else {
                        deletion.spareFolders().create(info.id().app(), dirs);
                    }
                    if (launch.credentials() != null) {
                        dirs.writeControlFile(
                                dirs.credentials().getFileName().toString(),
                                Base64.getDecoder().decode(launch.credentials()));
                    }
                    for (ContainerHook hook : hooks) {
                        hook.beforeStart(info, dirs, launch);
                    }
                    List<CompletableFuture<?>> awaited = new ArrayList<>();
                    for (ContainerHook hook : hooks) {
                        awaited.add(hook.readiness(info, launch));
                    }
                    CompletableFuture<?> ready = CompletableFuture.allOf(awaited.toArray(CompletableFuture[]::new));
                    return ready.isDone() && !ready.isCompletedExceptionally()
                            ? CompletableFuture.completedFuture(start(container, dirs, launch))
                            : ready.thenCompose(done -> on(workersFor(launch), () -> start(container, dirs, launch)));
                })
                .thenCompose(Function.identity());
    }

    private ContainerProcess start(NodeContainerRecord container, ContainerDirs dirs, Launch launch)
            throws IOException {
        ProcessSpec spec = launch.dialect() == Launch.Dialect.YARN
                ? YarnLaunch.specFor(node, container, dirs, launch)
                : ContainerEnvironment.specFor(node, container, dirs, launch);
        for (ContainerHook hook : hooks) {
            spec = hook.adjust(spec, launch);
        }
        return runStartHooks(container.info(), executor.start(images.wrap(spec, launch), container.gpus()));
    }

    ContainerStatus runningStatus(ContainerId id) {
        ContainerStatus status = ContainerStatus.of(id, ContainerStatus.State.RUNNING);
        for (ContainerHook hook : hooks) {
            status = hook.whenRunning(status);
        }
        return status;
    }

    /** Blocks; for recovery. */
    Set<ContainerId> startedEarlier() throws IOException {
        return executor.startedEarlier();
    }

    /** The server has stored the container's end. */
    void forget(ContainerId id) {
        executor.forget(id);
    }

    /** Blocks; for recovery. True if a journaled start never happened and now never can. */
    boolean preventStart(NodeContainerRecord container) {
        return executor.preventStart(container.info().id(), container.boot());
    }

    /** Blocks; for recovery. */
    ContainerProcess adopt(ContainerInfo container) {
        deletion.delete(launchFile(container.id()));
        return runStartHooks(container, executor.adopt(container));
    }

    /** Fails with the reason if the container keeps its size, as it does when it uses more memory than it would have. */
    CompletableFuture<Resources> resize(ContainerInfo container, ContainerProcess process, Resources size) {
        return onWorker(() -> {
            long usedMb = process.measure(executor.snapshot())
                    .map(sample -> -Math.floorDiv(-sample.memoryBytes(), 1 << 20))
                    .orElse(0L);
            if (size.memoryMb() != container.resources().memoryMb() && usedMb > size.memoryMb()) {
                throw new IOException("it uses " + Sizes.formatMb(usedMb) + " of memory, more than the "
                        + Sizes.formatMb(size.memoryMb()) + " that it would have; have it free some first");
            }
            try {
                process.resize(size);
            } catch (IOException refused) {
                // The kernel may have taken a part of the change.
                process.resize(container.resources());
                throw refused;
            }
            tellHooks(hook -> hook.afterResize(container.withResources(size)));
            return size;
        });
    }

    /** Builds the final status. Outputs are uploaded first, so that they exist when the end is reported. */
    CompletableFuture<ContainerStatus> finalStatus(ContainerInfo container, ContainerStatus outcome, boolean ran) {
        ContainerDirs dirs = dataDir.dirsOf(container.id());
        return afterEnd(container, dirs, outcome)
                .exceptionally(failure -> outcome)
                .thenCompose(status ->
                        ran ? outputs.keep(container, dirs.work(), status) : CompletableFuture.completedFuture(status))
                .thenCompose(status -> {
                    tellHooks(hook -> hook.afterOutputs(status));
                    return status.succeeded() || status.exitReason() == ExitReason.OUTPUTS_FAILED
                            ? CompletableFuture.completedFuture(status)
                            : onWorker(() -> withErrors(container, status)).exceptionally(failure -> status);
                });
    }

    /** A container that was stopped has errors that only follow from that. */
    private ContainerStatus withErrors(ContainerInfo container, ContainerStatus status) {
        boolean yarn = container.yarn() != null;
        return ExitStatuses.withErrors(
                status,
                yarn && status.exitReason() == ExitReason.EXITED ? failureLogs.errorsOf(container.id()) : "",
                failureLogs.stderrOf(container.id(), yarn));
    }

    private CompletableFuture<ContainerStatus> afterEnd(
            ContainerInfo container, ContainerDirs dirs, ContainerStatus outcome) {
        return onWorker(() -> {
            // The log folder is what later tells a container that never started from one that was never here.
            dirs.logs().toFile().mkdirs();
            ContainerStatus status = outcome;
            for (ContainerHook hook : hooks) {
                try {
                    status = hook.afterEnd(container, dirs, status);
                } catch (RuntimeException e) {
                    LOG.error("{} failed at the end of {}", hook.getClass().getSimpleName(), container.id(), e);
                }
            }
            localizer.release(container.id());
            return status;
        });
    }

    void cleanUp(ContainerId id) {
        ContainerDirs dirs = dataDir.dirsOf(id);
        deletion.delete(dirs.control());
        if (!outputs.holds(dirs.work())) {
            deletion.deleteWork(id.app(), dirs);
        }
    }

    void cleanUp(AppId app) {
        workers.execute(() -> {
            tellHooks(hook -> hook.afterApp(app));
            localizer.finish(app);
            var unused = CompletableFuture.allOf(
                            hooks.stream().map(hook -> hook.releaseApp(app)).toArray(CompletableFuture[]::new))
                    .whenComplete((done, failure) -> {
                        dataDir.foldersOf(app).forEach(deletion::deleteAfterDelay);
                        dataDir.appCaches().forget(app);
                    });
        });
    }

    /** Blocks; for recovery. Removes the folders of all containers and applications except those with these ids. */
    void cleanUpAllBut(Set<String> ids) throws IOException {
        localizer.keepOnly(ids);
        for (Path folder : dataDir.scratchFolders()) {
            if (!ids.contains(folder.getFileName().toString())) {
                // Control folders can hold secrets, so --delete-delay does not apply to them.
                if (folder.startsWith(dataDir.root().resolve("control"))) {
                    deletion.delete(folder);
                } else if (!outputs.holds(folder)) {
                    deletion.deleteAfterDelay(folder);
                }
            }
        }
    }

    @Override
    public void close() {
        ThreadPools.finish(largeLaunches);
        ThreadPools.finish(workers);
    }

    private ContainerProcess runStartHooks(ContainerInfo container, ContainerProcess process) {
        tellHooks(hook -> hook.afterStart(container, process));
        return process;
    }

    private void tellHooks(Consumer<ContainerHook> call) {
        for (ContainerHook hook : hooks) {
            try {
                call.accept(hook);
            } catch (RuntimeException e) {
                LOG.error("{} failed", hook.getClass().getSimpleName(), e);
            }
        }
    }

    private Path launchFile(ContainerId id) {
        return dataDir.dirsOf(id).control().resolve(LAUNCH_FILE);
    }

    private ExecutorService workersFor(Launch launch) {
        return Footprint.of(launch) > LARGE_LAUNCH_BYTES ? largeLaunches : workers;
    }

    private <T> CompletableFuture<T> onWorker(IOSupplier<T> step) {
        return on(workers, step);
    }

    private static <T> CompletableFuture<T> on(ExecutorService threads, IOSupplier<T> step) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return step.get();
                    } catch (IOException e) {
                        throw new CompletionException(e);
                    }
                },
                threads);
    }
}
