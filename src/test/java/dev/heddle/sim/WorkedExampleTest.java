package dev.heddle.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Resources;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.sim.trace.TraceFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The waits that docs/simulate.md shows. */
class WorkedExampleTest {
    private static final Path FOLDER = Path.of("examples", "simulate");

    @Test
    void fairSharingAndBackfillEachSpareTheSmallJobsAndCostTheWideOnesNothing() throws IOException {
        String morning = Files.readString(FOLDER.resolve("morning.swf"));
        String withLimits = morning.replaceAll("(?m)^( *\\d+(?: +\\S+){7}) +-1 ", "$1 400 ");

        assertThat(medianAndWorstWaits(morning, "fifo.yaml")).containsExactly(1740.0, 5220.0, 4110.0, 5160.0);
        assertThat(medianAndWorstWaits(morning, "fair.yaml")).containsExactly(1740.0, 5220.0, 0.0, 0.0);
        assertThat(medianAndWorstWaits(withLimits, "fifo.yaml")).containsExactly(1740.0, 5220.0, 0.0, 60.0);
    }

    private static List<Double> medianAndWorstWaits(String trace, String queues) throws IOException {
        ReplayResult outcome = Replay.run(
                TraceFile.read(new ByteArrayInputStream(trace.getBytes(UTF_8))).jobs(),
                SimulatedCluster.of(2, Resources.of(32 * 1024, 8)),
                QueueFile.parse(Files.readAllBytes(FOLDER.resolve(queues))),
                1,
                over -> {});
        return outcome.queues().stream()
                .flatMap(queue -> List.of(
                        queue.waitSeconds().median(), queue.waitSeconds().max())
                        .stream())
                .toList();
    }
}
