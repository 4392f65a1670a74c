package dev.heddle.agent.posix;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.heddle.agent.posix.Libc.Linux;
import dev.heddle.agent.posix.Libc.Portable;
import dev.heddle.api.Signal;
import dev.heddle.api.TerminalSize;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The master's side of a Linux pseudo-terminal. Closing it hangs the terminal up. Thread-safe. */
public final class PseudoTerminal implements Closeable {
    private static final int O_NOCTTY = 0x100;
    private static final long TIOCSWINSZ = Platform.isPPC() ? 0x80087467L : 0x5414;
    private static final int BUFFER_BYTES = 4096;
    private static final int WAIT_MS = 50;

    private final Descriptor master;
    private final Memory buffer = new Memory(BUFFER_BYTES);
    private final Path device;

    /** Held open, so that the master neither fails before the command has the terminal, nor loses its last output. */
    private final Descriptor slave;

    public PseudoTerminal() throws IOException {
        if (!Libc.LINUX) {
            throw new IOException("a terminal needs a node that runs Linux");
        }
        master = open("/dev/ptmx");
        try {
            byte[] name = new byte[64];
            Libc.check(Linux.unlockpt(master.number()), "cannot unlock a terminal");
            Libc.check(-Linux.ptsname_r(master.number(), name, name.length), "cannot name a terminal");
            device = Path.of(Native.toString(name));
            slave = open(device.toString());
        } catch (IOException e) {
            master.close();
            throw e;
        }
    }

    /**
     * Children inherit ignored signals, so under {@code nohup} or a script's {@code &} neither Ctrl-C nor a hang-up
     * would reach them. A handler that does nothing is the same to this process, and is not inherited.
     */
    public static void stopIgnoringSignals() {
        String status = KernelFiles.read(Path.of("/proc/self/status"));
        for (int signal : List.of(Libc.numberOf(Signal.HUP), Libc.numberOf(Signal.INT))) {
            if (KernelFiles.hasBit(status, "SigIgn", signal - 1)) {
                Linux.signal(signal, NativeLibrary.getProcess().getFunction("getpid"));
            }
        }
    }

    private static Descriptor open(String path) throws IOException {
        return new Descriptor(
                (int) Libc.check(Portable.open(path, Libc.O_RDWR | Libc.O_NONBLOCK | O_NOCTTY, 0), path), path);
    }

    /** What a command opens. */
    public Path device() {
        return device;
    }

    public synchronized void resize(TerminalSize size) throws IOException {
        short[] window = {(short) size.rows(), (short) size.columns(), 0, 0};
        Libc.check(Linux.ioctl(master.number(), TIOCSWINSZ, window), device);
    }

    /** Returns what has been printed, which is nothing if a short wait brought nothing. */
    public byte[] read() throws IOException {
        Poller.awaitBytes(master, WAIT_MS);
        synchronized (this) {
            return buffer.getByteArray(0, Math.max(0, master.read(buffer, 0, BUFFER_BYTES)));
        }
    }

    /** Returns how many of the keys the terminal took, after a short wait if it is full. */
    public int type(byte[] keys, int offset, int count) throws IOException {
        Poller.awaitRoom(master, WAIT_MS);
        synchronized (this) {
            int some = Math.min(count, BUFFER_BYTES);
            buffer.write(0, keys, offset, some);
            return master.offer(buffer, 0, some);
        }
    }

    @Override
    public synchronized void close() {
        master.close();
        slave.close();
    }
}
