package dev.heddle.agent.deletion;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.thread.IdlePool;
import dev.heddle.api.AppId;
import dev.heddle.logview.LogView;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Passes the folders that are quick to empty on to the next containers of their application. Renaming a
 * folder costs a fraction of deleting it and making another. Thread-safe.
 */
public final class SpareFolders implements AutoCloseable {
    /** Logs are collected once a second, so their folders come back in batches. */
    private static final Duration LIFE = Duration.ofSeconds(2);

    private static final int MAX_SPARE = 4096;
    private static final int AGENT_UID = Account.ofAgent().uid();
    private static final Set<PosixFilePermission> FOLDER_MODE = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> FILE_MODE = PosixFilePermissions.fromString("rw-------");

    /** A folder's own size grows with its entries, so one that is no larger is quick to list. */
    private static final int SMALL_FOLDER_BYTES = 4096;

    /** {@code parent} is where a container's folder of this kind belongs. */
    private record Kind(AppId app, @Nullable Path parent) {}

    private final IdlePool<Kind, Path> spare =
            new IdlePool<>("spare-folders", LIFE, MAX_SPARE, TreeRemoval::removeOrWarn);

    /** Makes the folders of a container that has none yet, and that gets no files from the agent. */
    public void create(AppId app, ContainerDirs dirs) throws IOException {
        create(app, dirs, anyOwner -> true);
    }

    /**
     * The same for a container that may get files. Its working folder is never one that a user has been given: that user
     * could put links there, through which the agent would write with its own rights.
     */
    public void createForFiles(AppId app, ContainerDirs dirs) throws IOException {
        create(app, dirs, SpareFolders::isTheAgents);
    }

    private void create(AppId app, ContainerDirs dirs, Predicate<Path> suitsAsWork) throws IOException {
        boolean work = moveSpareTo(app, dirs.work(), suitsAsWork);
        boolean logs = moveSpareTo(app, dirs.logs(), anyOwner -> true);
        if (!work || !logs || !Files.isDirectory(dirs.app())) {
            dirs.create();
        }
    }

    /** Keeps or deletes a working folder. Blocks. */
    void takeWork(AppId app, ContainerDirs dirs) {
        File work = dirs.work().toFile();
        if (entriesOf(dirs.tmp()).filter(List::isEmpty).isPresent()
                && entriesOf(dirs.work())
                        .filter(names ->
                                names.stream().allMatch(name -> name.equals("tmp") || new File(work, name).delete()))
                        .isPresent()) {
            spare.put(new Kind(app, dirs.work().getParent()), dirs.work());
        } else {
            TreeRemoval.removeOrWarn(dirs.work());
        }
    }

    /** Keeps or deletes a log folder that has been moved to {@code now}. Empty standard logs stay in it. Blocks. */
    void takeLogs(AppId app, ContainerDirs dirs, Path now) {
        if (entriesOf(now)
                .filter(names -> names.stream().allMatch(name -> clear(now, name)))
                .isPresent()) {
            spare.put(new Kind(app, dirs.logs().getParent()), now);
        } else {
            TreeRemoval.removeOrWarn(now);
        }
    }

    @Override
    public void close() {
        spare.close();
    }

    private boolean moveSpareTo(AppId app, Path folder, Predicate<Path> suits) {
        Path old = spare.take(new Kind(app, folder.getParent())).orElse(null);
        if (old == null || (suits.test(old) && old.toFile().renameTo(folder.toFile()))) {
            return old != null;
        }
        spare.discard(old);
        return false;
    }

    private static boolean isTheAgents(Path folder) {
        try {
            return Files.getAttribute(folder, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                    .equals(AGENT_UID);
        } catch (IOException e) {
            return false;
        }
    }

    /** A log with content is deleted and not emptied, since a reader may still have it open. */
    private static boolean clear(Path logs, String name) {
        if (!LogView.STANDARD.contains(name)) {
            return false;
        }
        Path log = logs.resolve(name);
        return attributesOf(log)
                        .filter(file -> file.isRegularFile()
                                && file.size() == 0
                                && file.permissions().equals(FILE_MODE))
                        .isPresent()
                || log.toFile().delete();
    }

    /** Empty unless this is a small folder with the mode that it was given. */
    private static Optional<List<String>> entriesOf(Path folder) {
        return attributesOf(folder)
                .filter(found -> found.isDirectory()
                        && found.size() <= SMALL_FOLDER_BYTES
                        && found.permissions().equals(FOLDER_MODE))
                .map(found -> folder.toFile().list())
                .map(List::of);
    }

    private static Optional<PosixFileAttributes> attributesOf(Path path) {
        try {
            return Optional.of(Files.readAttributes(path, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
