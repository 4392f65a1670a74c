package dev.heddle.agent.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Lists the machine's live processes. Zombies are left out, since an init may never reap them. */
public interface ProcessTable {
    long UNKNOWN = -1;

    /**
     * One process.
     *
     * @param group its process group; {@link #UNKNOWN} where the system does not tell
     * @param session likewise
     * @param started when it began, in the table's own unit; with the pid, it tells the process from any other
     * @param cpuMs its CPU time, with that of the children that it has waited for
     */
    record Row(long pid, long parent, long group, long session, long started, long cpuMs, long threads) {}

    static ProcessTable ofThisMachine() {
        return Files.isReadable(Path.of("/proc/self/stat")) ? new ProcFsProcessTable() : new PortableProcessTable();
    }

    Optional<Row> find(long pid);

    /** The process as it is now; empty if it has ended, even if another has its pid. */
    default Optional<Row> refresh(Row process) {
        return find(process.pid()).filter(now -> now.started() == process.started());
    }

    /** Sends SIGKILL or SIGTERM, unless the pid has passed to another process. */
    default void signal(Row process, boolean kill) {
        Optional<ProcessHandle> handle = ProcessHandle.of(process.pid());
        if (refresh(process).isPresent()) {
            handle.ifPresent(kill ? ProcessHandle::destroyForcibly : ProcessHandle::destroy);
        }
    }

    /** Whether the process has a handler for the signal with this number; true where the system does not tell. */
    default boolean handles(long pid, int signal) {
        return true;
    }

    List<Row> all();

    /** The live process that wrote this pid file, and not a later one with the same pid. */
    Optional<Row> findWriterOf(Path pidFile) throws IOException;

    /** The value with which the process started; empty if it had none, or that cannot be seen. */
    String variable(long pid, String name);

    /** All the variables with which the process started, unless it has overwritten them; empty if they cannot be seen. */
    default Map<String, String> variables(long pid) {
        return Map.of();
    }

    /** The resident memory of these processes together, without page cache; 0 where the system does not tell. */
    long residentBytes(List<Row> processes);

    /** Their resident shared memory, in which a page counts for each process that has mapped it. */
    default long mappedSharedBytes(List<Row> processes) {
        return 0;
    }
}
