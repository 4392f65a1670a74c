package dev.heddle.agent.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.AppId;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The folders that a YARN application has on each disk, {@code usercache/USER/appcache/APP}, where auxiliary services
 * look for its files. Those above {@code APP} are the agent's own. Thread-safe.
 */
public final class AppCaches {
    private static final String USERS = "usercache";
    private static final String APPS = "appcache";
    private static final Pattern FOLDER_NAME = Pattern.compile("(?![.%])[ -~&&[^/]]{1,255}");

    private final @Nullable LocalDirs disks;

    /** Each application's folder, relative to a disk, by the application's id. */
    private final Map<String, Path> known = new ConcurrentHashMap<>();

    /** Finds the folders that an earlier agent has made. */
    AppCaches(@Nullable LocalDirs disks) {
        this.disks = disks;
        for (Path disk : disks == null ? List.<Path>of() : disks.all()) {
            existingOn(disk)
                    .forEach(folder -> known.put(String.valueOf(folder.getFileName()), disk.relativize(folder)));
        }
    }

    static List<Path> existingOn(Path disk) {
        List<Path> found = new ArrayList<>();
        for (Path user : foldersIn(disk.resolve(USERS))) {
            found.addAll(foldersIn(user.resolve(APPS)));
        }
        return found;
    }

    public void add(AppId app, String user) {
        known.computeIfAbsent(app.toString(), id -> Path.of(USERS, folderName(user), APPS, id));
    }

    /** Where a new container may write: one folder on each healthy disk, not yet made. None without a --local-dir. */
    public List<Path> forWriting(AppId app) {
        return foldersOf(app, LocalDirs::usable);
    }

    /** Where the application's files can be, which includes a disk that has since become too full. Some may not exist. */
    public List<Path> forReading(AppId app) {
        return foldersOf(app, LocalDirs::readable);
    }

    public void forget(AppId app) {
        known.remove(app.toString());
    }

    private List<Path> foldersOf(AppId app, Function<LocalDirs, List<Path>> which) {
        Path folder = known.get(app.toString());
        return folder == null || disks == null
                ? List.of()
                : which.apply(disks).stream().map(disk -> disk.resolve(folder)).toList();
    }

    private static String folderName(String user) {
        return FOLDER_NAME.matcher(user).matches() ? user : "%" + UUID.nameUUIDFromBytes(user.getBytes(UTF_8));
    }

    private static List<Path> foldersIn(Path parent) {
        return List.of(Objects.requireNonNullElse(parent.toFile().listFiles(), new File[0])).stream()
                .map(File::toPath)
                .filter(path -> Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS))
                .toList();
    }
}
