package dev.heddle.agent.health;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.agent.process.SystemPrograms.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs whose children hold their output open. All run at once, since each is given two seconds to close it. */
@Tag("full")
class LeftChildrenTest {
    private static final Duration LONG = Duration.ofMinutes(1);
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    @TempDir
    Path folder;

    @Test
    void aChildNeitherHidesWhatAProgramSaidNorHoldsUpItsCaller() throws IOException {
        // The pause lets a reader begin, which then keeps the JDK from closing the pipe at the program's exit.
        String child = "while [ -d '" + folder + "' ]; do sleep 0.2; done & sleep 0.2; ";
        Path file = Files.writeString(folder.resolve("check"), "#!/bin/sh\n" + child + "echo ERROR fan\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
        ExecutorService threads = Executors.newCachedThreadPool();
        try (HealthScript script = new HealthScript(file, LONG)) {
            // One more than it has readers.
            List<Future<Optional<String>>> checks =
                    Stream.generate(() -> threads.submit(script::run)).limit(5).toList();
            Future<Result> labels =
                    threads.submit(() -> SystemPrograms.runWithVariables(sh(child + "echo NODE_PARTITION:a"), LONG));
            Future<Result> probe = threads.submit(() -> SystemPrograms.run(sh(child + "wait"), Duration.ofSeconds(1)));

            for (Future<Optional<String>> check : checks) {
                assertThat(check).succeedsWithin(PATIENCE).isEqualTo(Optional.of("the health script says: ERROR fan"));
            }
            assertThat(probe)
                    .failsWithin(PATIENCE)
                    .withThrowableThat()
                    .withMessageContaining("did not answer within 1 s");
            assertThat(labels).succeedsWithin(PATIENCE).isEqualTo(new Result(0, "NODE_PARTITION:a\n"));
        } finally {
            threads.shutdownNow();
        }
    }

    private static List<String> sh(String script) {
        return List.of(SystemPrograms.SH, "-c", script);
    }
}
