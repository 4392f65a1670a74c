package dev.heddle.agent;

import static dev.heddle.agent.AgentScenario.shell;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.agent.gpu.MadeUpDevices;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Launch;
import dev.heddle.api.Limits;
import dev.heddle.api.Resources;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import dev.heddle.e2e.TestImage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** What both runtimes must do alike. Under root, containers run as {@code nobody} unless a test says otherwise. */
@Tag("full")
@ExtendWith(RealProcesses.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ImageScenario {
    private static final boolean ROOT = System.getProperty("user.name").equals("root");
    static final String USER = ROOT ? "nobody" : System.getProperty("user.name");

    private static final String DATA = "agent data";

    Sandbox sandbox;
    TestImage image;
    SpawnedAgent agent;

    abstract String runtime();

    @BeforeAll
    void start(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        image = new TestImage(sandbox);
        Path registries = sandbox.write(
                "registries.conf", "[[registry]]\nlocation = \"%s\"\ninsecure = true\n".formatted(image.registry()));
        agent = new SpawnedAgent(
                sandbox,
                List.of(),
                "--data-dir=" + DATA,
                "--image-runtime=" + runtime(),
                "--run-as=" + (ROOT ? "submitter" : USER),
                "--gpus=3,5",
                "--env=CONTAINERS_REGISTRIES_CONF=" + registries,
                "--yarn-env=KEPT=node",
                "--yarn-env=HADOOP_HOME=/node");
    }

    @AfterAll
    void stop() throws IOException {
        image.close();
        agent.close();
    }

    @Test
    void aScriptHasTheImagesFilesAndVariablesAndTheContainersFoldersAndSecrets() throws IOException {
        String odd = "a 'b' \"c\" $(d) `e` \\\n\\\\ \t é日本\r\n";
        Path data = sandbox.write("data, \"set\"/file", "mounted\n").getParent();
        Launch launch = inImage("""
                cat /etc/which /data/file "$HEDDLE_CREDENTIALS_FILE"
                tool $KEPT $REPLACED "$HIDDEN" "[$CUDA_VISIBLE_DEVICES]" $(id -un) $USER $HOME
                printf %s "$ODD" "$HIDDEN_ODD"
                touch /data/new /etc/new 2> /dev/null; ls /data/new /etc/new 2> /dev/null
                touch made "$TMPDIR/a" "$HEDDLE_APP_DIR/b" "$HEDDLE_LOG_DIR/made" && basename "$PWD" > /dev/stdout
                grep -c 'NoNewPrivs:.1\\|CapEff:.0*$' /proc/self/status
                echo last words > /dev/stderr
                exit 7""")
                .withMounts(List.of(data + ":/data:ro"))
                .withEnv(Map.of("REPLACED", "launch", "ODD", odd, "HOME", "/elsewhere", "a.b", "c"))
                .withSecrets(Map.of("HIDDEN", " h#\"1\" ", "HIDDEN_ODD", odd))
                .withCredentials("a2V5Cg==");

        ContainerId id = agent.launch(USER, launch);
        ContainerStatus end = agent.server.awaitEnd(id);

        assertThat(agent.server.log(id, "/stderr").body()).isEqualTo("last words\n");
        assertThat(agent.server.stdout(id))
                .isEqualTo("inside\nmounted\nkey\ntool image launch  h#\"1\"  [] %s %s /elsewhere\n%s%s%s\n2\n"
                        .formatted(USER, USER, odd, odd, id));
        assertThat(end.exitCode()).isEqualTo(7);
        Path made = sandbox.path(DATA + "/logs/" + id.app() + "/" + id + "/made");
        assertThat(Files.getOwner(made).getName()).isEqualTo(USER);
        assertThat(agent.server.node().labels()).containsEntry(Capabilities.IMAGE_RUNTIME, runtime());
    }

    @Test
    void aLaunchsVariablesReachTheCommandAndDoNotSteerTheRuntime() {
        Map<String, String> steering = Map.of(
                "APPTAINER_BINDPATH", "/etc:/etc",
                "APPTAINER_BIND", "/etc:/etc",
                "CONTAINERS_CONF", "/missing",
                "LD_PRELOAD", "/missing",
                "PATH", "/bin:/missing");
        Launch launch = Launch.of(
                        Command.exec("sh", "-c", "cat /etc/which; echo $CONTAINERS_CONF $PATH \"$0\"", "--help $x"))
                .withImage(image.folder().toString())
                .withEnv(steering);

        assertThat(agent.output(agent.launch(USER, launch))).isEqualTo("inside\n/missing /bin:/missing --help $x");
        assertThat(image.folder().toFile().list()).containsExactlyInAnyOrder("bin", "etc", "opt", "usr");
    }

    @Test
    void yarnsVariablesChooseAnImageFromARegistryWhichIsPulledOnce() {
        Launch launch = shell("tool $KEPT $HADOOP_HOME $MORE > <LOG_DIR>/stdout")
                .withDialect(Launch.Dialect.YARN)
                .withEnv(Map.of(
                        "YARN_CONTAINER_RUNTIME_TYPE", "docker",
                        "YARN_CONTAINER_RUNTIME_DOCKER_IMAGE", image.registry() + "/busybox:1",
                        "MORE", "$KEPT+"));

        for (ContainerId id : List.of(agent.launch(USER, launch), agent.launch(USER, launch))) {
            assertThat(agent.output(id)).isEqualTo("tool image /node image+");
        }
        int requests = image.registryRequests();
        assertThat(agent.output(agent.launch(USER, launch))).startsWith("tool");
        assertThat(image.registryRequests()).isEqualTo(requests);
    }

    @Test
    void aChangedArchiveIsReadAgainAndACopyUnusedForAWeekIsThenDeleted() throws IOException {
        Path archive = Files.copy(sandbox.path("image.tar"), sandbox.path("changing.tar"));
        Launch launch = shell("true").withImage("oci-archive:" + archive);
        List<Path> others = cachedImages();
        agent.output(agent.launch(USER, launch));
        Path first = cachedImages().stream()
                .filter(each -> !others.contains(each))
                .findAny()
                .orElseThrow();
        try (Stream<Path> folders = Files.find(first, 100, (path, about) -> about.isDirectory())) {
            assertThat(folders)
                    .allSatisfy(folder -> assertThat(Files.getPosixFilePermissions(folder))
                            .contains(PosixFilePermission.OWNER_WRITE));
        }
        FileTime longAgo = FileTime.from(Instant.now().minus(Duration.ofDays(8)));
        Files.setLastModifiedTime(Path.of(first + ".use"), longAgo);

        Files.setLastModifiedTime(archive, longAgo);
        agent.output(agent.launch(USER, launch));

        assertThat(cachedImages()).doesNotContain(first).containsAll(others).hasSize(others.size() + 1);
    }

    @Test
    void aMissingImageOrMountOrAFailedPullNamesTheCause() {
        String absent = image.registry() + "/absent:1";

        assertThat(failureOf(shell("true").withImage(absent)))
                .contains("cannot get the image " + absent, "manifest unknown");
        assertThat(failureOf(shell("true").withImage("/absent"))).contains("the image /absent is not on this node");
        assertThat(failureOf(inImage("true").withMounts(List.of("/absent"))))
                .contains("the mount /absent is not on this node");
    }

    @Test
    void anImageOrAFileThatTheAccountCannotReadStaysOutOfReach() throws IOException {
        assumeTrue(ROOT, "only root can become another user");
        Path copy = Files.copy(sandbox.path("image.tar"), sandbox.path("private.tar"));
        Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-------"));
        Launch fromCopy = shell("cat /proc/self/cgroup").withImage("oci-archive:" + copy);

        assertThat(agent.output(agent.launch("root", fromCopy)).replaceAll("container_\\w+", "ID"))
                .as("root's runtime, too, leaves it in the container's cgroups")
                .isEqualTo(agent.output("root", "cat /proc/self/cgroup").replaceAll("container_\\w+", "ID"));
        assertThat(failureOf(fromCopy)).contains("nobody cannot read it");
        assertThat(failureOf(inImage("cat /copy").withMounts(List.of(copy + ":/copy"))))
                .contains("Permission denied");
    }

    @Test
    void aStopDuringAPullEndsItAtOnceAndLeavesNoPartInTheCache() throws IOException {
        List<Path> before = cachedImages();
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            silent.setSoTimeout((int) FakeServer.PATIENCE.toMillis());
            Launch launch = shell("true").withImage("127.0.0.1:" + silent.getLocalPort() + "/app");
            ContainerId id = agent.launch(USER, launch.withKillGrace(Duration.ofHours(1)));
            try (Socket unused = silent.accept()) {
                agent.server.stop(id, ExitReason.KILLED);

                assertThat(agent.server.awaitEnd(id).exitCode()).isEqualTo(137);
            }
        }
        assertThat(cachedImages()).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void aCommandOverItsMemoryIsKilled() {
        ContainerStatus end =
                agent.server.awaitEnd(agent.launch(USER, inImage("head -c 400m /dev/zero | tail; sleep 60")));

        assertThat(end.exitReason()).isEqualTo(ExitReason.OUT_OF_MEMORY);
        assertThat(end.exitCode()).isEqualTo(137);
    }

    @Test
    void aCommandOverItsLimitOfDiskIsKilledWhereverItWrites() {
        for (String open : List.of("exec > file", "exec > \"$TMPDIR/file\"", "exec > file; rm file")) {
            Launch launch = inImage(open + "; head -c 30m /dev/urandom; sleep 60");

            ContainerStatus end =
                    agent.server.awaitEnd(agent.launch(USER, launch.withLimits(new Limits("20Mi", null))));

            assertThat(end.exitReason()).as(open).isEqualTo(ExitReason.OUT_OF_DISK);
            assertThat(end.usage().peakDiskMb()).isBetween(21L, 31L);
        }
    }

    @Test
    void aCommandOverItsLimitOfProcessesIsKilledAndOneWithinItsLimitsIsNot() {
        Limits limits = new Limits("1Mi", 100);
        String script = "for i in $(seq %d); do sleep %d & done; wait";
        ContainerId within = agent.launch(USER, inImage(script.formatted(20, 2)).withLimits(limits));
        ContainerId over = agent.launch(USER, inImage(script.formatted(150, 60)).withLimits(limits));

        assertThat(agent.server.awaitEnd(over).exitReason()).isEqualTo(ExitReason.TOO_MANY_PROCESSES);
        assertThat(agent.output(within)).isEmpty();
    }

    @Test
    void aCommandOpensOnlyTheGpuThatItWasGiven() throws Exception {
        Path folder = Files.createDirectory(sandbox.path("devices"));
        MadeUpDevices.make(folder.resolve("gpu3"), 11);
        MadeUpDevices.make(folder.resolve("gpu5"), 12);
        // They are in /dev, as a real GPU's are, but in a copy of it that only this agent has.
        String mount = """
                set -e; mkdir dev; mount -t tmpfs -o mode=755 dev dev; cp -ax /dev/. dev; cp -a "$0"/* dev; chmod 666 dev/gpu?
                for name in pts shm; do mount --bind /dev/$name dev/$name; done
                mount -n --move dev /dev; exec "$@"
                """;
        Path first = Path.of("/dev/gpu3");
        Path second = Path.of("/dev/gpu5");
        Launch report = inImage("echo [$CUDA_VISIBLE_DEVICES] [$HEDDLE_GPU_IDS]; ls /dev/gpu? | wc -l; "
                + MadeUpDevices.tryToOpen(first) + "; " + MadeUpDevices.tryToOpen(second));
        try (SpawnedAgent withGpus = new SpawnedAgent(
                sandbox,
                List.of("unshare", "--mount", "sh", "-c", mount, folder.toString()),
                "--data-dir=gpus",
                "--image-runtime=" + runtime(),
                "--run-as=submitter",
                "--gpus=3,5",
                "--gpu-device=3=" + first,
                "--gpu-device=5=" + second)) {
            Resources oneGpu = Resources.of(128, 1).with(Resources.GPU, 1);

            assertThat(withGpus.output(withGpus.launch(USER, oneGpu, report))).isEqualTo("[0] [3]\n2\nallowed\ndenied");
            assertThat(withGpus.output(withGpus.launch(USER, report))).isEqualTo("[] []\n2\ndenied\ndenied");
        }
    }

    @Test
    void containersOutliveTheAgentAndEndWithTheirOwnCodesSignalsAndGraceLeavingNothing() throws IOException {
        String secret = "planted-" + System.nanoTime();
        ContainerId ending = agent.launch(
                USER, inImage("echo up; " + AgentScenario.gate(sandbox.path(""), "go") + "; echo done; exit 9"));
        ContainerId polite = agent.launch(USER, inImage("""
                trap 'echo term; stopping=1' TERM
                echo up
                until [ "$stopping" ]; do sleep 0.05; done
                sleep 0.3; cat /etc/which; exit 3""").withSecrets(Map.of("HIDDEN", secret)));
        ContainerId deaf = agent.launch(
                USER, inImage("trap '' TERM; setsid sleep 300 & echo $!; wait").withKillGrace(Duration.ofMillis(200)));
        String orphan = agent.server.awaitLine(deaf);
        agent.server.awaitLine(ending);
        agent.server.awaitLine(polite);
        assertThat(commandLines()).noneMatch(line -> line.contains(secret));

        agent.kill();
        sandbox.write("go", "");
        agent.start();
        agent.server.stop(polite, ExitReason.KILLED);
        agent.server.stop(deaf, ExitReason.KILLED);

        assertThat(agent.server.awaitEnd(ending).exitCode()).isEqualTo(9);
        assertThat(agent.server.stdout(ending)).isEqualTo("up\ndone\n");
        assertThat(agent.server.awaitEnd(polite).exitCode()).isEqualTo(3);
        assertThat(agent.server.stdout(polite)).isEqualTo("up\nterm\ninside\n");
        assertThat(agent.server.awaitEnd(deaf).exitCode()).isEqualTo(137);
        assertThat(AgentScenario.isAlive(orphan)).isFalse();
        Path control = sandbox.path(DATA + "/control");
        assertThat(commandLines()).noneMatch(line -> line.contains(control.toString()));
        assertThat(Files.readString(Path.of("/proc/self/mounts")))
                .doesNotContain(sandbox.path("").toString());
        FakeServer.eventually(() -> control.toFile().list().length == 0);
    }

    Launch inImage(String script) {
        return shell(script).withImage(image.archive());
    }

    private List<Path> cachedImages() throws IOException {
        Path caches = sandbox.path(DATA + "/images");
        try (Stream<Path> found = Files.find(
                caches,
                2,
                (path, about) -> about.isDirectory() && caches.relativize(path).getNameCount() == 2)) {
            return found.toList();
        }
    }

    private String failureOf(Launch launch) {
        ContainerStatus end = agent.server.awaitEnd(agent.launch(USER, launch));
        assertThat(end.succeeded()).isFalse();
        return end.diagnostics();
    }

    private static List<String> commandLines() {
        return ProcessHandle.allProcesses()
                .map(process -> {
                    try {
                        return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"), ISO_8859_1);
                    } catch (IOException ended) {
                        return "";
                    }
                })
                .toList();
    }
}
