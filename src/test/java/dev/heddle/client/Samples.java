package dev.heddle.client;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Locality;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskCounts;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Documents for a {@link ScriptedServer} to answer with. */
public final class Samples {
    public static final AppId APP = new AppId(1_700_000_000_000L, 17);
    public static final NodeId NODE = new NodeId("n1", 8042);
    public static final Resources SIZE = Resources.of(512, 1);

    private Samples() {}

    public static ContainerId containerId(int number) {
        return new ContainerId(1, APP.attempt(1), number);
    }

    public static Application running(int tasks) {
        return job("job", tasks, Application.State.RUNNING, FinalStatus.UNDEFINED, null);
    }

    public static Application succeeded(int tasks) {
        return job("job", tasks, Application.State.FINISHED, FinalStatus.SUCCEEDED, null);
    }

    public static Application job(
            String name, int tasks, Application.State state, FinalStatus status, Integer exitCode) {
        return new Application(
                APP,
                name,
                Application.Kind.JOB,
                "job",
                "ada",
                "root.default",
                List.of(),
                0,
                state,
                status,
                0,
                "",
                Instant.EPOCH,
                Instant.EPOCH,
                state.ended() ? Instant.EPOCH : null,
                null,
                null,
                null,
                null,
                null,
                0,
                Resources.NONE,
                Resources.NONE,
                Map.of(),
                new TaskCounts(tasks, 0, tasks, 0, 0, 0, 0),
                exitCode,
                null,
                null,
                null,
                null);
    }

    /** The container of the task with this index, whose number is the index too. */
    public static Container container(int index, Container.State state, ExitReason reason) {
        return new Container(
                containerId(index),
                state,
                NODE,
                SIZE,
                "main",
                Locality.OFF_SWITCH,
                false,
                "main",
                index,
                1,
                null,
                reason,
                "",
                null,
                Instant.EPOCH,
                Instant.EPOCH,
                null,
                Map.of());
    }
}
