package dev.heddle.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Text from the operating system. Under the C locale the JVM decodes it as ASCII and loses every other byte, so it is
 * read again from /proc, as UTF-8.
 */
public final class NativeText {
    private static final char LOST = '\uFFFD';

    private NativeText() {}

    public static String[] arguments(String[] decoded) {
        boolean damaged = Arrays.stream(decoded).anyMatch(NativeText::isDamaged);
        return damaged ? repair(decoded, entriesOf("/proc/self/cmdline")) : decoded;
    }

    /** The program's arguments end the command line, unless some came from an argument file: then none is touched. */
    public static String[] repair(String[] decoded, List<String> commandLine) {
        if (commandLine.size() < decoded.length) {
            return decoded;
        }
        List<String> tail = commandLine.subList(commandLine.size() - decoded.length, commandLine.size());
        boolean same = IntStream.range(0, decoded.length)
                .allMatch(i -> asciiOf(tail.get(i)).equals(asciiOf(decoded[i])));
        return same ? tail.toArray(String[]::new) : decoded;
    }

    public static @Nullable String variable(String name) {
        String decoded = System.getenv(name);
        if (decoded == null || !isDamaged(decoded)) {
            return decoded;
        }
        return entriesOf("/proc/self/environ").stream()
                .filter(entry -> entry.startsWith(name + "="))
                .map(entry -> entry.substring(name.length() + 1))
                .findFirst()
                .orElse(decoded);
    }

    public static Map<String, String> variables() {
        Map<String, String> all = new HashMap<>(System.getenv());
        all.replaceAll((name, decoded) -> Objects.requireNonNullElse(variable(name), decoded));
        return all;
    }

    /** A file to read. A name that the locale cannot spell goes through a URI, which carries its bytes as they are. */
    public static Path file(String name) {
        // The JVM resolves relative paths against its own spelling of the working folder.
        boolean lostFolder = !name.startsWith("/") && isDamaged(System.getProperty("user.dir", ""));
        try {
            return lostFolder ? Path.of("/proc/self/cwd", name) : Path.of(name);
        } catch (InvalidPathException e) {
            String absolute = name.startsWith("/") ? name : "/proc/self/cwd/" + name;
            return Path.of(URI.create("file://"
                    + URLEncoder.encode(absolute, UTF_8).replace("+", "%20").replace("%2F", "/")));
        }
    }

    /** The current folder, without links. */
    public static String currentFolder() {
        try {
            // A URI has the name's bytes, whatever the locale.
            return file(".").toRealPath().toUri().getPath().replaceFirst("(?<=.)/$", "");
        } catch (IOException e) {
            throw new IllegalArgumentException("the current folder is gone, or closed to you", e);
        }
    }

    private static boolean isDamaged(String text) {
        return text.indexOf(LOST) >= 0;
    }

    private static String asciiOf(String text) {
        return text.replaceAll("\\P{ASCII}", "");
    }

    private static List<String> entriesOf(String file) {
        try {
            List<String> entries = List.of(new String(Files.readAllBytes(Path.of(file)), UTF_8).split("\0", -1));
            return entries.subList(0, entries.size() - 1);
        } catch (IOException noProc) {
            return List.of();
        }
    }
}
