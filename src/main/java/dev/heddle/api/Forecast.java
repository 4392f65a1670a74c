package dev.heddle.api;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a queue file would do to the cluster, if no container ended by itself and nothing new arrived. Each list puts
 * what the file changes first and is cut at a fixed length; the counts are of all.
 *
 * @param at when the state was copied
 * @param complete false if a bound on time cut it short, so that more may happen than it says
 * @param settlesAfter how long after the file is applied the last container is granted or preempted
 * @param queues each after its parent; of too many, those that change
 */
@Experimental
public record Forecast(
        Instant at,
        boolean complete,
        Duration settlesAfter,
        int queueCount,
        List<QueueChange> queues,
        CauseCounts startCounts,
        List<AppStart> starts,
        CauseCounts preemptionCounts,
        List<PreemptedContainer> preemptions,
        CauseCounts strandedCounts,
        List<StrandedApp> stranded) {
    public Forecast {
        queues = Checks.list("queues", queues);
        starts = Checks.list("starts", starts);
        preemptions = Checks.list("preemptions", preemptions);
        stranded = Checks.list("stranded", stranded);
    }

    /** How something depends on the file. */
    public enum Cause {
        /** It happens only with the file. */
        FILE,
        /** It happens only without the file. */
        PREVENTED,
        /** It happens with or without. */
        ANYWAY
    }

    public record CauseCounts(int file, int prevented, int anyway) {
        public int total() {
            return file + prevented + anyway;
        }
    }

    /**
     * A queue now, once the file has settled, and once the cluster has settled without it. Each is null where the queue
     * does not exist.
     */
    public record QueueChange(
            String path,
            @Nullable QueueInfo before,
            @Nullable QueueInfo after,
            @Nullable QueueInfo anyway) {}

    /**
     * An application that is granted containers. The cause says whether the file makes those more or fewer.
     *
     * @param holds its containers now; with none, this is its start
     * @param gains its new containers with the file
     * @param gainsAnyway and without
     * @param after when it gets the first
     */
    public record AppStart(
            Cause cause,
            AppId appId,
            String name,
            String user,
            String queue,
            int holds,
            int gains,
            int gainsAnyway,
            Duration after) {}

    /**
     * @param name its application's
     * @param work a task such as {@code count[3]}, {@code master}, or the id of a master's ask
     */
    public record PreemptedContainer(
            Cause cause,
            ContainerId containerId,
            String name,
            String user,
            String queue,
            String work,
            NodeId nodeId,
            Resources resources,
            Duration after,
            String why) {}

    /** An application that wants what it could not get even on an idle cluster, or whose queue is not in the file. */
    public record StrandedApp(Cause cause, AppId appId, String name, String user, String queue, Reason reason) {}
}
