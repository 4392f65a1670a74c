package dev.heddle.agent.disk;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The layout of an agent's data directory, and the lock that keeps other agents out of it. */
public final class AgentDataDir implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AgentDataDir.class);

    /** A disk has other uses, so the agent keeps to a folder of its own on each. */
    private static final String ON_DISK = "heddle-local";

    private static final String LOGS_LINK = "log-dir";

    private static final Pattern OWNER_ID = Pattern.compile("(container_e|application_)[\\d_]+");

    /** The directories locked by this process. Closing a second descriptor of a lock file would drop the lock. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path root;
    private final Closeable lock;
    private final List<AgentDataDir> disks = new ArrayList<>();
    private volatile LocalDirs localDirs;
    private volatile AppCaches appCaches = new AppCaches(null);
    private volatile Path logs;

    private AgentDataDir(Path root, Closeable lock) {
        this.root = root;
        this.lock = lock;
        this.localDirs = new LocalDirs(List.of(root));
        this.logs = linkedLogs(root);
    }

    /** Creates the directory if need be. Empty if another agent holds it. */
    public static Optional<AgentDataDir> tryOpen(Path path) throws IOException {
        Path root = makePassable(path).toRealPath();
        Files.createDirectories(root.resolve("state"), SafeFiles.PRIVATE_FOLDER);
        Files.createDirectories(root.resolve("wrappers"), SafeFiles.PRIVATE_FOLDER);
        for (String folder : List.of("work", "control", "apps", "logs")) {
            makePassable(root.resolve(folder));
        }
        if (!HELD.add(root)) {
            return Optional.empty();
        }
        FileChannel lock = null;
        try {
            lock = tryLock(root.resolve("state/lock"));
            return Optional.ofNullable(lock).map(held -> new AgentDataDir(root, held));
        } finally {
            if (lock == null) {
                HELD.remove(root);
            }
        }
    }

    /** For the process that stands in while no agent holds the directory. {@code root} is an agent's {@link #root}. */
    public static AgentDataDir unlocked(Path root) {
        return new AgentDataDir(root, () -> {});
    }

    /** Makes the folders that are missing. Whatever the umask, containers of other users can pass through them. */
    public static Path makePassable(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            makePassable(Objects.requireNonNull(folder.toAbsolutePath().getParent()));
            SafeFiles.setMode(Files.createDirectories(folder), "rwxr-xr-x");
        }
        return folder;
    }

    private static @Nullable FileChannel tryLock(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        boolean locked = false;
        try {
            locked = channel.tryLock() != null;
            return locked ? channel : null;
        } finally {
            if (!locked) {
                channel.close();
            }
        }
    }

    /** Absolute, and free of links. */
    public Path root() {
        return root;
    }

    /**
     * Uses these folders, not the data directory, for working folders and the cache. Call it at start-up. A folder that
     * cannot be opened is skipped, so that a dead disk does not keep the node down.
     */
    public void useLocalDirs(List<Path> folders) {
        for (Path folder : folders) {
            try {
                disks.add(tryOpen(folder.resolve(ON_DISK))
                        .orElseThrow(() -> new IllegalArgumentException(
                                "--local-dir " + folder + " is given twice, or another agent is using it")));
            } catch (IOException e) {
                LOG.warn("Skipping --local-dir {}: {}", folder, SafeFiles.describe(e));
            }
        }
        if (!folders.isEmpty()) {
            localDirs = new LocalDirs(disks.stream().map(AgentDataDir::root).toList());
            appCaches = new AppCaches(localDirs);
        }
    }

    /**
     * Keeps logs on this disk, or in the data directory if it is null or cannot be used. Call it at start-up. Containers
     * write to where they began, so a change waits for a start at which the former place holds no logs.
     */
    public void useLogDir(@Nullable Path disk) throws IOException {
        Path own = root.resolve("logs");
        Path wanted = own;
        try {
            if (disk != null) {
                // Each agent removes the logs that it does not know, so two cannot share a folder.
                wanted = makePassable(disk.resolve("heddle-logs-"
                                + Integer.toHexString(root.toString().hashCode())))
                        .toRealPath();
            }
        } catch (IOException e) {
            LOG.warn("Skipping the log directory {}: {}", disk, SafeFiles.describe(e));
        }
        if (wanted.equals(logs)) {
            return;
        }
        try (DirectoryStream<Path> apps = Files.newDirectoryStream(logs, "application_*")) {
            if (apps.iterator().hasNext()) {
                LOG.warn("Logs stay in {}, and move to {} at a start when there are none", logs, wanted);
                return;
            }
        }
        Files.deleteIfExists(stateFile(LOGS_LINK));
        if (!wanted.equals(own)) {
            Files.createSymbolicLink(stateFile(LOGS_LINK), wanted);
        }
        logs = wanted;
    }

    /** Has a folder for each application, with a folder of logs for each container. Absolute, and free of links. */
    public Path logs() {
        return logs;
    }

    /** The folders without which no container can run: this one, and that of the logs if it is elsewhere. */
    public List<Path> essentialDirs() {
        return logs.equals(root.resolve("logs")) ? List.of(root) : List.of(root, logs);
    }

    /** The data directory's own folder, unless a link names another that can be reached. */
    private static Path linkedLogs(Path root) {
        Path link = root.resolve("state").resolve(LOGS_LINK);
        try {
            return link.toRealPath();
        } catch (IOException noSuchFolder) {
            return root.resolve("logs");
        }
    }

    public LocalDirs localDirs() {
        return localDirs;
    }

    public AppCaches appCaches() {
        return appCaches;
    }

    /** A file that only the agent's user can reach. */
    public Path stateFile(String name) {
        return root.resolve("state").resolve(name);
    }

    /** Holds a folder for each shell that runs containers. Only the agent's user can reach it. */
    public Path wrappers() {
        return root.resolve("wrappers");
    }

    public ContainerDirs dirsOf(ContainerId id) {
        String name = id.toString();
        return new ContainerDirs(
                localDirs.locate("work/" + name),
                root.resolve("control/" + name),
                logs.resolve(id.app() + "/" + name),
                folderOf(id.app()));
    }

    public Path folderOf(AppId app) {
        return root.resolve("apps/" + app);
    }

    /** All the folders that an application's containers share, {@link #folderOf} first. Some may not exist. */
    public List<Path> foldersOf(AppId app) {
        return Stream.concat(Stream.of(folderOf(app)), appCaches.forReading(app).stream())
                .toList();
    }

    /**
     * The existing working, control and application folders. Recovery deletes from this list, so it has only those
     * named by a container or application id: a user's own {@code work} folder may have been here first.
     */
    public List<Path> scratchFolders() throws IOException {
        List<Path> found = new ArrayList<>();
        for (String parent : List.of("work", "control", "apps")) {
            try (Stream<Path> folders = Files.list(root.resolve(parent))) {
                folders.filter(AgentDataDir::isNamedByAnId).forEach(found::add);
            }
        }
        for (AgentDataDir disk : disks) {
            found.addAll(disk.scratchFolders());
            AppCaches.existingOn(disk.root).stream()
                    .filter(AgentDataDir::isNamedByAnId)
                    .forEach(found::add);
        }
        return found;
    }

    /** The containers that have a control folder which passes the test. */
    public Set<ContainerId> findByControlFolder(Predicate<Path> test) throws IOException {
        try (Stream<Path> folders = Files.list(root.resolve("control"))) {
            return folders.filter(test)
                    .flatMap(folder -> ContainerDirs.ownerOf(String.valueOf(folder.getFileName())).stream())
                    .collect(Collectors.toSet());
        }
    }

    /** A random id, created on first use. A new one tells the server that the disk was wiped. */
    public String instanceId() throws IOException {
        Optional<String> known = SafeFiles.readLine(stateFile("instance-id"));
        if (known.isPresent()) {
            return known.get();
        }
        String fresh = UUID.randomUUID().toString();
        SafeFiles.replace(stateFile("instance-id"), (fresh + "\n").getBytes(StandardCharsets.UTF_8));
        return fresh;
    }

    @Override
    public void close() {
        try {
            disks.forEach(AgentDataDir::close);
            lock.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            HELD.remove(root);
        }
    }

    private static boolean isNamedByAnId(Path folder) {
        return OWNER_ID.matcher(String.valueOf(folder.getFileName())).matches();
    }
}
