package dev.heddle.agent.deletion;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.AppId;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes folders in the background. A link is removed and never followed, and a mount is left alone. */
public final class DeletionService implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(DeletionService.class);
    private static final long MIN_SWEEP_MS = 100;
    private static final long MAX_SWEEP_MS = 60_000;

    private final TimerThread thread = new TimerThread("deletion");
    private final SpareFolders spare = new SpareFolders();
    private final Duration delay;
    /** Has a file with the path of each delayed folder. The file's time is when the delay began. */
    private final Path notes;

    private final InstantSource clock;

    /** Resumes the delayed deletions that a previous agent recorded in the folder {@code notes}. */
    public DeletionService(Duration delay, Path notes, InstantSource clock) throws IOException {
        this.delay = delay;
        this.notes = Files.createDirectories(notes);
        this.clock = clock;
        if (delay.isZero()) {
            thread.execute(this::sweep);
        } else {
            long pauseMs = Math.max(MIN_SWEEP_MS, Math.min(MAX_SWEEP_MS, delay.toMillis() / 10));
            thread.repeat(0, pauseMs, this::sweep);
        }
    }

    /** Deletes without delay. If the agent stops first, the next agent's recovery deletes the folder. */
    public void delete(Path folder) {
        thread.execute(() -> TreeRemoval.removeOrWarn(folder));
    }

    /** Deletes after --delete-delay, so that the folder can be inspected. A second call does not extend it. */
    public void deleteAfterDelay(Path folder) {
        thread.execute(() -> {
            if (delay.isZero() || !note(folder)) {
                TreeRemoval.removeOrWarn(folder);
            }
        });
    }

    /** Like {@link #deleteAfterDelay}, but the folder may serve another container. */
    public void deleteWork(AppId app, ContainerDirs dirs) {
        if (delay.isZero()) {
            thread.execute(() -> spare.takeWork(app, dirs));
        } else {
            deleteAfterDelay(dirs.work());
        }
    }

    /** Like {@link #delete}, for a log folder that has been moved to {@code now} and may serve another container. */
    public void deleteLogs(AppId app, ContainerDirs dirs, Path now) {
        thread.execute(() -> spare.takeLogs(app, dirs, now));
    }

    public SpareFolders spareFolders() {
        return spare;
    }

    @Override
    public void close() {
        thread.close();
        spare.close();
    }

    /** Records a delayed deletion. False if it cannot, as on a full disk, where space matters more. */
    private boolean note(Path folder) {
        byte[] path = folder.toAbsolutePath().toString().getBytes(UTF_8);
        Path note = notes.resolve(UUID.nameUUIDFromBytes(path).toString());
        try {
            if (!Files.exists(note) && Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
                SafeFiles.replace(note, path);
            }
            return true;
        } catch (IOException e) {
            LOG.warn("Cannot delay the deletion of {}: {}", folder, SafeFiles.describe(e));
            return false;
        }
    }

    private void sweep() {
        Instant due = clock.instant().minus(delay);
        // The pattern skips half-written files, in which a truncated path could name a parent folder.
        try (DirectoryStream<Path> files = Files.newDirectoryStream(notes, "*-????????????")) {
            for (Path note : files) {
                if (!Files.getLastModifiedTime(note).toInstant().isAfter(due)) {
                    Optional<String> folder = SafeFiles.readLine(note);
                    folder.map(Path::of).ifPresent(TreeRemoval::removeOrWarn);
                    Files.delete(note);
                }
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot process the delayed deletions: {}", SafeFiles.describe(e));
        }
    }
}
