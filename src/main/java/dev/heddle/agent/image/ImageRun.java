package dev.heddle.agent.image;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.Image;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One command to run in an image.
 *
 * @param image with all its mounts, the container's own folders included
 * @param env the command's variables, secrets included
 * @param secrets the names in {@code env} whose values must stay off command lines
 * @param folder where in the image the command starts
 * @param cwdOnNode the same folder as the node has it, if the launch chose it
 * @param scratch holds all of the runtime's state, so nothing is left once it is deleted
 * @param cache the account's unpacked images
 */
record ImageRun(
        Image image,
        List<String> argv,
        Map<String, String> env,
        Set<String> secrets,
        String folder,
        @Nullable String cwdOnNode,
        boolean gpus,
        Account account,
        Path scratch,
        Path cache) {

    /** Writes a file that only the account can read. The scratch folder must still be the agent's. */
    Path write(String name, String text) throws IOException {
        Path file = scratch.resolve(name);
        SafeFiles.writePrivate(file, text.getBytes(StandardCharsets.UTF_8));
        account.own(file);
        return file;
    }

    /** Both runtimes read {@code --mount} as a line of CSV. */
    static String mountOption(Image.Mount mount) {
        return "--mount=type=bind," + csv("source=" + mount.source()) + "," + csv("destination=" + mount.target())
                + (mount.readOnly() ? ",ro" : "");
    }

    private static String csv(String field) {
        return '"' + field.replace("\"", "\"\"") + '"';
    }

    /** Leaves out everything that can be secret. */
    @Override
    public String toString() {
        return "ImageRun[" + image.name() + "]";
    }
}
