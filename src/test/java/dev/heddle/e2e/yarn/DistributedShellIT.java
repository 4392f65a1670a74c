package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.FinalStatus;
import dev.heddle.e2e.PrivateMachine;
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
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Hadoop's own example application, unmodified, with authentication on. As root, each submitter's client and containers
 * run under that submitter's account. Any other user cannot change accounts, and runs them all under their own.
 */
@Tag("full")
@Tag("long")
@ExtendWith(RealProcesses.class)
class DistributedShellIT {
    private static final String PACKAGE = "org.apache.hadoop.yarn.applications.distributedshell";

    /** Worker N adds up the numbers to N thousand, once it may. It also shows whether it could act as the master, and its account. */
    private static final String SCRIPT = """
            touch "$SIGNALS/$CONTAINER_ID"
            until [ -e "$SIGNALS.go" ]; do sleep 0.2; done
            echo "$(seq $((YARN_SHELL_ID * 1000)) | awk '{sum += $1} END {print sum}') ${HEDDLE_ATTEMPT_TOKEN:-no token} $(id -un)"
            """;

    private static Sandbox sandbox;
    private static YarnCluster cluster;
    private static PrivateMachine machine;
    private static String classPath;

    @BeforeAll
    static void startCluster(Sandbox shared) {
        sandbox = shared;
        cluster = new YarnCluster(sandbox).withAuthentication();
        classPath = cluster.conf() + ":" + sandbox.path("heddle-hadoop.jar") + ":" + sandbox.path("lib/*");
        cluster.set("yarn-site.xml", "yarn.application.classpath", classPath);
        sandbox.write("sum.sh", SCRIPT);
        // Other accounts may be unable to read the checkout.
        String copy = "cp -R \"$0\" lib && cp \"$1\" . && chmod -R a+rX lib conf heddle-hadoop.jar sum.sh";
        sandbox.start(List.of(
                        "sh",
                        "-c",
                        copy,
                        Frameworks.HADOOP.folder().toString(),
                        Frameworks.adapter().toString()))
                .awaitExit()
                .output();
        if (PrivateMachine.isPossible()) {
            machine = new PrivateMachine(sandbox, sandbox.path("machine"));
            machine.shell("for name in sums heir; do useradd -m -U -d \"$PWD/$name-home\" -s /bin/sh $name; done");
            cluster.withAgentsOn(machine);
        } else {
            cluster.withAgentOptions("--trust-users");
        }
        cluster.start();
    }

    @Test
    void workersRunOnBothNodesAndThoseThatHadToWaitAreGrantedOnceAfterARestartOfTheServer() throws IOException {
        // A node has room for one worker.
        Program client = submit("sums", "-num_containers", "4", "-container_memory", "2500");
        awaitWorkers(client, "sums", 2);

        cluster.killServer();
        Files.createFile(sandbox.path("sums.go"));
        cluster.startServer();

        List<Container> workers = workersOfSuccess(client, "sums");
        assertThat(workers.stream().map(Container::nodeId).distinct()).hasSize(2);
        assertThat(outputs(workers, "sums"))
                .containsExactlyInAnyOrder(
                        "500500 no token", "2001000 no token", "4501500 no token", "8002000 no token");
    }

    @Test
    void aSecondAttemptTakesOverTheWorkersOfTheFirst() throws IOException {
        // The default sizes are too small to run in.
        Program client = submit("heir", "-num_containers", "2", "-keep_containers_across_application_attempts");
        awaitWorkers(client, "heir", 2);
        await("running workers")
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> cluster.containers(cluster.app("heir").id()).stream()
                        .allMatch(container -> container.state() == Container.State.RUNNING));

        master().destroyForcibly();
        await("the second master's registration")
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> {
                    Application app = cluster.app("heir");
                    return app.attemptId().number() == 2 && app.master() != null;
                });
        Files.createFile(sandbox.path("heir.go"));

        List<Container> workers = workersOfSuccess(client, "heir");
        assertThat(workers).allMatch(worker -> worker.id().attempt().number() == 1);
        assertThat(outputs(workers, "heir")).containsExactlyInAnyOrder("500500 no token", "2001000 no token");
    }

    /** The application and its submitter have the same name. */
    private static Program submit(String name, String... options) throws IOException {
        Path signals = Files.createDirectory(sandbox.path(name));
        Files.setPosixFilePermissions(signals, PosixFilePermissions.fromString("rwxrwxrwx"));
        String token =
                cluster.heddle("token", "create", "--user=" + name).output().strip();
        List<String> command =
                Project.java("-Duser.home=" + sandbox.path(name + "-home"), "-cp", classPath, PACKAGE + ".Client");
        command.addAll(List.of("-jar", jar().toString(), "-appname", name));
        command.addAll(List.of("-shell_command", "bash " + sandbox.path("sum.sh"), "-shell_env", "SIGNALS=" + signals));
        command.addAll(List.of(options));
        if (machine != null) {
            command.addAll(0, List.of("setpriv", "--reuid=" + name, "--regid=" + name, "--clear-groups"));
            command = machine.inside(command);
        }
        return cluster.start(command, Map.of("HEDDLE_TOKEN", token));
    }

    private static Path jar() throws IOException {
        try (Stream<Path> jars = Files.list(sandbox.path("lib"))) {
            return jars.filter(jar -> jar.toString().contains("distributedshell"))
                    .findAny()
                    .orElseThrow();
        }
    }

    private static void awaitWorkers(Program client, String name, int count) {
        await(count + " workers")
                .atMost(YarnCluster.LIMIT)
                .failFast("the client has exited", () -> !client.isAlive())
                .until(() -> sandbox.path(name).toFile().list().length == count);
    }

    private static ProcessHandle master() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().command().orElse("").endsWith("/java"))
                .filter(process -> process.info().commandLine().orElse("").contains(PACKAGE + ".ApplicationMaster"))
                .filter(DistributedShellIT::worksInSandbox)
                .findAny()
                .orElseThrow();
    }

    private static boolean worksInSandbox(ProcessHandle process) {
        try {
            return Path.of("/proc/" + process.pid() + "/cwd")
                    .toRealPath()
                    .startsWith(sandbox.path("").toRealPath());
        } catch (IOException gone) {
            return false;
        }
    }

    private static List<Container> workersOfSuccess(Program client, String name) {
        Program.Result result = client.awaitExit(YarnCluster.LIMIT);
        assertThat(result.exitCode()).as(result.stderr()).isZero();
        Application app = cluster.awaitEnd(name);
        assertThat(app)
                .extracting(Application::user, Application::finalStatus)
                .containsExactly(name, FinalStatus.SUCCEEDED);
        return cluster.containers(app.id()).stream()
                .filter(container -> !container.master())
                .toList();
    }

    /** Checks the account that ends each output, and returns the rest. */
    private static Stream<String> outputs(List<Container> workers, String submitter) {
        String account = " " + (machine != null ? submitter : System.getProperty("user.name"));
        return workers.stream().map(worker -> {
            String output = cluster.log(worker.id(), "stdout").strip();
            assertThat(output).endsWith(account);
            return output.substring(0, output.length() - account.length());
        });
    }
}
