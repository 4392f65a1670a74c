package dev.heddle.manager.app;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AppChange;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Reason;
import dev.heddle.api.ResizeResult;
import dev.heddle.api.TaskCounts;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.scheduler.state.Allocation;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides what an application runs: a job's tasks by the spec, or whatever its master asks for. */
public interface AppDriver {
    void start();

    void recover(RecoveredState.App stored);

    /** The application has begun or ceased to be {@linkplain Controls#ready ready}. Only a job ever ceases to be. */
    void readinessChanged();

    /** Checks the part of a change that is for a job's tasks, and returns the step that makes it. */
    default Runnable prepareChange(AppChange change) {
        throw noTasks();
    }

    /** Returns which tasks it has killed, in words. */
    default String killTasks(KillTasksRequest request, String why) {
        throw noTasks();
    }

    private ProblemException noTasks() {
        return ProblemException.conflict(attempt().id().app() + " is not a job; its master decides what runs");
    }

    /** The current attempt, after the earlier ones that still matter. */
    default List<AttemptRecord> attemptRecords() {
        return List.of(attempt().record());
    }

    /** The asks that are open or have containers. */
    default List<AskRecord> askRecords() {
        return List.of();
    }

    /** A snapshot of the tasks that have been tried. Any thread may iterate over it. */
    default Iterable<TaskRecord> taskRecords() {
        return List.of();
    }

    /** Creates the containers for one allocation, or for a whole gang. */
    void granted(List<Allocation> allocations);

    void containerEnded(RMContainer container);

    /** The container will be preempted at the deadline, unless it ends first or the warning is withdrawn. */
    void warned(RMContainer container, Instant deadline);

    void spared(RMContainer container);

    void preempt(RMContainer container, String why);

    /** A job has nothing to do here: its only attempt ends because the job has. */
    default void attemptEnded(RMAppAttempt attempt) {}

    /** A job has nothing to do here: the exits of its containers tell it enough. */
    default void nodeChanged(AllocateReply.NodeUpdate update) {}

    /** The application has ended, and its containers with it. */
    void appEnded(AppOutcome outcome);

    /** The current attempt, or the last. */
    RMAppAttempt attempt();

    double progress();

    default boolean hasService() {
        return false;
    }

    default @Nullable TaskCounts taskCounts() {
        return null;
    }

    /** The reasons for waiting that the scheduler does not know. */
    List<Reason> why();

    /** Not called for a task of a job. */
    default void containerStarted(RMContainer container) {}

    default void resizeEnded(RMContainer container, ResizeResult result) {}
}
