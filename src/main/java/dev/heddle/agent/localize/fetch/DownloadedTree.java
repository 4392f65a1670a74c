package dev.heddle.agent.localize.fetch;

import dev.heddle.agent.disk.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a source that comes file by file, and holds all of it to the limits of one download. */
public final class DownloadedTree {
    private final DownloadTarget whole;
    private long entries;
    private long bytes;

    public DownloadedTree(DownloadTarget whole, boolean folder) throws IOException {
        this.whole = whole;
        if (folder) {
            whole.requireNoChecksum();
        }
    }

    public Path entry(Path folder, String name) throws IOException {
        whole.cancellation().check();
        whole.limits().checkEntries(++entries);
        return folder.resolve(FileNames.path(name));
    }

    public void save(InputStream in, long length, Path file) throws IOException {
        whole.limits().checkBytes(bytes + length);
        new DownloadTarget(file, whole.limits(), whole.cancellation(), whole.sha256()).save(in, length);
        bytes += Files.size(file);
    }
}
