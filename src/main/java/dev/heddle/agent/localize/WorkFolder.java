package dev.heddle.agent.localize;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.deletion.TreeRemoval;
import dev.heddle.agent.disk.FileNames;
import dev.heddle.agent.localize.fetch.FileSource;
import dev.heddle.api.FileSpec;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Validates file names, and prepares their paths in a working folder that the container cannot use yet. */
final class WorkFolder {
    private WorkFolder() {}

    /** A name inside another's would be written through a link, into the cache. */
    static void checkNames(List<FileSpec> files) throws IOException {
        Set<List<String>> names = new HashSet<>();
        for (FileSpec file : files) {
            List<String> parts = FileNames.parts(file.name());
            if (parts.isEmpty() || parts.equals(List.of("tmp"))) {
                throw badName(file, "is the working folder itself, or its TMPDIR");
            }
            if (!names.add(parts)) {
                throw badName(file, "is given twice");
            }
        }
        for (FileSpec file : files) {
            List<String> parts = FileNames.parts(file.name());
            for (int length = 1; length < parts.size(); length++) {
                if (names.contains(parts.subList(0, length))) {
                    throw badName(file, "lies inside another entry of files");
                }
            }
        }
    }

    /** Removes what an earlier agent has put there. */
    static void clear(Path work) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(work, entry -> !entry.endsWith("tmp"))) {
            for (Path entry : entries) {
                TreeRemoval.remove(entry);
            }
        }
    }

    /** Creates the parent folders for a name, removes anything at its path, and returns that path. */
    static Path prepare(Path work, String name, Account account) throws IOException {
        List<String> parts = FileNames.parts(name);
        for (int length = 1; length < parts.size(); length++) {
            account.own(Files.createDirectories(FileNames.resolve(work, parts.subList(0, length))));
        }
        Path target = FileNames.resolve(work, parts);
        // An earlier agent may have got this far.
        TreeRemoval.remove(target);
        return target;
    }

    /**
     * YARN links each entry of a folder named like {@code libjars/*} into the working folder, where class paths look. A
     * name that is taken stays as it is. This comes after all files are placed, so that none is written through a link.
     */
    static void linkWildcards(List<FileSpec> files, Path work, Account account) throws IOException {
        for (FileSpec file : files) {
            Path folder = FileNames.resolve(work, FileNames.parts(file.name()));
            if (!folder.endsWith("*") || !Files.isDirectory(folder)) {
                continue;
            }
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
                for (Path entry : entries) {
                    Path link = work.resolve(entry.getFileName());
                    if (!link.endsWith("tmp") && !Files.exists(link, NOFOLLOW_LINKS)) {
                        account.own(Files.createSymbolicLink(link, work.relativize(entry)));
                    }
                }
            }
        }
    }

    private static IOException badName(FileSpec file, String fault) {
        return new IOException(FileSource.of(file.source())
                .scrub("the file name \"" + file.name() + "\" " + fault + "; choose another"));
    }
}
