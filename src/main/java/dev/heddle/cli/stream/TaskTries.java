package dev.heddle.cli.stream;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Task;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.watch.AppWatcher;
import dev.heddle.client.Connection;
import dev.heddle.client.ContainerStream;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.UnreachableException;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows a job's only task from try to try, and opens a stream to each. */
final class TaskTries {
    private static final long LONGEST_GAP_MS = 500;
    private static final Duration UNTIL_NOTE = Duration.ofSeconds(10);

    private final HeddleClient client;
    private final Terminal terminal;
    private final AppId app;
    private @Nullable ContainerId current;
    private @Nullable ContainerId done;

    TaskTries(Connection connection, Terminal terminal, AppId app) {
        this.client = AppWatcher.singleTry(connection);
        this.terminal = terminal;
        this.app = app;
    }

    /**
     * Waits for a try that {@link #finish} has not been called for, through any outage. Null once the task has ended.
     *
     * @param meanwhile runs now and then during the wait
     */
    @Nullable
    ContainerStream open(
            BiFunction<HeddleClient, ContainerId, ContainerStream> opener, Consumer<HeddleClient> meanwhile) {
        long beganNanos = System.nanoTime();
        boolean noted = false;
        for (long gapMs = 4; ; gapMs = Math.min(gapMs * 5 / 4, LONGEST_GAP_MS)) {
            try {
                Task task = client.tasks(app).page(1).items().get(0);
                if (hasEnded(task)) {
                    return null;
                }
                current = task.containerId();
                if (task.state() == Task.State.RUNNING && current != null && !current.equals(done)) {
                    return opener.apply(client, current);
                }
                meanwhile.accept(client);
            } catch (UnreachableException | ProblemException e) {
                int status = e instanceof ProblemException refusal ? refusal.status() : 503;
                if (status == 400 || status == 401 || status == 403) {
                    throw e;
                }
                if (status == 409) {
                    beganNanos = System.nanoTime();
                } else if (!noted && System.nanoTime() - beganNanos > UNTIL_NOTE.toNanos()) {
                    noted = true;
                    terminal.note("cannot connect to the task yet: " + e.getMessage());
                }
            }
            Background.pause(gapMs);
        }
    }

    /** A failure may yet turn out to be its node's, and the task then runs again. */
    private boolean hasEnded(Task task) {
        return task.state() == Task.State.FAILED
                ? client.app(app).state().ended()
                : task.state() != Task.State.PENDING && task.state() != Task.State.RUNNING;
    }

    /** The try that was opened last needs no other stream. */
    void finish() {
        done = current;
    }
}
