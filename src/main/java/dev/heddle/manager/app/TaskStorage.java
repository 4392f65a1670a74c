package dev.heddle.manager.app;

import dev.heddle.api.AppSpec;
import dev.heddle.api.Footprint;
import dev.heddle.api.ProblemException;
import dev.heddle.api.TaskSpec;
import dev.heddle.api.UserShares;

/**
 * Limits the disk that live jobs take in the store, which keeps each of their tasks and its latest container until the
 * job ends. Tasks are counted at submission, and diagnostics as they arrive. Recovered jobs are never refused.
 */
public final class TaskStorage {
    /** A task and its latest container take about 100 bytes. The rest is for long names or short diagnostics. */
    public static final int TASK_BYTES = 256;

    private static final double SHARE = 2.0 / 3;
    private static final int SHORT_DIAGNOSTICS_BYTES = 256;
    private static final int USUAL_DIAGNOSTICS_BYTES = 4 << 10;
    private static final long JOB_DIAGNOSTICS_BYTES = 16 << 20;

    private final UserShares tasks;
    private final UserShares diagnostics;

    TaskStorage(int maxTasks) {
        tasks = new UserShares(maxTasks);
        diagnostics = new UserShares((long) maxTasks * TASK_BYTES / 5);
    }

    /** Throws unless the user may have this job too. */
    void checkSubmission(String user, AppSpec spec) {
        long count = tasksOf(spec);
        long most = (long) (tasks.total() * SHARE);
        if (count > most) {
            throw ProblemException.tooLarge("the job has " + count + " tasks, and the server has room for " + most
                    + " of one user (heddle.max-live-tasks); split it, or give the server a larger disk");
        }
        long room = Math.max(0, tasks.room(user, SHARE));
        if (count > room) {
            throw ProblemException.tooMany("the job has " + count + " tasks, but " + user + " has " + tasks.held(user)
                    + " in live jobs, and room for " + room
                    + " more (heddle.max-live-tasks); try again when some jobs have ended");
        }
    }

    /** A service counts as the most that it can grow to. */
    private static long tasksOf(AppSpec spec) {
        return spec.tasks().stream()
                .mapToLong(group -> group.service()
                        ? TaskSpec.MAX_SERVICE_COUNT
                        : group.indexes() == null
                                ? group.count()
                                : group.indexSet().cardinality())
                .sum();
    }

    /** What one live application is charged. */
    final class Charge {
        private final String user;
        private final long count;
        private long diagnosticsBytes;

        Charge(String user, AppSpec spec) {
            this.user = user;
            this.count = tasksOf(spec);
            tasks.add(user, count);
        }

        /** The size of the diagnostics from before a restart is not stored, so it is estimated. */
        void recover(long failedTasks) {
            add(Math.min(failedTasks * USUAL_DIAGNOSTICS_BYTES, Math.max(0, room())));
        }

        /** Charges for a container's diagnostics, or returns false if there is no room for them. */
        boolean tryKeep(String text) {
            long bytes = Footprint.of(text);
            if (bytes <= SHORT_DIAGNOSTICS_BYTES) {
                return true;
            }
            if (bytes > room()) {
                return false;
            }
            add(bytes);
            return true;
        }

        void release() {
            tasks.add(user, -count);
            add(-diagnosticsBytes);
        }

        private long room() {
            return Math.min(JOB_DIAGNOSTICS_BYTES - diagnosticsBytes, diagnostics.room(user, SHARE));
        }

        private void add(long bytes) {
            diagnosticsBytes += bytes;
            diagnostics.add(user, bytes);
        }
    }
}
