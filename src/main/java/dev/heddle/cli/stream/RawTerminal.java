package dev.heddle.cli.stream;

import dev.heddle.api.StreamEnd;
import dev.heddle.api.TerminalSize;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.watch.AppWatcher;
import dev.heddle.client.ContainerStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** The caller's terminal while a remote one stands in for it. If standard input is no terminal, nothing is changed. */
final class RawTerminal implements AutoCloseable {
    private static final AtomicReference<@Nullable ContainerStream> ATTACHED = new AtomicReference<>();
    private static final AtomicBoolean READS_KEYS = new AtomicBoolean();

    private final Optional<String> saved = stty("-g");
    private final Thread onExit = new Thread(this::restore, "restore-terminal");
    private boolean restored;

    private RawTerminal() {}

    static TerminalSize size() {
        return stty("size")
                .filter(text -> text.matches("[1-9]\\d{0,3} [1-9]\\d{0,3}"))
                .map(text -> text.split(" "))
                .map(words -> new TerminalSize(Integer.parseInt(words[0]), Integer.parseInt(words[1])))
                .orElse(TerminalSize.DEFAULT);
    }

    /** The caller's {@code TERM}, if it has a usable one. */
    static String type() {
        String term = System.getenv().getOrDefault("TERM", "");
        return term.matches("[\\w.+-]{1,64}") ? term : "dumb";
    }

    /** Connects the two terminals until the stream ends, and leaves the caller's as it was. */
    static StreamEnd attach(ContainerStream stream, Terminal terminal) throws IOException {
        terminal.endProgress();
        try (RawTerminal raw = new RawTerminal()) {
            raw.begin(stream);
            return stream.receive((bytes, count) -> terminal.out().write(RawTerminal.class, bytes, count));
        }
    }

    private synchronized void begin(ContainerStream stream) {
        ATTACHED.set(stream);
        Runtime.getRuntime().addShutdownHook(onExit);
        if (saved.isPresent()) {
            stty("raw", "-echo", "-iexten");
            onWindowChange(() -> toAttached(attached -> attached.resize(size())));
        }
        if (!READS_KEYS.getAndSet(true)) {
            Background.start("keys", RawTerminal::sendKeys);
        }
    }

    /** One thread serves all of a task's tries, since a read cannot be called off. */
    private static void sendKeys() {
        byte[] keys = new byte[4096];
        try {
            for (int count = StandardInput.STREAM.read(keys); count >= 0; count = StandardInput.STREAM.read(keys)) {
                int typed = count;
                toAttached(stream -> stream.send(keys, 0, typed));
            }
        } catch (IOException hungUp) {
            // That ends the input too.
        }
        toAttached(ContainerStream::endData);
    }

    private static void toAttached(IOConsumer<ContainerStream> action) {
        ContainerStream stream = ATTACHED.get();
        try {
            if (stream != null) {
                action.accept(stream);
            }
        } catch (IOException lost) {
            // The thread that receives meets the same, and reports it.
        }
    }

    /** By reflection, since the compiler warns of {@code sun.misc.Signal}, though the JDK keeps it for this use. */
    private static void onWindowChange(Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object proxy = java.lang.reflect.Proxy.newProxyInstance(
                    RawTerminal.class.getClassLoader(), new Class<?>[] {handler}, (self, method, arguments) -> {
                        action.run();
                        return null;
                    });
            signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance("WINCH"), proxy);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this Java cannot handle signals", e);
        }
    }

    private synchronized void restore() {
        if (!restored) {
            restored = true;
            saved.ifPresent(RawTerminal::stty);
        }
    }

    @Override
    public void close() {
        ATTACHED.set(null);
        restore();
    }

    /** Empty if standard input is no terminal. */
    private static Optional<String> stty(String... arguments) {
        try {
            Process stty = new ProcessBuilder(Stream.concat(Stream.of("stty"), Stream.of(arguments))
                            .toList())
                    .redirectInput(ProcessBuilder.Redirect.INHERIT)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            String answer = new String(stty.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
            return stty.waitFor() == 0 ? Optional.of(answer) : Optional.empty();
        } catch (IOException e) {
            throw new CommandException("--pty needs the program stty: " + e.getMessage());
        } catch (InterruptedException e) {
            throw AppWatcher.interrupted();
        }
    }
}
