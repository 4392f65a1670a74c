package dev.heddle.agent.limit;

import dev.heddle.agent.cgroup.Cgroup;
import dev.heddle.agent.cgroup.Cgroups;
import dev.heddle.agent.cgroup.Confinement;
import dev.heddle.agent.process.ProcessSnapshot;
import dev.heddle.agent.process.ProcessTable;
import dev.heddle.agent.process.ShellQuoting;
import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.agent.wrapper.ShellLauncher;
import dev.heddle.api.Resources;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Runs the programs that fetch and unpack files, each in a session and a cgroup of its own, within limits. */
public final class FetchLimiter implements AutoCloseable {
    private static final String GROUP_PREFIX = "fetch-";

    private final Enforcement enforcement;
    private final DiskMonitor disks;
    private final Confinement confinement;
    private final long intervalMs;
    private final ProcessTable table = ProcessTable.ofThisMachine();
    private final TimerThread thread = new TimerThread("fetch-limits");

    /** Ends the fetchers that an earlier agent has left in cgroups. */
    public FetchLimiter(Enforcement enforcement, DiskMonitor disks, long memoryMb, Duration interval) {
        this.enforcement = enforcement;
        this.disks = disks;
        this.confinement = enforcement.confinementOf(Resources.of(memoryMb, 1), null, List.of());
        this.intervalMs = interval.toMillis();
        Cgroups cgroups = enforcement.cgroups();
        if (cgroups != null) {
            cgroups.populated()
                    .filter(name -> name.startsWith(GROUP_PREFIX))
                    .forEach(name -> LimitedProgram.endAll(table, cgroups.child(name)));
        }
    }

    /** {@code written} are the files and folders that its programs write, which may take {@code diskMb} together. */
    public Fetch begin(List<Path> written, long diskMb) {
        return new Fetch(written, diskMb);
    }

    @Override
    public void close() {
        thread.close();
    }

    /** The programs of one fetch. It costs nothing until one is started. Not thread-safe. */
    public final class Fetch {
        private final List<Path> written;
        private final long diskMb;
        private final List<LimitedProgram> programs = new ArrayList<>();

        private Fetch(List<Path> written, long diskMb) {
            this.written = written;
            this.diskMb = diskMb;
        }

        public Process start(ProcessBuilder builder) throws IOException {
            Cgroups cgroups = enforcement.cgroups();
            Cgroup group = null;
            List<String> command = new ArrayList<>(ShellLauncher.IN_NEW_SESSION);
            if (cgroups != null) {
                group = cgroups.child(GROUP_PREFIX + UUID.randomUUID());
                cgroups.create(group, confinement);
                StringBuilder script = new StringBuilder();
                group.joinFiles().forEach(file -> script.append("echo 0 > " + ShellQuoting.quote(file) + " && "));
                command.addAll(List.of(SystemPrograms.SH, "-c", script + "exec \"$@\"", "sh"));
            }
            command.addAll(builder.command());
            Process process;
            try {
                process = builder.command(command).start();
            } catch (IOException e) {
                if (group != null) {
                    group.remove();
                }
                throw e;
            }
            LimitedProgram program = new LimitedProgram(table, process, group, confinement, diskMb);
            programs.add(program);
            DiskMonitor.Watch watch = disks.watch(
                    program, new WrittenFolders(written, List.of(), List.of()), diskMb, DiskMonitor.Past.NONE);
            TimerThread.Scheduled measuring =
                    thread.repeat(intervalMs, intervalMs, () -> program.measure(new ProcessSnapshot(table)));
            var unused = process.onExit().thenRun(() -> {
                measuring.cancel();
                watch.end(false);
                program.end();
            });
            return process;
        }

        /** Ends what still runs. Throws with the cause if a program has passed a limit. */
        public void end() throws IOException {
            programs.forEach(LimitedProgram::end);
            for (LimitedProgram program : programs) {
                program.check();
            }
        }
    }
}
