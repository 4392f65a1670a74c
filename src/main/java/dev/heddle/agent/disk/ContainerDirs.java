package dev.heddle.agent.disk;

import dev.heddle.api.ContainerId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * One container's folders.
 *
 * @param work where its process starts; removed when it ends
 * @param control the agent's own files about it, such as its credentials; made when needed, and removed when it ends
 * @param logs {@code stdout}, {@code stderr} and whatever else it writes there; kept
 * @param app shared by its application's containers on this node, until the application ends
 */
public record ContainerDirs(Path work, Path control, Path logs, Path app) {
    public static final String STDOUT = "stdout";
    public static final String STDERR = "stderr";

    /** The container whose folder or cgroup has this name; empty for any other name. */
    public static Optional<ContainerId> ownerOf(String name) {
        try {
            return Optional.of(ContainerId.parse(name));
        } catch (IllegalArgumentException foreign) {
            return Optional.empty();
        }
    }

    public Path tmp() {
        return work.resolve("tmp");
    }

    public Path credentials() {
        return control.resolve("credentials");
    }

    /** Writes a file of mode 600. Other users can pass through the folder, to reach the files that they are given. */
    public Path writeControlFile(String name, byte[] content) throws IOException {
        if (!Files.isDirectory(control)) {
            SafeFiles.setMode(Files.createDirectories(control, SafeFiles.PRIVATE_FOLDER), "rwx--x--x");
        }
        SafeFiles.writePrivate(control.resolve(name), content);
        return control.resolve(name);
    }

    /** Makes the working, application and log folders if they are missing, closed to other users whatever the umask. */
    public void create() throws IOException {
        for (Path folder : List.of(work, tmp(), app, logs)) {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder, SafeFiles.PRIVATE_FOLDER);
            }
        }
    }
}
