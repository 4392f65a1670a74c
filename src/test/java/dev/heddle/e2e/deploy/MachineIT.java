package dev.heddle.e2e.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("full")
@Tag("long")
@ExtendWith(RealProcesses.class)
class MachineIT {
    private static final Duration INSTALLING = Duration.ofMinutes(5);
    private static final Map<String, String> JAVA = Map.of("JAVA_HOME", System.getProperty("java.home"));

    @Test
    void theInstalledCommandRunsAndSystemdAcceptsTheUnits(Sandbox sandbox) throws IOException {
        String prefix = sandbox.path("opt").toString();
        List<String> install = List.of(Project.ROOT.resolve("deploy/install.sh").toString(), prefix);
        Path first = Path.of(sandbox.start(install, javaThatOnlyExtracts(sandbox))
                .awaitExit(INSTALLING)
                .output()
                .replaceAll("(?s).* now runs ", "")
                .strip());
        Program.Result second = sandbox.start(install, JAVA).awaitExit(INSTALLING);
        assertThat(second.output()).doesNotContain(first.toString());
        assertThat(second.stderr()).doesNotContain("cannot archive");
        assertThat(first.resolve("heddle.jar")).exists();
        assertThat(first.resolve("heddle-hadoop.jar")).exists();

        for (String command : List.of("server", "agent")) {
            assertThat(sandbox.start(List.of(prefix + "/bin/heddle", command, "--help"), JAVA)
                            .awaitExit()
                            .output())
                    .contains("--data-dir");
        }
        // systemd looks for a required unit beside the one that it checks.
        for (String part : List.of("server", "containers", "agent")) {
            String name = "heddle-" + part + ".service";
            String text =
                    Files.readString(Project.ROOT.resolve("deploy/systemd").resolve(name));
            Path unit = sandbox.write(name, text.replace("/opt/heddle", prefix));
            Program.Result result = sandbox.start(List.of(Host.program("systemd-analyze"), "verify", unit.toString()))
                    .awaitExit();

            assertThat(result.exitCode()).as(result.stderr()).isZero();
            // A bad line is only a warning.
            assertThat(result.stderr()).doesNotContain(name);
        }
    }

    /** An installation goes on without its class archives, which take most of its time. */
    private static Map<String, String> javaThatOnlyExtracts(Sandbox sandbox) throws IOException {
        Path java = sandbox.write("jdk/bin/java", """
                #!/bin/sh
                [ "$1" = -Djarmode=tools ] && exec "$REAL_JAVA_HOME/bin/java" "$@"
                """);
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
        return Map.of("JAVA_HOME", sandbox.path("jdk").toString(), "REAL_JAVA_HOME", System.getProperty("java.home"));
    }
}
