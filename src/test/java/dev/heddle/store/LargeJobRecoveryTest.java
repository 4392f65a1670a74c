package dev.heddle.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Container;
import dev.heddle.api.Task;
import dev.heddle.dispatch.ManualClock;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.server.engine.EngineSettings;
import dev.heddle.server.engine.RecoveryWarmUp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A nearly finished job of a million tasks is stored by one JVM with a small heap, and recovered by another. */
@Tag("full")
@Tag("long")
class LargeJobRecoveryTest {
    private static final String HEAP = "-Xmx64m";
    private static final int TASKS = 1_000_000;
    private static final int UNFINISHED = 10;
    private static final int TASKS_PER_COMMIT = 1000;

    @Test
    void theHeapThatStoredAJobOfAMillionTasksRecoversIt(@TempDir Path folder) throws Exception {
        run(Writer.class, folder);

        assertThat(run(Recoverer.class, folder)).contains("pending: " + TestCluster.SLOT.times(UNFINISHED) + ";");
    }

    /** Commits the records of the finished tasks and their containers, and leaves the last of them in the log. */
    public static final class Writer {
        private Writer() {}

        public static void main(String[] args) {
            TestCluster cluster = new TestCluster();
            cluster.submit(TestCluster.job(TestCluster.tasks("main", TASKS)));
            RecoveredState submitted = cluster.store.recover();
            RecoveredState.App job = submitted.apps().get(0);
            try (OpenStore open = openIn(args[0])) {
                int epoch = open.store().recover().epoch();
                List<Object> records = new ArrayList<>(List.of(
                        submitted.cluster(),
                        job.submission(),
                        job.app(),
                        job.attempts().get(0)));
                for (int index = 0; index < TASKS - UNFINISHED; index++) {
                    TaskRecord task = Records.task(1, 0, "main", index, Task.State.SUCCEEDED);
                    records.add(task);
                    records.add(Records.container(task.task().containerId(), Container.State.COMPLETED, "main", index));
                    if (index % TASKS_PER_COMMIT == 0) {
                        open.store().commit(epoch, Records.changes(records));
                        records.clear();
                    }
                }
                open.store().commit(epoch, Records.changes(records));
            }
        }
    }

    /** Builds a manager from the store, and prints what it still has to run. */
    public static final class Recoverer {
        private Recoverer() {}

        public static void main(String[] args) {
            try (OpenStore open = openIn(args[0])) {
                ResourceManager manager = RecoveryWarmUp.of(
                        new EngineSettings(TestCluster.SETTINGS, 1, Duration.ofMinutes(1)),
                        open.store().recover(),
                        new ManualClock(Records.CLUSTER));
                System.out.println(
                        "pending: " + manager.views().snapshot().cluster().pending() + ";");
            }
        }
    }

    /** The child makes the URL, since that sizes H2's cache by the heap. */
    private static OpenStore openIn(String folder) {
        return OpenStore.at(StoreConfiguration.h2Url(Path.of(folder)));
    }

    private static String run(Class<?> main, Path folder) throws IOException, InterruptedException {
        Path output = folder.resolve(main.getSimpleName() + ".log");
        Process child = ChildJvm.of(main, folder.toString(), HEAP, "-XX:+ExitOnOutOfMemoryError")
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(child.waitFor(5, TimeUnit.MINUTES))
                    .as("%s has ended", main)
                    .isTrue();
            assertThat(child.exitValue()).as(Files.readString(output)).isZero();
            return Files.readString(output);
        } finally {
            child.destroyForcibly();
        }
    }
}
