package dev.heddle.agent.image;

import dev.heddle.agent.process.ShellQuoting;
import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.api.Image;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs Apptainer in a user namespace, since its setuid mode cannot work under {@code no_new_privs}. Images are unpacked
 * to folders: making a SIF file takes more memory than most containers have, and mounting one needs FUSE.
 */
record Apptainer(String program) implements ImageRuntime {
    /** Apptainer does not pass these on as they are. */
    private static final Set<String> SPECIAL_NAMES = Set.of("HOME", "PREPEND_PATH", "APPEND_PATH");

    private static final String PULL = """
            mkdir "$new/tmp" && APPTAINER_TMPDIR=$new/tmp APPTAINER_CACHEDIR=$new/tmp \\
                "$apptainer" --silent build --sandbox --fix-perms "$new/root" "$source" >&2 && erase "$new/tmp"
            """;

    @Override
    public String name() {
        return "apptainer";
    }

    @Override
    public String describe() {
        return program;
    }

    @Override
    public Invocation prepare(ImageRun run) throws IOException {
        RuntimeScript script = new RuntimeScript(run)
                .set("apptainer", program)
                // An installation outside the system's folders has its helper programs beside it.
                .add("export PATH=\"${apptainer%/*}:$PATH\" APPTAINER_TMPDIR=\"$scratch\"\n")
                .add("export APPTAINER_CONFIGDIR=\"$scratch/config\"\nroot=$image\nunpack=\n");
        if (run.image().kind() == Image.Kind.SIF) {
            script.add("[ -r /dev/fuse ] && [ -w /dev/fuse ] || unpack=--unsquash\n");
        } else if (run.image().kind() != Image.Kind.FOLDER) {
            script.cached(name(), PULL).add("root=$entry/root\n");
        }
        script.add("exec \"$apptainer\" " + RuntimeScript.words(options(run)) + " $unpack \"$root\" \"$@\"\n");

        return withVariables(run, List.of(SystemPrograms.SH, script.save()));
    }

    /** What Apptainer would refuse or alter is set by the image's shell, or by its {@code env} if no shell can. */
    private static Invocation withVariables(ImageRun run, List<String> runtime) throws IOException {
        Map<String, String> env = new LinkedHashMap<>();
        StringBuilder exports = new StringBuilder();
        List<String> assignments = new ArrayList<>();
        for (Map.Entry<String, String> variable : run.env().entrySet()) {
            String name = variable.getKey();
            String value = variable.getValue();
            if (!ShellQuoting.exportable(name)) {
                if (run.secrets().contains(name)) {
                    throw ShellQuoting.cannotKeepSecret(name);
                }
                assignments.add(name + "=" + value);
            } else if (!SPECIAL_NAMES.contains(name) && !value.contains("\r\n")) {
                env.put("APPTAINERENV_" + name, value);
            } else if (!name.equals("HOME") || !value.equals(run.account().home())) {
                // Apptainer drops a carriage return that comes right before a line feed.
                exports.append(ShellQuoting.export(name, value).replace("\r\n", "\r''\n"))
                        .append('\n');
            }
        }
        List<String> argv = new ArrayList<>(runtime);
        if (!exports.isEmpty()) {
            env.put("APPTAINERENV_HEDDLE_EXPORTS", exports.toString());
            argv.addAll(List.of(
                    SystemPrograms.SH, "-c", "eval \"$HEDDLE_EXPORTS\"; unset HEDDLE_EXPORTS; exec \"$@\"", "sh"));
        }
        argv.addAll(ShellQuoting.withVariables(assignments, run.argv()));
        return new Invocation(argv, env);
    }

    private static List<String> options(ImageRun run) {
        List<String> options = new ArrayList<>(List.of(
                "--silent",
                "exec",
                "--userns",
                "--cleanenv",
                "--no-eval",
                "--no-mount=home,cwd",
                "--pwd=" + run.folder()));
        run.image().mounts().forEach(mount -> options.add(ImageRun.mountOption(mount)));
        // Otherwise HOME comes from the user database, whose entry the agent overrides if it is not writable.
        String home = run.account().home();
        if (run.image().mounts().contains(new Image.Mount(home, home, false))) {
            options.add("--home=" + home);
        }
        if (run.gpus() && Files.exists(Path.of("/dev/nvidiactl"))) {
            options.add("--nv");
        }
        return options;
    }
}
