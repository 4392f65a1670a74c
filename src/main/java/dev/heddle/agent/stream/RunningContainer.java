package dev.heddle.agent.stream;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.posix.PseudoTerminal;
import dev.heddle.agent.process.ProcessInput;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Stdin;
import dev.heddle.api.StreamEnd;
import dev.heddle.api.TerminalSize;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What streams need of one container, from just before its start until its end. Thread-safe. */
final class RunningContainer {
    /** How long a terminal waits for its caller. */
    private static final Duration UNATTENDED = Duration.ofMinutes(1);

    private final ContainerInfo info;
    private final ContainerDirs dirs;
    private final long beganNanos = System.nanoTime();
    private final AtomicReference<@Nullable PseudoTerminal> unattached = new AtomicReference<>();
    private final CompletableFuture<ContainerProcess> process = new CompletableFuture<>();
    private volatile @Nullable InputPipe input;

    /** Given up when the heap runs short, since the container's processes usually tell the same. */
    private volatile SoftReference<Map<String, String>> variables = new SoftReference<>(null);

    RunningContainer(ContainerInfo info, ContainerDirs dirs) {
        this.info = info;
        this.dirs = dirs;
    }

    ContainerInfo info() {
        return info;
    }

    ContainerDirs dirs() {
        return dirs;
    }

    boolean isRunning() {
        return process.isDone() && !process().exit().isDone();
    }

    ContainerProcess process() {
        return process.join();
    }

    /** Those that it was started with; empty after a restart of the agent. */
    Optional<Map<String, String>> variables() {
        return Optional.ofNullable(variables.get());
    }

    @Nullable
    InputPipe input() {
        return input;
    }

    void remember(ProcessSpec spec) {
        Map<String, String> all = new HashMap<>(spec.env());
        all.putAll(spec.secrets());
        variables = new SoftReference<>(all);
    }

    ProcessInput open(Stdin stdin, Account account) throws IOException {
        if (stdin.file() != null) {
            return new ProcessInput.FromFile(dirs.work().resolve(stdin.file()));
        }
        if (stdin.stream() == Stdin.Kind.TERMINAL) {
            PseudoTerminal terminal = new PseudoTerminal();
            unattached.set(terminal);
            account.own(terminal.device());
            return new ProcessInput.FromTerminal(terminal.device(), true);
        }
        InputPipe pipe = InputPipe.create(dirs, account);
        input = pipe;
        if (stdin.stream() == Stdin.Kind.GONE) {
            pipe.giveUpOnSender();
        }
        return pipe.pipes();
    }

    /** For a container that an earlier agent started. A terminal has gone with that agent. */
    void recover() {
        input = InputPipe.find(dirs).orElse(null);
    }

    void started(ContainerProcess started) {
        process.complete(started);
    }

    StreamSession inputSession() {
        InputPipe pipe = input;
        if (pipe == null) {
            throw ProblemException.invalid(info.id() + " was not started with a pipe as its stdin");
        }
        return stream -> pipe.serve(stream, this::isRunning);
    }

    StreamSession terminalSession(TerminalSize size) {
        String taken = info.id() + " has no terminal that waits for a caller; use exec to get one";
        if (unattached.get() == null) {
            throw ProblemException.invalid(taken);
        }
        return stream -> {
            try (PseudoTerminal terminal = unattached.getAndSet(null)) {
                if (terminal == null) {
                    throw new IOException(taken);
                }
                terminal.resize(size);
                new TerminalRelay(terminal, stream)
                        .openGate()
                        .relayUntil(process().exit());
                return StreamEnd.DONE;
            }
        };
    }

    void hangUpIfUnattended() {
        if (System.nanoTime() - beganNanos > UNATTENDED.toNanos()) {
            hangUpIfUnattached();
        }
    }

    void hangUpIfUnattached() {
        PseudoTerminal terminal = unattached.getAndSet(null);
        if (terminal != null) {
            terminal.close();
        }
    }
}
