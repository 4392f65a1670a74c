package dev.heddle.agent.posix;

import com.sun.jna.Platform;
import java.io.IOException;

/** Linux's system calls for which some C libraries have no function. */
enum SystemCall {
    GETDENTS64(217, 61, 202, 220),
    STATX(332, 291, 383, 379),
    BPF(321, 280, 361, 351);

    private static final int NONE = -1;

    private final int number;

    SystemCall(int x86, int generic, int power, int s390) {
        number = !Libc.LINUX
                ? NONE
                : switch (Platform.ARCH) {
                    case "x86-64" -> x86;
                    case "aarch64", "riscv64", "loongarch64" -> generic;
                    case "ppc64", "ppc64le" -> power;
                    case "s390x" -> s390;
                    default -> NONE;
                };
    }

    /** Negative if it fails, with the cause in {@code errno}. */
    @SuppressWarnings("UnsafeFinalization") // The number is no pointer, and a constant is never finalized.
    long call(long first, long second, long third, long fourth, long fifth) throws IOException {
        if (number == NONE) {
            throw new IOException("this system has no " + this + " call");
        }
        return Libc.Linux.syscall(number, first, second, third, fourth, fifth);
    }
}
