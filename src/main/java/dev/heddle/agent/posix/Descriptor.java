package dev.heddle.agent.posix;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import dev.heddle.agent.posix.Libc.Linux;
import dev.heddle.agent.posix.Libc.Portable;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** An open file or pipe. No call waits for the other end of a pipe. Not thread-safe. */
public final class Descriptor implements Closeable {
    /** The result of a read from a pipe that is empty and still has a writer. */
    public static final int EMPTY = -1;

    /** The result of a splice where the system or the file system has none. */
    public static final int UNSUPPORTED = -2;

    public static final boolean CAN_PUNCH_HOLES = Libc.LINUX;

    private static final int SEEK_SET = 0;
    private static final int SEEK_END = 2;
    private static final int FALLOC_FL_KEEP_SIZE = 1;
    private static final int FALLOC_FL_PUNCH_HOLE = 2;
    private static final int SPLICE_F_NONBLOCK = 2;

    private static final int WRITE = Libc.O_WRONLY | Libc.O_NONBLOCK | Libc.O_APPEND;

    private final String name;
    private int number;

    Descriptor(int number, String name) {
        this.number = number;
        this.name = name;
    }

    public static Descriptor openToRead(Path path) throws IOException {
        return opened(Portable.open(path.toString(), Libc.O_RDONLY | Libc.O_NONBLOCK, 0), path);
    }

    /** Opens both ends of a named pipe, so that neither reading nor writing depends on another process. */
    public static Descriptor openPipe(Path path) throws IOException {
        return opened(Portable.open(path.toString(), Libc.O_RDWR | Libc.O_NONBLOCK, 0), path);
    }

    /** Each write goes to the end. Fails if {@code path} is a link. */
    public static Descriptor openToWrite(Path path) throws IOException {
        return opened(Portable.open(path.toString(), WRITE | Libc.O_NOFOLLOW, 0), path);
    }

    /** The same for a file whose name may be any bytes. */
    public static Descriptor openToWrite(Path folder, byte[] name) throws IOException {
        byte[] start = Native.toByteArray(folder + "/");
        byte[] path = Arrays.copyOf(start, start.length + name.length);
        System.arraycopy(name, 0, path, start.length - 1, name.length);
        return opened(Portable.open(path, WRITE | Libc.O_NOFOLLOW, 0), folder);
    }

    /** Creates a file of mode 600, open for writing. Empty if the name is taken. */
    public static Optional<Descriptor> create(Path path) throws IOException {
        int number = Portable.open(path.toString(), WRITE | Libc.O_CREAT | Libc.O_EXCL, 0600);
        if (Libc.failedWith(number, Libc.EEXIST)) {
            return Optional.empty();
        }
        Descriptor file = opened(number, path);
        // On Apple's processors the mode, a variadic argument, does not reach open.
        if (!Libc.LINUX) {
            Portable.fchmod(number, 0600);
        }
        return Optional.of(file);
    }

    /** Opens or creates a file in a folder that only the agent can enter, to read and write from its start. */
    public static Descriptor openOwn(Path path) throws IOException {
        create(path).ifPresent(Descriptor::close);
        return opened(Portable.open(path.toString(), Libc.O_RDWR, 0), path);
    }

    private static Descriptor opened(int number, Path path) throws IOException {
        return new Descriptor((int) Libc.check(number, path), path.toString());
    }

    /** Leads to the open file itself, whatever has become of its name. */
    public Path path() {
        return Path.of((Libc.LINUX ? "/proc/self/fd/" : "/dev/fd/") + number);
    }

    public void setOwner(int uid, int gid) throws IOException {
        Libc.check(Portable.fchown(number, uid, gid), name);
    }

    /** Moves to the file's end, and returns its size. */
    public long seekToEnd() throws IOException {
        return Libc.check(Portable.lseek(number, 0, SEEK_END), name);
    }

    /** Cuts the file to nothing, and moves to its start. */
    public void empty() throws IOException {
        Libc.check(Portable.ftruncate(number, 0), name);
        Libc.check(Portable.lseek(number, 0, SEEK_SET), name);
    }

    /** Reads a file from a position to the buffer's start, and returns the number of bytes. */
    public int readAt(long position, Memory buffer, int most) throws IOException {
        return (int) Libc.check(Portable.pread(number, buffer, most, position), name);
    }

    /** Returns the bytes read, {@link #EMPTY}, or 0 for a pipe that is empty and has no writer. */
    public int read(Memory buffer, int from, int most) throws IOException {
        long count = Portable.read(number, buffer.share(from), most);
        return Libc.failedWith(count, Libc.EAGAIN) ? EMPTY : (int) Libc.check(count, name);
    }

    /** Returns how many of the bytes were written. */
    public int write(Memory buffer, int from, int count) throws IOException {
        return (int) Libc.check(Portable.write(number, buffer.share(from), count), name);
    }

    /** The same for a pipe or a terminal, which takes none while it is full. */
    public int offer(Memory buffer, int from, int count) throws IOException {
        long written = Portable.write(number, buffer.share(from), count);
        return Libc.failedWith(written, Libc.EAGAIN) ? 0 : (int) Libc.check(written, name);
    }

    /**
     * Moves bytes from this pipe to a file inside the kernel, so that none is lost if this process is killed. Returns
     * their number, 0 if there are none, or {@link #UNSUPPORTED}.
     */
    public int spliceTo(Descriptor file, int most) throws IOException {
        if (!Libc.LINUX) {
            return UNSUPPORTED;
        }
        long count = Linux.splice(number, 0, file.number, 0, most, SPLICE_F_NONBLOCK);
        if (Libc.failedWith(count, Libc.EINVAL)) {
            return UNSUPPORTED;
        }
        return Libc.failedWith(count, Libc.EAGAIN) ? 0 : (int) Libc.check(count, file.name);
    }

    /** Frees a range of the file, which then reads as zeros. False if the file system cannot. See {@link #CAN_PUNCH_HOLES}. */
    public boolean punchHole(long offset, long length) throws IOException {
        int result = Linux.fallocate(number, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, length);
        if (Libc.failedWith(result, Libc.EOPNOTSUPP) || Libc.failedWith(result, Libc.ENOSYS)) {
            return false;
        }
        Libc.check(result, name);
        return true;
    }

    int number() {
        return number;
    }

    @Override
    public void close() {
        if (number >= 0) {
            Portable.close(number);
            number = -1;
        }
    }
}
