package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("full")
@ExtendWith(RealProcesses.class)
class LauncherIT {
    private static final String LOG_CLASSES = "-Xlog:class+load";
    private static final String MAIN_IS_ARCHIVED = "dev.heddle.cli.Main source: shared objects file";

    @BeforeAll
    static void awaitArchives() {
        Installation.CURRENT.awaitArchives();
    }

    @Test
    void aCommandStartsFromItsArchiveUnderTheCollectorThatTheUserNames(Sandbox sandbox) {
        String output = launch(sandbox, LOG_CLASSES + " -Xlog:gc -XX:+UseParallelGC", "--version")
                .awaitExit()
                .output();

        assertThat(output).contains(MAIN_IS_ARCHIVED, "Using Parallel");
    }

    @Test
    void aServerStartsFromItsArchiveEvenWhileItIsProfiled(Sandbox sandbox) {
        String options = LOG_CLASSES + " -XX:StartFlightRecording -XX:TieredStopAtLevel=1";
        Program server = launch(sandbox, options, "server", "--port=0");

        server.awaitOutput("Heddle is serving at");

        assertThat(server.stdout()).contains("dev.heddle.server.HeddleServer source: shared objects file");
        server.signal("TERM");
        server.awaitExit();
    }

    @Test
    void aJarThatIsNotExtractedCannotBePrepared(Sandbox sandbox) {
        Program.Result result = sandbox.start(
                        List.of(Project.LAUNCHER.toString(), "--prepare"), Installation.launching(Project.JAR))
                .awaitExit();

        assertThat(result.exitCode()).isOne();
        assertThat(result.stderr()).contains("cannot be archived; deploy/install.sh extracts it");
    }

    private static Program launch(Sandbox sandbox, String javaOptions, String... words) {
        Map<String, String> env = new HashMap<>(Installation.launching(Installation.CURRENT.jar()));
        env.put("HEDDLE_JAVA_OPTS", javaOptions);
        List<String> command = new ArrayList<>(List.of(Project.LAUNCHER.toString()));
        command.addAll(List.of(words));
        return sandbox.start(command, env);
    }
}
