package dev.heddle.agent.exec;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.account.PathPermissions;
import dev.heddle.agent.account.RunAs;
import dev.heddle.agent.cgroup.Cgroup;
import dev.heddle.agent.cgroup.Cgroups;
import dev.heddle.agent.cgroup.Confinement;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.limit.Enforcement;
import dev.heddle.agent.process.Boot;
import dev.heddle.agent.process.ProcessSnapshot;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.agent.process.ProcessTable;
import dev.heddle.agent.process.ProcessTable.Row;
import dev.heddle.agent.process.ProcessTree;
import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.agent.relay.OutputRelay;
import dev.heddle.agent.relay.Throttle;
import dev.heddle.agent.wrapper.LeftWrappers;
import dev.heddle.agent.wrapper.ReusableWrapper;
import dev.heddle.agent.wrapper.SingleUseWrapper;
import dev.heddle.agent.wrapper.Wrapper;
import dev.heddle.agent.wrapper.WrapperPool;
import dev.heddle.agent.wrapper.WrapperScript;
import dev.heddle.api.ContainerId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts containers' processes, and finds them again after a restart. Each container runs under a wrapper, in the
 * wrapper's session, and in a cgroup of its own if there are cgroups. Thread-safe; calls may block briefly.
 */
public final class ContainerExecutor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ContainerExecutor.class);

    /** For how long a container waits for room on a full disk before what it prints is dropped. */
    private static final Duration FULL_DISK_PATIENCE = Duration.ofSeconds(10);

    private final AgentDataDir dataDir;
    private final ProcessTable table;
    private final RunAs runAs;
    private final Enforcement enforcement;
    private final Optional<Cgroups> cgroups;
    private final String description;
    private final WrapperScript script =
            new WrapperScript(SystemPrograms.find("bash").orElse(SystemPrograms.SH));

    /** Each container keeps its wrapper until it is forgotten, since the wrapper's record proves that it ran. */
    private final Map<ContainerId, ReusableWrapper> wrappers;

    private final OutputRelay relay;
    private final WrapperPool pool;
    private final ProcessWatcher watcher;

    ContainerExecutor(
            AgentDataDir dataDir,
            ProcessTable table,
            RunAs runAs,
            Enforcement enforcement,
            String description,
            Throttle throttle)
            throws IOException {
        this.dataDir = dataDir;
        this.table = table;
        this.runAs = runAs;
        this.enforcement = enforcement;
        this.cgroups = Optional.ofNullable(enforcement.cgroups());
        this.description = description;
        wrappers = new ConcurrentHashMap<>(LeftWrappers.find(dataDir.wrappers(), table));
        relay = new OutputRelay(FULL_DISK_PATIENCE, throttle);
        pool = new WrapperPool(dataDir.wrappers(), table, relay, this.cgroups);
        watcher = new ProcessWatcher(table);
    }

    /** The spec's folders exist. The exception's message becomes the container's diagnostics. */
    public ContainerProcess start(ProcessSpec spec, List<String> gpus) throws IOException {
        ContainerId id = spec.info().id();
        Confinement confinement =
                enforcement.confinementOf(spec.info().resources(), spec.info().limits(), gpus);
        Account account = runAs.accountFor(spec.info().user());
        // A new shell loads while the cgroup and the script are made.
        ReusableWrapper wrapper = pool.take(spec.info().user(), account);
        Cgroup cgroup = cgroups.map(all -> all.child(id.toString())).orElse(null);
        try {
            if (cgroup != null) {
                cgroups.get().create(cgroup, confinement);
            }
            byte[] text = script.compose(spec, account, cgroup == null ? List.of() : cgroup.joinFiles());
            handOver(spec.dirs(), account);
            wrapper.start(id, text, spec.dirs().logs(), account);
        } catch (IOException | RuntimeException e) {
            if (cgroup != null) {
                cgroup.remove();
            }
            pool.giveBack(wrapper);
            throw e;
        }
        wrappers.put(id, wrapper);
        ContainerProcess process = processOf(
                wrapper, spec.dirs(), cgroup, group -> cgroups.orElseThrow().recycle(group, confinement));
        wrapper.onEnd(() -> watcher.watch(process));
        return process;
    }

    /** For recovery: the containers that an earlier agent is seen to have started, whatever its journal says. */
    public Set<ContainerId> startedEarlier() throws IOException {
        Set<ContainerId> ids = new HashSet<>(wrappers.keySet());
        ids.addAll(dataDir.findByControlFolder(SingleUseWrapper::hasStartedIn));
        // These are found even if the data directory has been emptied.
        Stream<String> running = cgroups.map(Cgroups::populated).orElseGet(this::markedProcesses);
        running.forEach(name -> ContainerDirs.ownerOf(name).ifPresent(ids::add));
        return ids;
    }

    /**
     * For recovery: true only if the container has not run and now never can. The wrapper's files are not synced, so
     * their absence proves nothing once the machine has restarted.
     *
     * @param boot the {@link Boot#ID} of the agent that recorded the start
     */
    public boolean preventStart(ContainerId id, @Nullable String boot) {
        if (boot == null || !boot.equals(Boot.ID) || wrappers.containsKey(id)) {
            return false;
        }
        ContainerDirs dirs = dataDir.dirsOf(id);
        try {
            return SingleUseWrapper.barStart(dirs.control());
        } catch (NoSuchFileException e) {
            // A container whose end could not be journaled has lost its working folder, but it has left its logs.
            return Files.exists(dirs.work()) || Files.notExists(dirs.logs());
        } catch (IOException e) {
            return false;
        }
    }

    /** Finds the process that a previous agent started, running or not. If it has not started yet, it never will. */
    public ContainerProcess adopt(ContainerInfo container) {
        ContainerId id = container.id();
        ContainerDirs dirs = dataDir.dirsOf(id);
        ReusableWrapper known = wrappers.get(id);
        if (known != null) {
            try {
                known.resumeOutput(relay, dirs.logs());
            } catch (IOException e) {
                LOG.warn("Cannot take over the output of {}: {}", id, SafeFiles.describe(e));
            }
        }
        Wrapper wrapper = known != null ? known : new SingleUseWrapper(table, dirs.control());
        Cgroup cgroup = wrapper.cgroup()
                .or(() -> cgroups.map(all -> all.child(id.toString())).filter(Cgroup::exists))
                .orElse(null);
        ContainerProcess process = processOf(wrapper, dirs, cgroup, Cgroup::remove);
        if (cgroup != null) {
            try {
                // This agent may have other defaults than the one that started it.
                cgroup.limitProcesses(
                        enforcement.limits().processes(container.limits()).value());
            } catch (IOException e) {
                LOG.warn("Cannot limit the processes of {}: {}", id, SafeFiles.describe(e));
            }
            var unused = process.exit().thenRun(() -> Cgroups.removeParentOf(cgroup, cgroups));
        }
        watcher.watch(process);
        return process;
    }

    /** Drops the record of a container that has ended, once the server has stored that. It does not block. */
    public void forget(ContainerId id) {
        ReusableWrapper wrapper = wrappers.remove(id);
        if (wrapper != null) {
            pool.giveBack(wrapper);
        }
    }

    /** Puts a process that outlives the agent where containers are kept, so that it ends with them. */
    public void keepWithContainers(long pid) {
        cgroups.ifPresent(all -> all.keepWithContainers(pid));
    }

    /** A new snapshot of the machine's processes, for measuring any number of containers. */
    public ProcessSnapshot snapshot() {
        return new ProcessSnapshot(table);
    }

    public Enforcement enforcement() {
        return enforcement;
    }

    /** What moves the containers' output to their logs. */
    public OutputRelay relay() {
        return relay;
    }

    /** Which executor this is, and why. */
    public String describe() {
        return description;
    }

    /** Stops watching. The processes run on. */
    @Override
    public void close() {
        watcher.close();
        wrappers.values().forEach(ReusableWrapper::leave);
        pool.close();
        relay.close();
        cgroups.ifPresent(Cgroups::close);
    }

    private ContainerProcess processOf(
            Wrapper wrapper, ContainerDirs dirs, @Nullable Cgroup cgroup, Predicate<Cgroup> recycle) {
        Row shell = wrapper.process().orElse(null);
        ProcessTree tree = new ProcessTree(
                table,
                shell,
                shell == null ? ProcessTable.UNKNOWN : shell.pid(),
                shell == null ? 0 : shell.started(),
                wrapper.cpuBeforeMs(),
                dirs.logs().toString(),
                cgroup);
        return new ContainerProcess(
                watcher,
                tree,
                wrapper,
                dirs,
                recycle,
                cgroups.filter(Cgroups::hardCpu).isPresent());
    }

    /** The names of the containers whose log folders are in the variables of the machine's processes. */
    private Stream<String> markedProcesses() {
        ProcessSnapshot snapshot = snapshot();
        String ours = dataDir.logs() + "/";
        return snapshot.rows().stream()
                .map(process -> snapshot.markOf(process.pid()))
                .filter(mark -> mark.startsWith(ours))
                .map(mark -> mark.substring(mark.lastIndexOf('/') + 1));
    }

    private static void handOver(ContainerDirs dirs, Account account) throws IOException {
        if (account.isOther()) {
            PathPermissions.open(dirs);
            if (Files.exists(dirs.credentials())) {
                account.own(dirs.credentials());
            }
            account.own(dirs);
        }
    }
}
