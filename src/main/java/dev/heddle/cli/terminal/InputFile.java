package dev.heddle.cli.terminal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;

/** Reads a file that the user named; {@code -} is stdin. */
public final class InputFile {
    private InputFile() {}

    public static byte[] read(String name, int maxBytes) {
        try (InputStream in = open(name)) {
            byte[] bytes = in.readNBytes(maxBytes);
            if (in.read() >= 0) {
                throw new IllegalArgumentException(
                        label(name) + " is larger than the limit of " + TransferProgress.size(maxBytes));
            }
            return bytes;
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    public static InputStream open(String name) throws IOException {
        return name.equals("-") ? System.in : Files.newInputStream(NativeText.file(name));
    }

    /** What messages call the file. */
    public static String label(String name) {
        return name.equals("-") ? "stdin" : name;
    }

    public static IllegalArgumentException unreadable(String name, IOException e) {
        String cause = e instanceof NoSuchFileException
                ? "there is no such file"
                : e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
        return new IllegalArgumentException("cannot read " + name + ": " + cause, e);
    }
}
