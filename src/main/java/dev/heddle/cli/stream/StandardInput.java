package dev.heddle.cli.stream;

import dev.heddle.cli.watch.AppWatcher;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What this process's standard input is. Finding out takes nothing from it. */
enum StandardInput {
    /** Closed, at its end, a terminal or {@code /dev/null}. */
    NOTHING,
    FILE,
    /** It has bytes but tells no size, as a disk, {@code /dev/urandom} or a file in {@code /proc}. */
    UNSIZED,
    /** A pipe or a socket that has bytes now. */
    FILLED_PIPE,
    /** One that has none yet, and may never have any. */
    IDLE_PIPE;

    static final FileInputStream STREAM = new FileInputStream(FileDescriptor.in);

    private static final Path PATH = Path.of("/dev/stdin");
    private static final int TYPE_BITS = 0xF000;
    private static final int REGULAR = 0x8000;
    private static final int FIFO = 0x1000;
    private static final int SOCKET = 0xC000;
    private static final int BLOCK_DEVICE = 0x6000;
    private static final String UNSIZED_PATHS = "/proc/.*|/dev/(u?random|zero)";

    static StandardInput find() {
        try {
            int type = (Integer) Files.getAttribute(PATH, "unix:mode") & TYPE_BITS;
            if (type == REGULAR && STREAM.available() > 0) {
                return isJavasOwn() ? NOTHING : FILE;
            }
            if (type != FIFO && type != SOCKET) {
                return type == BLOCK_DEVICE || PATH.toRealPath().toString().matches(UNSIZED_PATHS) ? UNSIZED : NOTHING;
            }
            boolean ready = STREAM.available() > 0 || isReady();
            return STREAM.available() > 0 ? FILLED_PIPE : ready ? NOTHING : IDLE_PIPE;
        } catch (IOException closed) {
            return NOTHING;
        }
    }

    /** If the caller has closed it, its number has gone to the first file that Java opened. */
    private static boolean isJavasOwn() throws IOException {
        Path modules = Path.of(System.getProperty("java.home"), "lib", "modules");
        return Files.exists(modules) && Files.isSameFile(PATH, modules);
    }

    /** Whether a read would not wait. Java cannot tell, and bash starts several times faster than a native call loads. */
    private static boolean isReady() {
        try {
            return new ProcessBuilder("bash", "-p", "-c", "read -t 0")
                            .redirectInput(ProcessBuilder.Redirect.INHERIT)
                            .start()
                            .waitFor()
                    == 0;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            throw AppWatcher.interrupted();
        }
    }
}
