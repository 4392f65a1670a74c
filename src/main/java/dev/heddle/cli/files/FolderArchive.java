package dev.heddle.cli.files;

import dev.heddle.agent.disk.FileNames;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.jspecify.annotations.Nullable;

/**
 * Packs a folder as a reproducible tar.gz, so that the server and the nodes' caches recognize an unchanged folder. A
 * link that leads out of the folder is followed, since its target will not be on the node.
 *
 * <p>Files keep their times, by which {@code make} tells what is stale. In a clean checkout times mean nothing, so they
 * are left out, and every clone of a commit gives the same archive.
 */
final class FolderArchive {
    /** The start of 2000: zip tools and some build tools refuse files from 1970. */
    private static final FileTime FIXED_TIME = FileTime.fromMillis(946_684_800_000L);

    private final TarArchiveOutputStream tar;
    private final IgnoreRules rules;
    private final boolean keepsTimes;
    private final List<String> leftOut = new ArrayList<>();

    /** The folder itself, and those that the links being followed lead to, each with its name in the archive. */
    private final Map<Path, Path> roots = new LinkedHashMap<>();

    private FolderArchive(TarArchiveOutputStream tar, IgnoreRules rules, boolean keepsTimes) {
        this.rules = rules;
        this.keepsTimes = keepsTimes;
        this.tar = tar;
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
    }

    /**
     * Closes {@code out}, and returns the names that were left out.
     *
     * @param explicit as in {@link IgnoreRules#forFolder}
     */
    static List<String> write(Path folder, IgnoreRules rules, boolean explicit, OutputStream out) throws IOException {
        Path real = folder.toRealPath();
        IgnoreRules.Scope scope = rules.forFolder(real, explicit);
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(
                new BufferedOutputStream(new GZIPOutputStream(out, 64 << 10), 64 << 10), "UTF-8")) {
            FolderArchive archive = new FolderArchive(tar, rules, !rules.sendsOnlyCommitted(real, scope));
            archive.addRoot(real, Path.of(""), scope);
            return archive.leftOut;
        }
    }

    /** A path as UTF-8, whatever the locale. */
    static String text(Path path) {
        StringJoiner text = new StringJoiner("/", path.isAbsolute() ? "/" : "", "");
        path.forEach(name -> text.add(FileNames.text(name)));
        return text.toString();
    }

    private void addRoot(Path folder, Path name, IgnoreRules.Scope scope) throws IOException {
        roots.put(folder, name);
        addBelow(folder, name, scope);
        roots.remove(folder);
    }

    private void addBelow(Path folder, Path folderName, IgnoreRules.Scope scope) throws IOException {
        List<Path> entries;
        try (Stream<Path> listed = Files.list(folder)) {
            entries = listed.sorted().toList();
        }
        for (Path entry : entries) {
            Path name = folderName.resolve(entry.getFileName());
            if (!rules.sends(scope, entry)) {
                leftOut.add(text(name));
            } else if (!FileNames.isText(entry.getFileName())) {
                throw new FileSystemException(text(name), null, "its name is not UTF-8; rename it");
            } else if (Files.isSymbolicLink(entry)) {
                addLink(entry, name, scope);
            } else if (add(entry, name)) {
                addBelow(entry, name, rules.forSubfolder(scope, entry));
            }
        }
    }

    private void addLink(Path link, Path name, IgnoreRules.Scope scope) throws IOException {
        Path target = isInterpreter(link) ? null : targetOf(link);
        if (target == null) {
            keepLink(name, Files.readSymbolicLink(link));
            return;
        }
        for (Map.Entry<Path, Path> root : roots.entrySet()) {
            if (target.startsWith(root.getKey())) {
                Path from = Objects.requireNonNullElse(name.getParent(), Path.of(""));
                keepLink(
                        name,
                        from.relativize(root.getValue().resolve(root.getKey().relativize(target))));
                return;
            }
        }
        if (roots.keySet().stream().anyMatch(root -> root.startsWith(target))) {
            // Following it would send all that lies around the folder, and the folder again.
            keepLink(name, Files.readSymbolicLink(link));
        } else if (!rules.sendsTarget(scope, link, target)) {
            leftOut.add(text(name));
        } else if (add(target, name)) {
            addRoot(target, name, rules.forTarget(scope, link, target));
        }
    }

    /** A virtual environment's Python finds its libraries from where it is installed, so a copy of it may not run. */
    private static boolean isInterpreter(Path link) {
        Path folder = Objects.requireNonNull(link.getParent());
        return folder.endsWith("bin")
                && link.getFileName().toString().matches("(python|pypy).*")
                && Files.exists(folder.resolveSibling("pyvenv.cfg"));
    }

    /** Null for a link that leads nowhere, or in a circle. */
    private static @Nullable Path targetOf(Path link) throws IOException {
        try {
            return link.toRealPath();
        } catch (AccessDeniedException e) {
            throw e;
        } catch (FileSystemException e) {
            return null;
        }
    }

    private void keepLink(Path name, Path target) throws IOException {
        TarArchiveEntry header = new TarArchiveEntry(text(name), TarConstants.LF_SYMLINK);
        header.setLinkName(target.toString().isEmpty() ? "." : text(target));
        header.setLastModifiedTime(FIXED_TIME);
        tar.putArchiveEntry(header);
        tar.closeArchiveEntry();
    }

    /** Returns whether it is a folder, whose entries are still to be added. */
    private boolean add(Path entry, Path name) throws IOException {
        PosixFileAttributes found = Files.readAttributes(entry, PosixFileAttributes.class);
        if (found.isOther()) {
            throw new FileSystemException(text(name), null, "it is neither a file nor a folder; move it away");
        }
        TarArchiveEntry header = new TarArchiveEntry(found.isDirectory() ? text(name) + "/" : text(name));
        header.setMode(mode(found.permissions()));
        boolean dated =
                keepsTimes && !found.isDirectory() && found.lastModifiedTime().compareTo(FIXED_TIME) > 0;
        header.setLastModifiedTime(dated ? found.lastModifiedTime() : FIXED_TIME);
        header.setSize(found.isDirectory() ? 0 : found.size());
        tar.putArchiveEntry(header);
        if (!found.isDirectory()) {
            Files.copy(entry, tar);
        }
        tar.closeArchiveEntry();
        return found.isDirectory();
    }

    private static int mode(Set<PosixFilePermission> permissions) {
        int mode = 0;
        for (PosixFilePermission each : PosixFilePermission.values()) {
            mode = mode << 1 | (permissions.contains(each) ? 1 : 0);
        }
        return mode;
    }
}
