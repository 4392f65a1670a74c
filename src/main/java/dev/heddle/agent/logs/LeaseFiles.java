package dev.heddle.agent.logs;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.LogLease;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps {@link LogLeases} for the standby and the next agent, in a file for each application. The files are not synced,
 * since no container outlives a crash of the machine.
 */
final class LeaseFiles {
    record Log(ContainerId container, String name) {}

    /** {@code logs} are those that the reader has asked for, unless it reads all. */
    record Entry(LogLease lease, List<Log> logs) {}

    private static final Logger LOG = LoggerFactory.getLogger(LeaseFiles.class);

    private final Path folder;

    LeaseFiles(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
    }

    List<Entry> load() throws IOException {
        List<Entry> entries = new ArrayList<>();
        SafeFiles.readAll(folder, Entry[].class, (name, some) -> entries.addAll(List.of(some)));
        return entries;
    }

    void save(AppId app, List<Entry> entries) {
        Path file = folder.resolve(app.toString());
        try {
            if (entries.isEmpty()) {
                Files.deleteIfExists(file);
            } else {
                Files.move(
                        Files.write(folder.resolve(SafeFiles.DRAFT), Json.write(entries)),
                        file,
                        StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            LOG.warn("Cannot record who reads the logs of {}: {}", app, SafeFiles.describe(e));
        }
    }
}
