package dev.heddle.agent.posix;

import com.sun.jna.Memory;
import dev.heddle.agent.posix.Libc.Linux;
import dev.heddle.agent.posix.Libc.Portable;
import java.io.IOException;
import java.util.Arrays;

/** Looks at this process's standard input without taking anything from it. */
public final class InputPeek {
    private static final int MSG_PEEK = 2;
    private static final int MAX_BYTES = 4096;

    private InputPeek() {}

    /** Waits for the first bytes of a pipe or a socket. Empty at its end, and where the system cannot peek. */
    public static byte[] first() throws IOException {
        Descriptor input = new Descriptor(0, "standard input");
        while (!Poller.awaitBytes(input, Poller.FOREVER)) {
            // A signal has ended the wait.
        }
        byte[] bytes = new byte[MAX_BYTES];
        long fromSocket = Portable.recv(0, bytes, bytes.length, MSG_PEEK);
        if (fromSocket >= 0 || !Libc.LINUX) {
            return Arrays.copyOf(bytes, (int) Math.max(0, fromSocket));
        }
        int[] ends = new int[2];
        Libc.check(Portable.pipe(ends), "cannot make a pipe");
        try (Descriptor copy = new Descriptor(ends[0], "a pipe");
                Descriptor into = new Descriptor(ends[1], "a pipe");
                Memory buffer = new Memory(MAX_BYTES)) {
            int count = (int) Linux.tee(0, into.number(), MAX_BYTES, 0);
            return count <= 0 ? new byte[0] : buffer.getByteArray(0, copy.read(buffer, 0, count));
        }
    }
}
