package dev.heddle.cli.files;

import static dev.heddle.agent.process.ShellQuoting.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Asks the git on this machine what it ignores. Every path given to it is absolute and free of links. */
record Git(Consumer<String> warnings) {
    static final String FOLDER = ".git";
    static final String IGNORE_FILE = ".gitignore";

    /** Clears the variables, as set in a git hook, that change which repository is found or how names are read. */
    private static final String PRELUDE = """
            unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_CEILING_DIRECTORIES
            unset GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS
            export GIT_DISCOVERY_ACROSS_FILESYSTEM=1
            """;

    private static final String EMPTY_REPOSITORY = """
            empty=$(mktemp -d) || exit
            trap 'rm -rf "$empty"' EXIT
            git init -q --bare --template= "$empty" || exit
            export GIT_DIR="$empty" GIT_WORK_TREE=.
            """;

    /** A submodule and a linked worktree have a file in place of the folder. */
    static boolean isTop(Path folder) {
        Path git = folder.resolve(FOLDER);
        return Files.isRegularFile(git) || Files.exists(git.resolve("HEAD"));
    }

    static boolean isInRepository(Path folder) {
        Path parent = folder.getParent();
        return isTop(folder) || (parent != null && isInRepository(parent));
    }

    /** The files below a folder that are tracked or not ignored, and the repositories inside it. */
    List<String> kept(Path folder, boolean inRepository) throws IOException {
        String listed = run(folder, inRepository, "git ls-files -z --cached --others --exclude-standard");
        return Arrays.stream(listed.split("\0")).filter(name -> !name.isEmpty()).toList();
    }

    /** Whether all that is not ignored below a folder of a repository is as committed. False if git cannot tell. */
    boolean isClean(Path folder) throws IOException {
        String status = "git --no-optional-locks status --porcelain --untracked-files=normal -- . 2>/dev/null";
        return run(folder, true, status + " || echo unknown").isEmpty();
    }

    /** Whether a pattern matches this name in a folder, or one of the folders above it. */
    boolean ignores(Path folder, boolean inRepository, String name) throws IOException {
        String script = "git check-ignore --no-index -- " + quote("./" + name) + " || test $? = 1";
        return !run(folder, inRepository, script).isEmpty();
    }

    /**
     * The script comes on standard input, where no locale garbles the folder's name.
     *
     * @param inRepository if false, the folder is taken for the top of a new repository
     */
    private String run(Path folder, boolean inRepository, String script) throws IOException {
        Path errors = Files.createTempFile("heddle-", ".err");
        try {
            Process shell =
                    new ProcessBuilder("/bin/sh").redirectError(errors.toFile()).start();
            try (OutputStream in = shell.getOutputStream()) {
                String enter =
                        "cd " + quote(folder.toUri().getPath()) + " || exit\n" + (inRepository ? "" : EMPTY_REPOSITORY);
                in.write(("{\n" + PRELUDE + enter + script + "\n} </dev/null\n").getBytes(UTF_8));
            }
            String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
            int exitCode = shell.onExit().join().exitValue();
            String said = new String(Files.readAllBytes(errors), UTF_8).strip().replaceAll("\\s+", " ");
            if (exitCode != 0) {
                throw new IOException("git is needed to tell what it ignores there, and failed (" + said
                        + "); to send everything, add --no-ignore");
            }
            if (!said.isEmpty()) {
                warnings.accept("git: " + said);
            }
            return output;
        } finally {
            Files.delete(errors);
        }
    }
}
