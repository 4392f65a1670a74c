package dev.heddle.cli.stream;

import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Page;
import dev.heddle.api.Task;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.ScriptedServer;
import dev.heddle.client.ScriptedServer.Answer;
import dev.heddle.manager.TestCluster;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TaskTriesTest {
    @AutoClose
    private final ScriptedServer server = new ScriptedServer();

    private final TestCluster cluster = new TestCluster();
    private final AppId app = cluster.submit(job(tasks("a", 1))).id();

    @Test
    void aFailedTaskThatIsExcusedGetsAStreamToItsNextTry() {
        server.answer(
                task(Task.State.FAILED, 1),
                Answer.json(cluster.app(app)),
                task(Task.State.PENDING, 1),
                task(Task.State.RUNNING, 2));

        assertThat(opened()).containsExactly(container(2));
    }

    @Test
    void aFailedTaskHasEndedOnceItsJobHas() {
        server.answer(task(Task.State.FAILED, 1), Answer.json(cluster.kill(app)), task(Task.State.RUNNING, 2));

        assertThat(opened()).isEmpty();
    }

    private List<ContainerId> opened() {
        Terminal terminal = Terminal.withBar(OutputStream.nullOutputStream(), OutputStream.nullOutputStream());
        List<ContainerId> opened = new ArrayList<>();
        new TaskTries(server.connection(), terminal, app)
                .open(
                        (client, container) -> {
                            opened.add(container);
                            return null;
                        },
                        client -> {});
        return opened;
    }

    private Answer task(Task.State state, int tries) {
        Task task = new Task("a", 0, state, tries, 0, container(tries), null, null, null);
        return Answer.json(new Page<>(List.of(task), null));
    }

    private ContainerId container(int tries) {
        return new ContainerId(1, app.attempt(1), tries);
    }
}
