package dev.heddle.agent.localize.unpack;

import dev.heddle.agent.disk.FileNames;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Paths whose bytes are a name's UTF-8 in any locale. {@code Path.of} refuses accents under {@code LC_ALL=C}. */
public final class RawPaths {
    private RawPaths() {}

    /** The names in a path, without the empty ones and {@code .}. */
    public static List<String> parts(String path) {
        return Arrays.stream(path.split("/", -1))
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .toList();
    }

    public static Path resolve(Path folder, List<String> parts) {
        Path path = folder;
        for (String part : parts) {
            path = path.resolve(FileNames.path(part));
        }
        return path;
    }
}
