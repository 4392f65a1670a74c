package dev.heddle.agent.image;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.account.RunAs;
import dev.heddle.agent.deletion.TreeRemoval;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.api.Image;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a runtime that works, by running this machine's shell through it as a container would. Being installed says
 * little: user namespaces may be forbidden, and crun refuses some layouts of cgroups.
 */
record RuntimeProbe(AgentDataDir dataDir, RunAs runAs) {
    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final int PROOF = 42;

    /** The runtimes put the paths of their own folders into scripts and mount options without escaping these. */
    private static final Pattern RUNTIMES_SYNTAX = Pattern.compile("[\"'$`\\\\,:]");

    /** {@code description} says which it is, or why there is none. */
    record Finding(@Nullable ImageRuntime runtime, String description) {}

    Finding find(RuntimeChoice choice) {
        if (choice == RuntimeChoice.NONE) {
            return new Finding(null, "none, as --image-runtime asks");
        }
        List<ImageRuntime> installed = installed(choice);
        if (!installed.isEmpty()
                && RUNTIMES_SYNTAX.matcher(dataDir.root().toString()).find()) {
            return new Finding(null, "none, since the runtimes cannot use a --data-dir with any of \" ' $ ` \\ , :");
        }
        List<String> failures = new ArrayList<>();
        for (ImageRuntime runtime : installed) {
            try {
                check(runtime);
                return new Finding(runtime, runtime.name() + " (" + runtime.describe() + ")");
            } catch (IOException e) {
                failures.add(runtime.describe() + " fails: " + SafeFiles.describe(e));
            }
        }
        if (failures.isEmpty()) {
            String wanted = choice == RuntimeChoice.AUTO
                    ? "apptainer or podman"
                    : choice.name().toLowerCase(Locale.ROOT);
            failures.add("the agent's PATH has no " + wanted
                    + (choice == RuntimeChoice.APPTAINER ? "" : " with unshare and crun or runc"));
        }
        return new Finding(null, "none, since " + String.join("; ", failures));
    }

    private static List<ImageRuntime> installed(RuntimeChoice choice) {
        List<ImageRuntime> found = new ArrayList<>();
        if (choice != RuntimeChoice.PODMAN) {
            SystemPrograms.find("apptainer").map(Apptainer::new).ifPresent(found::add);
        }
        String podman = choice == RuntimeChoice.APPTAINER
                ? null
                : SystemPrograms.find("podman").orElse(null);
        if (podman != null) {
            SystemPrograms.find("unshare")
                    .ifPresent(unshare -> Stream.of("runc", "crun")
                            .flatMap(name -> SystemPrograms.find(name).stream())
                            .forEach(ociRuntime -> found.add(new Podman(podman, unshare, ociRuntime))));
        }
        return found;
    }

    private void check(ImageRuntime runtime) throws IOException {
        Account account = runAs.ordinaryAccount();
        Path scratch = ImageLauncher.cachesIn(dataDir).resolve("probe");
        TreeRemoval.remove(scratch);
        try {
            Files.createDirectory(scratch, SafeFiles.PRIVATE_FOLDER);
            Path root = AgentDataDir.makePassable(scratch.resolve("root"));
            account.own(root);
            List<Image.Mount> system = Stream.of("/usr", "/bin", "/lib", "/lib64")
                    .filter(folder -> Files.isDirectory(Path.of(folder)))
                    .map(folder -> new Image.Mount(folder, folder, true))
                    .toList();
            ImageRuntime.Invocation invocation = runtime.prepare(new ImageRun(
                    new Image(root.toString(), system),
                    List.of(SystemPrograms.SH, "-c", "exit " + PROOF),
                    Map.of(),
                    Set.of(),
                    "/",
                    null,
                    false,
                    account,
                    scratch,
                    scratch));
            account.own(scratch);
            List<String> command = new ArrayList<>(account.prefix());
            command.addAll(List.of("/usr/bin/env", "HOME=" + scratch, "PATH=" + SystemPrograms.path()));
            invocation.env().forEach((name, value) -> command.add(name + "=" + value));
            command.addAll(invocation.argv());
            SystemPrograms.Result result = SystemPrograms.run(command, TIMEOUT);
            if (result.exitCode() != PROOF) {
                throw new IOException("exit code " + result.exitCode() + ": "
                        + result.output().strip().replace('\n', ' '));
            }
        } finally {
            TreeRemoval.remove(scratch);
        }
    }
}
