package dev.heddle.agent.cgroup;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.posix.KernelFiles;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;

/** Reads and writes the cgroup file system. Tests override the writes to simulate the kernel. */
class CgroupFs {
    static final String PROCS = "cgroup.procs";

    void make(Path folder) throws IOException {
        Files.createDirectories(folder);
    }

    /** Only the kernel creates files here. */
    void put(Path file, String text) throws IOException {
        Files.writeString(file, text, StandardOpenOption.WRITE);
    }

    /** The kernel refuses while the group has a process or a child. */
    void delete(Path folder) throws IOException {
        Files.deleteIfExists(folder);
    }

    final void write(Path file, Object value) throws IOException {
        if (!writeIfThere(file, value)) {
            throw new IOException("this kernel has no " + file);
        }
    }

    final boolean writeIfThere(Path file, Object value) throws IOException {
        try {
            put(file, value.toString());
            return true;
        } catch (NoSuchFileException e) {
            return false;
        } catch (IOException e) {
            throw new IOException("cannot write " + value + " to " + file + ": " + SafeFiles.describe(e), e);
        }
    }

    final boolean remove(Path folder) {
        try {
            delete(folder);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    final boolean removeTree(Path folder) {
        return remove(folder) || deepestFirst(folder).stream().allMatch(this::remove);
    }

    /** Empty if the file is missing. */
    final String read(Path file) {
        return KernelFiles.read(file);
    }

    final List<String> words(Path file) {
        return List.of(read(file).split("\\s+"));
    }

    final long number(Path file) {
        return NumberUtils.toLong(read(file));
    }

    /** A file whose lines are a name and a number. */
    final Map<String, Long> table(Path file) {
        Map<String, Long> table = new HashMap<>();
        read(file).lines().forEach(line -> {
            int space = line.indexOf(' ');
            table.put(line.substring(0, Math.max(0, space)), NumberUtils.toLong(line.substring(space + 1)));
        });
        return table;
    }

    /** A process of another pid namespace is listed as 0, and left out. */
    final List<Long> pids(Path folder) {
        return read(folder.resolve(PROCS))
                .lines()
                .map(NumberUtils::toLong)
                .filter(pid -> pid > 0)
                .toList();
    }

    final List<Path> children(Path folder) {
        List<Path> children = new ArrayList<>();
        try {
            // A link count of two means no sub-folders, which saves checking some fifty files.
            if (!Files.getAttribute(folder, "unix:nlink").equals(2)) {
                try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, Files::isDirectory)) {
                    entries.forEach(children::add);
                }
            }
            return children;
        } catch (IOException | DirectoryIteratorException e) {
            return children;
        }
    }

    final List<Path> deepestFirst(Path folder) {
        List<Path> found = new ArrayList<>(List.of(folder));
        for (int i = 0; i < found.size(); i++) {
            found.addAll(children(found.get(i)));
        }
        Collections.reverse(found);
        return found;
    }
}
