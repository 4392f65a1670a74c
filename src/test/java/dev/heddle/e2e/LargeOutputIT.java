package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.api.AppId;
import dev.heddle.api.Output;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A checkpoint whose size and offsets do not fit in 32 bits, under the default limits. */
@Tag("full")
@Tag("long")
@ExtendWith(RealProcesses.class)
class LargeOutputIT {
    private static final long SIZE = 5_000_000_000L;
    private static final Duration TRANSFER = Duration.ofMinutes(10);

    /** The file is sparse, with a word at its start, past 4 GiB and at its end. */
    private static final String WRITE = """
            put() { printf $1 | dd of=checkpoint bs=1 seek=$2 conv=notrunc 2>/dev/null; }
            put start 0; put middle 4294967300; put end 4999999997
            echo small > notes; echo $HEDDLE_APP_ID
            """;

    /** As sha256sum prints it. */
    private static final String SHA256 = "10c7b9daec2e18cbf018c8e23bca8a774107d793bb585134f3ffcce155444c64";

    /** Only the optimizing compiler uses the processor's SHA instructions. This variable overrides the tests' options. */
    private static final List<String> OPTIMIZED = List.of("env", "_JAVA_OPTIONS=-XX:TieredStopAtLevel=4");

    @Test
    void aCheckpointOfFiveGigabytesIsKeptAndFetched(Sandbox sandbox) {
        assumeTrue(sandbox.path("").toFile().getUsableSpace() > 3 * SIZE, "needs 15 GB free in the temporary folder");
        TestCluster cluster = new TestCluster(sandbox, OPTIMIZED);
        cluster.startAgents("a");

        String id = cluster.start(Project.heddle("run", "-o", "checkpoint", "-o", "notes", "--", WRITE))
                .awaitExit(TRANSFER)
                .output()
                .strip();
        List<String> fetch = new ArrayList<>(OPTIMIZED);
        fetch.addAll(Project.heddle("fetch", id, "got"));
        String said = cluster.start(fetch).awaitExit(TRANSFER).output();

        // Fetch has checked each file against the digest in this list.
        assertThat(cluster.client().outputs(AppId.parse(id), null, null))
                .extracting(Output::path, Output::size, Output::sha256)
                .contains(tuple("checkpoint", SIZE, SHA256));
        assertThat(said).startsWith("fetched 2 files");
        assertThat(sandbox.path("got/main/0/checkpoint")).hasSize(SIZE);
        assertThat(sandbox.path("got/main/0/notes")).hasContent("small");
    }
}
