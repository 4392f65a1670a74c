package dev.heddle.agent.stream;

import dev.heddle.agent.account.RunAs;
import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.container.ContainerService;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.process.ProcessInput;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Durations;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Launch;
import dev.heddle.api.ProblemException;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Gives containers the input that their launches ask for, and knows those that a stream can reach. */
public final class RunningContainers implements ContainerHook, AutoCloseable {
    private static final long TICK_MS = 50;
    private static final String STARVED =
            "nobody is there to send what it tried to read; a rerun has no streamed input, and a sender is waited for "
                    + Durations.format(InputPipe.PATIENCE);

    private final AgentDataDir dataDir;
    private final RunAs runAs;
    private final Map<ContainerId, RunningContainer> containers = new ConcurrentHashMap<>();
    private final Map<ContainerId, TimerThread.Scheduled> ticks = new ConcurrentHashMap<>();
    private final TimerThread timer = new TimerThread("stdin");
    private volatile @Nullable ContainerService service;

    public RunningContainers(AgentDataDir dataDir, RunAs runAs) {
        this.dataDir = dataDir;
        this.runAs = runAs;
    }

    /** The service needs its hooks first, so it comes later. */
    public void stopThrough(ContainerService containerService) {
        service = containerService;
    }

    RunningContainer require(ContainerId id) {
        RunningContainer container = containers.get(id);
        if (container == null || !container.isRunning()) {
            throw ProblemException.conflict(id + " is not running");
        }
        return container;
    }

    @Override
    public ProcessSpec adjust(ProcessSpec spec, Launch launch) throws IOException {
        RunningContainer container = new RunningContainer(spec.info(), spec.dirs());
        containers.put(spec.info().id(), container);
        container.remember(spec);
        if (launch.stdin() == null) {
            return spec;
        }
        ProcessInput input =
                container.open(launch.stdin(), runAs.accountFor(spec.info().user()));
        watch(container);
        return spec.withInput(input);
    }

    @Override
    public void afterStart(ContainerInfo info, ContainerProcess process) {
        containers.computeIfAbsent(info.id(), id -> adopt(info)).started(process);
    }

    @Override
    public ContainerStatus afterEnd(ContainerInfo info, ContainerDirs dirs, ContainerStatus status) {
        Optional.ofNullable(ticks.remove(info.id())).ifPresent(TimerThread.Scheduled::cancel);
        RunningContainer container = containers.remove(info.id());
        if (container != null) {
            container.hangUpIfUnattached();
        }
        try (InputPipe input = container == null ? null : container.input()) {
            // It may have ended between two ticks.
            return input != null && status.succeeded() && input.isStarved()
                    ? new ContainerStatus(
                            info.id(), status.state(), null, ExitReason.STDIN_LOST, STARVED, status.usage())
                    : status;
        }
    }

    @Override
    public void close() {
        timer.close();
        containers.values().forEach(RunningContainer::hangUpIfUnattached);
    }

    private RunningContainer adopt(ContainerInfo info) {
        RunningContainer container = new RunningContainer(info, dataDir.dirsOf(info.id()));
        container.recover();
        if (container.input() != null) {
            watch(container);
        }
        return container;
    }

    private void watch(RunningContainer container) {
        ticks.put(container.info().id(), timer.repeat(TICK_MS, TICK_MS, () -> tick(container)));
    }

    private void tick(RunningContainer container) {
        container.hangUpIfUnattended();
        InputPipe input = container.input();
        ContainerService stopper = service;
        if (input != null) {
            input.releaseLateReaders();
            input.checkSender(System.nanoTime());
            if (stopper != null && input.isStarved()) {
                stopper.stop(container.info().id(), ExitReason.STDIN_LOST, STARVED);
            }
        }
    }
}
