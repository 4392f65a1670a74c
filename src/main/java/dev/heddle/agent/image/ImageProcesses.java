package dev.heddle.agent.image;

import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.posix.KernelFiles;
import dev.heddle.agent.process.SystemPrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Tells a command's processes from its runtime's. It needs only the container's folders, so it outlasts the agent. */
public final class ImageProcesses {
    /** Only processes inside an image have a mount here. */
    static final String MOUNT_POINT = "/.heddle";

    private ImageProcesses() {}

    /** Where the runtime keeps its state, and pulls and unpacks the image. */
    public static Path scratchOf(ContainerDirs dirs) {
        return dirs.control().resolve("image");
    }

    public static boolean hasImage(ContainerDirs dirs) {
        return Files.isDirectory(scratchOf(dirs));
    }

    /** Put before a command, it runs that command in the image of a process that the same account owns. */
    public static List<String> entering(long pid, String folder) throws IOException {
        String nsenter = SystemPrograms.find("nsenter")
                .orElseThrow(() -> new IOException("entering an image needs the program nsenter, from util-linux"));
        return List.of(
                nsenter,
                "--target=" + pid,
                "--user",
                "--mount",
                "--root",
                "--preserve-credentials",
                "--",
                SystemPrograms.SH,
                "-c",
                "cd -P -- \"$1\" && shift && exec \"$@\"",
                "heddle",
                folder);
    }

    public static boolean isInsideImage(long pid) {
        return KernelFiles.read(Path.of("/proc/" + pid + "/mountinfo")).contains(" " + MOUNT_POINT + " ");
    }
}
