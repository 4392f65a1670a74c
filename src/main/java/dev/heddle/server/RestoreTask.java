package dev.heddle.server;

import dev.heddle.store.backup.Restore;
import dev.heddle.store.database.StoreException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Consumer;

/** Restores a backup into a data directory, holding its lock so that no server can start on it meanwhile. */
public final class RestoreTask {
    private RestoreTask() {}

    /** @throws StartupException with one line for the operator */
    public static void run(Path backup, Path dataDir) {
        locking(dataDir, locked -> Restore.run(backup, locked, Instant.now()));
    }

    /** Goes on with what is left of a damaged store. Throws as {@link #run} does. */
    public static void salvage(Path dataDir) {
        if (Files.notExists(dataDir.resolve(ServerDataDir.LOCK_FILE))) {
            throw new StartupException("no server has used " + dataDir + "; name its data directory with --data-dir");
        }
        locking(dataDir, locked -> Restore.salvage(locked, Instant.now()));
    }

    private static void locking(Path dataDir, Consumer<Path> work) {
        try (ServerDataDir locked = ServerDataDir.lock(dataDir)) {
            work.accept(locked.path());
        } catch (StoreException e) {
            throw new StartupException(String.valueOf(e.getMessage()), e);
        }
    }
}
