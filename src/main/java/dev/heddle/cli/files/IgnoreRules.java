package dev.heddle.cli.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.heddle.agent.disk.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Decides which entries of an uploaded folder are sent. Its paths are absolute, with no link before their last name. */
final class IgnoreRules {
    /** What people commit in a folder whose content they ignore. */
    private static final Pattern PLACEHOLDER =
            Pattern.compile("(?i)(.*/)?(\\.gitignore|\\.gitkeep|\\.keep|readme[^/]*)");

    /** The rule for the entries of one folder. */
    sealed interface Scope {}

    private enum Unlisted implements Scope {
        /** A folder that git ignores but the user named explicitly. A repository inside has its own rules. */
        WHOLE,
        /** In no repository, and below no {@code .gitignore}. */
        NO_RULES,
        /** With {@code --no-ignore}, or in a {@code .git} that is named. */
        EVERYTHING
    }

    /** What git would keep below {@code base}, with the folders that lead to it. */
    private record Listed(Path base, Set<String> kept) implements Scope {}

    private final Git git;
    private final boolean enabled;
    private final Set<Path> named;
    private final Map<Path, Listed> listings = new HashMap<>();

    /** {@code named} has the paths that the user named explicitly, which are sent even if git ignores them. */
    IgnoreRules(Git git, boolean enabled, Set<Path> named) {
        this.git = git;
        this.enabled = enabled;
        this.named = named;
    }

    /** {@code explicit} is false for the current folder and its parents, which are projects rather than chosen data. */
    Scope forFolder(Path folder, boolean explicit) throws IOException {
        if (!enabled || isInGitFolder(folder)) {
            return Unlisted.EVERYTHING;
        }
        if (Git.isTop(folder)) {
            return listing(folder);
        }
        boolean inRepository = Git.isInRepository(folder);
        if (inRepository && git.ignores(parentOf(folder), true, nameOf(folder))) {
            // A project may lie in a home folder whose repository ignores all but a few files.
            return explicit ? Unlisted.WHOLE : enter(Unlisted.NO_RULES, folder);
        }
        Scope scope = inRepository ? listing(folder) : enter(Unlisted.NO_RULES, folder);
        // Ignoring data/* comes to the same as ignoring data/, and so does a virtual environment's own .gitignore.
        boolean allIgnored = scope instanceof Listed listed
                && listed.kept().stream().allMatch(PLACEHOLDER.asMatchPredicate())
                && (listed.kept().isEmpty() || git.ignores(folder, inRepository, "any other name"));
        return explicit && allIgnored ? Unlisted.WHOLE : scope;
    }

    /** Whether the folder, sent under that scope, has only what a fresh clone would have. */
    boolean sendsOnlyCommitted(Path folder, Scope scope) throws IOException {
        return scope.equals(listings.get(folder))
                && named.stream().noneMatch(path -> path.startsWith(folder) && !path.equals(folder))
                && git.isClean(folder);
    }

    /** For a folder that {@link #sends} has let through. */
    Scope forSubfolder(Scope outer, Path folder) throws IOException {
        return outer instanceof Listed && named.contains(folder) ? forFolder(folder, true) : enter(outer, folder);
    }

    /** For the folder that a link leads to. */
    Scope forTarget(Scope outer, Path link, Path target) throws IOException {
        return outer == Unlisted.EVERYTHING
                ? outer
                : forFolder(target, outer == Unlisted.WHOLE || named.contains(link));
    }

    boolean sends(Scope scope, Path entry) throws IOException {
        if (scope == Unlisted.EVERYTHING || named.contains(entry)) {
            return true;
        }
        if (entry.endsWith(Git.FOLDER)) {
            return false;
        }
        return !(scope instanceof Listed listed)
                || listed.kept().contains(spell(listed.base().relativize(entry)))
                || (Files.isDirectory(entry, NOFOLLOW_LINKS)
                        && (named.stream().anyMatch(path -> path.startsWith(entry)) || holdsNoFile(entry)));
    }

    /** Whether a link's target is sent. The ignore rules apply to the target too. */
    boolean sendsTarget(Scope scope, Path link, Path target) throws IOException {
        if (scope == Unlisted.EVERYTHING || scope == Unlisted.WHOLE || named.contains(link)) {
            return true;
        }
        Path parent = parentOf(target);
        return !isInGitFolder(target)
                && (Git.isTop(target) || !Git.isInRepository(parent) || sends(listing(parent), target));
    }

    private Scope enter(Scope outer, Path folder) throws IOException {
        if (outer == Unlisted.EVERYTHING || folder.endsWith(Git.FOLDER)) {
            return Unlisted.EVERYTHING;
        }
        if (Git.isTop(folder)) {
            return listing(folder);
        }
        if (outer == Unlisted.NO_RULES && Files.exists(folder.resolve(Git.IGNORE_FILE))) {
            return listed(folder, git.kept(folder, false));
        }
        return outer;
    }

    private Listed listing(Path folder) throws IOException {
        Listed listing = listings.get(folder);
        if (listing == null) {
            listing = listed(folder, git.kept(folder, true));
            listings.put(folder, listing);
        }
        return listing;
    }

    private static Listed listed(Path base, List<String> names) {
        Set<String> kept = new HashSet<>();
        for (String name : names) {
            List<String> parts = FileNames.parts(name);
            for (int length = parts.size(); length > 0; length--) {
                kept.add(composed(String.join("/", parts.subList(0, length))));
            }
        }
        return new Listed(base, kept);
    }

    /** Git lists no empty folder, but a job may need one for its results. */
    private static boolean holdsNoFile(Path folder) throws IOException {
        if (!Files.isReadable(folder)) {
            return false;
        }
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path entry : (Iterable<Path>) entries::iterator) {
                if (!Files.isDirectory(entry, NOFOLLOW_LINKS) || !holdsNoFile(entry)) {
                    return false;
                }
            }
        }
        return true;
    }

    private static boolean isInGitFolder(Path path) {
        return path.toString().concat("/").contains("/" + Git.FOLDER + "/");
    }

    private static String spell(Path relative) {
        return composed(FolderArchive.text(relative));
    }

    /** On macOS, git lists a letter and its accent as one character where the disk has two. */
    private static String composed(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }

    private static String nameOf(Path path) {
        return FileNames.text(path.getFileName());
    }

    private static Path parentOf(Path path) {
        return Objects.requireNonNullElse(path.getParent(), path);
    }
}
