package dev.heddle.store.backup;

import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.blob.BlobStore;
import dev.heddle.store.blob.FolderBlobStore;
import dev.heddle.store.database.StoreException;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import org.springframework.dao.DataAccessException;
import org.springframework.util.FileSystemUtils;

/** Fills a data directory from a {@link Backup}, under new ids. */
public final class Restore {

    private Restore() {}

    /**
     * The store is moved into place last, so a failure leaves none. The caller holds the lock on {@code dataDir}. Returns
     * what {@link Salvage} says of the backup's damaged rows.
     */
    public static List<String> run(Path backup, Path dataDir, H2Login given, Instant now) {
        // A server that refused to start without its store has left an empty folder.
        if (hasFiles(dataDir.resolve("store"))) {
            throw new StoreException("the data directory " + dataDir
                    + " has a store already; move store/ and blobs/ out of it, or choose another --data-dir");
        }
        if (hasFiles(dataDir.resolve("blobs"))) {
            throw new StoreException("the data directory " + dataDir
                    + " has uploads, outputs or logs already; move blobs/ out of it, or choose another --data-dir");
        }
        Path stage = dataDir.resolve("restoring");
        try (ZipFile zip = new ZipFile(backup.toFile())) {
            FileSystemUtils.deleteRecursively(stage);
            String url = StoreConfiguration.h2Url(stage);
            unpackStore(zip, StoreConfiguration.h2File(stage));
            unpackBlobs(zip, stage.resolve("blobs"));
            H2Login login = given.ifNeededBy(stage);
            LossCheck.stored(stage, login);
            login.removeFrom(stage);
            List<String> losses = Salvage.ofEmbedded(url + ";IFEXISTS=TRUE", dataDir, now);
            FileSystemUtils.deleteRecursively(dataDir.resolve("store"));
            FileSystemUtils.deleteRecursively(dataDir.resolve("blobs"));
            Files.move(stage.resolve("blobs"), dataDir.resolve("blobs"), StandardCopyOption.ATOMIC_MOVE);
            Files.move(stage.resolve("store"), dataDir.resolve("store"), StandardCopyOption.ATOMIC_MOVE);
            new PostgresMarker(dataDir).delete();
            FolderBlobStore.sync(dataDir);
            return losses;
        } catch (ZipException | EOFException e) {
            throw new StoreException(backup + " is damaged or is not a backup (" + e.getMessage() + ")", e);
        } catch (IOException | DataAccessException e) {
            throw new StoreException("cannot restore " + backup + ": " + StoreException.firstLine(e.toString()), e);
        } finally {
            FileSystemUtils.deleteRecursively(stage.toFile());
        }
    }

    static boolean hasFiles(Path folder) {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.anyMatch(path -> !Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS));
        } catch (NoSuchFileException none) {
            return false;
        } catch (IOException | UncheckedIOException e) {
            throw new StoreException("cannot read " + folder + ": " + e, e);
        }
    }

    private static void unpackStore(ZipFile zip, Path file) throws IOException {
        ZipEntry entry = zip.getEntry(Backup.STORE);
        if (entry == null) {
            throw new ZipException("it has no " + Backup.STORE);
        }
        try (ZipInputStream inner = new ZipInputStream(zip.getInputStream(entry))) {
            if (inner.getNextEntry() == null) {
                throw new ZipException(Backup.STORE + " is empty");
            }
            Files.copy(inner, file);
        }
        FolderBlobStore.sync(file);
        FolderBlobStore.sync(file.resolveSibling(""));
    }

    private static void unpackBlobs(ZipFile zip, Path folder) throws IOException {
        FolderBlobStore blobs = new FolderBlobStore(folder, Clock.systemUTC());
        for (ZipEntry entry : Collections.list(zip.entries())) {
            if (entry.getName().equals(Backup.STORE)) {
                continue;
            }
            String key =
                    entry.getName().startsWith(Backup.BLOBS) ? entry.getName().substring(Backup.BLOBS.length()) : "";
            if (!BlobStore.isKey(key)) {
                throw new ZipException("it holds " + entry.getName());
            }
            try (CheckedInputStream content = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
                blobs.put(key, content, entry.getSize());
                if (content.getChecksum().getValue() != entry.getCrc()) {
                    throw new ZipException(entry.getName() + " has the wrong checksum");
                }
            }
            blobs.setTime(key, entry.getLastModifiedTime());
        }
    }
}
