package dev.heddle.agent.process;

import dev.heddle.agent.posix.KernelFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * A System V segment of shared memory. It takes memory until it is removed, whether or not a process has attached it.
 *
 * @param creator a pid, or 0 for a process outside the agent's namespace
 * @param lastUser the pid that last attached or detached it
 */
public record SharedSegment(
        long id, long creator, long lastUser, long attachments, long uid, long gid, Instant changed, long bytes) {
    // The columns of /proc/sysvipc/shm.
    private static final int ID = 1;
    private static final int CREATOR = 4;
    private static final int LAST_USER = 5;
    private static final int ATTACHMENTS = 6;
    private static final int UID = 7;
    private static final int GID = 8;
    private static final int CHANGED = 13;
    private static final int RESIDENT = 14;

    /** Both a segment's time and a process's are rounded to seconds. */
    private static final Duration ROUNDING = Duration.ofSeconds(2);

    /** Empty where the system does not tell. */
    public static List<SharedSegment> all() {
        return KernelFiles.read(Path.of("/proc/sysvipc/shm"))
                .lines()
                .skip(1)
                .map(line -> parse(line.strip().split(" +", -1)))
                .toList();
    }

    /** False if its creator has ended, even if a later process has that pid. */
    public boolean creatorLives() {
        return ProcessHandle.of(creator)
                .flatMap(process -> process.info().startInstant())
                .filter(started -> started.isBefore(changed.plus(ROUNDING)))
                .isPresent();
    }

    /** Whether its creator and its last user have ended, and nobody has it attached. */
    public boolean isAbandoned() {
        return attachments == 0
                && creator > 0
                && !creatorLives()
                && (lastUser == 0 || ProcessHandle.of(lastUser).isEmpty());
    }

    /** It acts as the owner, since root without SYS_ADMIN may not. False if it fails. */
    public boolean remove() {
        List<String> command = List.of(
                SystemPrograms.find("setpriv").orElse("setpriv"),
                "--reuid=" + uid,
                "--regid=" + gid,
                "--keep-groups",
                SystemPrograms.find("ipcrm").orElse("ipcrm"),
                "--shmem-id=" + id);
        try {
            return SystemPrograms.run(command, Duration.ofSeconds(10)).exitCode() == 0;
        } catch (IOException e) {
            return false;
        }
    }

    private static SharedSegment parse(String[] columns) {
        return new SharedSegment(
                Long.parseLong(columns[ID]),
                Long.parseLong(columns[CREATOR]),
                Long.parseLong(columns[LAST_USER]),
                Long.parseLong(columns[ATTACHMENTS]),
                Long.parseLong(columns[UID]),
                Long.parseLong(columns[GID]),
                Instant.ofEpochSecond(Long.parseLong(columns[CHANGED])),
                Long.parseLong(columns[RESIDENT]));
    }
}
