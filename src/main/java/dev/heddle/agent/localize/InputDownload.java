package dev.heddle.agent.localize;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.deletion.TreeRemoval;
import dev.heddle.agent.disk.FileNames;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.Input;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Staging;
import dev.heddle.client.UnreachableException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;

/**
 * Unpacks a task's checkpoint and inputs from the server straight into its working folder, after its files. A
 * checkpoint replaces a file of the same path, and nothing is written through a link.
 */
final class InputDownload {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int MAX_BROKEN_TRANSFERS = 6;
    private static final long FIRST_PAUSE_MS = 250;
    private static final long LONGEST_PAUSE_MS = 5_000;
    private static final int OWNER_MAY_RUN = 0x40;

    /** Runs a step unless the container has been stopped, and then throws. */
    interface Guard {
        void whileWanted(IORunnable step) throws IOException;
    }

    private static final class BrokenTransfer extends IOException {
        private static final long serialVersionUID = 1;

        BrokenTransfer(String why) {
            super("the transfer broke off: " + why);
        }
    }

    private final Path work;
    private final Account account;
    private final Guard guard;
    private final byte[] buffer = new byte[BUFFER_BYTES];

    /** The next transfer may bring a later checkpoint, which must not be mixed with these files. */
    private final List<Path> restored = new ArrayList<>();

    /** The path of the last folder that was made, part by part. */
    private List<String> lastFolder = List.of();

    InputDownload(Path work, Account account, Guard guard) {
        this.work = work;
        this.account = account;
        this.guard = guard;
    }

    /** An outage of the server is waited out, since a restart must not fail a task. */
    void run(Supplier<InputStream> server) throws IOException {
        int broken = 0;
        for (long pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
            try {
                guard.whileWanted(this::removeRestored);
                try (InputStream in = server.get()) {
                    unpack(new TarArchiveInputStream(new BufferedInputStream(in, BUFFER_BYTES), "UTF-8"));
                }
                return;
            } catch (UnreachableException outage) {
                pause(pauseMs);
            } catch (ProblemException e) {
                if (!e.isBusy() && (e.status() < 500 || ++broken == MAX_BROKEN_TRANSFERS)) {
                    throw new IOException("the server answered: " + e.getMessage(), e);
                }
                pause(pauseMs);
            } catch (BrokenTransfer e) {
                if (++broken == MAX_BROKEN_TRANSFERS) {
                    throw e;
                }
                pause(pauseMs);
            }
        }
    }

    private void removeRestored() throws IOException {
        for (Path file : restored) {
            Files.deleteIfExists(file);
        }
        restored.clear();
        lastFolder = List.of();
    }

    private void unpack(TarArchiveInputStream tar) throws IOException {
        while (true) {
            TarArchiveEntry entry = received(() -> {
                TarArchiveEntry next = tar.getNextEntry();
                if (next == null) {
                    throw new IOException("the archive is not whole");
                }
                return next;
            });
            if (entry.getName().equals(Staging.END_OF_INPUTS)) {
                // Reading to the end lets the connection be used again.
                var unused = received(() -> tar.getNextEntry() == null);
                return;
            }
            write(entry, tar);
        }
    }

    private void write(TarArchiveEntry entry, InputStream content) throws IOException {
        List<String> parts = FileNames.parts(entry.getName());
        if (parts.isEmpty() || parts.contains("..")) {
            throw new IOException("\"" + entry.getName() + "\" is not a path inside the working folder");
        }
        Path file = FileNames.resolve(work, parts);
        List<OutputStream> opened = new ArrayList<>(1);
        // The guard is not held while the network is read, so that a stop waits for no server.
        guard.whileWanted(() -> {
            makeFolders(parts.subList(0, parts.size() - 1));
            opened.add(create(file));
        });
        if (!parts.get(0).equals(Input.FOLDER)) {
            restored.add(file);
        }
        try (OutputStream out = opened.get(0)) {
            for (int count = fill(content); count >= 0; count = fill(content)) {
                int length = count;
                guard.whileWanted(() -> out.write(buffer, 0, length));
            }
        }
        guard.whileWanted(() -> {
            if ((entry.getMode() & OWNER_MAY_RUN) != 0) {
                SafeFiles.setMode(file, "rwxr-xr-x");
            }
            if (entry.getLastModifiedTime().toMillis() != 0) {
                Files.setLastModifiedTime(file, entry.getLastModifiedTime());
            }
            account.own(file);
        });
    }

    private static OutputStream create(Path file) throws IOException {
        try {
            return Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
        } catch (FileAlreadyExistsException taken) {
            TreeRemoval.remove(file);
            return Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
        }
    }

    private void makeFolders(List<String> parts) throws IOException {
        int known = 0;
        while (known < Math.min(parts.size(), lastFolder.size())
                && parts.get(known).equals(lastFolder.get(known))) {
            known++;
        }
        for (int length = known + 1; length <= parts.size(); length++) {
            Path folder = FileNames.resolve(work, parts.subList(0, length));
            if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
                Files.deleteIfExists(folder);
                account.own(Files.createDirectory(folder));
            }
        }
        lastFolder = parts;
    }

    private int fill(InputStream content) throws BrokenTransfer {
        return received(() -> content.read(buffer));
    }

    private static <T> T received(IOSupplier<T> read) throws BrokenTransfer {
        try {
            return read.get();
        } catch (IOException | RuntimeException e) {
            throw new BrokenTransfer(SafeFiles.describe(e));
        }
    }

    private static void pause(long ms) throws InterruptedIOException {
        try {
            Thread.sleep(ThreadLocalRandom.current().nextLong(ms / 2, ms));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the agent is stopping");
        }
    }
}
