package dev.heddle.agent.image;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.account.RunAs;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Command;
import dev.heddle.api.Env;
import dev.heddle.api.Image;
import dev.heddle.api.Launch;
import dev.heddle.api.ProblemException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a process that is to run in an image into a process of the node's runtime. Thread-safe. */
public final class ImageLauncher {
    private static final Logger LOG = LoggerFactory.getLogger(ImageLauncher.class);

    /** The operator's values for these name the node's folders, and would hide the image's own. */
    private static final Set<String> NODE_PATHS = Set.of("PATH", "LD_LIBRARY_PATH", "JAVA_HOME");

    /** Runs the script in bash, or in sh if the image has no bash. Its text is on no command line. */
    private static final List<String> RUN_SCRIPT = List.of(
            SystemPrograms.SH, "-c", "exec \"$(command -v bash || echo /bin/sh)\" " + ImageProcesses.MOUNT_POINT);

    private final RuntimeProbe.Finding finding;
    private final AgentDataDir dataDir;
    private final RunAs runAs;
    private final Map<String, String> operatorEnv;

    /**
     * Looks for a runtime, which takes no time if none is installed. Throws an {@link IllegalArgumentException} if the
     * one that was chosen by name does not work.
     */
    public ImageLauncher(RuntimeChoice choice, AgentDataDir dataDir, RunAs runAs, Map<String, String> operatorEnv) {
        this.dataDir = dataDir;
        this.runAs = runAs;
        this.operatorEnv = operatorEnv;
        finding = new RuntimeProbe(dataDir, runAs).find(choice);
        if (finding.runtime() == null && choice != RuntimeChoice.AUTO && choice != RuntimeChoice.NONE) {
            throw new IllegalArgumentException("--image-runtime names a runtime, but this node has " + describe());
        }
        LOG.info("The runtime for images is {}", describe());
    }

    /** Which runtime it is, or why there is none. */
    public String describe() {
        return finding.description();
    }

    /** The labels that bring work with an image to this node. */
    public Map<String, String> capabilities() {
        ImageRuntime runtime = finding.runtime();
        return runtime == null ? Map.of() : Capabilities.ofImageRuntime(runtime.name());
    }

    public Map<String, String> withCapabilities(Map<String, String> labels) {
        Map<String, String> all = new TreeMap<>(labels);
        all.putAll(capabilities());
        return all;
    }

    /** Throws a 400 if the launch has an image that this node cannot run. */
    public void checkCanRun(Launch launch) {
        objectionTo(launch).ifPresent(why -> {
            throw ProblemException.invalid(why);
        });
    }

    /** Returns {@code spec} itself if the launch has no image. The exception's message becomes the diagnostics. */
    public ProcessSpec wrap(ProcessSpec spec, Launch launch) throws IOException {
        Optional<Image> image = Image.of(launch);
        if (image.isEmpty()) {
            return spec;
        }
        Optional<String> objection = objectionTo(launch);
        if (objection.isPresent()) {
            throw new IOException(objection.get());
        }
        Account account = runAs.accountFor(spec.info().user());
        Path scratch = ImageProcesses.scratchOf(spec.dirs());
        String script = spec.command().script();
        Path scriptFile = spec.dirs()
                .writeControlFile(
                        "command", Objects.requireNonNullElse(script, "").getBytes(StandardCharsets.UTF_8));
        account.own(scriptFile);
        Files.createDirectory(scratch, SafeFiles.PRIVATE_FOLDER);
        ImageRuntime.Invocation invocation = Objects.requireNonNull(finding.runtime())
                .prepare(new ImageRun(
                        withOwnFolders(image.get(), account, scriptFile, launch.cwd()),
                        script == null ? spec.command().argv() : RUN_SCRIPT,
                        variables(spec, account),
                        spec.secrets().keySet(),
                        spec.folder(),
                        launch.cwd() == null
                                ? null
                                : mountedFrom(image.get(), launch.cwd()).orElse(launch.cwd()),
                        !spec.env().getOrDefault(Env.GPUS, "").isEmpty(),
                        account,
                        scratch,
                        cacheOf(account)));
        account.own(scratch);
        Map<String, String> mark = Map.of(Env.LOG_DIR, spec.dirs().logs().toString());
        return new ProcessSpec(
                spec.info(), spec.dirs(), Command.exec(invocation.argv()), mark, invocation.env(), false, spec.input());
    }

    static Path cachesIn(AgentDataDir dataDir) throws IOException {
        return AgentDataDir.makePassable(dataDir.root().resolve("images"));
    }

    private Optional<String> objectionTo(Launch launch) {
        Map<String, String> needed = Capabilities.neededBy(launch);
        if (capabilities().entrySet().containsAll(needed.entrySet())) {
            return Optional.empty();
        }
        List<String> labels =
                needed.entrySet().stream().map(Object::toString).sorted().toList();
        return Optional.of("this node cannot run the launch's image: its runtime for images is " + describe()
                + "; ask for nodes labelled " + String.join(", ", labels));
    }

    /** Each account has its own, so nobody can use, or tamper with, an image that another's credentials pulled. */
    private Path cacheOf(Account account) throws IOException {
        Path cache = cachesIn(dataDir).resolve(Integer.toUnsignedString(account.uid()));
        account.own(Files.createDirectories(cache, SafeFiles.PRIVATE_FOLDER));
        return cache;
    }

    /** The agent's folders are mounted whole, since files in a working folder can be links into its caches. */
    private Image withOwnFolders(Image image, Account account, Path script, @Nullable String cwd) {
        List<String> own = new ArrayList<>(List.of("/tmp", dataDir.root().toString()));
        dataDir.localDirs().all().stream().filter(Files::isDirectory).forEach(disk -> own.add(disk.toString()));
        if (!dataDir.logs().startsWith(dataDir.root())) {
            own.add(dataDir.logs().toString());
        }
        if (account.home().length() > 1 && Files.isDirectory(Path.of(account.home()))) {
            own.add(account.home());
        }
        if (cwd != null && !cwd.matches("/+") && mountedFrom(image, cwd).isEmpty()) {
            own.add(cwd.replaceFirst("/+$", ""));
        }
        Map<String, Image.Mount> byTarget = new TreeMap<>();
        own.forEach(folder -> byTarget.put(folder, new Image.Mount(folder, folder, false)));
        image.mounts().forEach(mount -> byTarget.put(mount.target(), mount));
        String point = ImageProcesses.MOUNT_POINT;
        byTarget.put(point, new Image.Mount(script.toString(), point, true));
        return new Image(image.name(), List.copyOf(byTarget.values()));
    }

    /** The node's path for one in the image, if a mount of the launch shows it there. */
    private static Optional<String> mountedFrom(Image image, String path) {
        return image.mounts().stream()
                .filter(mount -> (path + "/").startsWith(mount.target().replaceFirst("/*$", "/")))
                .max(Comparator.comparingInt(mount -> mount.target().length()))
                .map(mount -> mount.source() + "/"
                        + path.substring(Math.min(path.length(), mount.target().length()))
                                .replaceFirst("^/", ""));
    }

    private Map<String, String> variables(ProcessSpec spec, Account account) {
        Map<String, String> env =
                new LinkedHashMap<>(Map.of("HOME", account.home(), "USER", account.name(), "LOGNAME", account.name()));
        env.putAll(operatorEnv);
        env.keySet().removeAll(NODE_PATHS);
        env.putAll(spec.env());
        env.putAll(spec.secrets());
        return env;
    }
}
