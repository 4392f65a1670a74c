package dev.heddle.agent.outputs;

import dev.heddle.agent.disk.FileNames;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.disk.SafeFolder;
import dev.heddle.api.FileLimits;
import dev.heddle.api.Output;
import dev.heddle.api.OutputNote;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.jspecify.annotations.Nullable;

/** Walks a working folder, and streams the files that match {@code outputs} as a tar archive. */
final class OutputArchiver {
    private static final int MAX_DEPTH = 64;
    private static final int MAX_ENTRIES_SEEN = 1_000_000;
    private static final int MAX_NOTES = 10;
    private static final int MAX_SKIPPED_NOTES = 3;
    private static final int PLAIN_MODE = 0644;
    private static final int EXECUTABLE_MODE = 0755;
    private static final int BUFFER_BYTES = 64 << 10;
    private static final String CHANGED = "it changed while it was read";

    /** A file failed after its header was written, so this archive cannot be completed. */
    static final class UnreadableException extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final String path;
        private final String why;

        UnreadableException(String path, String why) {
            super(OutputNote.notKept(path, why));
            this.path = path;
            this.why = why;
        }

        String path() {
            return path;
        }

        String why() {
            return why;
        }
    }

    /**
     * Where the walk is, by the names that the user sees.
     *
     * @param isText whether every name on the way is UTF-8
     * @param globs those that may match here or below
     */
    private record Place(String path, int depth, boolean isText, List<Glob> globs) {
        Place below(Path entry) {
            String name = FileNames.text(entry);
            return new Place(
                    depth == 0 ? name : path + "/" + name,
                    depth + 1,
                    isText && FileNames.isText(entry),
                    globs.stream()
                            .map(glob -> glob.step(name))
                            .filter(Glob::mayMatch)
                            .toList());
        }

        boolean isOutput() {
            return globs.stream().anyMatch(Glob::matches);
        }

        /** A link is followed if it is an output, or if a pattern names a path through it without wildcards. */
        boolean wantsLink() {
            return isOutput() || globs.stream().anyMatch(Glob::spellsOut);
        }
    }

    private final SafeFolder top;

    /** A checkpoint keeps its files' times, by which programs find the newest, and is sent whole or not at all. */
    private final boolean checkpoint;

    private final TarArchiveOutputStream tar;
    private final FileLimits limits;
    private final Map<String, String> unreadable;
    private final Set<String> unmatched;
    /** The folders that the walk is inside, to which no link may lead back. */
    private final Set<Path> entered = new HashSet<>();

    private final List<String> losses = new ArrayList<>();
    private final List<String> skipped = new ArrayList<>();
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int moreLosses;
    private int moreSkipped;
    private int entriesSeen;
    private int files;
    private long bytes;

    private OutputArchiver(
            SafeFolder top,
            OutputStream out,
            FileLimits limits,
            List<String> patterns,
            Map<String, String> unreadable,
            boolean checkpoint) {
        this.top = top;
        this.checkpoint = checkpoint;
        this.tar = new TarArchiveOutputStream(out, "UTF-8");
        this.limits = limits;
        this.unreadable = unreadable;
        this.unmatched = new LinkedHashSet<>(patterns);
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
    }

    /**
     * Returns the phrases of an {@link OutputNote}: one for each thing that is missing or was left out.
     *
     * @param unreadable paths to leave out, each with the reason
     */
    static List<String> write(
            Path work, List<String> patterns, FileLimits limits, Map<String, String> unreadable, OutputStream out)
            throws IOException {
        return write(work, patterns, limits, unreadable, false, out);
    }

    /** Throws before the archive ends if a file cannot be sent, so that a part never replaces a whole checkpoint. */
    static void writeCheckpoint(Path work, List<String> patterns, FileLimits limits, OutputStream out)
            throws IOException {
        var unused = write(work, patterns, limits, Map.of(), true, out);
    }

    private static List<String> write(
            Path work,
            List<String> patterns,
            FileLimits limits,
            Map<String, String> unreadable,
            boolean checkpoint,
            OutputStream out)
            throws IOException {
        OutputStream buffered = new BufferedOutputStream(out, BUFFER_BYTES);
        try (SafeFolder top = SafeFolder.open(work).orElseThrow(() -> new IOException("the working folder is gone"))) {
            OutputArchiver packing = new OutputArchiver(top, buffered, limits, patterns, unreadable, checkpoint);
            packing.walk(
                    top, new Place("", 0, true, patterns.stream().map(Glob::of).toList()));
            if (checkpoint && (!packing.losses.isEmpty() || packing.entriesSeen > MAX_ENTRIES_SEEN)) {
                throw new IOException(
                        packing.losses.isEmpty() ? OutputNote.searchStopped(MAX_ENTRIES_SEEN) : packing.losses.get(0));
            }
            packing.tar.finish();
            buffered.flush();
            return packing.summary();
        }
    }

    private void walk(SafeFolder folder, Place place) throws IOException {
        if (!entered.add(folder.path())) {
            skipLink(place, "it is a link that leads in a circle");
            return;
        }
        try {
            for (Path entry = folder.next();
                    entry != null && ++entriesSeen <= MAX_ENTRIES_SEEN;
                    entry = folder.next()) {
                Place below = place.below(entry);
                try {
                    if (!below.globs().isEmpty()) {
                        visit(folder, entry, below, true);
                    }
                } catch (FileSystemException e) {
                    // Only opening throws these, so the archive is not in the middle of a file.
                    leaveOut(below, SafeFiles.describe(e));
                }
            }
        } finally {
            entered.remove(folder.path());
        }
    }

    /** Pipes and sockets hold no data, and are passed over. */
    private void visit(SafeFolder folder, Path entry, Place place, boolean mayFollow) throws IOException {
        BasicFileAttributes found = folder.find(entry).orElse(null);
        if (found == null || found.isOther()) {
            return;
        }
        if (!found.isDirectory() && !(found.isSymbolicLink() ? place.wantsLink() : place.isOutput())) {
            return;
        }
        if (place.depth() > MAX_DEPTH) {
            leaveOut(place, "its path has over " + MAX_DEPTH + " levels");
        } else if (found.isDirectory()) {
            try (SafeFolder inner = enter(folder, entry)) {
                walk(inner, place);
            }
        } else if (!found.isSymbolicLink()) {
            addFile(folder, entry, place, found);
        } else if (mayFollow) {
            follow(folder.path().resolve(entry), place);
        } else {
            leaveOut(place, CHANGED);
        }
    }

    /** The target is opened from the working folder down, following no link, so a swap cannot lead outside. */
    private void follow(Path link, Place place) throws IOException {
        Path target = targetOf(link);
        if (target == null) {
            skipLink(place, "it is a link to nothing inside the working folder");
        } else {
            visitBelow(top, target, place);
        }
    }

    /** Relative to the working folder; null unless it is inside. */
    private @Nullable Path targetOf(Path link) {
        try {
            Path work = top.path().toRealPath();
            Path real = link.toRealPath();
            return real.startsWith(work) && !real.equals(work) ? work.relativize(real) : null;
        } catch (IOException dangling) {
            return null;
        }
    }

    private void visitBelow(SafeFolder folder, Path target, Place place) throws IOException {
        if (target.getNameCount() == 1) {
            visit(folder, target, place, false);
            return;
        }
        try (SafeFolder inner = enter(folder, target.getName(0))) {
            visitBelow(inner, target.subpath(1, target.getNameCount()), place);
        }
    }

    private static SafeFolder enter(SafeFolder folder, Path entry) throws IOException {
        return folder.enter(entry).orElseThrow(() -> new FileSystemException(null, null, CHANGED));
    }

    private void addFile(SafeFolder folder, Path entry, Place place, BasicFileAttributes found) throws IOException {
        String refusal = whyNot(place, found.size());
        if (refusal != null) {
            leaveOut(place, refusal);
            return;
        }
        try (FileChannel file = folder.read(entry).orElse(null)) {
            if (file == null) {
                leaveOut(place, "it is not a plain file of the container's own");
                return;
            }
            boolean executable = Files.getPosixFilePermissions(folder.path().resolve(entry), LinkOption.NOFOLLOW_LINKS)
                    .contains(PosixFilePermission.OWNER_EXECUTE);
            TarArchiveEntry header = new TarArchiveEntry(place.path());
            header.setSize(found.size());
            header.setMode(executable ? EXECUTABLE_MODE : PLAIN_MODE);
            header.setModTime(checkpoint ? found.lastModifiedTime().toMillis() : 0);
            tar.putArchiveEntry(header);
            for (long left = found.size(); left > 0; ) {
                int read = read(file, (int) Math.min(left, buffer.length), place);
                tar.write(buffer, 0, read);
                left -= read;
            }
            requireUnchanged(folder, entry, place, found);
            tar.closeArchiveEntry();
        }
        files++;
        bytes += found.size();
        markMatched(place);
    }

    private @Nullable String whyNot(Place place, long size) {
        if (!place.isText()) {
            return "its name is not UTF-8";
        }
        if (!Output.isPath(place.path())) {
            return "its path is over " + Output.MAX_PATH_BYTES + " bytes";
        }
        if (files >= limits.maxOutputFiles()) {
            return "a container may keep " + files + " files (heddle.files.max-output-files)";
        }
        if (size > limits.maxOutputBytes() - bytes) {
            return "it has " + size + " bytes, and a container may keep " + limits.maxOutputBytes()
                    + " in all (heddle.files.max-output-size)";
        }
        return unreadable.get(place.path());
    }

    private int read(FileChannel file, int length, Place place) {
        try {
            int read = file.read(ByteBuffer.wrap(buffer, 0, length));
            if (read < 0) {
                throw new UnreadableException(place.path(), CHANGED);
            }
            return read;
        } catch (IOException e) {
            throw new UnreadableException(place.path(), SafeFiles.describe(e));
        }
    }

    private static void requireUnchanged(SafeFolder folder, Path entry, Place place, BasicFileAttributes before) {
        try {
            BasicFileAttributes now = folder.find(entry).orElse(null);
            if (now == null
                    || now.size() != before.size()
                    || !now.lastModifiedTime().equals(before.lastModifiedTime())) {
                throw new UnreadableException(place.path(), CHANGED);
            }
        } catch (IOException e) {
            throw new UnreadableException(place.path(), SafeFiles.describe(e));
        }
    }

    private void markMatched(Place place) {
        place.globs().stream().filter(Glob::matches).forEach(glob -> unmatched.remove(glob.text()));
    }

    private void leaveOut(Place place, String why) {
        markMatched(place);
        if (losses.size() < MAX_NOTES) {
            losses.add(OutputNote.notKept(place.path(), why));
        } else {
            moreLosses++;
        }
    }

    /** Tools often leave such links, so one counts as a lost output only if a pattern names it exactly. */
    private void skipLink(Place place, String why) {
        if (place.globs().stream().anyMatch(Glob::names)) {
            leaveOut(place, why);
        } else if (skipped.size() < MAX_SKIPPED_NOTES) {
            skipped.add(OutputNote.skipped(place.path(), why));
        } else {
            moreSkipped++;
        }
    }

    private List<String> summary() {
        List<String> notes = new ArrayList<>(losses);
        if (moreLosses > 0) {
            notes.add(moreLosses + " more were not kept");
        }
        unmatched.stream().limit(MAX_NOTES).map(OutputNote::missing).forEach(notes::add);
        if (unmatched.size() > MAX_NOTES) {
            notes.add((unmatched.size() - MAX_NOTES) + " more are missing");
        }
        if (entriesSeen > MAX_ENTRIES_SEEN) {
            notes.add(OutputNote.searchStopped(MAX_ENTRIES_SEEN));
        }
        notes.addAll(skipped);
        if (moreSkipped > 0) {
            notes.add(moreSkipped + " more links were skipped");
        }
        return notes;
    }
}
