package dev.heddle.agent.stream;

import dev.heddle.agent.posix.PseudoTerminal;
import dev.heddle.api.TerminalSize;
import dev.heddle.client.ContainerStream;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Carries keys and sizes from a stream to a terminal, and what is printed there back. */
final class TerminalRelay implements ContainerStream.Receiver {
    private static final byte[] ENTER = {'\n'};
    private static final byte[] CONTROL_D = {4};
    private static final long REPEAT_END_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final PseudoTerminal terminal;
    private final NodeStream stream;
    private int echoToDrop;
    private volatile boolean inputEnded;
    private volatile boolean over;

    TerminalRelay(PseudoTerminal terminal, NodeStream stream) {
        this.terminal = terminal;
        this.stream = stream;
    }

    /** Types the line for which a gated command waits. Its echo, a return and a line feed, is not passed on. */
    TerminalRelay openGate() throws IOException {
        data(ENTER, 1);
        echoToDrop = 2;
        return this;
    }

    /** Returns when the command has ended and its output has been sent. */
    void relayUntil(CompletableFuture<?> exit) throws IOException {
        stream.listen(this);
        // More than a terminal holds, so that only what a leftover process prints is cut off.
        int leftAfterExit = 1 << 20;
        long quietSince = System.nanoTime();
        try {
            while (leftAfterExit > 0) {
                stream.checkOpen();
                boolean ended = exit.isDone();
                byte[] printed = terminal.read();
                if (ended) {
                    leftAfterExit = printed.length == 0 ? 0 : leftAfterExit - printed.length;
                }
                if (printed.length > 0 || !inputEnded) {
                    quietSince = System.nanoTime();
                } else if (System.nanoTime() - quietSince > REPEAT_END_NANOS) {
                    terminal.type(CONTROL_D, 0, 1);
                    quietSince = System.nanoTime();
                }
                int dropped = Math.min(echoToDrop, printed.length);
                echoToDrop -= dropped;
                stream.frames().send(printed, dropped, printed.length - dropped);
            }
        } finally {
            over = true;
        }
    }

    @Override
    public void data(byte[] keys, int count) throws IOException {
        try {
            for (int typed = 0; typed < count && !over; ) {
                typed += terminal.type(keys, typed, count - typed);
            }
        } catch (IOException e) {
            throwUnlessOver(e);
        }
    }

    /**
     * Twice, since the first only hands over a last line that has no line feed. It is typed again whenever the command
     * has gone quiet: unlike a pipe's end it reaches only one read, and a shell loses it when it turns on line editing.
     */
    @Override
    public void endOfData() throws IOException {
        data(CONTROL_D, 1);
        data(CONTROL_D, 1);
        inputEnded = true;
    }

    @Override
    public void resize(TerminalSize size) throws IOException {
        try {
            terminal.resize(size);
        } catch (IOException e) {
            throwUnlessOver(e);
        }
    }

    /** After the end the terminal is closed, and the stream must stay open for its last frame. */
    private void throwUnlessOver(IOException failure) throws IOException {
        if (!over) {
            throw failure;
        }
    }
}
