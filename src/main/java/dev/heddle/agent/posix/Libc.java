package dev.heddle.agent.posix;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.heddle.api.Signal;
import java.io.IOException;
import java.nio.file.Path;

/** The functions of the C library that the agent calls, on 64-bit Linux and macOS. */
public final class Libc {
    /** The system property that names the folder into which JNA unpacks its library. */
    public static final String FOLDER_PROPERTY = "jna.tmpdir";

    static final boolean LINUX = Platform.isLinux();

    static final int O_RDONLY = 0;
    static final int O_WRONLY = 1;
    static final int O_RDWR = 2;
    static final int O_CREAT = LINUX ? 0x40 : 0x200;
    static final int O_EXCL = LINUX ? 0x80 : 0x800;
    static final int O_APPEND = LINUX ? 0x400 : 0x8;
    static final int O_NONBLOCK = LINUX ? 0x800 : 0x4;
    static final int O_NOFOLLOW = !LINUX ? 0x100 : Platform.isARM() || Platform.isPPC() ? 0x8000 : 0x20000;

    static final int EINTR = 4;
    static final int EEXIST = 17;
    static final int EINVAL = 22;
    static final int EAGAIN = LINUX ? 11 : 35;
    static final int ENOSYS = LINUX ? 38 : 78;
    static final int EOPNOTSUPP = LINUX ? 95 : 102;

    private static final int SIGKILL = 9;
    private static final int SIGCONT = LINUX ? 18 : 19;
    private static final int SIGSTOP = LINUX ? 19 : 17;

    private Libc() {}

    /** Call it before anything else in this package. {@code folder} must allow running code, as /tmp often does not. */
    public static void load(Path folder) {
        System.getProperties().putIfAbsent(FOLDER_PROPERTY, folder.toString());
        try {
            Portable.strerror(0);
        } catch (LinkageError e) {
            throw new IllegalArgumentException(
                    "cannot load a native library from " + System.getProperty(FOLDER_PROPERTY) + ": " + e.getMessage()
                            + "; if that disk is full, free some of it, and if it is mounted noexec, name a folder on"
                            + " another with HEDDLE_JAVA_OPTS=-D" + FOLDER_PROPERTY + "=FOLDER",
                    e);
        }
    }

    /** Creates a named pipe of mode 600. */
    public static void makeFifo(Path path) throws IOException {
        check(Portable.mkfifo(path.toString(), 0600), path);
    }

    /** Sends SIGKILL to a process group at once, so that none of its processes escapes by forking. */
    public static void killGroup(long group) {
        // To the kernel, 0 is the caller's group and 1 is every process.
        if (group > 1) {
            Portable.kill(Math.toIntExact(-group), SIGKILL);
        }
    }

    public static int numberOf(Signal signal) {
        return switch (signal) {
            case HUP -> 1;
            case INT -> 2;
            case QUIT -> 3;
            case KILL -> SIGKILL;
            case USR1 -> LINUX ? 10 : 30;
            case USR2 -> LINUX ? 12 : 31;
            case TERM -> 15;
            case UNKNOWN -> throw new IllegalArgumentException("the signal is unknown");
        };
    }

    /** Sends a signal, if the process is still there. */
    public static void signal(long pid, int number) {
        Portable.kill(Math.toIntExact(pid), number);
    }

    /** Sends SIGSTOP, if the process is still there. */
    public static void pause(long pid) {
        Portable.kill(Math.toIntExact(pid), SIGSTOP);
    }

    /** Sends SIGCONT, if the process is still there. */
    public static void resume(long pid) {
        Portable.kill(Math.toIntExact(pid), SIGCONT);
    }

    /** Returns the result of a call, or throws if it is negative. {@code subject} begins the message. */
    static long check(long result, Object subject) throws IOException {
        if (result < 0) {
            throw new IOException(subject + ": " + Portable.strerror(Native.getLastError()));
        }
        return result;
    }

    static boolean failedWith(long result, int error) {
        return result < 0 && Native.getLastError() == error;
    }

    static final class Portable {
        static {
            Native.register(Portable.class, NativeLibrary.getProcess());
        }

        private Portable() {}

        static native int open(String path, int flags, int mode);

        static native int open(byte[] path, int flags, int mode);

        static native int close(int fd);

        static native long read(int fd, Pointer buffer, long count);

        static native long pread(int fd, Pointer buffer, long count, long offset);

        static native int ftruncate(int fd, long length);

        static native long write(int fd, Pointer buffer, long count);

        static native long lseek(int fd, long offset, int whence);

        static native int fchown(int fd, int uid, int gid);

        static native int fchmod(int fd, int mode);

        static native int kill(int pid, int signal);

        static native int mkfifo(String path, int mode);

        static native int pipe(int[] fds);

        static native int poll(Pointer fds, long count, int timeoutMs);

        static native long recv(int fd, byte[] buffer, long count, int flags);

        static native String strerror(int error);
    }

    static final class Linux {
        static {
            Native.register(Linux.class, NativeLibrary.getProcess());
        }

        private Linux() {}

        static native long splice(int from, long fromOffset, int to, long toOffset, long count, int flags);

        static native long tee(int from, int to, long count, int flags);

        static native int ptsname_r(int fd, byte[] name, long size);

        static native int unlockpt(int fd);

        static native int ioctl(int fd, long request, short[] argument);

        static native Pointer signal(int signal, Pointer handler);

        static native int fallocate(int fd, int mode, long offset, long length);

        static native int statvfs(String path, long[] status);

        static native int openat(int folder, long name, int flags);

        static native int setfsuid(int uid);

        static native int setfsgid(int gid);

        static native long syscall(long number, long first, long second, long third, long fourth, long fifth);
    }
}
