package dev.heddle.agent.posix;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;

/** Reads the text files of {@code /proc} and {@code /sys}, which other systems lack and which can vanish at any moment. */
public final class KernelFiles {
    private KernelFiles() {}

    /** Empty if the file is missing or hidden. */
    public static String read(Path file) {
        return read(file.toString(), Integer.MAX_VALUE).strip();
    }

    /** The same for a file whose size a container can choose. Nothing is stripped. */
    public static String read(String file, int maxBytes) {
        try (InputStream in = new FileInputStream(file)) {
            return new String(in.readNBytes(maxBytes), StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    /** The value in the line {@code name: value}; empty if the text has none. */
    public static String field(String text, String name) {
        String label = name + ":";
        // Not lines(), which also splits at a carriage return. A process can put one into its own name.
        return Arrays.stream(text.split("\n"))
                .filter(line -> line.startsWith(label))
                .map(line -> line.substring(label.length()).strip())
                .findFirst()
                .orElse("");
    }

    /** Whether a bit is set in a field of hexadecimal flags. */
    public static boolean hasBit(String text, String name, int bit) {
        return new BigInteger("0" + field(text, name), 16).testBit(bit);
    }
}
