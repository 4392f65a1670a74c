package dev.heddle.manager.job;

import dev.heddle.api.AppId;
import dev.heddle.api.Env;
import dev.heddle.api.Launch;
import dev.heddle.api.Staging;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.container.ContainerWork;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Builds the launches of one group's tasks. */
final class TaskLaunches {
    private static final int FIRST_GANG_PORT = 20_000;
    private static final int GANG_PORTS = 12_000;

    private final AppId app;
    private final int place;
    private final TaskSpec spec;
    private final Collection<JobTask> members;
    private final boolean resumes;
    private int count;
    private @Nullable String gangPeers;

    /** What the launches share. It is built for the first. */
    private @Nullable Launch shared;

    /**
     * @param members a live view of a gang's tasks, by index
     * @param resumes whether an earlier run of the job may have left checkpoints
     */
    TaskLaunches(AppId app, int place, TaskSpec spec, Collection<JobTask> members, boolean resumes) {
        this.resumes = resumes;
        this.app = app;
        this.place = place;
        this.spec = spec;
        this.count = spec.count();
        this.members = members;
    }

    ContainerWork work(int index, int tryNumber, @Nullable Duration timeout) {
        ContainerWork.TaskTry task = new ContainerWork.TaskTry(spec.name(), index, tryNumber);
        boolean checkpoints = !spec.checkpoint().isEmpty();
        boolean inputs = !spec.inputs().isEmpty() || (checkpoints && (resumes || tryNumber > 1));
        Staging staging = inputs || checkpoints ? new Staging(inputs, spec.checkpoint()) : null;
        return new ContainerWork(
                () -> launch(index, tryNumber), task, timeout, staging, spec.signalBefore(), spec.service());
    }

    void forgetPeers() {
        gangPeers = null;
    }

    /** Tasks that run keep the count that they started with. */
    void setCount(int newCount) {
        count = newCount;
        shared = null;
    }

    void clear() {
        shared = null;
    }

    private Launch launch(int index, int tryNumber) {
        Map<String, String> env = new LinkedHashMap<>();
        env.put(Env.TASK_INDEX, Integer.toString(index));
        env.put(Env.TASK_TRY, Integer.toString(tryNumber));
        if (spec.params() != null) {
            env.putAll(spec.params().of(index));
        }
        if (spec.service()) {
            env.put(Env.SERVICE, "true");
        }
        if (spec.gang()) {
            env.put(Env.PEERS, gangPeers());
            // Below the ephemeral range, and spread so that concurrent gangs and successive tries rarely share a port.
            int port = FIRST_GANG_PORT + Math.floorMod(app.number() * 101L + place * 7L + tryNumber, GANG_PORTS);
            env.put(Env.GANG_PORT, Integer.toString(port));
        }
        if (shared == null) {

            shared = spec.launch()
                    .withEnv(Map.of(
                            Env.APP_ID,
                            app.toString(),
                            Env.TASK_NAME,
                            spec.name(),
                            Env.TASK_COUNT,
                            Integer.toString(count)));
        }
        return shared.withEnv(env);
    }

    private String gangPeers() {
        if (gangPeers == null) {
            gangPeers = members.stream()
                    .map(member ->
                            Objects.requireNonNull(member.view().nodeId()).host())
                    .collect(Collectors.joining(","));
        }
        return gangPeers;
    }
}
