package dev.heddle.agent.wrapper;

import dev.heddle.agent.cgroup.Cgroup;
import dev.heddle.agent.process.ProcessExit;
import dev.heddle.agent.process.ProcessTable.Row;
import java.util.Optional;

/** The agent's handle on a wrapper: the shell that is the parent of a container's command, and records its end. */
public sealed interface Wrapper permits ReusableWrapper, SingleUseWrapper {
    /** Empty if it had already gone when this agent started. */
    Optional<Row> process();

    /** Where the container's cgroup is, if the agent that started it had cgroups. */
    Optional<Cgroup> cgroup();

    /** Whether the command may still be running. */
    boolean isBusy();

    /** Whether the agent is told when {@link #isBusy} changes. Otherwise it has to ask. */
    boolean announcesEnd();

    /** Keeps a command that has not started yet from starting, since a newly forked shell can miss a signal. */
    void noteStop();

    /** The CPU time that it had counted before this container. */
    long cpuBeforeMs();

    /** After the end: the CPU time of the command and of all that it has waited for. */
    long cpuMs();

    /** Moves the rest of the container's output to its logs. False if that cannot be done yet. */
    boolean flush();

    /**
     * Call it once, when nothing of the container is left. The code is null if the wrapper left no record.
     *
     * @param signalled whether the agent has sent the wrapper a signal, or could not end all of the container
     */
    ProcessExit finish(boolean signalled);
}
