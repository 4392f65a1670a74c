package dev.heddle.agent.container;

import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Gives folders paths that need no shell quoting, because YARN's commands do not quote them: a redirection to
 * {@code /my data/stdout} would overwrite {@code /my}. The unsafe part of a path is replaced by a link. The link's name
 * is derived from its target, so it is the same for every container, and after a restart.
 *
 * @param home holds the links, and must itself be shell-safe. Other users may be able to write there.
 */
record ShellSafePaths(Path home) {
    /** A comma counts too, since it separates the folders in {@code LOCAL_DIRS}. */
    private static final Pattern SHELL_SYNTAX = Pattern.compile("[\\s'\"`\\\\$;,&|<>()*?\\[{]");

    /** The links must have the same owner as the control folder, which is always the agent's. */
    ContainerDirs of(ContainerDirs dirs) throws IOException {
        Path own = dirs.control();
        return new ContainerDirs(of(dirs.work(), own), of(own, own), of(dirs.logs(), own), of(dirs.app(), own));
    }

    Path of(Path folder, Path own) throws IOException {
        for (Path above = folder; above != null; above = above.getParent()) {
            if (SHELL_SYNTAX.matcher(String.valueOf(above.getFileName())).find()) {
                return linkTo(above, Files.getAttribute(own, "unix:uid")).resolve(above.relativize(folder));
            }
        }
        return folder;
    }

    private Path linkTo(Path target, Object uid) throws IOException {
        Path link =
                home.resolve("heddle-" + UUID.nameUUIDFromBytes((uid + ":" + target).getBytes(StandardCharsets.UTF_8)));
        try {
            return Files.createSymbolicLink(link, target);
        } catch (FileAlreadyExistsException e) {
            if (Files.getAttribute(link, "unix:uid", LinkOption.NOFOLLOW_LINKS).equals(uid)
                    && Files.isSymbolicLink(link)
                    && Files.readSymbolicLink(link).equals(target)) {
                return link;
            }
            throw refusal(target, e);
        } catch (IOException e) {
            throw refusal(target, e);
        }
    }

    private static IOException refusal(Path target, IOException cause) {
        return new IOException(
                "YARN's commands do not quote the names of folders, and " + target
                        + " cannot be given a shell-safe link: "
                        + SafeFiles.describe(cause)
                        + "; fix that, or choose a --data-dir and --local-dir without special characters",
                cause);
    }
}
