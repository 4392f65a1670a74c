package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.agent.process.ShellQuoting;
import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Env;
import dev.heddle.api.ExecRequest;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.Launch;
import dev.heddle.api.Node;
import dev.heddle.api.Stdin;
import dev.heddle.api.TaskSpec;
import dev.heddle.api.TokenRequest;
import dev.heddle.client.Connection;
import dev.heddle.client.ContainerStream;
import dev.heddle.client.HeddleClient;
import dev.heddle.tls.TestAuthority;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Input, terminals, exec and forward, over TLS, with authentication, and with tasks under another account. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class StreamsIT {
    /** Runs a command on a terminal of 30 by 100. Each step is a text to wait for, and then keys or a line of Python. */
    private static final String TYPIST = """
            import fcntl, json, os, pty, struct, sys, termios
            size = lambda rows, columns: fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack('4H', rows, columns, 0, 0))
            pid, master = pty.fork()
            if pid == 0:
                os.execvp('bash', ['bash', '-c', 'stty rows 30 cols 100; was=$(stty -g); eval "$0"; echo "code $?";'
                    ' [ "$was" = "$(stty -g)" ] && echo restored', sys.argv[1]])
            def until(text):
                seen = b''
                while text.encode() not in seen:
                    more = os.read(master, 1)
                    os.write(1, more)
                    seen += more
            for text, then in zip(sys.argv[2::2], sys.argv[3::2]):
                until(text)
                exec(then[1:]) if then.startswith('!') else os.write(master, then.encode())
            until('restored')
            """;

    /** Answers each connection with its try's number, and then the count of the bytes that it was sent. */
    private static final String COUNTER = """
            use IO::Socket::INET;
            $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$ENV{HEDDLE_PORT_WEB_UI}", Listen => 5) or die;
            while ($peer = $server->accept) {
                local $/; $text = <$peer>; exit 1 if $text eq "die";
                print $peer "try $ENV{HEDDLE_TASK_TRY} got ", length $text; close $peer;
            }
            """;

    private static Sandbox sandbox;
    private static Program server;
    private static Program agent;
    private static String url;
    private static HeddleClient admin;
    private static String alicesToken;
    private static HeddleClient alice;
    private static HeddleClient bob;

    @BeforeAll
    static void startCluster(Sandbox shared) throws Exception {
        sandbox = shared;
        Files.setPosixFilePermissions(sandbox.path(""), PosixFilePermissions.fromString("rwxr-xr-x"));
        TestAuthority authority = new TestAuthority(sandbox.path("ca.pem"));
        authority.issue(sandbox.path("tls"), TestAuthority.LOOPBACK);
        startServer(0);
        admin = client(Files.readString(sandbox.path("server/admin.token")));
        alicesToken =
                admin.createToken(TokenRequest.forUser(Role.USER, "alice")).secret();
        alice = client(alicesToken);
        bob = client(admin.createToken(TokenRequest.forUser(Role.USER, "bob")).secret());
        sandbox.write(
                "node.token",
                admin.createToken(TokenRequest.forNode("127.0.0.1")).secret());
        sandbox.write("typist.py", TYPIST);
        Path launcher = sandbox.write(
                "bin/heddle",
                "#!/bin/sh\nexec "
                        + Project.heddle().stream().map(ShellQuoting::quote).collect(Collectors.joining(" "))
                        + " \"$@\"\n");
        Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwxr-xr-x"));
        startAgent();
    }

    @AfterEach
    void killLiveApps() {
        admin.apps(AppFilter.ALL.inStates(Application.State.ACCEPTED, Application.State.RUNNING))
                .toList()
                .forEach(app -> admin.kill(app.id(), "its test is over"));
    }

    @Test
    void aTaskReadsAPipeOrAFileAndLeavesALoopItsInput() {
        assertThat(output("""
                seq 3 | heddle run -q -- wc -l
                (sleep 2; echo late) | heddle run -q -- 'cat; cat /dev/stdin'
                yes | heddle run -q -- head -1
                seq 2 | while read n; do heddle run -q -- echo "pipe $n"; done
                seq 2 > list
                while read n; do heddle run -q -- echo "file $n"; done < list
                heddle run -q -- cat < list
                heddle run -q -- echo idle < <(sleep 300)
                seq 5 | heddle run -q -n 2 --stdin - -- wc -l
                heddle run -q -- cat < /proc/sys/kernel/ostype
                """)).isEqualTo("3\nlate\ny\npipe 1\npipe 2\nfile 1\nfile 2\n1\n2\nidle\n5\n5\nLinux\n");
        assertThat(shell("seq 3 | heddle run -d -- true").awaitExit().stderr())
                .contains("not passed on to a detached job");
    }

    @Test
    void aRetryOrARerunReadsAllOfTheInputOrTheJobFails() {
        String secondTry = " | heddle run -q --retries 1 -- 'n=$(wc -c); [ $HEDDLE_TASK_TRY = 2 ] && echo $n'";
        assertThat(output("head -c 3000000 /dev/zero" + secondTry)).isEqualTo("3000000\n");
        AppId fed = newest();

        Program.Result tooMuch = shell("head -c 70000000 /dev/zero" + secondTry).awaitExit();
        assertThat(tooMuch.exitCode()).isNotZero();
        assertThat(tooMuch.stdout()).isEmpty();
        assertThat(tooMuch.stderr()).contains("only the last 64 MiB of its input were kept");

        Application rerun = alice.awaitEnd(alice.rerun(fed, false).id(), Patience.LIMIT);
        assertThat(rerun.diagnostics()).contains("was left without its input");
        assertThat(output("seq 3 | heddle rerun " + rerun.id() + " --stdin - --follow"))
                .isEqualTo("6\n");

        assertThat(output("echo in | heddle run -q -- head -c 1")).isEqualTo("i");
        assertThat(shell("heddle rerun " + newest() + " --wait").awaitExit().exitCode())
                .isNotZero();
        output("echo unread | heddle run -q -- true");
        output("heddle rerun " + newest() + " --wait");
    }

    @Test
    void aSenderThatComesAfterTheNodeHasGivenUpOnItStillDeliversExactlyItsBytes() throws IOException {
        Launch launch = Launch.of(Command.shell("until [ -e go ]; do sleep 0.05; done; od -An -c"))
                .withStdin(Stdin.GONE);
        AppId id = alice.submit(AppSpec.builder()
                        .tasks(TaskSpec.builder("late", launch).build())
                        .build())
                .id();
        ContainerId container = running(id).id();

        try (ContainerStream input = alice.streams().openStdin(container)) {
            input.sendAll(new ByteArrayInputStream("ab".getBytes(UTF_8)));
            input.receive((bytes, count) -> {});
        }
        shell("heddle exec " + id + " -- touch go < /dev/null").awaitExit();

        assertThat(output("heddle logs -f " + id)).isEqualToIgnoringWhitespace("a b");
    }

    @Test
    void inputAndPortsOutlastTheAgentAndTheServer() throws IOException {
        String numbers = "{ i=0; until [ -e enough ]; do seq $i $((i + 99999)); i=$((i + 100000)); done; }";
        Program run =
                shell(numbers + " | tee >(md5sum > sent) | heddle run -q --port p -- 'echo $HEDDLE_PORT_P; md5sum'");
        int port = Integer.parseInt(run.awaitOutput("(\\d+)\n").group(1));
        for (int round = 0; round < 3; round++) {
            long before = inputPosition();
            await("more input").until(() -> inputPosition() > before + 1_000_000);
            agent.kill();
            startAgent();
        }
        server.kill();
        startServer(URI.create(url).getPort());
        assertThat(running(newest()).ports()).isEqualTo(Map.of("p", port));
        assertThat(output("heddle status " + newest())).contains("p 127.0.0.1:" + port);
        sandbox.write("enough", "");

        String output = run.awaitExit().output();
        await("the sum")
                .untilAsserted(
                        () -> assertThat(output).isEqualTo(port + "\n" + Files.readString(sandbox.path("sent"))));
    }

    @Test
    void aTerminalHasSizeSignalsJobControlAndAnExitCode() {
        assertThat(type(
                        "heddle run -q --pty -e PS1='ready> ' -- bash --norc",
                        "ready> ",
                        "stty size\n",
                        "30 100",
                        "!size(40, 120)",
                        "ready> ",
                        "until [ \"$(stty size)\" = '40 120' ]; do sleep .1; done; sh -c 'echo $((6*7)); exec sleep 300'\n",
                        "42\r",
                        "\u001a",
                        "Stopped",
                        "kill -9 %1; sh -c 'echo $((7*7)); exec sleep 300'\n",
                        "49\r",
                        "\u0003",
                        "ready> ",
                        "echo \"status $?\"; exit 7\n"))
                .contains("status 130", "code 7");
        assertThat(type("heddle run -q --pty -- echo brief")).startsWith("brief\r\ncode 0");
        assertThat(output("echo 'echo $((8*8))' | heddle run -q --pty -- 'sleep 1; exec bash --norc'"))
                .as("a shell that outlasts its input")
                .contains("64");
    }

    @Test
    void aTerminalThatLosesItsAgentEndsWithAMessage() {
        String seen = type(
                "heddle run -q --pty -- 'echo attached; sleep 300'", "attached", "!os.kill(" + agent.pid() + ", 9)");
        agent.awaitExit();
        startAgent();

        assertThat(seen).contains("the terminal is lost", "code 69").doesNotContain("--server");
    }

    @Test
    void execRunsAsTheTaskDoesAndEndsWithIt() {
        String id = output("heddle run -d -n 2 --secret WORD=open -- 'echo $HEDDLE_TASK_INDEX > mine; sleep 300'")
                .strip();
        await("both tasks")
                .until(() -> alice.containers(AppId.parse(id)).stream()
                                .filter(each -> each.startedAt() != null)
                                .count()
                        == 2);
        Container task = running(AppId.parse(id));

        assertThat(shell("heddle exec " + id + " -- true").awaitExit().stderr()).contains("--task main:0");
        Program.Result result = shell(
                        "echo in | heddle exec " + id + " --task main:1 -- "
                                + "'id -un; cat mine -; echo $WORD; grep -c $HEDDLE_CONTAINER_ID /proc/self/cgroup >&2; exit 3'")
                .awaitExit();
        assertThat(result.stdout()).isEqualTo("nobody\n1\nin\nopen\n");
        assertThat(result.stderr()).matches("[1-9]\n");
        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(type("heddle exec " + id + " --task 0 --pty -- 'stty size; exec sleep 300'", "30 100", "\u0003"))
                .contains("code 130");

        ExecRequest request = ExecRequest.of(Command.exec("true"));
        assertThatThrownBy(() -> bob.streams().exec(task.id(), request)).hasMessageContaining("is not its owner");
        assertThatThrownBy(() -> bob.streams().openPort(task.id(), "http")).hasMessageContaining("is not its owner");
        await("the audit log")
                .untilAsserted(() -> assertThat(output("heddle audit --token-file server/admin.token"))
                        .containsPattern("alice +container.exec +" + task.id())
                        .containsPattern("bob +container.exec"));

        Program left = shell("exec heddle exec " + id + " --task 0 -- 'echo $$; exec sleep 300'");
        long pid = Long.parseLong(left.awaitOutput("(\\d+)\n").group(1));
        left.kill();
        await("the end of the abandoned command")
                .until(() -> ProcessHandle.of(pid).isEmpty());

        Program staying = shell("heddle exec " + id + " --task 0 -- 'echo in; sleep 300'");
        staying.awaitOutput("in");
        alice.kill(AppId.parse(id), null);
        assertThat(staying.awaitExit().exitCode()).isEqualTo(143);
    }

    @Test
    @Tag("long")
    void inputTerminalsAndExecWorkInAnImage() throws IOException {
        try (TestImage image = new TestImage(sandbox)) {
            for (String runtime : List.of("podman", "apptainer")) {
                agent.kill();
                startAgent(runtime);
                useStreamsIn(image);
            }
        }
    }

    private static void useStreamsIn(TestImage image) {
        String run = "heddle run -q --image " + image.archive();
        assertThat(output("echo piped | " + run + " -- cat /etc/which -")).isEqualTo("inside\npiped\n");
        assertThat(type(run + " --pty -- 'sleep 1; stty size; exec sleep 300'", "30 100", "\u0003"))
                .contains("code 130");

        shell(run + " -e WORD=open -- 'echo mine > file; echo up; sleep 300'").awaitOutput("up");
        assertThat(output("heddle exec " + running(newest()).id().app() + " -- 'cat /etc/which file; echo $WORD'"))
                .isEqualTo("inside\nmine\nopen\n");
        assertThat(type("heddle exec " + newest() + " --pty -- 'stty size; exit 6'"))
                .contains("30 100", "code 6");
        assertThat(shell("heddle exec " + newest() + " -- absent x").awaitExit().stderr())
                .startsWith("heddle: ")
                .contains("absent: not found");
    }

    @Test
    void forwardFollowsATaskThatStartsAgainAndServesOnlyItsAccount() throws IOException {
        sandbox.write("counter.pl", COUNTER);
        String id = output("heddle run -d --retries 1 --port web-ui -f counter.pl -- perl counter.pl")
                .strip();
        Program forward = shell("heddle forward " + id + " web-ui");
        int port = Integer.parseInt(forward.awaitOutput("127.0.0.1:(\\d+)\n").group(1));

        await("an answer")
                .ignoreExceptions()
                .until(() -> ask(port, "x".repeat(3_000_000)).equals("try 1 got 3000000"));
        ask(port, "die");
        await("the next try").ignoreExceptions().until(() -> ask(port, "hi").equals("try 2 got 2"));

        shell("setpriv --reuid=1 --regid=1 --clear-groups bash -c 'cat < /dev/tcp/127.0.0.1/" + port + "'")
                .awaitExit();
        await("the refusal").until(() -> forward.stderr().contains("not known to be from your account"));
        assertThat(shell("heddle forward " + id + " ssh").awaitExit().stderr()).contains("it has web-ui");
        String bobs = admin.createToken(TokenRequest.forUser(Role.USER, "bob")).secret();
        Program.Result refused = shell(Env.TOKEN + "=" + bobs + " heddle forward " + id + " web-ui")
                .awaitExit();
        assertThat(refused.stdout()).isEmpty();
        assertThat(refused.stderr()).contains("belongs to alice");
        Program.Result logs =
                shell(Env.TOKEN + "=" + bobs + " heddle logs " + id).awaitExit();
        assertThat(logs.exitCode()).isEqualTo(1);
        assertThat(logs.stderr().lines()).hasSize(1);
        assertThatThrownBy(
                        () -> alice.streams().openPort(running(AppId.parse(id)).id(), "22"))
                .hasMessageContaining("no port of that name");

        alice.kill(AppId.parse(id), null);
        assertThat(forward.awaitExit().exitCode()).isZero();
    }

    private static String ask(int port, String text) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout((int) Patience.LIMIT.toMillis());
            socket.getOutputStream().write(text.getBytes(UTF_8));
            socket.shutdownOutput();
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    /** How far the agent has come with the input of the newest job. */
    private static long inputPosition() throws IOException {
        String id = running(newest()).id().toString();
        try (Stream<Path> folders = Files.find(sandbox.path("agent/control"), 2, (path, kind) -> path.endsWith(id))) {
            return ByteBuffer.wrap(
                            Files.readAllBytes(folders.findFirst().orElseThrow().resolve("input-position")))
                    .getLong(1);
        }
    }

    private static AppId newest() {
        return alice.apps(AppFilter.ALL).page(1).items().get(0).id();
    }

    private static Container running(AppId app) {
        return await("a running container")
                .until(
                        () -> alice.containers(app).stream()
                                .filter(each -> each.state() == Container.State.RUNNING)
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    private static String type(String command, String... steps) {
        List<String> words = new ArrayList<>(List.of("python3", "typist.py", command));
        words.addAll(List.of(steps));
        return sandbox.start(words, environment()).awaitExit().output();
    }

    private static String output(String script) {
        return shell(script).awaitExit().output();
    }

    private static Program shell(String script) {
        return sandbox.start(List.of("bash", "-ec", script), environment());
    }

    private static Map<String, String> environment() {
        return Map.of(
                Env.SERVER,
                url,
                Env.CA_FILE,
                "ca.pem",
                Env.TOKEN,
                alicesToken,
                "PATH",
                sandbox.path("bin") + ":" + System.getenv("PATH"));
    }

    private static HeddleClient client(String token) {
        return new HeddleClient(
                Connection.to(url).withCaFile(sandbox.path("ca.pem")).withToken(token));
    }

    private static void startServer(int port) {
        server = sandbox.start(Project.heddle(
                "server",
                "--auth",
                "--port=" + port,
                "--data-dir=server",
                "--tls-cert=tls.crt",
                "--tls-key=tls.key",
                "--ca-file=ca.pem",
                "--heddle.heartbeat-interval=250ms"));
        url = server.awaitOutput("serving at (https\\S+)\n").group(1);
    }

    private static void startAgent() {
        startAgent("none");
    }

    /** It ignores SIGINT and SIGHUP, as under nohup in a script, and its tasks must not. */
    private static void startAgent(String imageRuntime) {
        Optional<Node> before = admin.nodes().stream().findFirst();
        List<String> command = new ArrayList<>(List.of("sh", "-c", "trap '' INT HUP; exec \"$@\"", "sh"));
        command.addAll(Project.heddle(
                "agent",
                "--server=" + url,
                "--port=" + before.map(node -> node.id().port()).orElse(0),
                "--data-dir=agent",
                "--memory=8Gi",
                "--vcores=8",
                "--token-file=node.token",
                "--run-as=nobody",
                "--image-runtime=" + imageRuntime,
                "--tls-cert=tls.crt",
                "--tls-key=tls.key",
                "--ca-file=ca.pem"));
        agent = sandbox.start(command);
        await("the agent's registration")
                .failFast("the agent has exited", () -> !agent.isAlive())
                .until(() -> admin.nodes().stream()
                        .anyMatch(node -> before.isEmpty()
                                || node.registeredAt().isAfter(before.get().registeredAt())));
    }
}
