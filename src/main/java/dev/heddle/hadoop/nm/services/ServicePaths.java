package dev.heddle.hadoop.nm.services;

import java.io.File;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.DiskChecker.DiskErrorException;
import org.apache.hadoop.yarn.server.api.AuxiliaryLocalPathHandler;

/** Finds a service's files on the agent's disks: applications' below {@code usercache}, and any other in its own folder. */
final class ServicePaths implements AuxiliaryLocalPathHandler {
    private final String ownFolder;
    private volatile List<String> readable = List.of();
    private volatile List<String> healthy = List.of();

    /** {@code ownFolder} is relative to a disk. */
    ServicePaths(String ownFolder) {
        this.ownFolder = ownFolder;
    }

    void use(List<String> readableDisks, List<String> healthyDisks) {
        readable = readableDisks;
        healthy = healthyDisks;
    }

    @Override
    public Path getLocalPathForRead(String path) throws IOException {
        return getAllLocalPathsForRead(path).stream()
                .findFirst()
                .orElseThrow(() -> new DiskErrorException("Could not find " + path + " on any of the node's disks"));
    }

    @Override
    public List<Path> getAllLocalPathsForRead(String path) {
        return readable.stream()
                .map(disk -> on(disk, path))
                .filter(File::exists)
                .map(file -> new Path(file.getPath()))
                .toList();
    }

    @Override
    public Path getLocalPathForWrite(String path) throws IOException {
        return getLocalPathForWrite(path, 0);
    }

    @Override
    public Path getLocalPathForWrite(String path, long size) throws IOException {
        Comparator<String> byRoom = Comparator.comparingLong(disk -> new File(disk).getUsableSpace());
        for (String disk : healthy.stream().sorted(byRoom.reversed()).toList()) {
            File file = on(disk, path);
            File folder = file.getParentFile();
            if (new File(disk).getUsableSpace() >= size && (folder.mkdirs() || folder.isDirectory())) {
                return new Path(file.getPath());
            }
        }
        throw new DiskErrorException("No healthy disk of the node can take " + path);
    }

    private File on(String disk, String path) {
        return new File(path.matches("\\.?/*usercache(/.*)?") ? new File(disk) : new File(disk, ownFolder), path);
    }
}
