package dev.heddle.agent.cgroup;

import dev.heddle.api.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * One group's files of the pids controller, which counts processes and threads alike on v1 and v2. The kernel's limit is
 * set one above the container's, so that the peak alone tells whether the container has passed it. The count of refused
 * forks could not, since it also rises when a parent group is full.
 */
record PidsController(CgroupFs fs, Path folder) {
    static final String MAX = "pids.max";

    /** On v2, gives a group's children this controller, together with the two that they always need. */
    static void enableBelow(CgroupFs fs, Path group) throws IOException {
        Path control = group.resolve("cgroup.subtree_control");
        if (!fs.words(control).contains("pids")) {
            fs.write(control, "+memory +cpu +pids");
        }
    }

    void limit(long processes) throws IOException {
        fs.write(folder.resolve(MAX), Math.min(processes + 1, Limits.MAX_PROCESSES));
    }

    /** From now on every fork fails, so that killing the processes one by one comes to an end. */
    void forbidForks() throws IOException {
        fs.writeIfThere(folder.resolve(MAX), 0);
    }

    /**
     * Linux records no peak before 6.1. There it is the present count, or the limit once a fork has been refused that no
     * other group can have refused.
     */
    long peak() {
        long peak = fs.number(folder.resolve("pids.peak"));
        if (peak > 0) {
            return peak;
        }
        boolean refused = fs.table(folder.resolve("pids.events")).getOrDefault("max", 0L) > 0;
        return fs.number(folder.resolve(refused && hasNoLimitAbove() ? MAX : "pids.current"));
    }

    /** The true root is the one group without a limit's file. A pod does not see it, nor the groups below it. */
    private boolean hasNoLimitAbove() {
        Path group = folder.getParent();
        while (group != null && fs.read(group.resolve(MAX)).equals("max")) {
            group = group.getParent();
        }
        return group != null && !Files.exists(group.resolve(MAX)) && Files.exists(group.resolve(CgroupFs.PROCS));
    }

    /** The lowest limit of this group and those above it. */
    long room() {
        long room = Long.MAX_VALUE;
        for (Path group = folder; group != null; group = group.getParent()) {
            long max = fs.number(group.resolve(MAX));
            room = max > 0 ? Math.min(room, max) : room;
        }
        return room;
    }
}
