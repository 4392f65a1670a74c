package dev.heddle.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;

/** A temporary folder that several JVMs share. Each has a file in its {@code users}, and the last to leave deletes it. */
record SharedTempFolder(Path path, Path ownFile) {
    private static final String USERS = "users";

    /** Joins the folder whose path the note holds, or else makes a new one and notes it. Callers must take turns. */
    static SharedTempFolder join(Path note) throws IOException {
        try {
            return enter(Path.of(Files.readString(note)));
        } catch (NoSuchFileException noneInUse) {
            Path folder = Files.createTempDirectory("heddle-installed");
            Files.createDirectory(folder.resolve(USERS));
            Files.writeString(note, folder.toString());
            return enter(folder);
        }
    }

    private static SharedTempFolder enter(Path folder) throws IOException {
        return new SharedTempFolder(folder, Files.createTempFile(folder.resolve(USERS), "jvm", ""));
    }

    void leave() {
        // A folder can be deleted only while it is empty, and after that nobody can enter.
        if (ownFile.toFile().delete() && path.resolve(USERS).toFile().delete()) {
            FileSystemUtils.deleteRecursively(path.toFile());
        }
    }
}
