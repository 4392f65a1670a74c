package dev.heddle.agent.stream;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.image.ImageProcesses;
import dev.heddle.agent.posix.Libc;
import dev.heddle.agent.posix.PseudoTerminal;
import dev.heddle.agent.process.ProcessInput;
import dev.heddle.agent.process.ProcessSnapshot;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.agent.process.ProcessTable;
import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.agent.wrapper.ShellLauncher;
import dev.heddle.agent.wrapper.WrapperScript;
import dev.heddle.api.Command;
import dev.heddle.api.Durations;
import dev.heddle.api.Env;
import dev.heddle.api.ExecRequest;
import dev.heddle.api.StreamEnd;
import dev.heddle.api.TerminalSize;
import dev.heddle.client.ContainerStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;

/** Runs a further command in a container. It ends with the container, and when its stream is lost. */
final class ExecSession implements StreamSession {
    private static final ProcessTable PROCESSES = ProcessTable.ofThisMachine();

    /** As a container's own script does, it runs in bash, or in sh where there is none. */
    private static final String RUN_SCRIPT = "exec \"$(command -v bash || echo /bin/sh)\" -c -- \"$0\"";

    private final RunningContainer container;
    private final Account account;
    private final ExecRequest request;

    ExecSession(RunningContainer container, Account account, ExecRequest request) {
        this.container = container;
        this.account = account;
        this.request = request;
    }

    @Override
    public StreamEnd serve(NodeStream stream) throws IOException {
        TerminalSize size = request.terminal();
        if (size == null) {
            return run(new ProcessInput.Inherited(), process -> {
                relayPipes(process, stream);
                return awaitEnd(process, stream);
            });
        }
        try (PseudoTerminal terminal = new PseudoTerminal()) {
            account.own(terminal.device());
            terminal.resize(size);
            return run(new ProcessInput.FromTerminal(terminal.device(), false), process -> {
                new TerminalRelay(terminal, stream).relayUntil(process.onExit());
                return awaitEnd(process, stream);
            });
        }
    }

    /** Throws unless the command exits with 0 in time. What it prints is dropped. */
    static void check(RunningContainer container, Account account, Command command, Duration timeout)
            throws IOException {
        String silence = "exec < /dev/null > /dev/null 2>&1\n";
        Command silent = command.script() != null
                ? Command.shell(silence + command.script())
                : Command.exec(Stream.concat(
                                Stream.of(SystemPrograms.SH, "-c", silence + "exec \"$@\"", "sh"),
                                command.argv().stream())
                        .toList());
        int code = new ExecSession(container, account, new ExecRequest(silent, null, null))
                .run(new ProcessInput.Inherited(), process -> {
                    Process ended = process.onExit()
                            .copy()
                            .completeOnTimeout(process, timeout.toMillis(), TimeUnit.MILLISECONDS)
                            .join();
                    if (ended.isAlive()) {
                        throw new IOException("its command did not end within " + Durations.format(timeout));
                    }
                    return ended.exitValue();
                });
        if (code != 0) {
            throw new IOException("its command exited with code " + code);
        }
    }

    private static StreamEnd awaitEnd(Process process, NodeStream stream) throws IOException {
        return new StreamEnd(stream.await(process.onExit()).exitValue(), null);
    }

    private <T> T run(ProcessInput input, IOFunction<Process, T> attend) throws IOException {
        byte[] script = new WrapperScript(SystemPrograms.SH)
                .composeBeside(
                        spec().withInput(input), account, container.process().joinFiles());
        ProcessBuilder shell = ShellLauncher.detached(Path.of("/"), List.of("-s"))
                .redirectOutput(ProcessBuilder.Redirect.PIPE)
                .redirectError(ProcessBuilder.Redirect.PIPE);
        if (input instanceof ProcessInput.FromTerminal) {
            // The command begins the session itself, and could not if the shell led one.
            shell.command(SystemPrograms.SH, "-s");
        }
        Process process = shell.start();
        // The container's end kills its cgroup, but this process may not have joined that yet.
        var unused = process.onExit().runAfterEither(container.process().exit(), () -> kill(process));
        try {
            process.getOutputStream().write(script);
            process.getOutputStream().flush();
            if (process.getInputStream().read() != '\n') {
                throw new IOException("the command could not join the container, which may have ended");
            }
            return attend.apply(process);
        } finally {
            kill(process);
            process.destroyForcibly();
        }
    }

    private static void kill(Process process) {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            Libc.killGroup(process.pid());
            process.toHandle().destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private static void relayPipes(Process process, NodeStream stream) throws IOException {
        OutputStream stdin = process.getOutputStream();
        stream.listen(new ContainerStream.Receiver() {
            @Override
            public void data(byte[] bytes, int count) {
                try {
                    stdin.write(bytes, 0, count);
                    stdin.flush();
                } catch (IOException e) {
                    // The command has closed its input, as head does.
                }
            }

            @Override
            public void endOfData() {
                IOUtils.closeQuietly(stdin);
            }
        });
        stream.await(CompletableFuture.allOf(
                stream.inBackground(() -> stream.frames().sendAll(process.getInputStream())),
                stream.inBackground(() -> stream.frames().sendErrors(process.getErrorStream()))));
    }

    /** The variables are those of the container's oldest process, since they include what an image and YARN's rules add. */
    private ProcessSpec spec() throws IOException {
        boolean inImage = ImageProcesses.hasImage(container.dirs());
        List<Long> pids = container.process().pids(new ProcessSnapshot(PROCESSES)).stream()
                .flatMap(pid -> PROCESSES.find(pid).stream())
                .sorted(Comparator.comparingLong(ProcessTable.Row::started).thenComparingLong(ProcessTable.Row::pid))
                .map(ProcessTable.Row::pid)
                .filter(pid -> !inImage || ImageProcesses.isInsideImage(pid))
                .toList();
        if (inImage && pids.isEmpty()) {
            throw new IOException("the container's image is still starting; try again in a moment");
        }
        Map<String, String> variables = new HashMap<>(pids.stream()
                .map(PROCESSES::variables)
                .filter(found -> container.info().id().toString().equals(found.get(Env.CONTAINER_ID)))
                .findFirst()
                .or(container::variables)
                .orElseThrow(() -> new IOException("the container's variables are no longer known: its processes have"
                        + " overwritten them, and its agent has restarted")));
        if (request.term() != null) {
            variables.put("TERM", request.term());
        }
        List<String> argv = new ArrayList<>();
        if (inImage) {
            String folder = Objects.requireNonNullElse(
                    variables.get(Env.CWD), container.dirs().work().toString());
            argv.addAll(ImageProcesses.entering(pids.get(0), folder));
            // The node may have no folder of that name.
            variables.remove(Env.CWD);
        }
        String script = request.command().script();
        argv.addAll(script == null ? request.command().argv() : List.of(SystemPrograms.SH, "-c", RUN_SCRIPT, script));
        return new ProcessSpec(container.info(), container.dirs(), Command.exec(argv), variables, Map.of(), false);
    }
}
